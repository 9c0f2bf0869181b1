// SPDX-License-Identifier: MIT OR Apache-2.0
// Root steps, rigs, stages, players and IK. Include blendlane.hpp instead.
#pragma once

#include "pack.hpp"

namespace blendlane {

struct RootStep {
    using Raw = BlendlaneRootStep;
    double translation[3] = {}, turn = 0;
    Axis up = Axis::Y;

    static Status between(Axis up, const Transform &from, const Transform &to, RootStep &out) {
        return blendlane_root_step_between(detail::number(up), &from, &to, detail::raw(&out));
    }
    Status then(const RootStep &next, RootStep &out) const {
        return blendlane_root_step_then(detail::raw_copy(*this), detail::raw_copy(next),
                                        detail::raw(&out));
    }
    Status inverse(RootStep &out) const {
        return blendlane_root_step_inverse(detail::raw_copy(*this), detail::raw(&out));
    }
    Status mirrored(Axis across, RootStep &out) const {
        return blendlane_root_step_mirrored(detail::raw_copy(*this), detail::number(across),
                                            detail::raw(&out));
    }
    Status to_transform(Transform &out) const {
        return blendlane_root_step_to_transform(detail::raw_copy(*this), &out);
    }
};

using Slot = BlendlaneSlot;
using RigInfo = BlendlaneRigInfo;

enum class Playback : BlendlanePlayback {
    Default = BLENDLANE_PLAYBACK_DEFAULT,
    Loop = BLENDLANE_PLAYBACK_LOOP,
    Once = BLENDLANE_PLAYBACK_ONCE,
    Hold = BLENDLANE_PLAYBACK_HOLD,
    PingPong = BLENDLANE_PLAYBACK_PING_PONG,
};

struct Motion {
    using Raw = BlendlaneMotion;
    uint64_t bits = 0;
    double speed = 1, start = 0;
    Playback playback = Playback::Default;
    bool has_start = false;
};

enum class Phase : BlendlanePhase {
    Instant = BLENDLANE_PHASE_INSTANT,
    Start = BLENDLANE_PHASE_START,
    End = BLENDLANE_PHASE_END,
};

struct Event {
    uint64_t hash;
    Slot slot;
    Phase phase;
};

struct Step {
    using Raw = BlendlaneStep;
    RootStep root;
    Span<const Event> events;
    bool is_fading = false;
};

class Rig : public detail::Object<BlendlaneRig, blendlane_rig_destroy> {
  public:
    Status create(const Pack &pack) { return adopt_from(blendlane_rig_create, pack.get()); }
    Status info(RigInfo &out) const { return blendlane_rig_info(get(), &out); }
    Status clip(const char *name, Motion &out) const {
        return blendlane_rig_clip(get(), name, detail::raw(&out));
    }
    Status add_slot(Mode mode, const char *top_joint, Slot &out) {
        return blendlane_rig_add_slot(get_mut(), detail::number(mode), top_joint, &out);
    }
    Status add_masked_slot(Mode mode, Span<const float> mask, Slot &out) {
        return blendlane_rig_add_masked_slot(get_mut(), detail::number(mode), mask.data(),
                                             mask.size(), &out);
    }
    Status add_gaits(Span<const char *const> clips, Motion &out) {
        return blendlane_rig_add_gaits(get_mut(), clips.data(), clips.size(), detail::raw(&out));
    }
    Status add_space(Span<const char *const> clips, size_t dimensions, Span<const float> samples,
                     Motion &out) {
        return blendlane_rig_add_space(get_mut(), clips.data(), clips.size(), dimensions,
                                       samples.data(), samples.size(), detail::raw(&out));
    }
    Status velocity(const char *clip, Vector &out) const {
        return blendlane_rig_velocity(get(), clip, &out);
    }
    Status set_velocity(const char *clip, Vector velocity) {
        return blendlane_rig_set_velocity(get_mut(), clip, velocity);
    }
    Status add_event(const char *clip, const char *name, double start, double end) {
        return blendlane_rig_add_event(get_mut(), clip, name, start, end);
    }
    Status add_socket(const char *joint, size_t &out) {
        return blendlane_rig_add_socket(get_mut(), joint, &out);
    }
};

/// `Stage::spawn` or `Stage::restore` fills it.
class Player : public detail::Object<BlendlanePlayer, blendlane_player_destroy> {
  public:
    Status copy_from(const Player &source) {
        return blendlane_player_copy_from(get_mut(), source.get());
    }
    Status play(Slot slot, const Motion &motion, double fade) {
        return blendlane_player_play(get_mut(), slot, detail::raw_copy(motion), fade);
    }
    Status hand_back(Slot slot, double fade) {
        return blendlane_player_hand_back(get_mut(), slot, fade);
    }
    Status stop(Slot slot, double fade) { return blendlane_player_stop(get_mut(), slot, fade); }
    Status set_weight(Slot slot, float weight, double fade) {
        return blendlane_player_set_weight(get_mut(), slot, weight, fade);
    }
    Status set_speed(Slot slot, double speed) {
        return blendlane_player_set_speed(get_mut(), slot, speed);
    }
    Status steer(Slot slot, Vector position, double seconds) {
        return blendlane_player_steer(get_mut(), slot, position, seconds);
    }
    Status is_playing(Slot slot, const Motion &motion, bool &out) const {
        return blendlane_player_is_playing(get(), slot, detail::raw_copy(motion), &out);
    }
};

/// One player, or an array of players or of pointers from their `get()`.
struct Players : Span<const BlendlanePlayer *const> {
    using Span::Span;
    Players(const Player &one) : Span(detail::raw(&one), 1) {}
    template <class Array, class = decltype(Span<const Player>(std::declval<const Array &>()))>
    Players(const Array &all) : Span(detail::raw(std::data(all)), std::size(all)) {}
};

class Stage : public detail::Object<BlendlaneStage, blendlane_stage_destroy> {
  public:
    Status create(Rig &rig, Backend backend = Backend::Best) {
        return adopt_from(blendlane_stage_create, rig.get_mut(), detail::number(backend));
    }
    Status spawn(Player &out) const { return out.adopt_from(blendlane_stage_spawn, get()); }
    Status step(Player &player, double seconds, Step &out) {
        return blendlane_stage_step(get_mut(), player.get_mut(), seconds, detail::raw(&out));
    }
    Status model_matrices(Players players, Span<Matrix> out, size_t stride) {
        return pose(blendlane_stage_model_matrices, players, out, stride);
    }
    Status skinning_matrices(Players players, Span<Matrix> out, size_t stride) {
        return pose(blendlane_stage_skinning_matrices, players, out, stride);
    }
    Status local_poses(Players players, Span<PoseBlock> out, size_t stride) {
        return pose(blendlane_stage_local_poses, players, out, stride);
    }
    Status curves(Players players, Span<float> out, size_t stride) {
        return pose(blendlane_stage_curves, players, out, stride);
    }
    Status skin(Span<const Matrix> model, Span<Matrix> out) const {
        return blendlane_stage_skin(get(), model.data(), model.size(), out.data(), out.size());
    }
    Status save(const Player &player, void *bytes, size_t capacity, size_t &out) const {
        return blendlane_stage_save(get(), player.get(), bytes, capacity, &out);
    }
    Status restore(const void *bytes, size_t byte_count, Player &out) const {
        return out.adopt_from(blendlane_stage_restore, get(), bytes, byte_count);
    }

