// SPDX-License-Identifier: MIT OR Apache-2.0
// Clips, layers and the animator. Include blendlane.hpp instead.
#ifndef BLENDLANE_CLIPS_HPP
#define BLENDLANE_CLIPS_HPP

#include "poses.hpp"

namespace blendlane {

using ClipInfo = BlendlaneClipInfo;

enum class Wrap : BlendlaneWrap { Clamp = BLENDLANE_WRAP_CLAMP, Loop = BLENDLANE_WRAP_LOOP };

class Clip : public detail::Object<BlendlaneClip, blendlane_clip_destroy> {
  public:
    Status create(size_t joint_count, size_t curve_count, double rate) {
        return adopt_from(blendlane_clip_create, joint_count, curve_count, rate);
    }
    Status reserve(size_t frame_count) { return blendlane_clip_reserve(get_mut(), frame_count); }
    Status push_frame(Span<const Transform> transforms, Span<const float> curves = {}) {
        return blendlane_clip_push_frame(get_mut(), transforms.data(), transforms.size(),
                                         curves.data(), curves.size());
    }
    Status frame(size_t index, Span<Transform> transforms, Span<float> curves = {}) const {
        return blendlane_clip_frame(get(), index, transforms.data(), transforms.size(),
                                    curves.data(), curves.size());
    }
    Status close_loop() { return blendlane_clip_close_loop(get_mut()); }
    Status info(ClipInfo &out) const { return blendlane_clip_info(get(), &out); }
    Status sample(double time, Wrap wrap, PoseMut out) const {
        return blendlane_clip_sample(get(), time, detail::number(wrap), out.data(), out.size());
    }
    Status sample_curves(double time, Wrap wrap, Span<float> out) const {
        return blendlane_clip_sample_curves(get(), time, detail::number(wrap), out.data(),
                                            out.size());
    }
};

class CompactClip : public detail::Object<BlendlaneCompactClip, blendlane_compact_clip_destroy> {
  public:
    Status create(const Clip &clip, const Skeleton &skeleton) {
        return adopt_from(blendlane_compact_clip_create, clip.get(), skeleton.get());
    }
    Status info(ClipInfo &out) const { return blendlane_compact_clip_info(get(), &out); }
    Status sample(double time, Wrap wrap, PoseMut out) const {
        return blendlane_compact_clip_sample(get(), time, detail::number(wrap), out.data(),
                                             out.size());
    }
    Status sample_curves(double time, Wrap wrap, Span<float> out) const {
        return blendlane_compact_clip_sample_curves(get(), time, detail::number(wrap), out.data(),
                                                    out.size());
    }
};

/// It only borrows, so make it anew on each frame.
class Layer {
  public:
    using Raw = BlendlaneLayer;
    Layer() = default;
    Layer(Mode mode, const CompactClip &clip, float weight) : Layer(mode, weight) {
        raw_.compact_clip = clip.get();
    }
    Layer(Mode mode, const Clip &clip, float weight) : Layer(mode, weight) {
        raw_.clip = clip.get();
    }
    Layer(Mode mode, PoseRef pose, float weight) : Layer(mode, weight) {
        raw_.pose = pose.data();
        raw_.joint_count = pose.size();
    }
    [[nodiscard]] Layer at(double time, Wrap wrap) const {
        Layer moved = *this;
        moved.raw_.time = time;
        moved.raw_.wrap = detail::number(wrap);
        return moved;
    }
    /// A mask of another length than the skeleton gives a layer that every call refuses.
    [[nodiscard]] Layer with_mask(Span<const float> mask) const {
        Layer masked = *this;
        const bool fits = !raw_.pose || mask.size() == raw_.joint_count;
        // To C, null would mean no mask at all.
        static constexpr float empty = 0;
        masked.raw_.mask = mask.size() ? mask.data() : &empty;
        masked.raw_.joint_count = fits ? mask.size() : SIZE_MAX;
        return masked;
    }

  private:
    Layer(Mode mode, float weight) {
        raw_.mode = detail::number(mode);
        raw_.weight = weight;
    }

    Raw raw_{};
};

inline Status blend(Span<const Layer> layers, PoseRef rest, PoseMut out,
                    const PoseSettings &settings = {}) {
    BLENDLANE_SAME_SIZE(rest, out);
    return blendlane_pose_blend(detail::raw(&settings), detail::raw(layers.data()), layers.size(),
                                rest.data(), out.data(), out.size());
}

struct Character {
    using Raw = BlendlaneCharacter;
    Span<const Layer> layers;
};

class Animator : public detail::Object<BlendlaneAnimator, blendlane_animator_destroy> {
  public:
    Status create(const Skeleton &skeleton) {
        return adopt_from(blendlane_animator_create, skeleton.get());
    }
    Status set_settings(const PoseSettings &settings) {
        return blendlane_animator_set_settings(get_mut(), detail::raw(&settings));
    }
    Status local_pose(Span<const Layer> layers, PoseMut out) {
        return blendlane_animator_local_pose(get_mut(), detail::raw(layers.data()), layers.size(),
                                             out.data(), out.size());
    }
    Status model_matrices(Span<const Layer> layers, Span<Matrix> matrices) {
        return blendlane_animator_model_matrices(get_mut(), detail::raw(layers.data()),
                                                 layers.size(), matrices.data(), matrices.size());
    }
    Status skinning_matrices(Span<const Layer> layers, Span<const Matrix> inverse_binds,
                             Span<Matrix> matrices) {
        BLENDLANE_SAME_SIZE(inverse_binds, matrices);
        return blendlane_animator_skinning_matrices(get_mut(), detail::raw(layers.data()),
                                                    layers.size(), inverse_binds.data(),
                                                    matrices.data(), matrices.size());
    }
    Status crowd_matrices(Span<const Character> characters, Span<Matrix> matrices) {
        return blendlane_animator_crowd_matrices(get_mut(), detail::raw(characters.data()),
                                                 characters.size(), matrices.data(),
                                                 matrices.size());
    }
    Status crowd_skinning_matrices(Span<const Character> characters,
                                   Span<const Matrix> inverse_binds, Span<Matrix> matrices) {
        return blendlane_animator_crowd_skinning_matrices(
            get_mut(), detail::raw(characters.data()), characters.size(), inverse_binds.data(),
            inverse_binds.size(), matrices.data(), matrices.size());
    }
};

} // namespace blendlane

#endif
