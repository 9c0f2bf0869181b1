// SPDX-License-Identifier: MIT OR Apache-2.0
// Generated from the Rust source: BLENDLANE_WRITE_HEADER=1 cargo test -p blendlane-capi
//
// blendlane blends many animation inputs into few outputs, with the same bits on every CPU.
// These rules hold for every function of its C interface.
//
// ## Errors
//
// - A call that can fail returns a `BlendlaneStatus`, and `blendlane_last_error` says why it did.
//   A refused call changes no object and writes no output.
// - A null or misaligned pointer, an unknown enum value, a count that does not fit its object,
//   a forbidden overlap and a stale handle are all refused.
// - What cannot be checked is yours to keep: a pointer must lead to as many values of the right
//   type as its count says, or to an object that has not been destroyed.
// - No Rust panic reaches the caller. Running out of memory ends the process.
//
// ## Sizes
//
// - A count is in elements, never in bytes. It serves the arrays just before it, unless the
//   function says otherwise. An array of no elements may be null.
// - `void *` leads to values of the object's `BlendlaneKind`.
// - A pose is an array of `BLENDLANE_POSE_BLOCKS(joint_count)` blocks that you own.
// - A pointer needs only the alignment of its C type. Strings that you pass are UTF-8 and end in NUL.
// - Times are seconds, angles are radians, and quaternions are `xyzw`.
//
// ## Aliasing
//
// - Inputs may overlap each other. An output may overlap no other argument, except that `out` may
//   be the very same pointer as `initial` or `rest` where a function says so.
// - Nothing that you pass is kept after the call, except callbacks and their `user`.
//
// ## Threads
//
// - Any object may be made, used and destroyed on any thread. Calls that take it as `const` may run
//   at the same time; any other call needs it to itself. The library has no locks and no threads.
// - Each thread has its own last error. Read it before a fiber can move to another thread.
// - The floating-point environment is left alone. The same bits need its defaults: round to nearest,
//   and no flush to zero, which linking with `-ffast-math` can turn on.
//
// ## Memory
//
// - An object belongs to you until you pass it to its `_destroy` function, which ignores null.
//   What a pack lends as `const` belongs to the pack.
// - All memory comes from `malloc`, unless you first call `blendlane_set_allocator`.
// - Nothing allocates in a steady frame: only `_create` functions do, and those that say so.

#ifndef BLENDLANE_H
#define BLENDLANE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// The release that this header belongs to.
#define BLENDLANE_VERSION "0.2.0"

/// How many `BlendlanePoseBlock`s a pose takes. It is a constant if `joint_count` is.
#define BLENDLANE_POSE_BLOCKS(joint_count) (((joint_count) + 15) / 16)

/// Initialises a `BlendlaneTransform` that changes nothing. One of all zeros is no rotation at all.
#define BLENDLANE_TRANSFORM_IDENTITY {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}

/// Initialises `BlendlanePoseSettings` to what null stands for.
#define BLENDLANE_POSE_SETTINGS_DEFAULT {1, BLENDLANE_SIGN_RULE_SHORTEST, BLENDLANE_BACKEND_BEST}

/// The most channels in one object, and the most curves in a clip.
#define BLENDLANE_MAX_CHANNELS 65535

/// The most joints in a skeleton or a clip.
#define BLENDLANE_MAX_JOINTS 65535

/// The parent of a root.
#define BLENDLANE_NO_PARENT -1

/// Blends inputs whose wiring may change on every frame: add batches, then combine.
typedef struct BlendlaneAccumulator BlendlaneAccumulator;

/// Samples clips, blends them and places the joints in one call. No result depends on an earlier
/// call, so one animator serves every character of its skeleton: make one for each thread. A call
/// for one character with up to 64 layers never allocates. Any other does so only when the animator
/// has not been given as many layers, or as many characters, before.
typedef struct BlendlaneAnimator BlendlaneAnimator;

/// Turns a position into a weight for each of its samples. Weights are never negative, sum to 1,
/// are exact at a sample, and change continuously, outside the samples too.
typedef struct BlendlaneBlendSpace BlendlaneBlendSpace;

/// Owns channels, their initial values and their inputs, for hosts that add and remove tracks while
/// they run. Its handles are plain values that are checked on every use, and one of all zeros is
/// never valid. They mean something only to it and its copies, so do not save them.
typedef struct BlendlaneBlender BlendlaneBlender;

/// Evenly spaced frames of a pose and of any scalar curves. Frame `k` is at time `k / rate`.
typedef struct BlendlaneClip BlendlaneClip;

/// A clip to ship: each value takes only the bits that keep it within an error bound, and what never
/// changes is stored once. An animator plays it fastest.
typedef struct BlendlaneCompactClip BlendlaneCompactClip;

/// Writes poses and curves as CSV: a header, then a row for each call. It buffers by itself.
typedef struct BlendlaneCsvWriter BlendlaneCsvWriter;

/// Mirrors poses of one skeleton. Each joint takes its partner's change from the rest pose,
/// reflected in model space, so bone roll does not matter.
typedef struct BlendlaneMirror BlendlaneMirror;

/// A skeleton and named compact clips, as `blendlane pack` writes them.
typedef struct BlendlanePack BlendlanePack;

/// Blends inputs whose wiring is fixed, in one pass, with the same bits as an accumulator.
typedef struct BlendlanePlan BlendlanePlan;

/// The path of a clip's root, which gives its step between any two times.
typedef struct BlendlaneRootMotion BlendlaneRootMotion;

/// One thread's working memory for `blendlane_plan_run_shared`. It keeps nothing between frames.
typedef struct BlendlaneScratch BlendlaneScratch;

/// Named joints, their parents, and the rest pose.
typedef struct BlendlaneSkeleton BlendlaneSkeleton;

/// Keeps looping clips in step with no leader, so that they cross their shared events together.
/// Clips that share events form a set, whose pace their weights give. Any other keeps its own clock.
typedef struct BlendlaneSyncGroup BlendlaneSyncGroup;

/// The events of a clip. An event's index is its place in the array that made the track.
typedef struct BlendlaneSyncTrack BlendlaneSyncTrack;

/// Hides a switch of motion, in a pose and its curves, by inertialization. At the switch it records
/// how what was shown and its velocity differ from the new motion's, and fades that offset out.
/// What is shown is continuous. So is its velocity, but for any part that would overshoot.
typedef struct BlendlaneTransition BlendlaneTransition;

/// An instruction set. All give the same bits, and every object starts on the best.
typedef uint32_t BlendlaneBackend;
/// The fastest one of this CPU.
#define BLENDLANE_BACKEND_BEST 0
/// One lane at a time, on any CPU.
#define BLENDLANE_BACKEND_SCALAR 1
/// SSE2, NEON or wasm `simd128`, on any CPU.
#define BLENDLANE_BACKEND_PORTABLE 2
/// 256-bit vectors on x86-64.
#define BLENDLANE_BACKEND_AVX2 3
/// 512-bit vectors on x86-64.
#define BLENDLANE_BACKEND_AVX512 4

/// What a call returns: zero for success. Later releases may add values.
typedef uint32_t BlendlaneStatus;
/// The call did its work.
#define BLENDLANE_STATUS_OK 0
/// A pointer is null or misaligned.
#define BLENDLANE_STATUS_BAD_POINTER 1
/// An output overlaps another argument.
#define BLENDLANE_STATUS_OVERLAP 2
/// An enum value or a flag is unknown.
#define BLENDLANE_STATUS_UNKNOWN_ENUM 3
/// A count does not fit the object or the other arguments.
#define BLENDLANE_STATUS_WRONG_LENGTH 4
/// A channel, joint or other index does not exist.
#define BLENDLANE_STATUS_OUT_OF_RANGE 5
/// A number, name or hierarchy cannot be used.
#define BLENDLANE_STATUS_BAD_VALUE 6
/// A stated limit was passed.
#define BLENDLANE_STATUS_TOO_MANY 7
/// A handle is stale, or comes from another blender.
#define BLENDLANE_STATUS_BAD_HANDLE 8
/// This CPU, kind or plan cannot do what was asked.
#define BLENDLANE_STATUS_UNSUPPORTED 9
/// No value of the input gives the target.
#define BLENDLANE_STATUS_NO_SOLUTION 10
/// The CSV writer's callback failed.
#define BLENDLANE_STATUS_IO 11
/// A bug in the library. Destroy the call's objects, and do not trust its outputs.
#define BLENDLANE_STATUS_INTERNAL 12
/// Bytes to load are damaged, meant for something else, or from a later release.
#define BLENDLANE_STATUS_BAD_DATA 13
/// No joint or clip has that name.
#define BLENDLANE_STATUS_NOT_FOUND 14

