// SPDX-License-Identifier: MIT OR Apache-2.0
//
// blendlane blends many animation inputs into few outputs, with the same bits on every CPU.
// These rules hold for every function of its C interface.
//
// Errors
// - A call that can fail returns a `BlendlaneStatus`, and `blendlane_last_error` says why it did.
//   A refused call changes no object and writes no output.
// - A null or misaligned pointer, an unknown enum value, a count that does not fit its object,
//   a forbidden overlap and a stale or foreign handle are all refused.
// - What cannot be checked is yours to keep: a pointer must lead to as many values of the right
//   type as its count says, or to an object that has not been destroyed.
// - No Rust panic reaches the caller. Running out of memory ends the process.
//
// Arguments
// - A count is in elements, never in bytes. It serves the arrays just before it, unless the
//   function says otherwise. An array of no elements may be null.
// - `void *` leads to values of the object's `BlendlaneKind`, or else to bytes.
// - A pose is an array of `BLENDLANE_POSE_BLOCKS(joint_count)` blocks that you own.
// - A pointer needs only the alignment of its C type. Strings are UTF-8 and end in NUL.
// - Times are seconds, angles are radians, and quaternions are `xyzw`.
// - Inputs may overlap each other. An output may overlap no other argument, except that `out` may
//   be the very same pointer as `initial` or `rest` where a function says so.
// - A call with `bytes` and a `capacity` writes their number to `out`. With a capacity of 0 it only
//   counts them. It allocates. Every platform and every later release can read those bytes.
//
// Threads
// - Any object may be made, used and destroyed on any thread. Calls that take it as `const` may run
//   at the same time; any other call needs it to itself. The library has no locks and no threads.
// - Each thread has its own last error. Read it before a fiber can move to another thread.
//
// Floating point
// - The library needs the default environment, and never changes it. The same bits need rounding to
//   nearest, and denormals kept: no flush to zero, which linking with `-ffast-math` can turn on.
// - Inexact, underflow and denormal must stay masked. You may trap invalid, divide-by-zero and
//   overflow during a frame's calls: ordinary inputs raise none, but NaN, infinities and huge
//   values can. Mask those three too while you make or load an object.
//
// Memory
// - An object is yours until you pass it to its `_destroy` function, which ignores null. Objects
//   may be destroyed in any order. What an `_info` function lends lasts as long as its object.
// - Nothing that you pass is kept after the call, except callbacks and their `user`.
// - Memory comes from `malloc`, or on Windows from `HeapAlloc`, unless you set an allocator.
// - Nothing allocates in a steady frame: only calls that make or set up an object do, and those
//   that say so.
#ifndef BLENDLANE_H
#define BLENDLANE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// ---- The library ----

/// The release that this header belongs to.
#define BLENDLANE_VERSION "0.2.0"

/// What a call returns: zero for success. Later releases may add values.
typedef uint32_t BlendlaneStatus;
#define BLENDLANE_STATUS_OK 0           ///< The call did its work.
#define BLENDLANE_STATUS_BAD_POINTER 1  ///< A pointer is null or misaligned.
#define BLENDLANE_STATUS_OVERLAP 2      ///< An output overlaps another argument.
#define BLENDLANE_STATUS_UNKNOWN_ENUM 3 ///< An enum value or a flag is unknown.
#define BLENDLANE_STATUS_WRONG_LENGTH 4 ///< A count does not fit the object or the other arguments.
#define BLENDLANE_STATUS_OUT_OF_RANGE 5 ///< A channel, joint or other index does not exist.
#define BLENDLANE_STATUS_BAD_VALUE 6    ///< A number, name or hierarchy cannot be used.
#define BLENDLANE_STATUS_TOO_MANY 7     ///< A stated limit was passed.
#define BLENDLANE_STATUS_BAD_HANDLE 8   ///< A handle is stale, or comes from another object.
#define BLENDLANE_STATUS_UNSUPPORTED 9  ///< This CPU, build or object cannot do what was asked.
#define BLENDLANE_STATUS_NO_SOLUTION 10 ///< No value of the input gives the target.
#define BLENDLANE_STATUS_IO 11          ///< The CSV writer's callback failed.
#define BLENDLANE_STATUS_INTERNAL 12    ///< A bug in the library. Destroy the call's objects, and
                                        ///< do not trust its outputs.
#define BLENDLANE_STATUS_BAD_DATA 13    ///< Bytes to load are damaged, meant for something else, or
                                        ///< from a later release.
#define BLENDLANE_STATUS_NOT_FOUND 14   ///< No joint or clip has that name.

/// An instruction set. All give the same bits, and every object starts on the best.
typedef uint32_t BlendlaneBackend;
#define BLENDLANE_BACKEND_BEST 0     ///< The fastest one of this CPU.
#define BLENDLANE_BACKEND_SCALAR 1   ///< One lane at a time, on any CPU.
#define BLENDLANE_BACKEND_PORTABLE 2 ///< SSE2, NEON or wasm `simd128`, on any CPU.
#define BLENDLANE_BACKEND_AVX2 3     ///< 256-bit vectors on x86-64.
#define BLENDLANE_BACKEND_AVX512 4   ///< 512-bit vectors on x86-64.

/// How an input acts on its channel or joint. Modes apply in this order, and inputs of one mode in
/// the order given. An input whose weight is zero or NaN is ignored, and so is one with a negative
/// weight unless it is additive.
typedef uint32_t BlendlaneMode;
#define BLENDLANE_MODE_ABSOLUTE 0 ///< Averaged with the other absolute and relative inputs. The
                                  ///< initial value fills in whatever their total weight lacks of
                                  ///< the threshold, which is 1 unless you set it.
#define BLENDLANE_MODE_RELATIVE 1 ///< An absolute input that stands for the initial value with its
                                  ///< own value added.
#define BLENDLANE_MODE_OVERRIDE 2 ///< Fades the result so far towards its value; from weight 1 it
                                  ///< replaces it.
#define BLENDLANE_MODE_ADDITIVE 3 ///< Added on top, times its weight.

/// Why this thread's last failed call failed, or an empty string. It is never null, and lasts until
/// the thread's next failure or its end. The wording may change between releases.
const char *blendlane_last_error(void);
/// The release of the library that is running, to compare with `BLENDLANE_VERSION`.
const char *blendlane_version(void);
/// Whether this CPU can run a back end. It is false for an unknown one.
bool blendlane_backend_is_available(BlendlaneBackend backend);
/// `scalar`, `portable`, `avx2`, `avx512` or `unknown`, as a static string.
/// `BLENDLANE_BACKEND_BEST` gives the name of the one that it stands for.
const char *blendlane_backend_name(BlendlaneBackend backend);

/// Returns `size` bytes aligned to `alignment`, which is a power of two, or null if there are none.
/// `size` is never zero, and need not be a multiple of `alignment`.
typedef void *(*BlendlaneAllocateFn)(void *user, size_t size, size_t alignment);
/// Takes back `memory`, which was allocated with this `size` and `alignment`.
typedef void (*BlendlaneDeallocateFn)(void *user, void *memory, size_t size, size_t alignment);
/// Makes all of the library's memory come from these callbacks. It is refused in a build without
/// the allocator hook, a second time, and once any call has allocated. They run on whichever
/// threads call the library, and must not call it, throw or `longjmp`. They and `user` must outlast
/// every object, and every thread that gave `blendlane_pose_blend` over 64 layers.
BlendlaneStatus blendlane_set_allocator(BlendlaneAllocateFn allocate,
                                        BlendlaneDeallocateFn deallocate, void *user);

