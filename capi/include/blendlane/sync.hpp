// SPDX-License-Identifier: MIT OR Apache-2.0
// Events, and clips that keep in step by them. Include blendlane.hpp instead.
#ifndef BLENDLANE_SYNC_HPP
#define BLENDLANE_SYNC_HPP

#include "basics.hpp"

namespace blendlane::sync {

using Event = BlendlaneSyncEvent;
using Step = BlendlaneSyncStep;
using ClipId = BlendlaneSyncClipId;

inline Status hash(const char *text, uint64_t &out) { return blendlane_sync_hash(text, &out); }

class Track : public detail::Object<BlendlaneSyncTrack, blendlane_sync_track_destroy> {
  public:
    Status create(double duration, Span<const Event> events) {
        return adopt_from(blendlane_sync_track_create, duration, events.data(), events.size());
    }
    Status step(double time, double seconds, Span<size_t> crossings, Step &out) const {
        return blendlane_sync_track_step(get(), time, seconds, crossings.data(), crossings.size(),
                                         &out);
    }
    Status step_once(double time, double seconds, Span<size_t> crossings, Step &out) const {
        return blendlane_sync_track_step_once(get(), time, seconds, crossings.data(),
                                              crossings.size(), &out);
    }
};

class Group : public detail::Object<BlendlaneSyncGroup, blendlane_sync_group_destroy> {
  public:
    Status create() { return adopt_from(blendlane_sync_group_create); }
    Status copy_from(const Group &source) {
        return blendlane_sync_group_copy_from(get_mut(), source.get());
    }
    Status to_bytes(void *bytes, size_t capacity, size_t &out) const {
        return blendlane_sync_group_to_bytes(get(), bytes, capacity, &out);
    }
    Status restore(const void *bytes, size_t byte_count) {
        return blendlane_sync_group_restore(get_mut(), bytes, byte_count);
    }
    Status join(const Track &track, bool mirrored, float weight, ClipId &out) {
        return blendlane_sync_group_join(get_mut(), track.get(), mirrored, weight, &out);
    }
    Status leave(ClipId clip) { return blendlane_sync_group_leave(get_mut(), clip); }
    Status set_weight(ClipId clip, float weight) {
        return blendlane_sync_group_set_weight(get_mut(), clip, weight);
    }
    Status seek(ClipId clip, double time) {
        return blendlane_sync_group_seek(get_mut(), clip, time);
    }
    Status step(double seconds) { return blendlane_sync_group_step(get_mut(), seconds); }
    Status time(ClipId clip, double &out) const {
        return blendlane_sync_group_time(get(), clip, &out);
    }
    Status unwrapped_time(ClipId clip, double &out) const {
        return blendlane_sync_group_unwrapped_time(get(), clip, &out);
    }
    Status last_step(ClipId clip, Span<size_t> crossings, Step &out) const {
        return blendlane_sync_group_last_step(get(), clip, crossings.data(), crossings.size(),
                                              &out);
    }
    Status follows_marks(bool &out) const {
        return blendlane_sync_group_follows_marks(get(), &out);
    }
};

} // namespace blendlane::sync

#endif