/// Returns `size` bytes aligned to `alignment`, which is a power of two, or null if there are none.
/// `size` is never zero, and need not be a multiple of `alignment`.
typedef void *(*BlendlaneAllocateFn)(void *user, size_t size, size_t alignment);

/// Takes back `memory`, which was allocated with this `size` and `alignment`.
typedef void (*BlendlaneDeallocateFn)(void *user, void *memory, size_t size, size_t alignment);

/// What an object's channels hold, and so what its `void *` arguments lead to.
typedef uint32_t BlendlaneKind;
/// `float`.
#define BLENDLANE_KIND_F32 0
/// `double`.
#define BLENDLANE_KIND_F64 1
/// `int32_t`, blended as `double`, then rounded and saturated.
#define BLENDLANE_KIND_I32 2
/// `float[4]`, a quaternion. Inputs are averaged the short way, and the result is normalised.
#define BLENDLANE_KIND_ROTATION 3
/// `float`, in radians. Inputs are averaged the short way round.
#define BLENDLANE_KIND_ANGLE 4
/// `uint32_t`: a flag, enum or id. The heaviest input wins. It cannot be relative or additive.
#define BLENDLANE_KIND_DISCRETE 5
/// `BlendlaneTransform`, which blends as a pose's joint does.
#define BLENDLANE_KIND_TRANSFORM 6

/// How an input acts on its channel or joint. Modes apply in this order, and inputs of one mode in
/// the order given. An input whose weight is zero or NaN is ignored, and so is one with a negative
/// weight unless it is additive.
typedef uint32_t BlendlaneMode;
/// Averaged with the other absolute and relative inputs. The initial value fills in whatever
/// their total weight lacks of the threshold, which is 1 unless you set it.
#define BLENDLANE_MODE_ABSOLUTE 0
/// An absolute input that stands for the initial value with its own value added.
#define BLENDLANE_MODE_RELATIVE 1
/// Fades the result so far towards its value; from weight 1 it replaces it.
#define BLENDLANE_MODE_OVERRIDE 2
/// Added on top, times its weight.
#define BLENDLANE_MODE_ADDITIVE 3

/// What the array of weights after it holds.
typedef uint32_t BlendlaneWeighting;
/// One weight, which every input takes.
#define BLENDLANE_WEIGHTING_UNIFORM 0
/// A weight for each batch of a plan. Elsewhere a call is one batch.
#define BLENDLANE_WEIGHTING_PER_BATCH 1
/// A weight for each input.
#define BLENDLANE_WEIGHTING_PER_INPUT 2

/// The wiring of one batch of a plan.
typedef struct BlendlaneBatch {
    /// The mode of all its inputs.
    BlendlaneMode mode;
    /// The channel that each input feeds.
    const uint16_t *channels;
    /// The number of inputs.
    size_t input_count;
} BlendlaneBatch;

/// One frame's values for one batch of a plan.
typedef struct BlendlaneBatchValues {
    /// A value for each input.
    const void *values;
    /// The number of inputs.
    size_t input_count;
} BlendlaneBatchValues;

/// The handle of one channel of a blender.
typedef struct BlendlaneChannel {
    /// Opaque.
    uint64_t bits[2];
} BlendlaneChannel;

/// The handle of one input of a blender, alone or in a track.
typedef struct BlendlaneInput {
    /// Opaque.
    uint64_t bits[2];
} BlendlaneInput;

/// The handle of inputs that were added to a blender together, and are written together.
typedef struct BlendlaneTrack {
    /// Opaque.
    uint64_t bits[2];
} BlendlaneTrack;

/// A curve that rises from 0 at `t = 0` to 1 at `t = 1`. An `IN` curve `f` starts slowly, its `OUT`
/// curve `1 - f(1 - t)` ends slowly, and `IN_OUT` is one and then the other.
typedef uint32_t BlendlaneEase;
/// `t`.
#define BLENDLANE_EASE_LINEAR 0
/// `3t^2 - 2t^3`.
#define BLENDLANE_EASE_SMOOTHSTEP 1
/// `1 - cos(t * pi / 2)`.
#define BLENDLANE_EASE_SINE_IN 2
#define BLENDLANE_EASE_SINE_OUT 3
#define BLENDLANE_EASE_SINE_IN_OUT 4
/// `t^2`.
#define BLENDLANE_EASE_QUADRATIC_IN 5
#define BLENDLANE_EASE_QUADRATIC_OUT 6
#define BLENDLANE_EASE_QUADRATIC_IN_OUT 7
/// `t^3`.
#define BLENDLANE_EASE_CUBIC_IN 8
#define BLENDLANE_EASE_CUBIC_OUT 9
#define BLENDLANE_EASE_CUBIC_IN_OUT 10
/// `t^4`.
#define BLENDLANE_EASE_QUARTIC_IN 11
#define BLENDLANE_EASE_QUARTIC_OUT 12
#define BLENDLANE_EASE_QUARTIC_IN_OUT 13
/// `t^5`.
#define BLENDLANE_EASE_QUINTIC_IN 14
#define BLENDLANE_EASE_QUINTIC_OUT 15
#define BLENDLANE_EASE_QUINTIC_IN_OUT 16
/// `2^(10t - 10)`.
#define BLENDLANE_EASE_EXPONENTIAL_IN 17
#define BLENDLANE_EASE_EXPONENTIAL_OUT 18
#define BLENDLANE_EASE_EXPONENTIAL_IN_OUT 19
/// `1 - sqrt(1 - t^2)`.
#define BLENDLANE_EASE_CIRCULAR_IN 20
#define BLENDLANE_EASE_CIRCULAR_OUT 21
#define BLENDLANE_EASE_CIRCULAR_IN_OUT 22

/// The time during which a track plays, with a fade at each end. Times may be frames or seconds.
typedef struct BlendlaneSection {
    /// Its first moment.
    double start;
    /// The first moment after it, so two sections that meet never play at once.
    double end;
    /// How long its weight rises, or 0.
    double fade_in;
    /// How long its weight falls, or 0.
    double fade_out;
    /// The curve of the rise.
    BlendlaneEase ease_in;
    /// The curve of the fall, which is followed backward.
    BlendlaneEase ease_out;
} BlendlaneSection;

/// Which of `q` and `-q` a rotation counts as when it is averaged or faded to.
typedef uint32_t BlendlaneSignRule;
/// The one nearer to the blend so far. The result jumps as two rotations pass half a turn
/// apart.
#define BLENDLANE_SIGN_RULE_SHORTEST 0
/// The one nearer to the rest pose. Order does not matter, and the result jumps only when an
/// input passes half a turn from rest.
#define BLENDLANE_SIGN_RULE_REST 1

/// How pose calls work. Null stands for threshold 1, the shortest path and the best back end.
typedef struct BlendlanePoseSettings {
    /// The total weight below which the rest pose fills in: positive, finite and normal.
    float threshold;
    /// The sign rule of blends.
    BlendlaneSignRule sign_rule;
    /// The back end.
    BlendlaneBackend backend;
} BlendlanePoseSettings;

/// One joint's place in its parent: scale, then rotation, then translation.
typedef struct BlendlaneTransform {
    /// `xyz`.
    float translation[3];
    /// A unit quaternion, `xyzw`.
    float rotation[4];
    /// `xyz`.
    float scale[3];
} BlendlaneTransform;