// ---- Channels: what all three tiers share ----

/// The most channels in one object, and the most curves in a clip.
#define BLENDLANE_MAX_CHANNELS 65535

/// What an object's channels hold, and so what its `void *` arguments lead to.
typedef uint32_t BlendlaneKind;
#define BLENDLANE_KIND_F32 0       ///< `float`.
#define BLENDLANE_KIND_F64 1       ///< `double`.
#define BLENDLANE_KIND_I32 2       ///< `int32_t`, blended as `double`, then rounded and saturated.
#define BLENDLANE_KIND_ROTATION 3  ///< `float[4]`, a quaternion. Inputs are averaged the short way,
                                   ///< and the result is normalised.
#define BLENDLANE_KIND_ANGLE 4     ///< `float`, in radians. Inputs are averaged the short way
                                   ///< round.
#define BLENDLANE_KIND_DISCRETE 5  ///< `uint32_t`: a flag, enum or id. The heaviest input wins. It
                                   ///< cannot be relative or additive.
#define BLENDLANE_KIND_TRANSFORM 6 ///< `BlendlaneTransform`, which blends as a pose's joint does.

/// What the array of weights after it holds.
typedef uint32_t BlendlaneWeighting;
#define BLENDLANE_WEIGHTING_UNIFORM 0   ///< One weight, which every input takes.
#define BLENDLANE_WEIGHTING_PER_BATCH 1 ///< A weight for each batch of a plan. Elsewhere a call is
                                        ///< one batch.
#define BLENDLANE_WEIGHTING_PER_INPUT 2 ///< A weight for each input.

// Each tier has `_set_threshold`, for the total weight below which the initial value fills in. That
// must be positive, finite and normal. Each has `_set_backend` too.

// ---- Accumulators ----

/// Blends inputs whose wiring may change on every frame: add batches, then combine.
typedef struct BlendlaneAccumulator BlendlaneAccumulator;

BlendlaneStatus blendlane_accumulator_create(BlendlaneKind kind, size_t channel_count,
                                             BlendlaneAccumulator **out);
void blendlane_accumulator_destroy(BlendlaneAccumulator *accumulator);
BlendlaneStatus blendlane_accumulator_set_threshold(BlendlaneAccumulator *accumulator,
                                                    float threshold);
BlendlaneStatus blendlane_accumulator_set_backend(BlendlaneAccumulator *accumulator,
                                                  BlendlaneBackend backend);
/// Adds a batch: `values[i]` feeds `channels[i]`, and a channel may appear any number of times.
/// Rotations, angles and discrete values allocate in a frame that has more inputs of some mode than
/// any before it.
BlendlaneStatus blendlane_accumulator_add(BlendlaneAccumulator *accumulator, BlendlaneMode mode,
                                          const uint16_t *channels, const void *values,
                                          size_t input_count, BlendlaneWeighting weighting,
                                          const float *weights, size_t weight_count);
/// Writes every channel's result, and is then ready for the next frame. `out` may be `initial`.
BlendlaneStatus blendlane_accumulator_combine(BlendlaneAccumulator *accumulator,
                                              const void *initial, void *out, size_t channel_count);
/// As `blendlane_accumulator_combine`, but `out[i]` gets the result of `channels[i]`, and `out` may
/// not be `initial`.
BlendlaneStatus blendlane_accumulator_combine_gather(
    BlendlaneAccumulator *accumulator, const void *initial, size_t channel_count,
    const uint16_t *channels, void *out, size_t out_count);
/// Abandons the frame's inputs.
BlendlaneStatus blendlane_accumulator_clear(BlendlaneAccumulator *accumulator);

// ---- Plans ----

/// Blends inputs whose wiring is fixed, in one pass, with the same bits as an accumulator.
typedef struct BlendlanePlan BlendlanePlan;
/// One thread's working memory for `blendlane_plan_run_shared`. It keeps nothing between frames.
typedef struct BlendlaneScratch BlendlaneScratch;

/// The wiring of one batch of a plan.
typedef struct BlendlaneBatch {
    BlendlaneMode mode;
    const uint16_t *channels; ///< The channel that each input feeds.
    size_t input_count;
} BlendlaneBatch;

/// One frame's values for one batch of a plan.
typedef struct BlendlaneBatchValues {
    const void *values;
    size_t input_count;
} BlendlaneBatchValues;

BlendlaneStatus blendlane_plan_create(BlendlaneKind kind, size_t channel_count,
                                      const BlendlaneBatch *batches, size_t batch_count,
                                      BlendlanePlan **out);
/// Makes a faster plan for the same wiring: its input `i` is the old plan's input `order[i]`. It
/// gives the same bits, and keeps the threshold, the back end and the meaning of weights per batch.
/// The order may differ between releases.
BlendlaneStatus blendlane_plan_create_reordered(const BlendlanePlan *plan, uint32_t *order,
                                                size_t input_count, BlendlanePlan **out);
/// As `blendlane_plan_create_reordered`, with the channels renumbered too, which is the fastest.
/// The new plan's channel `c` is the old plan's channel `channels[c]`.
BlendlaneStatus blendlane_plan_create_packed(const BlendlanePlan *plan, uint32_t *inputs,
                                             size_t input_count, uint16_t *channels,
                                             size_t channel_count, BlendlanePlan **out);
void blendlane_plan_destroy(BlendlanePlan *plan);
BlendlaneStatus blendlane_plan_set_threshold(BlendlanePlan *plan, float threshold);
BlendlaneStatus blendlane_plan_set_backend(BlendlanePlan *plan, BlendlaneBackend backend);
/// Blends one frame. `values`, and weights per input, hold the batches end to end. `out` may be
/// `initial`.
BlendlaneStatus blendlane_plan_run(BlendlanePlan *plan, const void *values, size_t input_count,
                                   BlendlaneWeighting weighting, const float *weights,
                                   size_t weight_count, const void *initial, void *out,
                                   size_t channel_count);
/// As `blendlane_plan_run`, with each batch's values in an array of their own. A reordered or
/// packed plan refuses it.
BlendlaneStatus blendlane_plan_run_batches(BlendlanePlan *plan, const BlendlaneBatchValues *batches,
                                           size_t batch_count, BlendlaneWeighting weighting,
                                           const float *weights, size_t weight_count,
                                           const void *initial, void *out, size_t channel_count);
/// Makes working memory that is large enough for `plan`. It also serves other plans of that kind,
/// and may allocate the first time that it runs each of those.
BlendlaneStatus blendlane_scratch_create(const BlendlanePlan *plan, BlendlaneScratch **out);
void blendlane_scratch_destroy(BlendlaneScratch *scratch);
/// As `blendlane_plan_run`, with the caller's working memory. Threads can then share one plan.
BlendlaneStatus blendlane_plan_run_shared(
    const BlendlanePlan *plan, BlendlaneScratch *scratch, const void *values, size_t input_count,
    BlendlaneWeighting weighting, const float *weights, size_t weight_count, const void *initial,
    void *out, size_t channel_count);

// ---- Blenders ----

