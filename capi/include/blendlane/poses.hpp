// SPDX-License-Identifier: MIT OR Apache-2.0
// Poses, layers, skeletons and mirrors. Include blendlane.hpp instead.
#pragma once

#include "basics.hpp"

namespace blendlane {

using PoseBlock = BlendlanePoseBlock;
using Matrix = BlendlaneMatrix;
using Vector = BlendlaneVector;
using JointPair = BlendlaneJointPair;
using SkeletonInfo = BlendlaneSkeletonInfo;

enum class Axis : BlendlaneAxis {
    X = BLENDLANE_AXIS_X,
    Y = BLENDLANE_AXIS_Y,
    Z = BLENDLANE_AXIS_Z
};
enum class Wrap : BlendlaneWrap { Clamp = BLENDLANE_WRAP_CLAMP, Loop = BLENDLANE_WRAP_LOOP };
enum class SignRule : BlendlaneSignRule {
    Shortest = BLENDLANE_SIGN_RULE_SHORTEST,
    Rest = BLENDLANE_SIGN_RULE_REST,
};

/// How many blocks a pose takes.
constexpr size_t pose_blocks(size_t joint_count) { return BLENDLANE_POSE_BLOCKS(joint_count); }

/// A view of your own blocks as a pose. If they are too few, its size is one that every call
/// refuses.
template <class Block> class PoseView {
  public:
    constexpr PoseView() = default;
    constexpr PoseView(Span<Block> blocks, size_t joint_count)
        : blocks_(blocks.data()),
          size_(joint_count <= 16 * blocks.size() ? joint_count : SIZE_MAX) {}
    template <class Other, class = std::enable_if_t<std::is_same_v<const Other, Block>>>
    constexpr PoseView(PoseView<Other> other) : blocks_(other.data()), size_(other.size()) {}

    constexpr Block *data() const { return blocks_; }
    /// The number of joints.
    constexpr size_t size() const { return size_; }
    friend auto in_c(PoseView pose) { return std::tuple(pose.blocks_, pose.size_); }
    Status joint(size_t index, Transform &out) const {
        return blendlane_pose_joint(blocks_, size_, index, &out);
    }
    Status set_joint(size_t index, const Transform &transform) const {
        return blendlane_pose_set_joint(blocks_, size_, index, &transform);
    }

  private:
    Block *blocks_ = nullptr;
    size_t size_ = 0;
};
using PoseRef = PoseView<const PoseBlock>;
using PoseMut = PoseView<PoseBlock>;

struct PoseSettings {
    using Raw = BlendlanePoseSettings;
    float threshold = 1;
    SignRule sign_rule = SignRule::Shortest;
    Backend backend = Backend::Best;
};

inline Status from_transforms(Span<const Transform> transforms, PoseMut out,
                              const PoseSettings &settings = {}) {
    BLENDLANE_SAME_SIZE(transforms, out);
    return detail::call(blendlane_pose_from_transforms, &settings, transforms.data(), out);
}
inline Status to_transforms(PoseRef pose, Span<Transform> out, const PoseSettings &settings = {}) {
    BLENDLANE_SAME_SIZE(pose, out);
    return detail::call(blendlane_pose_to_transforms, &settings, pose.data(), out);
}
inline Status make_additive(PoseRef pose, PoseRef reference, PoseMut out,
                            const PoseSettings &settings = {}) {
    BLENDLANE_SAME_SIZE(pose, out);
    BLENDLANE_SAME_SIZE(reference, out);
    return detail::call(blendlane_pose_make_additive, &settings, pose.data(), reference.data(),
                        out);
}

/// It only borrows, so make it anew on each frame.
class Layer {
  public:
    using Raw = BlendlaneLayer;
    Layer() = default;
    Layer(Mode mode, const BlendlaneClip *clip, float weight)
        : raw_{detail::number(mode), weight, nullptr, nullptr, 0, clip, 0, 0} {}
    Layer(Mode mode, PoseRef pose, float weight)
        : raw_{detail::number(mode), weight, pose.data(), nullptr, pose.size(), nullptr, 0, 0} {}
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
    Raw raw_{};
};

inline Status blend(Span<const Layer> layers, PoseRef rest, PoseMut out,
                    const PoseSettings &settings = {}) {
    BLENDLANE_SAME_SIZE(rest, out);
    return detail::call(blendlane_pose_blend, &settings, layers, rest.data(), out);
}

class Skeleton : public detail::Object<BlendlaneSkeleton, blendlane_skeleton_destroy> {
  public:
    Status create(Span<const char *const> names, Span<const int32_t> parents,
                  Span<const Transform> rest) {
        BLENDLANE_SAME_SIZE(names, rest);
        BLENDLANE_SAME_SIZE(parents, rest);
        return adopt_from(blendlane_skeleton_create, names.data(), parents.data(), rest);
    }
    Status info(SkeletonInfo &out) const & { return call(blendlane_skeleton_info, &out); }
    Status info(SkeletonInfo &) const && = delete;
    Status find(const char *name, size_t &out) const {
        return call(blendlane_skeleton_find, name, &out);
    }
    Status mask(size_t joint, Span<float> out) const {
        return call(blendlane_skeleton_mask, joint, out);
    }
    Status model_matrices(PoseRef pose, Span<Matrix> out) const {
        BLENDLANE_SAME_SIZE(pose, out);
        return call(blendlane_skeleton_model_matrices, pose.data(), out);
    }
    Status model_transforms(PoseRef pose, Span<Matrix> matrices, Span<Transform> transforms) const {
        BLENDLANE_SAME_SIZE(pose, matrices);
        BLENDLANE_SAME_SIZE(pose, transforms);
        return call(blendlane_skeleton_model_transforms, pose.data(), matrices.data(), transforms);
    }
    Status skinning_matrices(PoseRef pose, Span<const Matrix> inverse_binds,
                             Span<Matrix> out) const {
        BLENDLANE_SAME_SIZE(pose, out);
        BLENDLANE_SAME_SIZE(inverse_binds, out);
        return call(blendlane_skeleton_skinning_matrices, pose.data(), inverse_binds.data(), out);
    }
    Status inverse_rest_matrices(Span<Matrix> out) const {
        return call(blendlane_skeleton_inverse_rest_matrices, out);
    }
};

class Mirror : public detail::Object<BlendlaneMirror, blendlane_mirror_destroy> {
  public:
    Status create(const Skeleton &skeleton, Span<const JointPair> pairs, Axis across) {
        return adopt_from(blendlane_mirror_create, skeleton, pairs, across);
    }
    Status apply(PoseRef pose, PoseMut out) const {
        BLENDLANE_SAME_SIZE(pose, out);
        return call(blendlane_mirror_apply, pose.data(), out);
    }
};

} // namespace blendlane