/// Sixteen joints of a pose, the same on every back end: joint `j` is lane `j % 16` of block
/// `j / 16`. The lanes after the last joint are read, but no call changes them and no result
/// depends on them. Start a pose zeroed, and if you can, align it to 64 bytes: a cache line.
typedef struct BlendlanePoseBlock {
    /// `xyz`, by lane.
    float translation[3][16];
    /// `xyzw`, by lane.
    float rotation[4][16];
    /// `xyz`, by lane.
    float scale[3][16];
} BlendlanePoseBlock;

/// What a time outside a clip means.
typedef uint32_t BlendlaneWrap;
/// The first or last frame holds.
#define BLENDLANE_WRAP_CLAMP 0
/// The clip repeats both ways. Its last frame stands for its first.
#define BLENDLANE_WRAP_LOOP 1

/// One input of a pose blend or an animator. It plays one of `pose`, `compact_clip` and `clip`; the
/// others are null.
typedef struct BlendlaneLayer {
    /// A relative or additive layer plays differences, from `blendlane_pose_make_additive`.
    BlendlaneMode mode;
    /// The layer's weight.
    float weight;
    /// A ready pose to play.
    const struct BlendlanePoseBlock *pose;
    /// Null, or a factor of the weight for each joint, on top of a clip's own mask. Below 0, or NaN,
    /// counts as 0.
    const float *mask;
    /// The joints of `pose` and of `mask`. It is not read if both are null.
    size_t joint_count;
    /// A compact clip to play.
    const struct BlendlaneCompactClip *compact_clip;
    /// A plain clip to play.
    const struct BlendlaneClip *clip;
    /// The time in the clip. A pose is the same at every time.
    double time;
    /// What a time outside the clip means.
    BlendlaneWrap wrap;
} BlendlaneLayer;

/// A name that an object holds, for as long as it lives. It is UTF-8, and does not end in NUL.
typedef struct BlendlaneName {
    /// The text.
    const char *bytes;
    /// Its length.
    size_t count;
} BlendlaneName;

/// A 4x4 matrix, for column vectors.
typedef struct BlendlaneMatrix {
    /// The last column holds the translation.
    float columns[4][4];
} BlendlaneMatrix;

/// The sizes of a clip or a compact clip.
typedef struct BlendlaneClipInfo {
    /// The number of joints.
    size_t joint_count;
    /// The number of curves.
    size_t curve_count;
    /// The number of frames.
    size_t frame_count;
    /// All of the memory that it takes.
    size_t size_in_bytes;
    /// Frames a second.
    double rate;
    /// The time from the first frame to the last, which is also the length of one loop.
    double duration;
    /// The farthest that compacting moved any joint or its skin, in model space. A plain clip has 0.
    double max_error;
} BlendlaneClipInfo;

/// One character of a crowd.
typedef struct BlendlaneCharacter {
    /// Its layers.
    const struct BlendlaneLayer *layers;
    /// How many there are.
    size_t layer_count;
} BlendlaneCharacter;

/// Two joints that swap in a mirror.
typedef struct BlendlaneJointPair {
    /// The index of one.
    size_t left;
    /// The index of the other.
    size_t right;
} BlendlaneJointPair;

/// An axis of model space.
typedef uint32_t BlendlaneAxis;
/// The first.
#define BLENDLANE_AXIS_X 0
/// The second.
#define BLENDLANE_AXIS_Y 1
/// The third.
#define BLENDLANE_AXIS_Z 2

/// Flags to join with `|`. Zero takes what `blendlane_root_motion_extract` does.
typedef uint32_t BlendlaneRootFlags;
/// Leaves the travel in the pose.
#define BLENDLANE_ROOT_FLAGS_NO_TRAVEL 1
/// Leaves the turn in the pose.
#define BLENDLANE_ROOT_FLAGS_NO_TURN 2
/// Treats the joint as hips, and averages any uneven turn or travel over `calm_seconds`.
#define BLENDLANE_ROOT_FLAGS_CALM_HEADING 4

/// What to take out of a clip as root motion. All but `joint` and `up` may be left at zero.
typedef struct BlendlaneRootSettings {
    /// The joint whose motion is taken.
    size_t joint;
    /// The up axis.
    BlendlaneAxis up;
    /// What to take.
    BlendlaneRootFlags flags;
    /// Whether the clip will loop.
    BlendlaneWrap wrap;
    /// How long a calm heading is averaged over. One stride, about a second, suits a person.
    double calm_seconds;
    /// If the whole clip turns by less than this, none of that turn is taken, so loops go straight.
    /// Zero is the default: 5 degrees for hips, and a tenth of a degree for a root bone.
    double straighten_below;
} BlendlaneRootSettings;

/// A move, measured in the heading that it starts with, and a turn. A step from the
/// origin is a character's placement. Steps that meet in a call must have the same up axis.
typedef struct BlendlaneRootStep {
    /// The move. Its part along the up axis is a climb or a descent.
    double translation[3];
    /// The turn about the up axis, anticlockwise seen from above in a right-handed space.
    double turn;
    /// The up axis.
    BlendlaneAxis up;
} BlendlaneRootStep;

/// Something that happens in a clip. Events with the same hash stand for the same moment.
typedef struct BlendlaneSyncEvent {
    /// From 0 to the clip's duration, which stands for 0 in a loop.
    double time;
    /// Its hash when the clip plays as made: any number, such as one from `blendlane_sync_hash`.
    uint64_t hash;
    /// Its hash when the clip is mirrored.
    uint64_t mirrored_hash;
} BlendlaneSyncEvent;

/// One move of a clip. Its root motion runs from `start` to `start + seconds`.
typedef struct BlendlaneSyncStep {
    /// The clip's time before the step, within the clip.
    double start;
    /// The clip's time after the step, within the clip.
    double end;
    /// How much of the clip was played, whole loops included: negative when it played backward.
    double seconds;
    /// How often it wrapped: negative when it played backward.
    int64_t loops;
    /// How many events it crossed, whether or not they all fit the caller's array. An event at the
    /// start counts, and one at the end is left to the next step.
    size_t crossing_count;
} BlendlaneSyncStep;

/// The handle of a clip in the group that it joined. A group never gives out zeros, or one handle
/// twice, and refuses another group's handles.
typedef struct BlendlaneSyncClipId {
    /// Opaque.
    uint64_t bits[2];
} BlendlaneSyncClipId;

/// A switch to a new motion, at the moment of the last `blendlane_transition_apply`.
typedef struct BlendlaneSwitch {
    /// How long the offset takes to fade out. Zero is a cut.
    double duration;
    /// When the nearby values are from: one frame on for a clip that starts now, or one frame back,
    /// and so negative, for a motion that was already playing. With zero, the next frame serves.
    double nearby_seconds;
    /// The new motion's pose at the switch.
    const struct BlendlanePoseBlock *pose;
    /// Its pose `nearby_seconds` later, which gives its velocity.
    const struct BlendlanePoseBlock *nearby_pose;
    /// Null, or each joint's share of the offset. One at 0 keeps any earlier fade as it is.
    const float *mask;
    /// The number of joints.
    size_t joint_count;
    /// The new motion's curves at the switch.
    const float *curves;
    /// Its curves `nearby_seconds` later.
    const float *nearby_curves;
    /// Null, or each curve's share of the offset.
    const float *curve_mask;
    /// The number of curves.
    size_t curve_count;
} BlendlaneSwitch;

/// Flags to join with `|`. Zero gives positions and rotations in local space, with no time.
typedef uint32_t BlendlaneCsvFlags;
/// Starts each row with a `Time` column.
#define BLENDLANE_CSV_FLAGS_TIME 1
/// Writes joints in model space. The writer is given local poses in either case.
#define BLENDLANE_CSV_FLAGS_MODEL_SPACE 2
/// Leaves the joints' positions out.
#define BLENDLANE_CSV_FLAGS_NO_POSITIONS 4
/// Leaves the joints' rotations out.
#define BLENDLANE_CSV_FLAGS_NO_ROTATIONS 8
/// `Name.Pos.X` and eight decimals, as O3DE's `PoseWriterCsv` writes them.
#define BLENDLANE_CSV_FLAGS_O3DE_STYLE 16

