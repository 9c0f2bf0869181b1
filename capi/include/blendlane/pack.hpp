// SPDX-License-Identifier: MIT OR Apache-2.0
// Loading the file that a game ships. Include blendlane.hpp instead.
#ifndef BLENDLANE_PACK_HPP
#define BLENDLANE_PACK_HPP

#include "motion.hpp"
#include "sync.hpp"

namespace blendlane {

/// It borrows from its pack. `root_motion` is empty unless the clip plays in place.
struct PackedClip {
    std::string_view name;
    CompactClip clip;
    RootMotion root_motion;
    Span<const float> mask, curve_rest;
    size_t event_count = 0;
    double duration = 0;
    Wrap wrap = Wrap::Clamp;
};

class Pack : public detail::Object<BlendlanePack, blendlane_pack_destroy> {
  public:
    /// On success it frees what it held, so all that was borrowed from that must be taken again.
    Status load(const void *bytes, size_t byte_count) {
        return adopt_from(blendlane_pack_load, bytes, byte_count);
    }
    /// `out` then borrows from the pack.
    Status skeleton(Skeleton &out) const & {
        const BlendlaneSkeleton *lent = nullptr;
        const Status status = blendlane_pack_skeleton(get(), &lent);
        if (status.ok()) {
            out.borrow(lent);
        }
        return status;
    }
    Status clip_count(size_t &out) const { return blendlane_pack_clip_count(get(), &out); }
    Status find(const char *name, size_t &out) const {
        return blendlane_pack_find(get(), name, &out);
    }
    Status clip(size_t index, PackedClip &out) const & {
        BlendlanePackedClip lent{};
        const Status status = blendlane_pack_clip(get(), index, &lent);
        if (status.ok()) {
            out.name = text(lent.name);
            out.clip.borrow(lent.clip);
            out.root_motion.borrow(lent.root_motion);
            out.mask = {lent.mask, lent.joint_count};
            out.curve_rest = {lent.curve_rest, lent.curve_count};
            out.event_count = lent.event_count;
            out.duration = lent.duration;
            out.wrap = Wrap(lent.wrap);
        }
        return status;
    }
    Status curve_names(size_t index, Span<Name> out) const & {
        return blendlane_pack_curve_names(get(), index, out.data(), out.size());
    }
    Status events(size_t index, Span<sync::Event> out) const {
        return blendlane_pack_events(get(), index, out.data(), out.size());
    }
    Status create_track(size_t index, sync::Track &out) const {
        return out.adopt_from(blendlane_pack_create_track, get(), index);
    }

    // What a temporary pack lent would dangle at once.
    Status skeleton(Skeleton &) const && = delete;
    Status clip(size_t, PackedClip &) const && = delete;
    Status curve_names(size_t, Span<Name>) const && = delete;
};

} // namespace blendlane

#endif
