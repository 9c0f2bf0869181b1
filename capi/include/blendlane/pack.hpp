// SPDX-License-Identifier: MIT OR Apache-2.0
// Packs. Include blendlane.hpp instead.
#pragma once

#include "poses.hpp"

namespace blendlane {

using PackInfo = BlendlanePackInfo;
using PackedClip = BlendlanePackedClip;
using Skin = BlendlaneSkin;

namespace sync {
using Event = BlendlaneSyncEvent;
inline Status hash(const char *text, uint64_t &out) { return blendlane_sync_hash(text, &out); }
} // namespace sync

enum class ClipFlags : BlendlaneClipFlags {
    Travel = BLENDLANE_CLIP_FLAGS_TRAVEL,
    Turn = BLENDLANE_CLIP_FLAGS_TURN,
    CloseLoop = BLENDLANE_CLIP_FLAGS_CLOSE_LOOP,
};
constexpr ClipFlags operator|(ClipFlags first, ClipFlags second) {
    return ClipFlags(detail::number(first) | detail::number(second));
}

struct ClipSource {
    using Raw = BlendlaneClipSource;
    const char *name = "";
    const Transform *frames = nullptr;
    size_t frame_count = 0;
    double rate = 0;
    Wrap wrap = Wrap::Clamp;
    ClipFlags flags = {};
    size_t root = 0;
    const char *const *curve_names = nullptr;
    const float *curves = nullptr;
    size_t curve_count = 0;
    Span<const sync::Event> events = {};
    const Transform *reference = nullptr;
};

class Pack : public detail::Object<BlendlanePack, blendlane_pack_destroy> {
  public:
    Status load(const void *bytes, size_t byte_count) {
        return adopt_from(blendlane_pack_load, bytes, byte_count);
    }
    Status create(const Skeleton &skeleton, Axis up, Span<const ClipSource> clips,
                  Span<const Skin> skins = {}, std::optional<float> tolerance = {}) {
        return adopt_from(blendlane_pack_create, skeleton, up, clips, skins, tolerance);
    }
    Status to_bytes(void *bytes, size_t capacity, size_t &out) const {
        return call(blendlane_pack_to_bytes, bytes, capacity, &out);
    }
    Status info(PackInfo &out) const & { return call(blendlane_pack_info, &out); }
    /// What a temporary pack lent would dangle at once.
    Status info(PackInfo &) const && = delete;
    Status find(const char *name, size_t &out) const {
        return call(blendlane_pack_find, name, &out);
    }
    Status create_skeleton(Skeleton &out) const {
        return out.adopt_from(blendlane_pack_create_skeleton, get());
    }
};

} // namespace blendlane