/// Takes the next bytes of a table, and returns whether it stored them all. After a failure it is
/// not called again. It runs inside calls on its writer, and must not use that writer, change the
/// arguments of the call, throw or `longjmp`.
typedef bool (*BlendlaneWriteFn)(void *user, const char *bytes, size_t count);

/// One clip of a pack, with all that it takes to play it. Its pointers last as long as the pack.
typedef struct BlendlanePackedClip {
    /// Its name, which no other clip of the pack has.
    struct BlendlaneName name;
    /// Its frames.
    const struct BlendlaneCompactClip *clip;
    /// What was taken out of it if it plays in place, or else null.
    const struct BlendlaneRootMotion *root_motion;
    /// A weight for each joint, such as 0 for those that it does not animate. Layers use it unasked.
    const float *mask;
    /// The number of joints.
    size_t joint_count;
    /// The value of each curve when no clip sets it.
    const float *curve_rest;
    /// The number of curves.
    size_t curve_count;
    /// The number of events.
    size_t event_count;
    /// The time from its first frame to its last.
    double duration;
    /// Whether it is meant to loop.
    BlendlaneWrap wrap;
} BlendlanePackedClip;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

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

/// Makes all of the library's memory come from these callbacks. It is refused a second time, and
/// once any call has allocated. They run on whichever threads call the library, and must not call
/// it, throw or `longjmp`. They and `user` must outlast every object, and every thread that gave
/// `blendlane_pose_blend` over 64 layers.
BlendlaneStatus blendlane_set_allocator(BlendlaneAllocateFn allocate,
                                        BlendlaneDeallocateFn deallocate,
                                        void *user);

/// Makes an accumulator with no inputs.
BlendlaneStatus blendlane_accumulator_create(BlendlaneKind kind,
                                             size_t channel_count,
                                             struct BlendlaneAccumulator **out);

/// Frees an accumulator.
void blendlane_accumulator_destroy(struct BlendlaneAccumulator *accumulator);

/// Sets the total weight below which the initial value fills in: positive, finite and normal.
BlendlaneStatus blendlane_accumulator_set_threshold(struct BlendlaneAccumulator *accumulator,
                                                    float threshold);

/// Chooses the back end.
BlendlaneStatus blendlane_accumulator_set_backend(struct BlendlaneAccumulator *accumulator,
                                                  BlendlaneBackend backend);

/// Adds a batch: `values[i]` feeds `channels[i]`, and a channel may appear any number of times.
/// Rotations, angles and discrete values allocate in a frame that has more inputs of some mode than
/// any before it.
BlendlaneStatus blendlane_accumulator_add(struct BlendlaneAccumulator *accumulator,
                                          BlendlaneMode mode,
                                          const uint16_t *channels,
                                          const void *values,
                                          size_t input_count,
                                          BlendlaneWeighting weighting,
                                          const float *weights,
                                          size_t weight_count);

/// Writes every channel's result, and is then ready for the next frame. `out` may be `initial`.
BlendlaneStatus blendlane_accumulator_combine(struct BlendlaneAccumulator *accumulator,
                                              const void *initial,
                                              void *out,
                                              size_t channel_count);

/// As `blendlane_accumulator_combine`, but `out[i]` gets the result of `channels[i]`, and `out` may
/// not be `initial`.
BlendlaneStatus blendlane_accumulator_combine_gather(struct BlendlaneAccumulator *accumulator,
                                                     const void *initial,
                                                     size_t channel_count,
                                                     const uint16_t *channels,
                                                     void *out,
                                                     size_t out_count);

/// Abandons the frame's inputs.
BlendlaneStatus blendlane_accumulator_clear(struct BlendlaneAccumulator *accumulator);

/// Makes a plan for these batches.
BlendlaneStatus blendlane_plan_create(BlendlaneKind kind,
                                      size_t channel_count,
                                      const struct BlendlaneBatch *batches,
                                      size_t batch_count,
                                      struct BlendlanePlan **out);

/// Makes a faster plan for the same wiring: its input `i` is the old plan's input `order[i]`.
/// It gives the same bits, and keeps the threshold, the back end and the meaning of weights per
/// batch. The order may differ between releases.
BlendlaneStatus blendlane_plan_create_reordered(const struct BlendlanePlan *plan,
                                                uint32_t *order,
                                                size_t input_count,
                                                struct BlendlanePlan **out);

/// As `blendlane_plan_create_reordered`, with the channels renumbered too, which is the fastest.
/// The new plan's channel `c` is the old plan's channel `channels[c]`.
BlendlaneStatus blendlane_plan_create_packed(const struct BlendlanePlan *plan,
                                             uint32_t *inputs,
                                             size_t input_count,
                                             uint16_t *channels,
                                             size_t channel_count,
                                             struct BlendlanePlan **out);

/// Frees a plan.
void blendlane_plan_destroy(struct BlendlanePlan *plan);

/// Sets the total weight below which the initial value fills in: positive, finite and normal.
BlendlaneStatus blendlane_plan_set_threshold(struct BlendlanePlan *plan, float threshold);

/// Chooses the back end.
BlendlaneStatus blendlane_plan_set_backend(struct BlendlanePlan *plan, BlendlaneBackend backend);

/// Blends one frame. `values`, and weights per input, hold the batches end to end. `out` may be
/// `initial`.
BlendlaneStatus blendlane_plan_run(struct BlendlanePlan *plan,
                                   const void *values,
                                   size_t input_count,
                                   BlendlaneWeighting weighting,
                                   const float *weights,
                                   size_t weight_count,
                                   const void *initial,
                                   void *out,
                                   size_t channel_count);

/// As `blendlane_plan_run`, with each batch's values in an array of their own. A reordered or
/// packed plan refuses it.
BlendlaneStatus blendlane_plan_run_batches(struct BlendlanePlan *plan,
                                           const struct BlendlaneBatchValues *batches,
                                           size_t batch_count,
                                           BlendlaneWeighting weighting,
                                           const float *weights,
                                           size_t weight_count,
                                           const void *initial,
                                           void *out,
                                           size_t channel_count);

/// Makes working memory that is large enough for `plan`. It also serves other plans of that kind,
/// and may allocate the first time that it runs each of those.
BlendlaneStatus blendlane_scratch_create(const struct BlendlanePlan *plan,
                                         struct BlendlaneScratch **out);

/// Frees working memory.
void blendlane_scratch_destroy(struct BlendlaneScratch *scratch);

/// As `blendlane_plan_run`, with the caller's working memory. Threads can then share one plan.
BlendlaneStatus blendlane_plan_run_shared(const struct BlendlanePlan *plan,
                                          struct BlendlaneScratch *scratch,
                                          const void *values,
                                          size_t input_count,
                                          BlendlaneWeighting weighting,
                                          const float *weights,
                                          size_t weight_count,
                                          const void *initial,
                                          void *out,
                                          size_t channel_count);

/// Makes a blender with no channels.
BlendlaneStatus blendlane_blender_create(BlendlaneKind kind, struct BlendlaneBlender **out);

/// Frees a blender, with its channels and inputs.
void blendlane_blender_destroy(struct BlendlaneBlender *blender);

/// Makes `blender` a copy of `source`, which is of the same kind, to take a snapshot or to restore
/// one. The source's handles work in the copy, and those made after a snapshot are stale once it is
/// restored. It allocates only until the copy has room, or if other channels have been released.
BlendlaneStatus blendlane_blender_copy_from(struct BlendlaneBlender *blender,
                                            const struct BlendlaneBlender *source);

/// Sets the total weight below which the initial value fills in: positive, finite and normal.
BlendlaneStatus blendlane_blender_set_threshold(struct BlendlaneBlender *blender, float threshold);

/// Chooses the back end.
BlendlaneStatus blendlane_blender_set_backend(struct BlendlaneBlender *blender,
                                              BlendlaneBackend backend);