/// Owns channels, their initial values and their inputs, for hosts that add and remove tracks while
/// they run. A call that adds, removes or moves any of those may allocate, and so may the next
/// evaluation. Its handles are checked on every use, and one of all zeros is never valid. They mean
/// something only to it and its copies, so do not save them.
typedef struct BlendlaneBlender BlendlaneBlender;
typedef struct BlendlaneChannel { uint64_t bits[2]; } BlendlaneChannel;
/// One input, alone or in a track.
typedef struct BlendlaneInput { uint64_t bits[2]; } BlendlaneInput;
/// Inputs that were added together, and are written together.
typedef struct BlendlaneTrack { uint64_t bits[2]; } BlendlaneTrack;

typedef struct BlendlaneBlenderInfo {
    size_t channel_count;    ///< How many values an evaluation writes, released indices included.
    size_t column_counts[4]; ///< The number of inputs of each `BlendlaneMode`.
    bool has_work;           ///< False if it has no inputs, and has written every initial value.
} BlendlaneBlenderInfo;

typedef struct BlendlaneInputInfo {
    float weight;
    int32_t level;
    float level_weight;
} BlendlaneInputInfo;

BlendlaneStatus blendlane_blender_create(BlendlaneKind kind, BlendlaneBlender **out);
void blendlane_blender_destroy(BlendlaneBlender *blender);
BlendlaneStatus blendlane_blender_set_threshold(BlendlaneBlender *blender, float threshold);
BlendlaneStatus blendlane_blender_set_backend(BlendlaneBlender *blender, BlendlaneBackend backend);
BlendlaneStatus blendlane_blender_info(const BlendlaneBlender *blender, BlendlaneBlenderInfo *out);
/// Makes `blender` a copy of `source`, which is of the same kind, to take a snapshot or to restore
/// one. The source's handles work in the copy, and those made after a snapshot are stale once it is
/// restored. It allocates only until the copy has room, or if other channels have been released.
BlendlaneStatus blendlane_blender_copy_from(BlendlaneBlender *blender,
                                            const BlendlaneBlender *source);
/// Writes every channel's result at its index.
BlendlaneStatus blendlane_blender_evaluate(BlendlaneBlender *blender, void *out,
                                           size_t channel_count);
/// Closes the holes that removed tracks left, and drops the released channels after the last live
/// one. Live handles, indices and results hold; the channel count may shrink. It allocates.
BlendlaneStatus blendlane_blender_compact(BlendlaneBlender *blender);

/// Allocates a channel for each initial value, at consecutive indices, so that a position or a
/// colour comes out in one piece.
BlendlaneStatus blendlane_blender_allocate(BlendlaneBlender *blender, const void *initial,
                                           BlendlaneChannel *out, size_t channel_count);
/// Releases a channel and removes its inputs. Its index evaluates to zero until it is reused.
BlendlaneStatus blendlane_blender_release(BlendlaneBlender *blender, BlendlaneChannel channel);
/// A channel's place in what `blendlane_blender_evaluate` writes. It holds while the channel lives.
BlendlaneStatus blendlane_blender_channel_index(const BlendlaneBlender *blender,
                                                BlendlaneChannel channel, size_t *out);
BlendlaneStatus blendlane_blender_initial(const BlendlaneBlender *blender, BlendlaneChannel channel,
                                          void *out);
BlendlaneStatus blendlane_blender_set_initial(BlendlaneBlender *blender, BlendlaneChannel channel,
                                              const void *initial);

/// Adds an input, after the channel's other inputs of its mode.
BlendlaneStatus blendlane_blender_add(BlendlaneBlender *blender, BlendlaneMode mode,
                                      BlendlaneChannel channel, const void *value, float weight,
                                      BlendlaneInput *out);
/// Removes an input, also from a track.
BlendlaneStatus blendlane_blender_remove(BlendlaneBlender *blender, BlendlaneInput input);
/// Reads an input's value, and all else about it.
BlendlaneStatus blendlane_blender_input(const BlendlaneBlender *blender, BlendlaneInput input,
                                        void *value, BlendlaneInputInfo *out);
BlendlaneStatus blendlane_blender_set_value(BlendlaneBlender *blender, BlendlaneInput input,
                                            const void *value);
BlendlaneStatus blendlane_blender_set_weight(BlendlaneBlender *blender, BlendlaneInput input,
                                             float weight);
/// Moves an input to a level, which is 0 at first. A channel's levels apply from the lowest to the
/// highest, and each one's result is the next one's initial value.
BlendlaneStatus blendlane_blender_set_level(BlendlaneBlender *blender, BlendlaneInput input,
                                            int32_t level);
/// Fades a level as a whole: its result overrides what lies below it, at `weight`. Every level
/// starts at 1. Only the first weight that a level is given may allocate.
BlendlaneStatus blendlane_blender_set_level_weight(BlendlaneBlender *blender, int32_t level,
                                                   float weight);
/// The value that `input` must hold for its channel to give `target`, with all else as it is: how a
/// tool keys a layer so that the result lands where the user dragged it. It serves every kind but
/// `DISCRETE`, changes nothing, and allocates. An angle may reach its target give or take whole
/// turns, and a rotation as `q` or `-q`.
BlendlaneStatus blendlane_blender_solve(const BlendlaneBlender *blender, BlendlaneInput input,
                                        const void *target, void *out);

/// Adds an input for each channel, as a track that lives until it is removed or loses its last
/// input. Tracks of consecutive channels are the fastest.
BlendlaneStatus blendlane_blender_add_track(
    BlendlaneBlender *blender, BlendlaneMode mode, const BlendlaneChannel *channels,
    const void *values, size_t input_count, BlendlaneWeighting weighting, const float *weights,
    size_t weight_count, BlendlaneTrack *out);
BlendlaneStatus blendlane_blender_remove_track(BlendlaneBlender *blender, BlendlaneTrack track);
/// The input that stands at `index` in a track's arrays.
BlendlaneStatus blendlane_blender_track_input(const BlendlaneBlender *blender, BlendlaneTrack track,
                                              size_t index, BlendlaneInput *out);
/// Changes all of a track's values. `input_count` stays what it was added with; the values of
/// inputs that have since gone are skipped.
BlendlaneStatus blendlane_blender_set_track_values(BlendlaneBlender *blender, BlendlaneTrack track,
                                                   const void *values, size_t input_count);
BlendlaneStatus blendlane_blender_set_track_weights(BlendlaneBlender *blender, BlendlaneTrack track,
                                                    BlendlaneWeighting weighting,
                                                    const float *weights, size_t weight_count);
BlendlaneStatus blendlane_blender_set_track_level(BlendlaneBlender *blender, BlendlaneTrack track,
                                                  int32_t level);
/// Changes the values of many tracks, which lie end to end, faster than a call for each. It
/// allocates only when the blender has not been given as many tracks before.
BlendlaneStatus blendlane_blender_write_tracks(BlendlaneBlender *blender,
                                               const BlendlaneTrack *tracks, size_t track_count,
                                               const void *values, size_t input_count);
/// Changes every live input of a mode, in the order in which they were added. This is the fastest
/// way through a frame in which every value is new.
BlendlaneStatus blendlane_blender_write_column(BlendlaneBlender *blender, BlendlaneMode mode,
                                               const void *values, size_t input_count);
