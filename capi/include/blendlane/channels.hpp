// SPDX-License-Identifier: MIT OR Apache-2.0
// Accumulators, plans, blenders and easing. Include blendlane.hpp instead.
#pragma once

#include "basics.hpp"

namespace blendlane {

// Channels hold `float`, `double`, `int32_t`, `Transform` or one of these three.
struct Rotation {
    float x = 0, y = 0, z = 0, w = 1;
};
struct Angle {
    float radians = 0;
};
struct Discrete {
    uint32_t id = 0;
};

namespace detail {

template <class T> constexpr BlendlaneKind kind = T::channels_cannot_hold_this_type;
template <> inline constexpr BlendlaneKind kind<float> = BLENDLANE_KIND_F32;
template <> inline constexpr BlendlaneKind kind<double> = BLENDLANE_KIND_F64;
template <> inline constexpr BlendlaneKind kind<int32_t> = BLENDLANE_KIND_I32;
template <> inline constexpr BlendlaneKind kind<Rotation> = BLENDLANE_KIND_ROTATION;
template <> inline constexpr BlendlaneKind kind<Angle> = BLENDLANE_KIND_ANGLE;
template <> inline constexpr BlendlaneKind kind<Discrete> = BLENDLANE_KIND_DISCRETE;
template <> inline constexpr BlendlaneKind kind<Transform> = BLENDLANE_KIND_TRANSFORM;

} // namespace detail

class Weights {
  public:
    static Weights uniform(float weight) { return {BLENDLANE_WEIGHTING_UNIFORM, {}, weight}; }
    static Weights per_batch(Span<const float> all) {
        return {BLENDLANE_WEIGHTING_PER_BATCH, all, 0};
    }
    static Weights per_input(Span<const float> all) {
        return {BLENDLANE_WEIGHTING_PER_INPUT, all, 0};
    }

    BlendlaneWeighting form() const { return form_; }
    const float *data() const { return form_ == BLENDLANE_WEIGHTING_UNIFORM ? &one_ : all_.data(); }
    size_t size() const { return form_ == BLENDLANE_WEIGHTING_UNIFORM ? 1 : all_.size(); }
    friend auto in_c(const Weights &all) { return std::tuple(all.form(), all.data(), all.size()); }

  private:
    Weights(BlendlaneWeighting form, Span<const float> all, float one)
        : form_(form), one_(one), all_(all) {}