/// Allocates a channel for each initial value, at consecutive indices, so that a position or a
/// colour comes out in one piece. It allocates memory.
BlendlaneStatus blendlane_blender_allocate(struct BlendlaneBlender *blender,
                                           const void *initial,
                                           struct BlendlaneChannel *out,
                                           size_t channel_count);

/// Releases a channel and removes its inputs. Its index evaluates to zero until it is reused. It
/// may allocate.
BlendlaneStatus blendlane_blender_release(struct BlendlaneBlender *blender,
                                          struct BlendlaneChannel channel);

/// A channel's place in what `blendlane_blender_evaluate` writes. It holds while the channel lives.
BlendlaneStatus blendlane_blender_channel_index(const struct BlendlaneBlender *blender,
                                                struct BlendlaneChannel channel,
                                                size_t *out);

/// Reads a channel's initial value.
BlendlaneStatus blendlane_blender_initial(const struct BlendlaneBlender *blender,
                                          struct BlendlaneChannel channel,
                                          void *out);

/// Changes a channel's initial value.
BlendlaneStatus blendlane_blender_set_initial(struct BlendlaneBlender *blender,
                                              struct BlendlaneChannel channel,
                                              const void *initial);

/// How many values `blendlane_blender_evaluate` writes, released indices included.
BlendlaneStatus blendlane_blender_channel_count(const struct BlendlaneBlender *blender,
                                                size_t *out);

/// False when there are no inputs and the last evaluation already wrote every initial value, so
/// that a host that keeps its results can skip this blender.
BlendlaneStatus blendlane_blender_has_work(const struct BlendlaneBlender *blender, bool *out);

/// Writes every channel's result at its index. It may allocate after inputs were added or removed,
/// or their levels changed.
BlendlaneStatus blendlane_blender_evaluate(struct BlendlaneBlender *blender,
                                           void *out,
                                           size_t channel_count);

/// Closes the holes that removed tracks left, and drops the released channels after the last live
/// one. Live handles, indices and results hold; the channel count may shrink. It allocates.
BlendlaneStatus blendlane_blender_compact(struct BlendlaneBlender *blender);

/// Adds an input, after the channel's other inputs of its mode. It may allocate.
BlendlaneStatus blendlane_blender_add(struct BlendlaneBlender *blender,
                                      BlendlaneMode mode,
                                      struct BlendlaneChannel channel,
                                      const void *value,
                                      float weight,
                                      struct BlendlaneInput *out);

/// Removes an input, also from a track. It may allocate.
BlendlaneStatus blendlane_blender_remove(struct BlendlaneBlender *blender,
                                         struct BlendlaneInput input);

/// Reads an input's value.
BlendlaneStatus blendlane_blender_value(const struct BlendlaneBlender *blender,
                                        struct BlendlaneInput input,
                                        void *out);

/// Changes an input's value.
BlendlaneStatus blendlane_blender_set_value(struct BlendlaneBlender *blender,
                                            struct BlendlaneInput input,
                                            const void *value);

/// Reads an input's weight.
BlendlaneStatus blendlane_blender_weight(const struct BlendlaneBlender *blender,
                                         struct BlendlaneInput input,
                                         float *out);

/// Changes an input's weight.
BlendlaneStatus blendlane_blender_set_weight(struct BlendlaneBlender *blender,
                                             struct BlendlaneInput input,
                                             float weight);

/// Reads an input's level.
BlendlaneStatus blendlane_blender_level(const struct BlendlaneBlender *blender,
                                        struct BlendlaneInput input,
                                        int32_t *out);

/// Moves an input to a level, which is 0 at first. A channel's levels apply from the lowest to the
/// highest, and each one's result is the next one's initial value. It may allocate.
BlendlaneStatus blendlane_blender_set_level(struct BlendlaneBlender *blender,
                                            struct BlendlaneInput input,
                                            int32_t level);

/// Adds an input for each channel, as a track that lives until it is removed or loses its last
/// input. Tracks of consecutive channels are the fastest. It allocates.
BlendlaneStatus blendlane_blender_add_track(struct BlendlaneBlender *blender,
                                            BlendlaneMode mode,
                                            const struct BlendlaneChannel *channels,
                                            const void *values,
                                            size_t input_count,
                                            BlendlaneWeighting weighting,
                                            const float *weights,
                                            size_t weight_count,
                                            struct BlendlaneTrack *out);

/// Removes a track and its inputs. It may allocate.
BlendlaneStatus blendlane_blender_remove_track(struct BlendlaneBlender *blender,
                                               struct BlendlaneTrack track);

/// The input that stands at `index` in a track's arrays.
BlendlaneStatus blendlane_blender_track_input(const struct BlendlaneBlender *blender,
                                              struct BlendlaneTrack track,
                                              size_t index,
                                              struct BlendlaneInput *out);

/// Changes all of a track's values. `input_count` stays what it was added with; the values of
/// inputs that have since gone are skipped.
BlendlaneStatus blendlane_blender_set_track_values(struct BlendlaneBlender *blender,
                                                   struct BlendlaneTrack track,
                                                   const void *values,
                                                   size_t input_count);

/// Changes the values of many tracks, which lie end to end, faster than a call for each. It
/// allocates only when the blender has not been given as many tracks before.
BlendlaneStatus blendlane_blender_write_tracks(struct BlendlaneBlender *blender,
                                               const struct BlendlaneTrack *tracks,
                                               size_t track_count,
                                               const void *values,
                                               size_t input_count);

/// Moves all of a track's inputs to a level. It may allocate.
BlendlaneStatus blendlane_blender_set_track_level(struct BlendlaneBlender *blender,
                                                  struct BlendlaneTrack track,
                                                  int32_t level);

/// Changes all of a track's weights.
BlendlaneStatus blendlane_blender_set_track_weights(struct BlendlaneBlender *blender,
                                                    struct BlendlaneTrack track,
                                                    BlendlaneWeighting weighting,
                                                    const float *weights,
                                                    size_t weight_count);

/// The value that `input` must hold for its channel to give `target`, with all else as it is: how a
/// tool keys a layer so that the result lands where the user dragged it. It serves every kind but
/// `DISCRETE`, changes nothing, and allocates. An angle may reach its target give or take whole
/// turns, and a rotation as `q` or `-q`.
BlendlaneStatus blendlane_blender_solve(const struct BlendlaneBlender *blender,
                                        struct BlendlaneInput input,
                                        const void *target,
                                        void *out);

/// The curve at `t`. It is exactly 0 up to `t = 0`, and exactly 1 from `t = 1`. NaN gives 0.
BlendlaneStatus blendlane_ease_at(BlendlaneEase ease, float t, float *out);

/// The weight at `time`, which is 0 outside the section. Where the fades overlap, they multiply.
BlendlaneStatus blendlane_section_weight(const struct BlendlaneSection *section,
                                         double time,
                                         float *out);

/// Converts a transform for each joint to a pose.
BlendlaneStatus blendlane_pose_from_transforms(const struct BlendlanePoseSettings *settings,
                                               const struct BlendlaneTransform *transforms,
                                               struct BlendlanePoseBlock *out,
                                               size_t joint_count);

/// Converts a pose to a transform for each joint.
BlendlaneStatus blendlane_pose_to_transforms(const struct BlendlanePoseSettings *settings,
                                             const struct BlendlanePoseBlock *pose,
                                             struct BlendlaneTransform *out,
                                             size_t joint_count);

/// Blends any number of layers over the rest pose, which is each joint's initial value. `out` may
/// be `rest`, but not a layer's pose. Up to 64 layers never allocate; more do so only when the
/// thread has not blended as many before.
BlendlaneStatus blendlane_pose_blend(const struct BlendlanePoseSettings *settings,
                                     const struct BlendlaneLayer *layers,
                                     size_t layer_count,
                                     const struct BlendlanePoseBlock *rest,
                                     struct BlendlanePoseBlock *out,
                                     size_t joint_count);