BlendlaneStatus blendlane_blender_write_column_weights(
    BlendlaneBlender *blender, BlendlaneMode mode, BlendlaneWeighting weighting,
    const float *weights, size_t weight_count);

// ---- Easing ----

/// A curve that rises from 0 at `t = 0` to 1 at `t = 1`. An `IN` curve `f` starts slowly, its `OUT`
/// curve `1 - f(1 - t)` ends slowly, and `IN_OUT` is one and then the other.
typedef uint32_t BlendlaneEase;
#define BLENDLANE_EASE_LINEAR 0          ///< `t`.
#define BLENDLANE_EASE_SMOOTHSTEP 1      ///< `3t^2 - 2t^3`.
#define BLENDLANE_EASE_SINE_IN 2         ///< `1 - cos(t * pi / 2)`.
#define BLENDLANE_EASE_SINE_OUT 3
#define BLENDLANE_EASE_SINE_IN_OUT 4
#define BLENDLANE_EASE_QUADRATIC_IN 5    ///< `t^2`.
#define BLENDLANE_EASE_QUADRATIC_OUT 6
#define BLENDLANE_EASE_QUADRATIC_IN_OUT 7
#define BLENDLANE_EASE_CUBIC_IN 8        ///< `t^3`.
#define BLENDLANE_EASE_CUBIC_OUT 9
#define BLENDLANE_EASE_CUBIC_IN_OUT 10
#define BLENDLANE_EASE_QUARTIC_IN 11     ///< `t^4`.
#define BLENDLANE_EASE_QUARTIC_OUT 12
#define BLENDLANE_EASE_QUARTIC_IN_OUT 13
#define BLENDLANE_EASE_QUINTIC_IN 14     ///< `t^5`.
#define BLENDLANE_EASE_QUINTIC_OUT 15
#define BLENDLANE_EASE_QUINTIC_IN_OUT 16
#define BLENDLANE_EASE_EXPONENTIAL_IN 17 ///< `2^(10t - 10)`.
#define BLENDLANE_EASE_EXPONENTIAL_OUT 18
#define BLENDLANE_EASE_EXPONENTIAL_IN_OUT 19
#define BLENDLANE_EASE_CIRCULAR_IN 20    ///< `1 - sqrt(1 - t^2)`.
#define BLENDLANE_EASE_CIRCULAR_OUT 21
#define BLENDLANE_EASE_CIRCULAR_IN_OUT 22

/// The time during which a track plays, with a fade at each end. Times may be frames or seconds.
typedef struct BlendlaneSection {
    double start;           ///< Its first moment.
    double end;             ///< The first moment after it, so two sections that meet never play at
                            ///< once.
    double fade_in;         ///< How long its weight rises, or 0.
    double fade_out;        ///< How long its weight falls, or 0.
    BlendlaneEase ease_in;  ///< The curve of the rise.
    BlendlaneEase ease_out; ///< The curve of the fall, which is followed backward.
} BlendlaneSection;

/// The curve at `t`. It is exactly 0 up to `t = 0`, and exactly 1 from `t = 1`. NaN gives 0.
BlendlaneStatus blendlane_ease_at(BlendlaneEase ease, float t, float *out);
/// The weight at `time`, which is 0 outside the section. Where the fades overlap, they multiply.
BlendlaneStatus blendlane_section_weight(const BlendlaneSection *section, double time, float *out);

// ---- Poses ----

/// How many `BlendlanePoseBlock`s a pose takes. It is a constant if `joint_count` is.
#define BLENDLANE_POSE_BLOCKS(joint_count) (((joint_count) + 15) / 16)
/// Initialises a `BlendlaneTransform` that changes nothing. One of all zeros is no rotation at all.
#define BLENDLANE_TRANSFORM_IDENTITY {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}
/// Initialises `BlendlanePoseSettings` to what null stands for.
#define BLENDLANE_POSE_SETTINGS_DEFAULT {1, BLENDLANE_SIGN_RULE_SHORTEST, BLENDLANE_BACKEND_BEST}

/// A clip that a pack lends: evenly spaced frames of a pose and of any curves.
typedef struct BlendlaneClip BlendlaneClip;
typedef struct BlendlaneVector { float x; float y; float z; } BlendlaneVector;
/// For column vectors, so the last column holds the translation.
typedef struct BlendlaneMatrix { float columns[4][4]; } BlendlaneMatrix;

/// One joint's place in its parent: scale, then a unit rotation, then translation.
typedef struct BlendlaneTransform {
    float translation[3], rotation[4], scale[3];
} BlendlaneTransform;

/// Sixteen joints of a pose, the same on every back end: joint `j` is lane `j % 16` of block `j /
/// 16`. The lanes after the last joint are read, but no call changes them and no result depends on
/// them. Start a pose zeroed, and if you can, align it to 64 bytes: a cache line.
typedef struct BlendlanePoseBlock {
    float translation[3][16], rotation[4][16], scale[3][16];
} BlendlanePoseBlock;

/// An axis of model space.
typedef uint32_t BlendlaneAxis;
#define BLENDLANE_AXIS_X 0
#define BLENDLANE_AXIS_Y 1
#define BLENDLANE_AXIS_Z 2

/// What a time outside a clip means.
typedef uint32_t BlendlaneWrap;
#define BLENDLANE_WRAP_CLAMP 0 ///< The first or last frame holds.
#define BLENDLANE_WRAP_LOOP 1  ///< The clip repeats both ways. Its last frame stands for its first.

/// Which of `q` and `-q` a rotation counts as when it is averaged or faded to.
typedef uint32_t BlendlaneSignRule;
#define BLENDLANE_SIGN_RULE_SHORTEST 0 ///< The one nearer to the blend so far. The result jumps as
                                       ///< two rotations pass half a turn apart.
#define BLENDLANE_SIGN_RULE_REST 1     ///< The one nearer to the rest pose. Order does not matter,
                                       ///< and the result jumps only when an input passes half a
                                       ///< turn from rest.

/// Null stands for threshold 1, the shortest path and the best back end.
typedef struct BlendlanePoseSettings {
    float threshold; ///< The total weight below which the rest pose fills in.
    BlendlaneSignRule sign_rule;
    BlendlaneBackend backend;
} BlendlanePoseSettings;

/// One input of a pose blend or an animator. It plays a `pose` or a `clip`, and the other is null.
typedef struct BlendlaneLayer {
    BlendlaneMode mode; ///< A relative or additive layer plays differences.
    float weight;
    const BlendlanePoseBlock *pose;
    const float *mask;  ///< Null, or a factor for each joint, on top of a clip's own. Below 0, or
                        ///< NaN, counts as 0.
    size_t joint_count; ///< Of `pose` and `mask`. It is not read if both are null.
    const BlendlaneClip *clip;
    double time;        ///< In the clip. A pose is the same at every time.
    BlendlaneWrap wrap;
} BlendlaneLayer;

BlendlaneStatus blendlane_pose_from_transforms(const BlendlanePoseSettings *settings,
                                               const BlendlaneTransform *transforms,
                                               BlendlanePoseBlock *out, size_t joint_count);
BlendlaneStatus blendlane_pose_to_transforms(const BlendlanePoseSettings *settings,
                                             const BlendlanePoseBlock *pose,
                                             BlendlaneTransform *out, size_t joint_count);
