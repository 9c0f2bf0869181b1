// SPDX-License-Identifier: MIT OR Apache-2.0
// Animators and sync groups, for your own animation graph. Include blendlane.hpp instead.
#pragma once

#include "character.hpp"

namespace blendlane {

struct Character {
    using Raw = BlendlaneCharacter;
    Span<const Layer> layers;
};

class Animator : public detail::Object<BlendlaneAnimator, blendlane_animator_destroy> {
  public:
    Status create(const Skeleton &skeleton, const PoseSettings &settings = {}) {
        return adopt_from(blendlane_animator_create, skeleton.get(), detail::raw(&settings));
    }
    Status matrices(Span<const Character> characters, Span<Matrix> out,
                    Span<const Matrix> inverse_binds = {}) {
        return blendlane_animator_matrices(get_mut(), detail::raw(characters.data()),
                                           characters.size(), inverse_binds.data(),
                                           inverse_binds.size(), out.data(), out.size());
    }
    Status curves(Span<const Layer> layers, Span<float> out) {
        return blendlane_animator_curves(get_mut(), detail::raw(layers.data()), layers.size(),
                                         out.data(), out.size());
    }
    Status root_step(Axis up, Span<const Layer> layers, Span<const double> played, RootStep &out) {
        BLENDLANE_SAME_SIZE(layers, played);
        return blendlane_animator_root_step(get_mut(), detail::number(up),
                                            detail::raw(layers.data()), played.data(),
                                            played.size(), detail::raw(&out));
    }
};

namespace sync {

using Track = BlendlaneSyncTrack;

class Group : public detail::Object<BlendlaneSyncGroup, blendlane_sync_group_destroy> {
  public:
    Status create(Span<const Track> tracks = {}) {
        return adopt_from(blendlane_sync_group_create, tracks.data(), tracks.size());
    }
    Status copy_from(const Group &source) {
        return blendlane_sync_group_copy_from(get_mut(), source.get());
    }
    Status set_weight(size_t clip, float weight) {
        return blendlane_sync_group_set_weight(get_mut(), clip, weight);
    }
    Status step(double seconds, Span<double> times, Span<double> played) {
        BLENDLANE_SAME_SIZE(times, played);
        return blendlane_sync_group_step(get_mut(), seconds, times.data(), played.data(),
                                         times.size());
    }
    Status to_bytes(void *bytes, size_t capacity, size_t &out) const {
        return blendlane_sync_group_to_bytes(get(), bytes, capacity, &out);
    }
    Status restore(const void *bytes, size_t byte_count) {
        return blendlane_sync_group_restore(get_mut(), bytes, byte_count);
    }
};

} // namespace sync

} // namespace blendlane