/// Makes the additive pose that turns `reference`, which has no scale of zero, into `pose`.
BlendlaneStatus blendlane_pose_make_additive(const struct BlendlanePoseSettings *settings,
                                             const struct BlendlanePoseBlock *pose,
                                             const struct BlendlanePoseBlock *reference,
                                             struct BlendlanePoseBlock *out,
                                             size_t joint_count);

/// Makes a skeleton. Joints may come in any order, with any number of roots, and `rest` is in local
/// space.
BlendlaneStatus blendlane_skeleton_create(const char *const *names,
                                          const int32_t *parents,
                                          const struct BlendlaneTransform *rest,
                                          size_t joint_count,
                                          struct BlendlaneSkeleton **out);

/// Frees a skeleton. What was made from it stays usable.
void blendlane_skeleton_destroy(struct BlendlaneSkeleton *skeleton);

/// The number of joints.
BlendlaneStatus blendlane_skeleton_joint_count(const struct BlendlaneSkeleton *skeleton,
                                               size_t *out);

/// Writes each joint's name.
BlendlaneStatus blendlane_skeleton_names(const struct BlendlaneSkeleton *skeleton,
                                         struct BlendlaneName *out,
                                         size_t joint_count);

/// Writes each joint's parent, or `BLENDLANE_NO_PARENT`.
BlendlaneStatus blendlane_skeleton_parents(const struct BlendlaneSkeleton *skeleton,
                                           int32_t *out,
                                           size_t joint_count);

/// Writes each joint's rest transform, in local space.
BlendlaneStatus blendlane_skeleton_rest(const struct BlendlaneSkeleton *skeleton,
                                        struct BlendlaneTransform *out,
                                        size_t joint_count);

/// The first joint with exactly this name, by a linear search.
BlendlaneStatus blendlane_skeleton_find(const struct BlendlaneSkeleton *skeleton,
                                        const char *name,
                                        size_t *out);

/// Writes a mask that is 1 for `joint` and all below it, and 0 elsewhere. It allocates.
BlendlaneStatus blendlane_skeleton_mask(const struct BlendlaneSkeleton *skeleton,
                                        size_t joint,
                                        float *out,
                                        size_t joint_count);

/// Writes each joint's matrix in model space. These are exact under any scale.
BlendlaneStatus blendlane_skeleton_model_matrices(const struct BlendlaneSkeleton *skeleton,
                                                  const struct BlendlanePoseBlock *pose,
                                                  struct BlendlaneMatrix *out,
                                                  size_t joint_count);

/// Writes each joint's transform in model space, and its matrix too, since exact positions need it.
/// No transform can hold the shear that a non-uniform scale above a turned joint makes.
BlendlaneStatus blendlane_skeleton_model_transforms(const struct BlendlaneSkeleton *skeleton,
                                                    const struct BlendlanePoseBlock *pose,
                                                    struct BlendlaneMatrix *matrices,
                                                    struct BlendlaneTransform *transforms,
                                                    size_t joint_count);

/// Writes each joint's model matrix times its inverse bind matrix, ready for skinning.
BlendlaneStatus blendlane_skeleton_skinning_matrices(const struct BlendlaneSkeleton *skeleton,
                                                     const struct BlendlanePoseBlock *pose,
                                                     const struct BlendlaneMatrix *inverse_binds,
                                                     struct BlendlaneMatrix *out,
                                                     size_t joint_count);

/// Writes the inverse bind matrices of a mesh that was bound in the rest pose. It allocates.
BlendlaneStatus blendlane_skeleton_inverse_rest_matrices(const struct BlendlaneSkeleton *skeleton,
                                                         struct BlendlaneMatrix *out,
                                                         size_t joint_count);

/// Makes a clip with no frames yet, at `rate` frames a second.
BlendlaneStatus blendlane_clip_create(size_t joint_count,
                                      size_t curve_count,
                                      double rate,
                                      struct BlendlaneClip **out);

/// Frees a clip.
void blendlane_clip_destroy(struct BlendlaneClip *clip);

/// Makes room for exactly `frame_count` more frames, where a clip would otherwise grow by doubling.
/// It allocates.
BlendlaneStatus blendlane_clip_reserve(struct BlendlaneClip *clip, size_t frame_count);

/// Appends a frame in local space. It allocates.
BlendlaneStatus blendlane_clip_push_frame(struct BlendlaneClip *clip,
                                          const struct BlendlaneTransform *transforms,
                                          size_t joint_count,
                                          const float *curves,
                                          size_t curve_count);

/// Reads a frame.
BlendlaneStatus blendlane_clip_frame(const struct BlendlaneClip *clip,
                                     size_t frame,
                                     struct BlendlaneTransform *transforms,
                                     size_t joint_count,
                                     float *curves,
                                     size_t curve_count);

/// Reads a clip's sizes.
BlendlaneStatus blendlane_clip_info(const struct BlendlaneClip *clip,
                                    struct BlendlaneClipInfo *out);

/// Makes the last frame equal the first by spreading their difference over the clip, so that it
/// loops without a pop. Extract root motion first, or the travel is spread away too. It allocates.
BlendlaneStatus blendlane_clip_close_loop(struct BlendlaneClip *clip);

/// Writes the pose at `time`: a frame exactly, or a blend of two.
BlendlaneStatus blendlane_clip_sample(const struct BlendlaneClip *clip,
                                      double time,
                                      BlendlaneWrap wrap,
                                      struct BlendlanePoseBlock *out,
                                      size_t joint_count);

/// Writes the curves at `time`.
BlendlaneStatus blendlane_clip_sample_curves(const struct BlendlaneClip *clip,
                                             double time,
                                             BlendlaneWrap wrap,
                                             float *out,
                                             size_t curve_count);

/// Compacts `clip` to within 1/10,000 of the size of `skeleton`, which is about 0.2 mm on a person.
/// The result cannot be edited, so extract root motion and close the loop first.
BlendlaneStatus blendlane_compact_clip_create(const struct BlendlaneClip *clip,
                                              const struct BlendlaneSkeleton *skeleton,
                                              struct BlendlaneCompactClip **out);

/// Frees a compact clip.
void blendlane_compact_clip_destroy(struct BlendlaneCompactClip *clip);

/// Reads a compact clip's sizes and error.
BlendlaneStatus blendlane_compact_clip_info(const struct BlendlaneCompactClip *clip,
                                            struct BlendlaneClipInfo *out);

/// Writes the pose at `time`.
BlendlaneStatus blendlane_compact_clip_sample(const struct BlendlaneCompactClip *clip,
                                              double time,
                                              BlendlaneWrap wrap,
                                              struct BlendlanePoseBlock *out,
                                              size_t joint_count);

/// Writes the curves at `time`. They are stored exactly.
BlendlaneStatus blendlane_compact_clip_sample_curves(const struct BlendlaneCompactClip *clip,
                                                     double time,
                                                     BlendlaneWrap wrap,
                                                     float *out,
                                                     size_t curve_count);

/// Makes an animator with a copy of the skeleton's hierarchy and rest pose, and default settings.
BlendlaneStatus blendlane_animator_create(const struct BlendlaneSkeleton *skeleton,
                                          struct BlendlaneAnimator **out);

/// Frees an animator.
void blendlane_animator_destroy(struct BlendlaneAnimator *animator);

/// Sets the threshold, the sign rule and the back end. Null stands for the defaults.
BlendlaneStatus blendlane_animator_set_settings(struct BlendlaneAnimator *animator,
                                                const struct BlendlanePoseSettings *settings);

/// Writes the blended pose in local space, to change further.
BlendlaneStatus blendlane_animator_local_pose(struct BlendlaneAnimator *animator,
                                              const struct BlendlaneLayer *layers,
                                              size_t layer_count,
                                              struct BlendlanePoseBlock *out,
                                              size_t joint_count);

/// Writes each joint's matrix in model space.
BlendlaneStatus blendlane_animator_model_matrices(struct BlendlaneAnimator *animator,
                                                  const struct BlendlaneLayer *layers,
                                                  size_t layer_count,
                                                  struct BlendlaneMatrix *matrices,
                                                  size_t joint_count);