BlendlaneStatus blendlane_pose_joint(const BlendlanePoseBlock *pose, size_t joint_count,
                                     size_t joint, BlendlaneTransform *out);
BlendlaneStatus blendlane_pose_set_joint(BlendlanePoseBlock *pose, size_t joint_count, size_t joint,
                                         const BlendlaneTransform *transform);
/// Blends any number of layers over the rest pose, which is each joint's initial value. `out` may
/// be `rest`, but not a layer's pose. Up to 64 layers never allocate; more do so only when the
/// thread has not blended as many before.
BlendlaneStatus blendlane_pose_blend(
    const BlendlanePoseSettings *settings, const BlendlaneLayer *layers, size_t layer_count,
    const BlendlanePoseBlock *rest, BlendlanePoseBlock *out, size_t joint_count);
/// Makes the additive pose that turns `reference`, which has no scale of zero, into `pose`.
BlendlaneStatus blendlane_pose_make_additive(
    const BlendlanePoseSettings *settings, const BlendlanePoseBlock *pose,
    const BlendlanePoseBlock *reference, BlendlanePoseBlock *out, size_t joint_count);

// ---- Skeletons and mirrors ----

/// The most joints in a skeleton.
#define BLENDLANE_MAX_JOINTS 65535
/// The parent of a root.
#define BLENDLANE_NO_PARENT -1

/// Named joints, their parents, and the rest pose.
typedef struct BlendlaneSkeleton BlendlaneSkeleton;
/// Mirrors poses of one skeleton. Each joint takes its partner's change from the rest pose,
/// reflected in model space, so bone roll does not matter.
typedef struct BlendlaneMirror BlendlaneMirror;
/// UTF-8 that does not end in NUL.
typedef struct BlendlaneName { const char *bytes; size_t count; } BlendlaneName;
/// Two joints that swap in a mirror.
typedef struct BlendlaneJointPair { size_t left; size_t right; } BlendlaneJointPair;

typedef struct BlendlaneSkeletonInfo {
    const BlendlaneName *names;
    const int32_t *parents;
    const BlendlanePoseBlock *rest;   ///< In local space.
    size_t joint_count;
    const BlendlaneName *curve_names; ///< A pack's skeleton has the curves of all its clips.
    const float *curve_rest;          ///< The value of each when no clip sets it.
    size_t curve_count;
} BlendlaneSkeletonInfo;

/// Makes a skeleton. Joints may come in any order, with any number of roots, and `rest` is in local
/// space.
BlendlaneStatus blendlane_skeleton_create(const char *const *names, const int32_t *parents,
                                          const BlendlaneTransform *rest, size_t joint_count,
                                          BlendlaneSkeleton **out);
void blendlane_skeleton_destroy(BlendlaneSkeleton *skeleton);
BlendlaneStatus blendlane_skeleton_info(const BlendlaneSkeleton *skeleton,
                                        BlendlaneSkeletonInfo *out);
/// The first joint with exactly this name, by a linear search.
BlendlaneStatus blendlane_skeleton_find(const BlendlaneSkeleton *skeleton, const char *name,
                                        size_t *out);
/// Writes a mask that is 1 for `joint` and all below it, and 0 elsewhere. It allocates.
BlendlaneStatus blendlane_skeleton_mask(const BlendlaneSkeleton *skeleton, size_t joint, float *out,
                                        size_t joint_count);
/// Writes each joint's matrix in model space. These are exact under any scale.
BlendlaneStatus blendlane_skeleton_model_matrices(const BlendlaneSkeleton *skeleton,
                                                  const BlendlanePoseBlock *pose,
                                                  BlendlaneMatrix *out, size_t joint_count);
/// Writes each joint's transform in model space, and its matrix too, since exact positions need it.
/// No transform can hold the shear that a non-uniform scale above a turned joint makes.
BlendlaneStatus blendlane_skeleton_model_transforms(
    const BlendlaneSkeleton *skeleton, const BlendlanePoseBlock *pose, BlendlaneMatrix *matrices,
    BlendlaneTransform *transforms, size_t joint_count);
/// Writes each joint's model matrix times its inverse bind matrix, ready for skinning.
BlendlaneStatus blendlane_skeleton_skinning_matrices(
    const BlendlaneSkeleton *skeleton, const BlendlanePoseBlock *pose,
    const BlendlaneMatrix *inverse_binds, BlendlaneMatrix *out, size_t joint_count);
/// Writes the inverse bind matrices of a mesh that was bound in the rest pose. It allocates.
BlendlaneStatus blendlane_skeleton_inverse_rest_matrices(const BlendlaneSkeleton *skeleton,
                                                         BlendlaneMatrix *out, size_t joint_count);

/// Makes a mirror. A joint that is in no pair is its own partner. `across` is the axis that runs
/// from side to side in the rest pose.
BlendlaneStatus blendlane_mirror_create(const BlendlaneSkeleton *skeleton,
                                        const BlendlaneJointPair *pairs, size_t pair_count,
                                        BlendlaneAxis across, BlendlaneMirror **out);
void blendlane_mirror_destroy(BlendlaneMirror *mirror);
BlendlaneStatus blendlane_mirror_apply(const BlendlaneMirror *mirror,
                                       const BlendlanePoseBlock *pose, BlendlanePoseBlock *out,
                                       size_t joint_count);

// ---- Packs ----

/// A skeleton, its skins and its named clips, as `blendlane pack` writes them.
typedef struct BlendlanePack BlendlanePack;

/// Something that happens in a clip. Events with the same hash stand for the same moment.
typedef struct BlendlaneSyncEvent {
    double time;            ///< From 0 to the clip's duration, which stands for 0 in a loop.
    uint64_t hash;          ///< From `blendlane_sync_hash`. Footfalls are `left` and `right`.
    uint64_t mirrored_hash; ///< Its hash when the clip is mirrored.
} BlendlaneSyncEvent;

typedef struct BlendlanePackedClip {
    BlendlaneName name;
    const BlendlaneClip *clip;
    const float *mask;  ///< For each joint; 0 if it is not animated. Layers use it unasked.
    const BlendlaneSyncEvent *events;
    size_t event_count;
    size_t frame_count;
    size_t size_in_bytes;
    double rate;        ///< Frames a second.
    double duration;    ///< From the first frame to the last, which is also one loop.
    float max_error;    ///< The farthest that packing moved any joint or its skin.
    BlendlaneWrap wrap; ///< Whether it is meant to loop.
} BlendlanePackedClip;

/// The joints that a mesh is bound to. A vertex's joint indices count along both arrays.
typedef struct BlendlaneSkin {
    BlendlaneName name;
    const size_t *joints;
    const BlendlaneMatrix *inverse_binds;
    size_t joint_count;
} BlendlaneSkin;

typedef struct BlendlanePackInfo {
    const BlendlanePackedClip *clips;
    size_t clip_count;
    const BlendlaneSkin *skins;
    size_t skin_count;
    BlendlaneAxis up; ///< Y, if the pack does not say.
} BlendlanePackInfo;

/// Flags to join with `|`. Root motion is taken exactly from a root bone. From hips, only the
/// steady part is taken, and their sway stays in the pose.
typedef uint32_t BlendlaneClipFlags;
#define BLENDLANE_CLIP_FLAGS_TRAVEL 1     ///< Takes the travel of `root` out, as root motion.
#define BLENDLANE_CLIP_FLAGS_TURN 2       ///< Takes its turn out too.
#define BLENDLANE_CLIP_FLAGS_CLOSE_LOOP 4 ///< Then spreads the gap between the ends over the clip.

