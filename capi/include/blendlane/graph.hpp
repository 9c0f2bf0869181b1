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
        return adopt_from(blendlane_animator_create, skeleton, &settings);
    }
    Status matrices(Span<const Character> characters, Span<Matrix> out,
                    Span<const Matrix> inverse_binds = {}) {
        return call(blendlane_animator_matrices, characters, inverse_binds, out);
    }
    Status curves(Span<const Layer> layers, Span<float> out) {
        return call(blendlane_animator_curves, layers, out);
    }
    Status root_step(Axis up, Span<const Layer> layers, Span<const double> played, RootStep &out) {
        BLENDLANE_SAME_SIZE(layers, played);
        return call(blendlane_animator_root_step, up, layers.data(), played, &out);
    }
};

namespace sync {

using Track = BlendlaneSyncTrack;

class Group : public detail::Object<BlendlaneSyncGroup, blendlane_sync_group_destroy> {
  public:
    Status create(Span<const Track> tracks = {}) {
        return adopt_from(blendlane_sync_group_create, tracks);
    }
    Status copy_from(const Group &source) { return call(blendlane_sync_group_copy_from, source); }
    Status set_weight(size_t clip, float weight) {
        return call(blendlane_sync_group_set_weight, clip, weight);
    }
    Status step(double seconds, Span<double> times, Span<double> played) {
        BLENDLANE_SAME_SIZE(times, played);
        return call(blendlane_sync_group_step, seconds, times.data(), played);
    }
    Status to_bytes(void *bytes, size_t capacity, size_t &out) const {
        return call(blendlane_sync_group_to_bytes, bytes, capacity, &out);
    }
    Status restore(const void *bytes, size_t byte_count) {
        return call(blendlane_sync_group_restore, bytes, byte_count);
    }
};

} // namespace sync

} // namespace blendlane