/// Writes each joint's model matrix times its inverse bind matrix, ready for skinning.
BlendlaneStatus blendlane_animator_skinning_matrices(struct BlendlaneAnimator *animator,
                                                     const struct BlendlaneLayer *layers,
                                                     size_t layer_count,
                                                     const struct BlendlaneMatrix *inverse_binds,
                                                     struct BlendlaneMatrix *matrices,
                                                     size_t joint_count);

/// Writes the model matrices of many characters end to end. It gives the bits of a call for each,
/// and is faster since it prefetches the next one's frames and output.
BlendlaneStatus blendlane_animator_crowd_matrices(struct BlendlaneAnimator *animator,
                                                  const struct BlendlaneCharacter *characters,
                                                  size_t character_count,
                                                  struct BlendlaneMatrix *matrices,
                                                  size_t matrix_count);

/// As `blendlane_animator_crowd_matrices`, for skinning. All share the inverse bind matrices.
BlendlaneStatus blendlane_animator_crowd_skinning_matrices(struct BlendlaneAnimator *animator,
                                                           const struct BlendlaneCharacter *characters,
                                                           size_t character_count,
                                                           const struct BlendlaneMatrix *inverse_binds,
                                                           size_t joint_count,
                                                           struct BlendlaneMatrix *matrices,
                                                           size_t matrix_count);

/// Makes a space of up to 1,024 samples, from their coordinates end to end. With one dimension, it
/// interpolates between neighbours.
BlendlaneStatus blendlane_blend_space_create(size_t dimensions,
                                             const float *samples,
                                             size_t coordinate_count,
                                             struct BlendlaneBlendSpace **out);

/// Makes a space of velocities on the ground, with two coordinates each. It measures speed and
/// direction separately, so a position between two directions keeps its speed.
BlendlaneStatus blendlane_blend_space_create_polar(const float *samples,
                                                   size_t coordinate_count,
                                                   struct BlendlaneBlendSpace **out);

/// Frees a blend space.
void blendlane_blend_space_destroy(struct BlendlaneBlendSpace *space);

/// Writes each sample's weight at `position`.
BlendlaneStatus blendlane_blend_space_weights(const struct BlendlaneBlendSpace *space,
                                              const float *position,
                                              size_t dimensions,
                                              float *weights,
                                              size_t sample_count);

/// Makes a mirror. A joint that is in no pair is its own partner. `across` is the axis that runs
/// from side to side in the rest pose.
BlendlaneStatus blendlane_mirror_create(const struct BlendlaneSkeleton *skeleton,
                                        const struct BlendlaneJointPair *pairs,
                                        size_t pair_count,
                                        BlendlaneAxis across,
                                        struct BlendlaneMirror **out);

/// Frees a mirror.
void blendlane_mirror_destroy(struct BlendlaneMirror *mirror);

/// Writes the mirror image of `pose`.
BlendlaneStatus blendlane_mirror_apply(const struct BlendlaneMirror *mirror,
                                       const struct BlendlanePoseBlock *pose,
                                       struct BlendlanePoseBlock *out,
                                       size_t joint_count);

/// Takes the travel and turn of `joint` out of `clip`, which then plays in place. A root bone is
/// taken exactly. Of hips, only the steady part is taken, and their sway stays in the pose. A clip
/// that starts away from the origin is moved there and turned to face forward. It allocates.
BlendlaneStatus blendlane_root_motion_extract(struct BlendlaneClip *clip,
                                              const struct BlendlaneSkeleton *skeleton,
                                              size_t joint,
                                              BlendlaneAxis up,
                                              struct BlendlaneRootMotion **out);

/// As `blendlane_root_motion_extract`, but takes only what `settings` say. It allocates.
BlendlaneStatus blendlane_root_motion_extract_with(struct BlendlaneClip *clip,
                                                   const struct BlendlaneSkeleton *skeleton,
                                                   const struct BlendlaneRootSettings *settings,
                                                   struct BlendlaneRootMotion **out);

/// Frees root motion that was extracted.
void blendlane_root_motion_destroy(struct BlendlaneRootMotion *motion);

/// The placement of the clip's first frame.
BlendlaneStatus blendlane_root_motion_start(const struct BlendlaneRootMotion *motion,
                                            struct BlendlaneRootStep *out);

/// The turn that straightening took out of each loop.
BlendlaneStatus blendlane_root_motion_removed_turn(const struct BlendlaneRootMotion *motion,
                                                   double *out);

/// The step between two times, in the heading at `from`. `to` may be earlier than `from`, and any
/// number of loops away.
BlendlaneStatus blendlane_root_motion_step(const struct BlendlaneRootMotion *motion,
                                           double from,
                                           double to,
                                           BlendlaneWrap wrap,
                                           struct BlendlaneRootStep *out);

/// Moves the root of a pose that plays in place to `placement`.
BlendlaneStatus blendlane_root_motion_place(const struct BlendlaneRootMotion *motion,
                                            struct BlendlaneRootStep placement,
                                            struct BlendlanePoseBlock *pose,
                                            size_t joint_count);

/// The weighted mean of steps about `up`. As in a pose, a weight that is not positive is ignored,
/// and standing still makes up a total below 1. A weight of positive infinity is an error.
BlendlaneStatus blendlane_root_step_blend(BlendlaneAxis up,
                                          const struct BlendlaneRootStep *steps,
                                          const float *weights,
                                          size_t step_count,
                                          struct BlendlaneRootStep *out);

/// `first`, and then `next` from where it ends: how a placement advances by a frame's step.
BlendlaneStatus blendlane_root_step_then(struct BlendlaneRootStep first,
                                         struct BlendlaneRootStep next,
                                         struct BlendlaneRootStep *out);

/// The step of a clip that a mirror reflects `across` the same axis.
BlendlaneStatus blendlane_root_step_mirrored(struct BlendlaneRootStep step,
                                             BlendlaneAxis across,
                                             struct BlendlaneRootStep *out);

/// The step as a transform, such as a character's place in the world.
BlendlaneStatus blendlane_root_step_to_transform(struct BlendlaneRootStep step,
                                                 struct BlendlaneTransform *out);

/// The sync hash of a text: 64-bit FNV-1a, the same on every platform and release.
BlendlaneStatus blendlane_sync_hash(const char *text, uint64_t *out);

/// Makes the track of a clip that lasts `duration`. Its events may be none, and come in any order.
BlendlaneStatus blendlane_sync_track_create(double duration,
                                            const struct BlendlaneSyncEvent *events,
                                            size_t event_count,
                                            struct BlendlaneSyncTrack **out);

/// Frees a track. Groups keep their own copies.
void blendlane_sync_track_destroy(struct BlendlaneSyncTrack *track);

/// Plays a clip by itself from `time` for `seconds`, which may be negative or span many loops.
/// `crossings` gets the indices of the events crossed, in the order met, as far as they fit.
BlendlaneStatus blendlane_sync_track_step(const struct BlendlaneSyncTrack *track,
                                          double time,
                                          double seconds,
                                          size_t *crossings,
                                          size_t capacity,
                                          struct BlendlaneSyncStep *out);

/// As `blendlane_sync_track_step`, for a clip that plays once and stops at either end. The step that
/// reaches an end crosses the events there, and steps that stay at that end cross nothing.
BlendlaneStatus blendlane_sync_track_step_once(const struct BlendlaneSyncTrack *track,
                                               double time,
                                               double seconds,
                                               size_t *crossings,
                                               size_t capacity,
                                               struct BlendlaneSyncStep *out);

/// Makes a group with no clips.
BlendlaneStatus blendlane_sync_group_create(struct BlendlaneSyncGroup **out);

/// Frees a group.
void blendlane_sync_group_destroy(struct BlendlaneSyncGroup *group);

/// Makes `group` a copy of `source`, to take a snapshot or to restore one. The source's handles
/// work in the copy, and those of clips that the source lacks are stale. It allocates only until the
/// copy has held as many clips.
BlendlaneStatus blendlane_sync_group_copy_from(struct BlendlaneSyncGroup *group,
                                               const struct BlendlaneSyncGroup *source);