/// A clip from your own importer. What follows `rate` may be left at zero.
typedef struct BlendlaneClipSource {
    const char *name;
    const BlendlaneTransform *frames;    ///< Every joint in local space, frame after frame.
    size_t frame_count;
    double rate;
    BlendlaneWrap wrap;
    BlendlaneClipFlags flags;
    size_t root;
    const char *const *curve_names;
    const float *curves;                 ///< Every curve, frame after frame. Each rests at 0.
    size_t curve_count;
    const BlendlaneSyncEvent *events;
    size_t event_count;
    const BlendlaneTransform *reference; ///< Each joint of a pose, to make the clip additive on it.
} BlendlaneClipSource;

/// Loads a pack from a file's bytes, which may have any alignment.
BlendlaneStatus blendlane_pack_load(const void *bytes, size_t byte_count, BlendlanePack **out);
/// Makes a pack. Each clip is compacted to within `tolerance`, a distance in model space. Null is
/// 1/10,000 of the skeleton's size, which is about 0.2 mm on a person, and 0 keeps every float.
BlendlaneStatus blendlane_pack_create(const BlendlaneSkeleton *skeleton, BlendlaneAxis up,
                                      const BlendlaneClipSource *clips, size_t clip_count,
                                      const BlendlaneSkin *skins, size_t skin_count,
                                      const float *tolerance, BlendlanePack **out);
void blendlane_pack_destroy(BlendlanePack *pack);
BlendlaneStatus blendlane_pack_to_bytes(const BlendlanePack *pack, void *bytes, size_t capacity,
                                        size_t *out);
BlendlaneStatus blendlane_pack_info(const BlendlanePack *pack, BlendlanePackInfo *out);
/// The index of the clip with exactly this name.
BlendlaneStatus blendlane_pack_find(const BlendlanePack *pack, const char *name, size_t *out);
/// Makes a copy of its skeleton.
BlendlaneStatus blendlane_pack_create_skeleton(const BlendlanePack *pack, BlendlaneSkeleton **out);
/// The sync hash of a text: 64-bit FNV-1a, the same on every platform and release.
BlendlaneStatus blendlane_sync_hash(const char *text, uint64_t *out);

// ---- Root steps ----

/// A move, measured in the heading that it starts with, and a turn. A step from the origin is a
/// character's placement.
typedef struct BlendlaneRootStep {
    double translation[3]; ///< Its part along the up axis is a climb or a descent.
    double turn;           ///< Anticlockwise seen from above, in a right-handed space.
    BlendlaneAxis up;      ///< Steps that meet in a call must agree on it.
} BlendlaneRootStep;

/// `first`, and then `next` from where it ends: how a placement advances by a frame's step.
BlendlaneStatus blendlane_root_step_then(BlendlaneRootStep first, BlendlaneRootStep next,
                                         BlendlaneRootStep *out);
/// The step back.
BlendlaneStatus blendlane_root_step_inverse(BlendlaneRootStep step, BlendlaneRootStep *out);
/// The difference of two transforms of a root in model space, turning the short way.
BlendlaneStatus blendlane_root_step_between(BlendlaneAxis up, const BlendlaneTransform *from,
                                            const BlendlaneTransform *to, BlendlaneRootStep *out);
/// The step of a clip that a mirror reflects `across` the same axis.
BlendlaneStatus blendlane_root_step_mirrored(BlendlaneRootStep step, BlendlaneAxis across,
                                             BlendlaneRootStep *out);
/// The step as a transform, such as a character's place in the world.
BlendlaneStatus blendlane_root_step_to_transform(BlendlaneRootStep step, BlendlaneTransform *out);

// ---- Characters: a rig, its stages and its players ----

/// What the characters of one pack share. Its first stage fixes it, so set it up before that.
typedef struct BlendlaneRig BlendlaneRig;
/// One thread's working memory for a rig. It steps and poses any player of that rig.
typedef struct BlendlaneStage BlendlaneStage;
/// All of one character's state but its placement.
typedef struct BlendlanePlayer BlendlanePlayer;
/// The handle of a rig's place for one motion at a time, such as the body or the arms.
typedef struct BlendlaneSlot { uint64_t bits; } BlendlaneSlot;

/// What a clip does at its end. A blend space always loops.
typedef uint32_t BlendlanePlayback;
#define BLENDLANE_PLAYBACK_DEFAULT 0   ///< It loops if its pack says so, and otherwise plays once.
#define BLENDLANE_PLAYBACK_LOOP 1
#define BLENDLANE_PLAYBACK_ONCE 2      ///< It hands its slot back to what played there before.
#define BLENDLANE_PLAYBACK_HOLD 3      ///< It holds its end.
#define BLENDLANE_PLAYBACK_PING_PONG 4 ///< It turns round, at both ends.

/// A clip or a blend space of a rig, and how to play it. You may change all but `bits`.
typedef struct BlendlaneMotion {
    uint64_t bits;
    double speed; ///< It is 1 at first. Below zero it plays backward.
    double start; ///< The time to start at, if `has_start`. Otherwise a loop starts in step with
                  ///< the motion that it replaces.
    BlendlanePlayback playback;
    bool has_start;
} BlendlaneMotion;

typedef struct BlendlaneRigInfo {
    BlendlaneSlot body;    ///< The absolute slot that every rig has, for all of the joints.
    size_t joint_count;
    size_t curve_count;
    size_t skinning_count; ///< The joints of the pack's skins end to end, and then the sockets.
} BlendlaneRigInfo;

typedef uint32_t BlendlanePhase;
#define BLENDLANE_PHASE_INSTANT 0 ///< An event with no length has happened.
#define BLENDLANE_PHASE_START 1   ///< One with a length has started.
#define BLENDLANE_PHASE_END 2     ///< It has ended, or its clip has stopped. Each start has one
                                  ///< end.

typedef struct BlendlaneEvent {
    uint64_t hash; ///< The `blendlane_sync_hash` of its name.
    BlendlaneSlot slot;
    BlendlanePhase phase;
} BlendlaneEvent;

typedef struct BlendlaneStep {
    BlendlaneRootStep root;       ///< How the figure moved.
    const BlendlaneEvent *events; ///< They last until the stage's next step.
    size_t event_count;
    bool is_fading;               ///< Whether any switch is still fading.
} BlendlaneStep;

/// Makes a rig with a copy of the pack, which you may then destroy.
BlendlaneStatus blendlane_rig_create(const BlendlanePack *pack, BlendlaneRig **out);
void blendlane_rig_destroy(BlendlaneRig *rig);
BlendlaneStatus blendlane_rig_info(const BlendlaneRig *rig, BlendlaneRigInfo *out);
BlendlaneStatus blendlane_rig_clip(const BlendlaneRig *rig, const char *name, BlendlaneMotion *out);
/// Adds a slot for a joint and all below it. If it overrides, that joint faces as it does in its
/// clip, however the joints above it rock.
BlendlaneStatus blendlane_rig_add_slot(BlendlaneRig *rig, BlendlaneMode mode, const char *top_joint,
                                       BlendlaneSlot *out);
