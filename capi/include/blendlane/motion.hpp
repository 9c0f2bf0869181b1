// SPDX-License-Identifier: MIT OR Apache-2.0
// Blend spaces, transitions and root motion. Include blendlane.hpp instead.
#ifndef BLENDLANE_MOTION_HPP
#define BLENDLANE_MOTION_HPP

#include "clips.hpp"

namespace blendlane {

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

/// A motion at one moment. Either part may be empty.
struct Frame {
    PoseRef pose = {};
    Span<const float> curves = {};
};

class Transition : public detail::Object<BlendlaneTransition, blendlane_transition_destroy> {
  public:
    Status create(size_t joint_count, size_t curve_count = 0) {
        return adopt_from(blendlane_transition_create, joint_count, curve_count);
    }
    Status copy_from(const Transition &source) {
        return blendlane_transition_copy_from(get_mut(), source.get());
    }
    Status set_backend(Backend backend) {
        return blendlane_transition_set_backend(get_mut(), detail::number(backend));
    }
    Status apply(double seconds, PoseMut pose, Span<float> curves = {}) {
        return blendlane_transition_apply(get_mut(), seconds, pose.data(), pose.size(),
                                          curves.data(), curves.size());
    }
    /// The arguments are the fields of `BlendlaneSwitch`. An empty mask is no mask.
    Status start(Frame at_switch, Frame nearby, double nearby_seconds, double duration,
                 Span<const float> mask = {}, Span<const float> curve_mask = {}) {
        BLENDLANE_SAME_SIZE(at_switch.pose, nearby.pose);
        BLENDLANE_SAME_SIZE(at_switch.curves, nearby.curves);
        BlendlaneSwitch to = {
            duration, nearby_seconds,      at_switch.pose.data(),   nearby.pose.data(),
            nullptr,  nearby.pose.size(),  at_switch.curves.data(), nearby.curves.data(),
            nullptr,  nearby.curves.size()};
        if (mask.size()) {
            BLENDLANE_SAME_SIZE(at_switch.pose, mask);
            to.mask = mask.data();
        }
        if (curve_mask.size()) {
            BLENDLANE_SAME_SIZE(at_switch.curves, curve_mask);
            to.curve_mask = curve_mask.data();
        }
        return blendlane_transition_start(get_mut(), &to);
    }
    Status is_running(bool &out) const { return blendlane_transition_is_running(get(), &out); }
    Status reset() { return blendlane_transition_reset(get_mut()); }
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

} // namespace blendlane

#endif
