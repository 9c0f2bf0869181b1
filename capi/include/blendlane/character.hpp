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
        return detail::call(blendlane_root_step_between, up, &from, &to, &out);
    }
    Status then(const RootStep &next, RootStep &out) const {
        return detail::call(blendlane_root_step_then, *this, next, &out);
    }
    Status inverse(RootStep &out) const {
        return detail::call(blendlane_root_step_inverse, *this, &out);
    }
    Status mirrored(Axis across, RootStep &out) const {
        return detail::call(blendlane_root_step_mirrored, *this, across, &out);
    }
    Status to_transform(Transform &out) const {
        return detail::call(blendlane_root_step_to_transform, *this, &out);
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
    Status create(const Pack &pack) { return adopt_from(blendlane_rig_create, pack); }
    Status info(RigInfo &out) const { return call(blendlane_rig_info, &out); }
    Status clip(const char *name, Motion &out) const {
        return call(blendlane_rig_clip, name, &out);
    }
    Status add_slot(Mode mode, const char *top_joint, Slot &out) {
        return call(blendlane_rig_add_slot, mode, top_joint, &out);
    }
    Status add_masked_slot(Mode mode, Span<const float> mask, Slot &out) {
        return call(blendlane_rig_add_masked_slot, mode, mask, &out);
    }
    Status add_gaits(Span<const char *const> clips, Motion &out) {
        return call(blendlane_rig_add_gaits, clips, &out);
    }
    Status add_space(Span<const char *const> clips, size_t dimensions, Span<const float> samples,
                     Motion &out) {
        return call(blendlane_rig_add_space, clips, dimensions, samples, &out);
    }
    Status velocity(const char *clip, Vector &out) const {
        return call(blendlane_rig_velocity, clip, &out);
    }
    Status set_velocity(const char *clip, Vector velocity) {
        return call(blendlane_rig_set_velocity, clip, velocity);
    }
    Status add_event(const char *clip, const char *name, double start, double end) {
        return call(blendlane_rig_add_event, clip, name, start, end);
    }
    Status add_socket(const char *joint, size_t &out) {
        return call(blendlane_rig_add_socket, joint, &out);
    }
};

/// `Stage::spawn` or `Stage::restore` fills it.
class Player : public detail::Object<BlendlanePlayer, blendlane_player_destroy> {
  public:
    Status copy_from(const Player &source) { return call(blendlane_player_copy_from, source); }
    Status play(Slot slot, const Motion &motion, double fade) {
        return call(blendlane_player_play, slot, motion, fade);
    }
    Status hand_back(Slot slot, double fade) {
        return call(blendlane_player_hand_back, slot, fade);
    }
    Status stop(Slot slot, double fade) { return call(blendlane_player_stop, slot, fade); }
    Status set_weight(Slot slot, float weight, double fade) {
        return call(blendlane_player_set_weight, slot, weight, fade);
    }
    Status set_speed(Slot slot, double speed) {
        return call(blendlane_player_set_speed, slot, speed);
    }
    Status steer(Slot slot, Vector position, double seconds) {
        return call(blendlane_player_steer, slot, position, seconds);
    }
    Status is_playing(Slot slot, const Motion &motion, bool &out) const {
        return call(blendlane_player_is_playing, slot, motion, &out);
    }
};

/// One player, or an array of players or of pointers from their `get()`.
struct Players : Span<const BlendlanePlayer *const> {
    using Span::Span;
    Players(const Player &one) : Players(Span<const Player>(&one, 1)) {}
    template <class Array, class = decltype(Span<const Player>(std::declval<const Array &>()))>
    Players(const Array &all) : Span(std::get<0>(detail::in_c(std::data(all))), std::size(all)) {}
    friend auto in_c(const Players &all) { return std::tuple(all.data(), all.size()); }
};

class Stage : public detail::Object<BlendlaneStage, blendlane_stage_destroy> {
  public:
    Status create(Rig &rig, Backend backend = Backend::Best) {
        return adopt_from(blendlane_stage_create, rig.get_mut(), backend);
    }
    Status spawn(Player &out) const { return out.adopt_from(blendlane_stage_spawn, get()); }
    Status step(Player &player, double seconds, Step &out) {
        return call(blendlane_stage_step, player.get_mut(), seconds, &out);
    }
    Status model_matrices(Players players, Span<Matrix> out, size_t stride) {
        return call(blendlane_stage_model_matrices, players, out, stride);
    }
    Status skinning_matrices(Players players, Span<Matrix> out, size_t stride) {
        return call(blendlane_stage_skinning_matrices, players, out, stride);
    }
    Status local_poses(Players players, Span<PoseBlock> out, size_t stride) {
        return call(blendlane_stage_local_poses, players, out, stride);
    }
    Status curves(Players players, Span<float> out, size_t stride) {
        return call(blendlane_stage_curves, players, out, stride);
    }
    Status skin(Span<const Matrix> model, Span<Matrix> out) const {
        return call(blendlane_stage_skin, model, out);
    }
    Status save(const Player &player, void *bytes, size_t capacity, size_t &out) const {
        return call(blendlane_stage_save, player, bytes, capacity, &out);
    }
    Status restore(const void *bytes, size_t byte_count, Player &out) const {
        return out.adopt_from(blendlane_stage_restore, get(), bytes, byte_count);
    }
};

using Tilt = BlendlaneTilt;

class TwoBoneIk : public detail::Object<BlendlaneTwoBoneIk, blendlane_two_bone_ik_destroy> {
  public:
    Status create(const Skeleton &skeleton, size_t top, size_t middle, size_t end,
                  float softening = 0, std::optional<Vector> bend_toward = {}) {
        return adopt_from(blendlane_two_bone_ik_create, skeleton, top, middle, end, softening,
                          bend_toward);
    }
    Status apply(Vector target, PoseMut pose, Span<Matrix> matrices, float weight = 1,
                 std::optional<Vector> pole = {}, std::optional<Tilt> tilt = {}) const {
        BLENDLANE_SAME_SIZE(pose, matrices);
        return call(blendlane_two_bone_ik_apply, target, weight, pole, tilt, pose.data(), matrices);
    }
};

class AimIk : public detail::Object<BlendlaneAimIk, blendlane_aim_ik_destroy> {
  public:
    Status create(const Skeleton &skeleton, Span<const size_t> joints, Vector forward, Vector up) {
        return adopt_from(blendlane_aim_ik_create, skeleton, joints, forward, up);
    }
    Status apply(Vector target, PoseMut pose, Span<Matrix> matrices, float weight = 1,
                 std::optional<Vector> up = {}) const {
        BLENDLANE_SAME_SIZE(pose, matrices);
        return call(blendlane_aim_ik_apply, target, weight, up, pose.data(), matrices);
    }
};

} // namespace blendlane