    BlendlaneWeighting form_;
    float one_;
    Span<const float> all_;
};

template <class T>
class Accumulator : public detail::Object<BlendlaneAccumulator, blendlane_accumulator_destroy> {
  public:
    Status create(size_t channel_count) {
        return adopt_from(blendlane_accumulator_create, detail::kind<T>, channel_count);
    }
    Status set_threshold(float value) { return call(blendlane_accumulator_set_threshold, value); }
    Status set_backend(Backend backend) { return call(blendlane_accumulator_set_backend, backend); }
    Status add(Mode mode, Span<const uint16_t> channels, Span<const T> values, Weights weights) {
        BLENDLANE_SAME_SIZE(channels, values);
        return call(blendlane_accumulator_add, mode, channels.data(), values, weights);
    }
    Status combine(Span<const T> initial, Span<T> out) {
        BLENDLANE_SAME_SIZE(initial, out);
        return call(blendlane_accumulator_combine, initial.data(), out);
    }
    Status combine_gather(Span<const T> initial, Span<const uint16_t> channels, Span<T> out) {
        BLENDLANE_SAME_SIZE(channels, out);
        return call(blendlane_accumulator_combine_gather, initial, channels.data(), out);
    }
    Status clear() { return call(blendlane_accumulator_clear); }
};

struct Batch {
    using Raw = BlendlaneBatch;
    Mode mode = Mode::Absolute;
    Span<const uint16_t> channels;
};

/// `Plan::create_scratch` fills it.
template <class T>
class Scratch : public detail::Object<BlendlaneScratch, blendlane_scratch_destroy> {};

template <class T> class Plan : public detail::Object<BlendlanePlan, blendlane_plan_destroy> {
  public:
    Status create(size_t channel_count, Span<const Batch> batches) {
        return adopt_from(blendlane_plan_create, detail::kind<T>, channel_count, batches);
    }
    Status create_reordered(Span<uint32_t> order, Plan &out) const {
        return out.adopt_from(blendlane_plan_create_reordered, get(), order);
    }
    Status create_packed(Span<uint32_t> inputs, Span<uint16_t> channels, Plan &out) const {
        return out.adopt_from(blendlane_plan_create_packed, get(), inputs, channels);
    }
    Status create_scratch(Scratch<T> &out) const {
        return out.adopt_from(blendlane_scratch_create, get());
    }
    Status set_threshold(float value) { return call(blendlane_plan_set_threshold, value); }
    Status set_backend(Backend backend) { return call(blendlane_plan_set_backend, backend); }
    Status run(Span<const T> values, Weights weights, Span<const T> initial, Span<T> out) {
        BLENDLANE_SAME_SIZE(initial, out);
        return call(blendlane_plan_run, values, weights, initial.data(), out);
    }
    Status run_batches(Span<const Span<const T>> batches, Weights weights, Span<const T> initial,
                       Span<T> out) {
        static_assert(sizeof(Span<const T>) == sizeof(BlendlaneBatchValues));
        BLENDLANE_SAME_SIZE(initial, out);
        return call(blendlane_plan_run_batches,
                    reinterpret_cast<const BlendlaneBatchValues *>(batches.data()), batches.size(),
                    weights, initial.data(), out);
    }
    Status run_shared(Scratch<T> &scratch, Span<const T> values, Weights weights,
                      Span<const T> initial, Span<T> out) const {
        BLENDLANE_SAME_SIZE(initial, out);
        return call(blendlane_plan_run_shared, scratch.get_mut(), values, weights, initial.data(),
                    out);
    }
};

using Channel = BlendlaneChannel;
using Input = BlendlaneInput;
using Track = BlendlaneTrack;
using BlenderInfo = BlendlaneBlenderInfo;
using InputInfo = BlendlaneInputInfo;

template <class T>
class Blender : public detail::Object<BlendlaneBlender, blendlane_blender_destroy> {
  public:
    Status create() { return adopt_from(blendlane_blender_create, detail::kind<T>); }
    Status copy_from(const Blender &source) { return call(blendlane_blender_copy_from, source); }
    Status set_threshold(float value) { return call(blendlane_blender_set_threshold, value); }
    Status set_backend(Backend backend) { return call(blendlane_blender_set_backend, backend); }
    Status evaluate(Span<T> out) { return call(blendlane_blender_evaluate, out); }
    Status info(BlenderInfo &out) const { return call(blendlane_blender_info, &out); }
    Status compact() { return call(blendlane_blender_compact); }

    Status allocate(Span<const T> initial, Span<Channel> out) {
        BLENDLANE_SAME_SIZE(initial, out);
        return call(blendlane_blender_allocate, initial.data(), out);
    }
    Status release(Channel channel) { return call(blendlane_blender_release, channel); }
    Status channel_index(Channel channel, size_t &out) const {
        return call(blendlane_blender_channel_index, channel, &out);
    }
    Status initial(Channel channel, T &out) const {
        return call(blendlane_blender_initial, channel, &out);
    }
    Status set_initial(Channel channel, const T &initial) {
        return call(blendlane_blender_set_initial, channel, &initial);
    }

    Status add(Mode mode, Channel channel, const T &value, float weight, Input &out) {
        return call(blendlane_blender_add, mode, channel, &value, weight, &out);
    }
    Status remove(Input input) { return call(blendlane_blender_remove, input); }
    Status input(Input input, T &value, InputInfo &out) const {
        return call(blendlane_blender_input, input, &value, &out);
    }
    Status set_value(Input input, const T &value) {
        return call(blendlane_blender_set_value, input, &value);
    }
    Status set_weight(Input input, float weight) {
        return call(blendlane_blender_set_weight, input, weight);
    }
    Status set_level_weight(int32_t level, float weight) {
        return call(blendlane_blender_set_level_weight, level, weight);
    }
    Status set_level(Input input, int32_t level) {
        return call(blendlane_blender_set_level, input, level);
    }
    Status solve(Input input, T target, T &out) const {
        return call(blendlane_blender_solve, input, &target, &out);
    }

