// SPDX-License-Identifier: MIT OR Apache-2.0
// Poses, skeletons, clips, the animator, root motion and CSV. Include blendlane.hpp instead.
#ifndef BLENDLANE_POSES_HPP
#define BLENDLANE_POSES_HPP

#include "basics.hpp"

namespace blendlane {

using PoseBlock = BlendlanePoseBlock;
using Matrix = BlendlaneMatrix;
using JointPair = BlendlaneJointPair;
using ClipInfo = BlendlaneClipInfo;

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

class Layer {
  public:
    using Raw = BlendlaneLayer;
    Layer() = default;
    Layer(Mode mode, PoseRef pose, float weight)
        : raw_{detail::number(mode), weight, pose.data(), nullptr, pose.size()} {}
    /// A mask of another length than the pose gives a layer that every blend refuses.
    [[nodiscard]] Layer with_mask(Span<const float> mask) const {
        Layer masked = *this;
        masked.raw_.mask = mask.data();
        masked.raw_.joint_count = mask.size() == raw_.joint_count ? mask.size() : SIZE_MAX;
        return masked;
    }

  private:
    Raw raw_{};
};

inline Status from_transforms(Span<const Transform> transforms, PoseMut out,
                              const PoseSettings &settings = {}) {
    BLENDLANE_SAME_SIZE(transforms, out);
    return blendlane_pose_from_transforms(detail::raw(&settings), transforms.data(), out.data(),
                                          out.size());
}
inline Status to_transforms(PoseRef pose, Span<Transform> out, const PoseSettings &settings = {}) {
    BLENDLANE_SAME_SIZE(pose, out);
    return blendlane_pose_to_transforms(detail::raw(&settings), pose.data(), out.data(),
                                        out.size());
}
inline Status blend(Span<const Layer> layers, PoseRef rest, PoseMut out,
                    const PoseSettings &settings = {}) {
    BLENDLANE_SAME_SIZE(rest, out);
    return blendlane_pose_blend(detail::raw(&settings), detail::raw(layers.data()), layers.size(),
                                rest.data(), out.data(), out.size());
}
inline Status make_additive(PoseRef pose, PoseRef reference, PoseMut out,
                            const PoseSettings &settings = {}) {
    BLENDLANE_SAME_SIZE(pose, out);
    BLENDLANE_SAME_SIZE(reference, out);
    return blendlane_pose_make_additive(detail::raw(&settings), pose.data(), reference.data(),
                                        out.data(), out.size());
}

class Skeleton : public detail::Object<BlendlaneSkeleton, blendlane_skeleton_destroy> {
  public:
    Status create(Span<const char *const> names, Span<const int32_t> parents,
                  Span<const Transform> rest) {
        BLENDLANE_SAME_SIZE(names, rest);
        BLENDLANE_SAME_SIZE(parents, rest);
        return adopt_from(blendlane_skeleton_create, names.data(), parents.data(), rest.data(),
                          rest.size());
    }
    Status set_backend(Backend backend) {
        return blendlane_skeleton_set_backend(get_mut(), detail::number(backend));
    }
    Status joint_count(size_t &out) const { return blendlane_skeleton_joint_count(get(), &out); }
    Status names(Span<Name> out) const {
        return blendlane_skeleton_names(get(), out.data(), out.size());
    }
    Status parents(Span<int32_t> out) const {
        return blendlane_skeleton_parents(get(), out.data(), out.size());
    }
    Status rest(Span<Transform> out) const {
        return blendlane_skeleton_rest(get(), out.data(), out.size());
    }
    Status find(const char *name, size_t &out) const {
        return blendlane_skeleton_find(get(), name, &out);
    }
    Status mask(size_t joint, Span<float> out) const {
        return blendlane_skeleton_mask(get(), joint, out.data(), out.size());
    }
    Status model_matrices(PoseRef pose, Span<Matrix> out) const {
        BLENDLANE_SAME_SIZE(pose, out);
        return blendlane_skeleton_model_matrices(get(), pose.data(), out.data(), out.size());
    }
    Status model_transforms(PoseRef pose, Span<Matrix> matrices, Span<Transform> transforms) const {
        BLENDLANE_SAME_SIZE(pose, matrices);
        BLENDLANE_SAME_SIZE(pose, transforms);
        return blendlane_skeleton_model_transforms(get(), pose.data(), matrices.data(),
                                                   transforms.data(), pose.size());
    }
    Status skinning_matrices(PoseRef pose, Span<const Matrix> inverse_binds,
                             Span<Matrix> out) const {
        BLENDLANE_SAME_SIZE(pose, out);
        BLENDLANE_SAME_SIZE(inverse_binds, out);
        return blendlane_skeleton_skinning_matrices(get(), pose.data(), inverse_binds.data(),
                                                    out.data(), out.size());
    }
    Status inverse_rest_matrices(Span<Matrix> out) const {
        return blendlane_skeleton_inverse_rest_matrices(get(), out.data(), out.size());
    }
};

class Clip : public detail::Object<BlendlaneClip, blendlane_clip_destroy> {
  public:
    Status create(size_t joint_count, size_t curve_count, double rate) {
        return adopt_from(blendlane_clip_create, joint_count, curve_count, rate);
    }
    Status set_backend(Backend backend) {
        return blendlane_clip_set_backend(get_mut(), detail::number(backend));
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
    Status duration(double &out) const { return blendlane_clip_duration(get(), &out); }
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
    Status set_backend(Backend backend) {
        return blendlane_compact_clip_set_backend(get_mut(), detail::number(backend));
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
class ClipLayer {
  public:
    using Raw = BlendlaneClipLayer;
    ClipLayer() = default;
    ClipLayer(Mode mode, const CompactClip &clip, float weight) : ClipLayer(mode, weight) {
        raw_.compact_clip = clip.get();
    }
    ClipLayer(Mode mode, const Clip &clip, float weight) : ClipLayer(mode, weight) {
        raw_.clip = clip.get();
    }
    ClipLayer(Mode mode, PoseRef pose, float weight) : ClipLayer(mode, weight) {
        raw_.pose = pose.data();
        raw_.joint_count = pose.size();
    }
    [[nodiscard]] ClipLayer at(double time, Wrap wrap) const {
        ClipLayer moved = *this;
        moved.raw_.time = time;
        moved.raw_.wrap = detail::number(wrap);
        return moved;
    }
    /// A mask of another length than the skeleton gives a layer that every call refuses.
    [[nodiscard]] ClipLayer with_mask(Span<const float> mask) const {
        ClipLayer masked = *this;
        const bool fits = !raw_.pose || mask.size() == raw_.joint_count;
        // To C, null would mean no mask at all.
        static constexpr float empty = 0;
        masked.raw_.mask = mask.size() ? mask.data() : &empty;
        masked.raw_.joint_count = fits ? mask.size() : SIZE_MAX;
        return masked;
    }

  private:
    ClipLayer(Mode mode, float weight) {
        raw_.mode = detail::number(mode);
        raw_.weight = weight;
    }

    Raw raw_{};
};

struct Character {
    using Raw = BlendlaneCharacter;
    Span<const ClipLayer> layers;
};

class Animator : public detail::Object<BlendlaneAnimator, blendlane_animator_destroy> {
  public:
    Status create(const Skeleton &skeleton) {
        return adopt_from(blendlane_animator_create, skeleton.get());
    }
    Status set_settings(const PoseSettings &settings) {
        return blendlane_animator_set_settings(get_mut(), detail::raw(&settings));
    }
    Status local_pose(Span<const ClipLayer> layers, PoseMut out) {
        return blendlane_animator_local_pose(get_mut(), detail::raw(layers.data()), layers.size(),
                                             out.data(), out.size());
    }
    Status model_matrices(Span<const ClipLayer> layers, Span<Matrix> matrices) {
        return blendlane_animator_model_matrices(get_mut(), detail::raw(layers.data()),
                                                 layers.size(), matrices.data(), matrices.size());
    }
    Status skinning_matrices(Span<const ClipLayer> layers, Span<const Matrix> inverse_binds,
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

class BlendSpace : public detail::Object<BlendlaneBlendSpace, blendlane_blend_space_destroy> {
  public:
    Status create(size_t dimensions, Span<const float> samples) {
        return adopt_from(blendlane_blend_space_create, dimensions, samples.data(), samples.size());
    }
    Status create_polar(Span<const float> samples) {
        return adopt_from(blendlane_blend_space_create_polar, samples.data(), samples.size());
    }
    Status weights(Span<const float> position, Span<float> out) const {
        return blendlane_blend_space_weights(get(), position.data(), position.size(), out.data(),
                                             out.size());
    }
};

class Mirror : public detail::Object<BlendlaneMirror, blendlane_mirror_destroy> {
  public:
    Status create(const Skeleton &skeleton, Span<const JointPair> pairs, Axis across) {
        return adopt_from(blendlane_mirror_create, skeleton.get(), pairs.data(), pairs.size(),
                          detail::number(across));
    }
    Status set_backend(Backend backend) {
        return blendlane_mirror_set_backend(get_mut(), detail::number(backend));
    }
    Status apply(PoseRef pose, PoseMut out) const {
        BLENDLANE_SAME_SIZE(pose, out);
        return blendlane_mirror_apply(get(), pose.data(), out.data(), out.size());
    }
};

struct RootStep {
    using Raw = BlendlaneRootStep;
    double translation[3] = {}, turn = 0;
    Axis up = Axis::Y;

    static Status blend(Axis up, Span<const RootStep> steps, Span<const float> weights,
                        RootStep &out) {
        BLENDLANE_SAME_SIZE(steps, weights);
        return blendlane_root_step_blend(detail::number(up), detail::raw(steps.data()),
                                         weights.data(), steps.size(), detail::raw(&out));
    }
    Status then(const RootStep &next, RootStep &out) const {
        return blendlane_root_step_then(detail::raw_copy(*this), detail::raw_copy(next),
                                        detail::raw(&out));
    }
    Status mirrored(Axis across, RootStep &out) const {
        return blendlane_root_step_mirrored(detail::raw_copy(*this), detail::number(across),
                                            detail::raw(&out));
    }
    Status to_transform(Transform &out) const {
        return blendlane_root_step_to_transform(detail::raw_copy(*this), &out);
    }
};

enum class RootFlags : BlendlaneRootFlags {
    NoTravel = BLENDLANE_ROOT_FLAGS_NO_TRAVEL,
    NoTurn = BLENDLANE_ROOT_FLAGS_NO_TURN,
    CalmHeading = BLENDLANE_ROOT_FLAGS_CALM_HEADING,
};
constexpr RootFlags operator|(RootFlags first, RootFlags second) {
    return RootFlags(detail::number(first) | detail::number(second));
}

struct RootSettings {
    using Raw = BlendlaneRootSettings;
    size_t joint = 0;
    Axis up = Axis::Y;
    RootFlags flags = {};
    Wrap wrap = Wrap::Clamp;
    double calm_seconds = 0, straighten_below = 0;
};

class RootMotion : public detail::Object<BlendlaneRootMotion, blendlane_root_motion_destroy> {
  public:
    Status extract(Clip &clip, const Skeleton &skeleton, size_t joint, Axis up) {
        return adopt_from(blendlane_root_motion_extract, clip.get_mut(), skeleton.get(), joint,
                          detail::number(up));
    }
    Status extract_with(Clip &clip, const Skeleton &skeleton, const RootSettings &settings) {
        return adopt_from(blendlane_root_motion_extract_with, clip.get_mut(), skeleton.get(),
                          detail::raw(&settings));
    }
    Status start(RootStep &out) const {
        return blendlane_root_motion_start(get(), detail::raw(&out));
    }
    Status removed_turn(double &out) const {
        return blendlane_root_motion_removed_turn(get(), &out);
    }
    Status step(double from, double to, Wrap wrap, RootStep &out) const {
        return blendlane_root_motion_step(get(), from, to, detail::number(wrap), detail::raw(&out));
    }
    Status place(const RootStep &placement, PoseMut pose) const {
        return blendlane_root_motion_place(get(), detail::raw_copy(placement), pose.data(),
                                           pose.size());
    }
};

enum class CsvFlags : BlendlaneCsvFlags {
    Time = BLENDLANE_CSV_FLAGS_TIME,
    ModelSpace = BLENDLANE_CSV_FLAGS_MODEL_SPACE,
    NoPositions = BLENDLANE_CSV_FLAGS_NO_POSITIONS,
    NoRotations = BLENDLANE_CSV_FLAGS_NO_ROTATIONS,
    O3deStyle = BLENDLANE_CSV_FLAGS_O3DE_STYLE,
};
constexpr CsvFlags operator|(CsvFlags first, CsvFlags second) {
    return CsvFlags(detail::number(first) | detail::number(second));
}

class CsvWriter : public detail::Object<BlendlaneCsvWriter, blendlane_csv_writer_destroy> {
  public:
    /// `skeleton` is empty for curves alone.
    Status create(const Skeleton &skeleton, CsvFlags flags, Span<const size_t> joints,
                  Span<const char *const> curves, BlendlaneWriteFn write, void *user) {
        return adopt_from(blendlane_csv_writer_create, skeleton.get(), detail::number(flags),
                          joints.data(), joints.size(), curves.data(), curves.size(), write, user);
    }
    Status write_row(double time, PoseRef pose, Span<const float> curves = {}) {
        return blendlane_csv_writer_write_row(get_mut(), time, pose.data(), pose.size(),
                                              curves.data(), curves.size());
    }
    Status flush() { return blendlane_csv_writer_flush(get_mut()); }
};

} // namespace blendlane

#endif