/// Adds a slot with a weight for each joint. A mask of zeros makes one for curves alone.
BlendlaneStatus blendlane_rig_add_masked_slot(BlendlaneRig *rig, BlendlaneMode mode,
                                              const float *mask, size_t joint_count,
                                              BlendlaneSlot *out);
/// Adds a blend space of looping clips that moves the figure at the velocity that it is steered to.
BlendlaneStatus blendlane_rig_add_gaits(BlendlaneRig *rig, const char *const *clips,
                                        size_t clip_count, BlendlaneMotion *out);
/// Adds a blend space of up to three dimensions. `samples` has each clip's coordinates in turn.
BlendlaneStatus blendlane_rig_add_space(BlendlaneRig *rig, const char *const *clips,
                                        size_t clip_count, size_t dimensions, const float *samples,
                                        size_t coordinate_count, BlendlaneMotion *out);
/// A clip's velocity as a gait, measured from its root motion or its planted feet. It allocates.
BlendlaneStatus blendlane_rig_velocity(const BlendlaneRig *rig, const char *clip,
                                       BlendlaneVector *out);
/// Overrules that velocity, for the gaits that are added from now on.
BlendlaneStatus blendlane_rig_set_velocity(BlendlaneRig *rig, const char *clip,
                                           BlendlaneVector velocity);
/// Adds an event to a clip, beside those of the pack. It is an instant if `end` is `start`.
BlendlaneStatus blendlane_rig_add_event(BlendlaneRig *rig, const char *clip, const char *name,
                                        double start, double end);
/// Adds a joint's model matrix to the skinning matrices, for what it holds, and gives its index.
BlendlaneStatus blendlane_rig_add_socket(BlendlaneRig *rig, const char *joint, size_t *out);

BlendlaneStatus blendlane_stage_create(BlendlaneRig *rig, BlendlaneBackend backend,
                                       BlendlaneStage **out);
void blendlane_stage_destroy(BlendlaneStage *stage);
/// Makes a player with nothing playing.
BlendlaneStatus blendlane_stage_spawn(const BlendlaneStage *stage, BlendlanePlayer **out);
/// Carries out a player's commands, and moves its clocks on. A character out of sight needs only
/// this. It allocates only for over 64 events, and more than the stage has had in one step before.
BlendlaneStatus blendlane_stage_step(BlendlaneStage *stage, BlendlanePlayer *player, double seconds,
                                     BlendlaneStep *out);
/// Each of these four writes one player's result every `stride` of the `count` elements of `out`,
/// and leaves what lies between alone. `BlendlaneRigInfo` has the sizes of the results.
BlendlaneStatus blendlane_stage_model_matrices(
    BlendlaneStage *stage, const BlendlanePlayer *const *players, size_t player_count,
    BlendlaneMatrix *out, size_t count, size_t stride);
BlendlaneStatus blendlane_stage_skinning_matrices(
    BlendlaneStage *stage, const BlendlanePlayer *const *players, size_t player_count,
    BlendlaneMatrix *out, size_t count, size_t stride);
BlendlaneStatus blendlane_stage_local_poses(
    BlendlaneStage *stage, const BlendlanePlayer *const *players, size_t player_count,
    BlendlanePoseBlock *out, size_t count, size_t stride);
BlendlaneStatus blendlane_stage_curves(BlendlaneStage *stage, const BlendlanePlayer *const *players,
                                       size_t player_count, float *out, size_t count,
                                       size_t stride);
/// One player's skinning matrices, from model matrices that IK or a ragdoll has changed.
BlendlaneStatus blendlane_stage_skin(const BlendlaneStage *stage, const BlendlaneMatrix *model,
                                     size_t joint_count, BlendlaneMatrix *out, size_t count);
/// Writes a player's state, for a saved game or another machine.
BlendlaneStatus blendlane_stage_save(const BlendlaneStage *stage, const BlendlanePlayer *player,
                                     void *bytes, size_t capacity, size_t *out);
/// Makes the player that was saved, which plays on with the same bits. The rig must be set up
/// alike.
BlendlaneStatus blendlane_stage_restore(const BlendlaneStage *stage, const void *bytes,
                                        size_t byte_count, BlendlanePlayer **out);

void blendlane_player_destroy(BlendlanePlayer *player);
/// Takes a snapshot or restores one. Between players of one rig it never allocates.
BlendlaneStatus blendlane_player_copy_from(BlendlanePlayer *player, const BlendlanePlayer *source);
/// Plays `motion` in `slot` from the next step. The pose, the curves and the travel go over to it
/// in `fade` seconds. A clip that plays once starts anew each time. Any other motion that is
/// already there plays on unless it has a start, so a game may ask for it on every frame.
BlendlaneStatus blendlane_player_play(BlendlanePlayer *player, BlendlaneSlot slot,
                                      BlendlaneMotion motion, double fade);
/// Cuts a clip that plays once short, so that the slot goes back to what it played before.
BlendlaneStatus blendlane_player_hand_back(BlendlanePlayer *player, BlendlaneSlot slot,
                                           double fade);
BlendlaneStatus blendlane_player_stop(BlendlanePlayer *player, BlendlaneSlot slot, double fade);
/// A slot's weight starts at 1. To change it a little on every frame, give no fade.
BlendlaneStatus blendlane_player_set_weight(BlendlanePlayer *player, BlendlaneSlot slot,
                                            float weight, double fade);
BlendlaneStatus blendlane_player_set_speed(BlendlanePlayer *player, BlendlaneSlot slot,
                                           double speed);
/// Moves the slot's place in its blend spaces to `position`, evenly over `seconds`. For gaits, that
/// is a velocity in the figure's own space.
BlendlaneStatus blendlane_player_steer(BlendlanePlayer *player, BlendlaneSlot slot,
                                       BlendlaneVector position, double seconds);
/// Whether `motion` is what the slot plays, or will play from the next step.
BlendlaneStatus blendlane_player_is_playing(const BlendlanePlayer *player, BlendlaneSlot slot,
                                            BlendlaneMotion motion, bool *out);

// ---- Inverse kinematics ----
// `_apply` takes a local pose and its model matrices, and updates both. Targets and directions are
// in model space, and `weight` fades the change in from 0 to 1. Characters can share a solver.

/// Bends a leg or an arm so that its end reaches a point.
typedef struct BlendlaneTwoBoneIk BlendlaneTwoBoneIk;
/// Turns a chain of joints so that its last one points at a target.
typedef struct BlendlaneAimIk BlendlaneAimIk;
/// The turn from level ground, which faces `up`, to ground that faces `normal`.
typedef struct BlendlaneTilt { BlendlaneVector up; BlendlaneVector normal; } BlendlaneTilt;

/// Takes a hip, a knee and an ankle, say. `softening` slows the limb over that last share of its
/// length. `bend_toward` is where a straight limb's knee goes, or null to find that at rest.
BlendlaneStatus blendlane_two_bone_ik_create(
    const BlendlaneSkeleton *skeleton, size_t top, size_t middle, size_t end, float softening,
    const BlendlaneVector *bend_toward, BlendlaneTwoBoneIk **out);