/// Writes the group's state, for a saved game or another machine, and how many bytes that is. With a
/// `capacity` of 0 it only counts them. Later releases will read them. It allocates.
BlendlaneStatus blendlane_sync_group_to_bytes(const struct BlendlaneSyncGroup *group,
                                              void *bytes,
                                              size_t capacity,
                                              size_t *out);

/// Takes on a saved state, and plays on with the same bits. First join the tracks that the saved
/// group had, in the same order and with the same mirroring. This group's own handles stay valid.
BlendlaneStatus blendlane_sync_group_restore(struct BlendlaneSyncGroup *group,
                                             const void *bytes,
                                             size_t byte_count);

/// Adds a clip. It starts in phase with those that share its events, or else at 0. Clips that are
/// playing do not jump: one that is left out of phase catches up within two loops. It allocates.
BlendlaneStatus blendlane_sync_group_join(struct BlendlaneSyncGroup *group,
                                          const struct BlendlaneSyncTrack *track,
                                          bool mirrored,
                                          float weight,
                                          struct BlendlaneSyncClipId *out);

/// Removes a clip. The others do not jump. It allocates.
BlendlaneStatus blendlane_sync_group_leave(struct BlendlaneSyncGroup *group,
                                           struct BlendlaneSyncClipId clip);

/// Sets a clip's share in its set's pace. Only the ratios matter. A negative weight counts as
/// zero, and weights that are all zero count as equal.
BlendlaneStatus blendlane_sync_group_set_weight(struct BlendlaneSyncGroup *group,
                                                struct BlendlaneSyncClipId clip,
                                                float weight);

/// Makes `clip` jump to `time`, and the rest of its set into phase with it. No event is crossed.
BlendlaneStatus blendlane_sync_group_seek(struct BlendlaneSyncGroup *group,
                                          struct BlendlaneSyncClipId clip,
                                          double time);

/// Plays the group for `seconds`, which may be negative or span many loops.
BlendlaneStatus blendlane_sync_group_step(struct BlendlaneSyncGroup *group, double seconds);

/// The time at which to sample a clip, within one loop.
BlendlaneStatus blendlane_sync_group_time(const struct BlendlaneSyncGroup *group,
                                          struct BlendlaneSyncClipId clip,
                                          double *out);

/// A clip's time, plus the loops that it has played since it joined or jumped.
BlendlaneStatus blendlane_sync_group_unwrapped_time(const struct BlendlaneSyncGroup *group,
                                                    struct BlendlaneSyncClipId clip,
                                                    double *out);

/// How a clip moved in the group's last step, with `crossings` as in `blendlane_sync_track_step`.
/// The step is empty for a clip that has since joined or jumped.
BlendlaneStatus blendlane_sync_group_last_step(const struct BlendlaneSyncGroup *group,
                                               struct BlendlaneSyncClipId clip,
                                               size_t *crossings,
                                               size_t capacity,
                                               struct BlendlaneSyncStep *out);

/// Whether any two clips meet at events that they share.
BlendlaneStatus blendlane_sync_group_follows_marks(const struct BlendlaneSyncGroup *group,
                                                   bool *out);

/// Makes a transition that has shown nothing yet. Either count may be zero.
BlendlaneStatus blendlane_transition_create(size_t joint_count,
                                            size_t curve_count,
                                            struct BlendlaneTransition **out);

/// Frees a transition.
void blendlane_transition_destroy(struct BlendlaneTransition *transition);

/// Makes `transition` a copy of `source`, to take a snapshot or to restore one. It allocates only if
/// the source has more joints or curves.
BlendlaneStatus blendlane_transition_copy_from(struct BlendlaneTransition *transition,
                                               const struct BlendlaneTransition *source);

/// Chooses the back end.
BlendlaneStatus blendlane_transition_set_backend(struct BlendlaneTransition *transition,
                                                 BlendlaneBackend backend);

/// Moves on by `seconds`, and turns the current motion's pose and curves into those to show. Call it
/// on every frame, running or not, since a switch takes the old motion's velocity from the last two.
BlendlaneStatus blendlane_transition_apply(struct BlendlaneTransition *transition,
                                           double seconds,
                                           struct BlendlanePoseBlock *pose,
                                           size_t joint_count,
                                           float *curves,
                                           size_t curve_count);

/// Switches to a new motion. Before the first `blendlane_transition_apply`, that is a cut.
BlendlaneStatus blendlane_transition_start(struct BlendlaneTransition *transition,
                                           const struct BlendlaneSwitch *to);

/// Whether an offset is still fading out. If not, the pose and curves have the motion's own bits.
BlendlaneStatus blendlane_transition_is_running(const struct BlendlaneTransition *transition,
                                                bool *out);

/// Drops the offset and forgets what was shown, as after a teleport.
BlendlaneStatus blendlane_transition_reset(struct BlendlaneTransition *transition);

/// Makes a writer and starts its table. `skeleton` is null for curves alone. `joints` picks the
/// joints to write and their order; if it is empty, all are written. `curves` names the scalar
/// columns. `user` goes to `write` as it is, and must last until the writer is destroyed.
BlendlaneStatus blendlane_csv_writer_create(const struct BlendlaneSkeleton *skeleton,
                                            BlendlaneCsvFlags flags,
                                            const size_t *joints,
                                            size_t joint_count,
                                            const char *const *curves,
                                            size_t curve_count,
                                            BlendlaneWriteFn write,
                                            void *user,
                                            struct BlendlaneCsvWriter **out);

/// Passes on any rows that are still buffered, and frees the writer. It cannot report a failure, so
/// flush first.
void blendlane_csv_writer_destroy(struct BlendlaneCsvWriter *writer);

/// Writes a local pose of the whole skeleton, which is empty if there is none, and a value for each
/// curve. `time` is used only if the table has that column. A number that is not finite is refused.
/// It allocates when it fails, or for a row that is longer than any before it.
BlendlaneStatus blendlane_csv_writer_write_row(struct BlendlaneCsvWriter *writer,
                                               double time,
                                               const struct BlendlanePoseBlock *pose,
                                               size_t joint_count,
                                               const float *curves,
                                               size_t curve_count);

/// Passes every row so far to the callback.
BlendlaneStatus blendlane_csv_writer_flush(struct BlendlaneCsvWriter *writer);

/// Loads a pack from a file's bytes, which may have any alignment and are not kept. It allocates.
BlendlaneStatus blendlane_pack_load(const void *bytes,
                                    size_t byte_count,
                                    struct BlendlanePack **out);

/// Frees a pack, and all that it has lent.
void blendlane_pack_destroy(struct BlendlanePack *pack);

/// Lends the skeleton of all its clips.
BlendlaneStatus blendlane_pack_skeleton(const struct BlendlanePack *pack,
                                        const struct BlendlaneSkeleton **out);

/// The number of clips.
BlendlaneStatus blendlane_pack_clip_count(const struct BlendlanePack *pack, size_t *out);

/// The index of the clip with exactly this name.
BlendlaneStatus blendlane_pack_find(const struct BlendlanePack *pack,
                                    const char *name,
                                    size_t *out);

/// Lends the clip at an index.
BlendlaneStatus blendlane_pack_clip(const struct BlendlanePack *pack,
                                    size_t clip,
                                    struct BlendlanePackedClip *out);

/// Writes the name of each of a clip's curves.
BlendlaneStatus blendlane_pack_curve_names(const struct BlendlanePack *pack,
                                           size_t clip,
                                           struct BlendlaneName *out,
                                           size_t curve_count);

/// Writes a clip's events. Footfalls have the sync hash of `left` or `right`.
BlendlaneStatus blendlane_pack_events(const struct BlendlanePack *pack,
                                      size_t clip,
                                      struct BlendlaneSyncEvent *out,
                                      size_t event_count);

/// Makes a track of a clip's events, which is yours to destroy.
BlendlaneStatus blendlane_pack_create_track(const struct BlendlanePack *pack,
                                            size_t clip,
                                            struct BlendlaneSyncTrack **out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* BLENDLANE_H */