  private:
    template <class Call, class T>
    Status pose(Call call, Players players, Span<T> out, size_t stride) {
        return call(get_mut(), players.data(), players.size(), out.data(), out.size(), stride);
    }
};

using Tilt = BlendlaneTilt;

class TwoBoneIk : public detail::Object<BlendlaneTwoBoneIk, blendlane_two_bone_ik_destroy> {
  public:
    Status create(const Skeleton &skeleton, size_t top, size_t middle, size_t end,
                  float softening = 0, std::optional<Vector> bend_toward = {}) {
        return adopt_from(blendlane_two_bone_ik_create, skeleton.get(), top, middle, end, softening,
                          detail::or_null(bend_toward));
    }
    Status apply(Vector target, PoseMut pose, Span<Matrix> matrices, float weight = 1,
                 std::optional<Vector> pole = {}, std::optional<Tilt> tilt = {}) const {
        BLENDLANE_SAME_SIZE(pose, matrices);
        return blendlane_two_bone_ik_apply(get(), target, weight, detail::or_null(pole),
                                           detail::or_null(tilt), pose.data(), matrices.data(),
                                           pose.size());
    }
};

class AimIk : public detail::Object<BlendlaneAimIk, blendlane_aim_ik_destroy> {
  public:
    Status create(const Skeleton &skeleton, Span<const size_t> joints, Vector forward, Vector up) {
        return adopt_from(blendlane_aim_ik_create, skeleton.get(), joints.data(), joints.size(),
                          forward, up);
    }
    Status apply(Vector target, PoseMut pose, Span<Matrix> matrices, float weight = 1,
                 std::optional<Vector> up = {}) const {
        BLENDLANE_SAME_SIZE(pose, matrices);
        return blendlane_aim_ik_apply(get(), target, weight, detail::or_null(up), pose.data(),
                                      matrices.data(), pose.size());
    }
};

} // namespace blendlane