void blendlane_two_bone_ik_destroy(BlendlaneTwoBoneIk *ik);
/// `pole` is a point for the knee to face, and `tilt` turns the foot. Either may be null.
BlendlaneStatus blendlane_two_bone_ik_apply(const BlendlaneTwoBoneIk *ik, BlendlaneVector target,
                                            float weight, const BlendlaneVector *pole,
                                            const BlendlaneTilt *tilt, BlendlanePoseBlock *pose,
                                            BlendlaneMatrix *matrices, size_t joint_count);
/// Takes joints from the top down. `forward` and `up` are directions in the last one's own space.
BlendlaneStatus blendlane_aim_ik_create(const BlendlaneSkeleton *skeleton, const size_t *joints,
                                        size_t joint_count, BlendlaneVector forward,
                                        BlendlaneVector up, BlendlaneAimIk **out);
void blendlane_aim_ik_destroy(BlendlaneAimIk *ik);
/// `up` is a direction to roll the joint's up axis toward, or null to leave it as animated.
BlendlaneStatus blendlane_aim_ik_apply(
    const BlendlaneAimIk *ik, BlendlaneVector target, float weight, const BlendlaneVector *up,
    BlendlanePoseBlock *pose, BlendlaneMatrix *matrices, size_t joint_count);

// ---- For your own animation graph, in place of players ----

/// Samples clips, blends them and places the joints in one call. One animator serves every
/// character of its skeleton: make one for each thread. A call for one character with up to 64
/// layers never allocates. Any other does so only when it is larger than any before it.
typedef struct BlendlaneAnimator BlendlaneAnimator;
/// Keeps looping clips in step with no leader, so that they cross their shared events together.
typedef struct BlendlaneSyncGroup BlendlaneSyncGroup;

typedef struct BlendlaneCharacter {
    const BlendlaneLayer *layers;
    size_t layer_count;
} BlendlaneCharacter;

typedef struct BlendlaneSyncTrack {
    double duration;
    const BlendlaneSyncEvent *events; ///< A clip that shares none keeps its own clock.
    size_t event_count;
    bool mirrored;
} BlendlaneSyncTrack;

BlendlaneStatus blendlane_animator_create(const BlendlaneSkeleton *skeleton,
                                          const BlendlanePoseSettings *settings,
                                          BlendlaneAnimator **out);
void blendlane_animator_destroy(BlendlaneAnimator *animator);
/// Writes the characters' model matrices end to end. Unless `inverse_binds` is empty, each is
/// multiplied by its joint's, ready for skinning.
BlendlaneStatus blendlane_animator_matrices(
    BlendlaneAnimator *animator, const BlendlaneCharacter *characters, size_t character_count,
    const BlendlaneMatrix *inverse_binds, size_t joint_count, BlendlaneMatrix *matrices,
    size_t matrix_count);
/// Blends each of the skeleton's curves.
BlendlaneStatus blendlane_animator_curves(BlendlaneAnimator *animator, const BlendlaneLayer *layers,
                                          size_t layer_count, float *out, size_t curve_count);
/// Blends the root motion of each layer's last `played` seconds, as the pose is blended.
BlendlaneStatus blendlane_animator_root_step(BlendlaneAnimator *animator, BlendlaneAxis up,
                                             const BlendlaneLayer *layers, const double *played,
                                             size_t layer_count, BlendlaneRootStep *out);

/// Makes a group whose clips start in phase, each with a weight of 1.
BlendlaneStatus blendlane_sync_group_create(const BlendlaneSyncTrack *tracks, size_t clip_count,
                                            BlendlaneSyncGroup **out);
void blendlane_sync_group_destroy(BlendlaneSyncGroup *group);
/// Takes a snapshot or restores one. It allocates only until the copy has held as many clips.
BlendlaneStatus blendlane_sync_group_copy_from(BlendlaneSyncGroup *group,
                                               const BlendlaneSyncGroup *source);
/// Sets a clip's share in the pace. Only the ratios matter, and a negative weight counts as zero.
BlendlaneStatus blendlane_sync_group_set_weight(BlendlaneSyncGroup *group, size_t clip,
                                                float weight);
/// Plays for `seconds`, which may be negative or span many loops. It writes each clip's time, and
/// how much of it was played.
BlendlaneStatus blendlane_sync_group_step(BlendlaneSyncGroup *group, double seconds, double *times,
                                          double *played, size_t clip_count);
BlendlaneStatus blendlane_sync_group_to_bytes(const BlendlaneSyncGroup *group, void *bytes,
                                              size_t capacity, size_t *out);
/// Takes on the saved state of a group that had the same tracks in the same order.
BlendlaneStatus blendlane_sync_group_restore(BlendlaneSyncGroup *group, const void *bytes,
                                             size_t byte_count);

// ---- Writing CSV ----

/// Writes poses and curves as CSV: a header, then a row for each call. It buffers by itself.
typedef struct BlendlaneCsvWriter BlendlaneCsvWriter;

/// Flags to join with `|`. Zero gives positions and rotations in local space, with no time.
typedef uint32_t BlendlaneCsvFlags;
#define BLENDLANE_CSV_FLAGS_TIME 1         ///< Starts each row with a `Time` column.
#define BLENDLANE_CSV_FLAGS_MODEL_SPACE 2  ///< Writes joints in model space. The writer is given
                                           ///< local poses in either case.
#define BLENDLANE_CSV_FLAGS_NO_POSITIONS 4 ///< Leaves the joints' positions out.
#define BLENDLANE_CSV_FLAGS_NO_ROTATIONS 8 ///< Leaves the joints' rotations out.
#define BLENDLANE_CSV_FLAGS_O3DE_STYLE 16  ///< `Name.Pos.X` and eight decimals, as O3DE's
                                           ///< `PoseWriterCsv` writes them.

/// Takes the next bytes of a table, and returns whether it stored them all. After a failure it is
/// not called again. It runs inside calls on its writer, and must not use that writer, change the
/// arguments of the call, throw or `longjmp`.
typedef bool (*BlendlaneWriteFn)(void *user, const char *bytes, size_t count);
/// Makes a writer and starts its table. `skeleton` is null for curves alone. `joints` picks the
/// joints to write and their order; if it is empty, all are written. `curves` names the scalar
/// columns. `user` goes to `write` as it is, and must last until the writer is destroyed.
BlendlaneStatus blendlane_csv_writer_create(
    const BlendlaneSkeleton *skeleton, BlendlaneCsvFlags flags, const size_t *joints,
    size_t joint_count, const char *const *curves, size_t curve_count, BlendlaneWriteFn write,
    void *user, BlendlaneCsvWriter **out);
/// Passes on any rows that are still buffered, and frees the writer. It cannot report a failure, so
/// flush first.
void blendlane_csv_writer_destroy(BlendlaneCsvWriter *writer);
/// Writes a local pose of the whole skeleton, which is empty if there is none, and a value for each
/// curve. `time` is used only if the table has that column. A number that is not finite is refused.
/// It allocates when it fails, or for a row that is longer than any before it.
BlendlaneStatus blendlane_csv_writer_write_row(BlendlaneCsvWriter *writer, double time,
                                               const BlendlanePoseBlock *pose, size_t joint_count,
                                               const float *curves, size_t curve_count);
/// Passes every row so far to the callback.
BlendlaneStatus blendlane_csv_writer_flush(BlendlaneCsvWriter *writer);

#ifdef __cplusplus
}
#endif

#endif