    Status add_track(Mode mode, Span<const Channel> channels, Span<const T> values, Weights weights,
                     Track &out) {
        BLENDLANE_SAME_SIZE(channels, values);
        return call(blendlane_blender_add_track, mode, channels.data(), values, weights, &out);
    }
    Status remove_track(Track track) { return call(blendlane_blender_remove_track, track); }
    Status track_input(Track track, size_t index, Input &out) const {
        return call(blendlane_blender_track_input, track, index, &out);
    }
    Status set_track_values(Track track, Span<const T> values) {
        return call(blendlane_blender_set_track_values, track, values);
    }
    Status set_track_weights(Track track, Weights weights) {
        return call(blendlane_blender_set_track_weights, track, weights);
    }
    Status set_track_level(Track track, int32_t level) {
        return call(blendlane_blender_set_track_level, track, level);
    }
    Status write_tracks(Span<const Track> tracks, Span<const T> values) {
        return call(blendlane_blender_write_tracks, tracks, values);
    }
    Status write_column(Mode mode, Span<const T> values) {
        return call(blendlane_blender_write_column, mode, values);
    }
    Status write_column_weights(Mode mode, Weights weights) {
        return call(blendlane_blender_write_column_weights, mode, weights);
    }
};

enum class Ease : BlendlaneEase {
    Linear = BLENDLANE_EASE_LINEAR,
    Smoothstep = BLENDLANE_EASE_SMOOTHSTEP,
    SineIn = BLENDLANE_EASE_SINE_IN,
    SineOut = BLENDLANE_EASE_SINE_OUT,
    SineInOut = BLENDLANE_EASE_SINE_IN_OUT,
    QuadraticIn = BLENDLANE_EASE_QUADRATIC_IN,
    QuadraticOut = BLENDLANE_EASE_QUADRATIC_OUT,
    QuadraticInOut = BLENDLANE_EASE_QUADRATIC_IN_OUT,
    CubicIn = BLENDLANE_EASE_CUBIC_IN,
    CubicOut = BLENDLANE_EASE_CUBIC_OUT,
    CubicInOut = BLENDLANE_EASE_CUBIC_IN_OUT,
    QuarticIn = BLENDLANE_EASE_QUARTIC_IN,
    QuarticOut = BLENDLANE_EASE_QUARTIC_OUT,
    QuarticInOut = BLENDLANE_EASE_QUARTIC_IN_OUT,
    QuinticIn = BLENDLANE_EASE_QUINTIC_IN,
    QuinticOut = BLENDLANE_EASE_QUINTIC_OUT,
    QuinticInOut = BLENDLANE_EASE_QUINTIC_IN_OUT,
    ExponentialIn = BLENDLANE_EASE_EXPONENTIAL_IN,
    ExponentialOut = BLENDLANE_EASE_EXPONENTIAL_OUT,
    ExponentialInOut = BLENDLANE_EASE_EXPONENTIAL_IN_OUT,
    CircularIn = BLENDLANE_EASE_CIRCULAR_IN,
    CircularOut = BLENDLANE_EASE_CIRCULAR_OUT,
    CircularInOut = BLENDLANE_EASE_CIRCULAR_IN_OUT,
};

inline Status ease_at(Ease ease, float t, float &out) {
    return detail::call(blendlane_ease_at, ease, t, &out);
}

struct Section {
    using Raw = BlendlaneSection;
    double start = 0, end = 0, fade_in = 0, fade_out = 0;
    Ease ease_in = Ease::Linear, ease_out = Ease::Linear;

    Status weight(double time, float &out) const {
        return detail::call(blendlane_section_weight, this, time, &out);
    }
};

} // namespace blendlane
