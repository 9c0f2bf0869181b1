// Calls all of blendlane.hpp. The C tests cover the library, so these check that each argument
// arrives where it should, and what the header adds: ownership, and views of different lengths.
#include <blendlane.hpp>

#include <array>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

using namespace blendlane;

static int failures;

static void check(int line, bool holds, const char *what) {
    if (!holds) {
        std::fprintf(stderr, "calls.cpp:%d: not so: %s\n", line, what);
        failures++;
    }
}
static void check_ok(int line, Status status) { check(line, status.ok(), status.message()); }
static void check_refused(int line, Status status, Code code, std::string_view text) {
    const bool says = std::string_view(status.message()).find(text) != text.npos;
    check(line, status.code() == code && says, status.message());
}

#define CHECK(...) check(__LINE__, (__VA_ARGS__), #__VA_ARGS__)
#define NEAR(a, b) CHECK(std::abs((a) - (b)) < 1e-4)
#define OK(...) check_ok(__LINE__, (__VA_ARGS__))
#define REFUSED(call, code, text) check_refused(__LINE__, (call), Code::code, (text))

using Pair = std::array<float, 2>;
static const uint16_t both[] = {0, 1};
static const Weights one = Weights::uniform(1);

static Transform at(float x, float y, float z) { return {{x, y, z}, {0, 0, 0, 1}, {1, 1, 1}}; }

template <class T> static T halfway(T initial, T value) {
    Accumulator<T> accumulator;
    OK(accumulator.create(1));
    OK(accumulator.add(Mode::Override, {0}, {value}, Weights::uniform(0.5f)));
    OK(accumulator.combine({initial}, {&initial, 1}));
    return initial;
}

static void test_accumulator() {
    CHECK(halfway(1.0f, 3.0f) == 2 && halfway(1.0, 3.0) == 2 && halfway(1, 5) == 3);
    CHECK(halfway(Discrete{1}, Discrete{7}).id == 7);
    CHECK(halfway(identity, at(4, 0, 0)).translation[0] == 2);
    NEAR(std::cos(halfway(Angle{-0.5f}, Angle{6.7831853f}).radians), 1);
    NEAR(halfway(Rotation{}, Rotation{0.8f, 0, 0, 0.6f}).x, std::sqrt(0.2f));

    Accumulator<float> accumulator, moved;
    Pair out{};
    REFUSED(accumulator.clear(), BadPointer, "`accumulator` is null");
    OK(accumulator.create(2));
    REFUSED(accumulator.create(1 << 20), TooMany, "65535");
    moved = std::move(accumulator);
    CHECK(moved && !accumulator);
    OK(moved.set_backend(Backend::Scalar));
    OK(moved.set_threshold(0.25f));
    OK(moved.add(Mode::Absolute, both, std::vector{10.0f, 20.0f}, Weights::per_input({0.5f, 0})));
    REFUSED(moved.add(Mode::Absolute, both, {1}, one), WrongLength, "`channels` and `values`");
    OK(moved.combine_gather({1, 2}, {1, 0}, out));
    CHECK(out == Pair{2, 10});
}

static void test_plan() {
    Plan<float> plan, fast;
    Scratch<float> scratch;
    const Pair values{10, 20}, initial{2, 4}, expected{12, 6};
    Pair out{}, by_batch{}, shared{};
    OK(plan.create(2, {{Mode::Additive, {1, 0}}}));
    OK(plan.set_backend(Backend::Portable));
    OK(plan.set_threshold(2));
    OK(plan.create_scratch(scratch));
    OK(plan.run({2, 10}, one, initial, out));
    OK(plan.run_batches({Pair{4, 20}}, Weights::per_batch({0.5f}), initial, by_batch));
    OK(plan.run_shared(scratch, {2, 10}, one, initial, shared));
    CHECK(out == expected && by_batch == expected && shared == expected);

    uint32_t inputs[2];
    uint16_t channels[2];
    OK(plan.create_reordered(inputs, fast));
    OK(plan.create_packed(inputs, channels, fast));
    OK(fast.run(values, one, {0, 0}, out));
    CHECK(out == values && inputs[0] == 1u - channels[0]);
}

static void test_blender() {
    Blender<double> blender, saved;
    Channel channels[2];
    Input input, first;
    Track track;
    double value = 0, out[2];
    float weight = 0;
    int32_t level = 0;
    size_t count = 0, index = 0;
    bool has_work = false;
    OK(blender.create());
    OK(blender.set_backend(Backend::Best));
    OK(blender.set_threshold(1));
    OK(blender.allocate({0, 0}, channels));
    OK(blender.set_initial(channels[1], 2));
    OK(blender.initial(channels[1], value));
    OK(blender.channel_count(count));
    OK(blender.channel_index(channels[1], index));
    CHECK(value == 2 && count == 2 && index == 1);

    OK(blender.add(Mode::Absolute, channels[1], 0, 1, input));
    OK(blender.set_value(input, 10));
    OK(blender.set_weight(input, 0.25f));
    OK(blender.set_level(input, 3));
    OK(blender.value(input, value));
    OK(blender.weight(input, weight));
    OK(blender.level(input, level));
    CHECK(value == 10 && weight == 0.25f && level == 3);
    OK(blender.solve(input, 3, value));
    CHECK(value == 6);

    OK(blender.add_track(Mode::Additive, channels, {0, 0}, one, track));
    OK(blender.set_track_level(track, 4));
    OK(blender.set_track_weights(track, Weights::uniform(2)));
    OK(blender.set_track_values(track, {7, 8}));
    OK(blender.track_input(track, 0, first));
    OK(blender.value(first, value));
    OK(blender.write_tracks({track}, {1, 3}));
    OK(saved.create());
    OK(saved.copy_from(blender));
    OK(saved.evaluate(out));
    CHECK(value == 7 && out[0] == 2 && out[1] == 10);

    OK(blender.remove(input));
    OK(blender.remove_track(track));
    OK(blender.release(channels[1]));
    OK(blender.compact());
    OK(blender.has_work(has_work));
    OK(blender.evaluate({out, 1}));
    CHECK(has_work && out[0] == 0);

    OK(ease_at(Ease::CubicIn, 0.5f, weight));
    CHECK(weight == 0.125f);
    OK(Section{10, 30, 4, 8, Ease::Linear, Ease::QuadraticIn}.weight(26, weight));
    CHECK(weight == 0.25f);
}

// Hips at height 1, with a left and a right leg.
static const Transform rest_joints[] = {at(0, 1, 0), at(1, 0, 0), at(-1, 0, 0)};

struct Pose {
    PoseBlock blocks[pose_blocks(3)] = {};
    PoseMut view{blocks, 3};
    float get(size_t joint, size_t axis) const { return blocks[0].translation[axis][joint]; }
};

static void test_poses(const Skeleton &skeleton) {
    Pose rest, lifted, difference, out;
    Transform joints[3];
    float leg[3];
    OK(skeleton.rest(joints));
    OK(skeleton.mask(1, leg));
    OK(from_transforms(joints, rest.view));
    OK(from_transforms({at(0, 3, 0), at(1, 4, 0), at(-1, 0, 0)}, lifted.view));
    OK(make_additive(lifted.view, rest.view, difference.view));
    const Layer lift(Mode::Additive, difference.view, 0.5f);
    OK(blend({lift.with_mask(leg)}, rest.view, out.view, {1, SignRule::Rest, Backend::Scalar}));
    OK(to_transforms(out.view, joints));
    CHECK(joints[0].translation[1] == 1 && joints[1].translation[1] == 2);
    REFUSED(blend({lift.with_mask({1})}, rest.view, out.view), WrongLength, "`layers[0].pose`");
    REFUSED(blend({}, {rest.blocks, 17}, {out.blocks, 17}), WrongLength, "`out`");

    Matrix binds[3], model[3], skin[3];
    OK(skeleton.inverse_rest_matrices(binds));
    OK(skeleton.model_matrices(out.view, model));
    OK(skeleton.model_transforms(out.view, model, joints));
    OK(skeleton.skinning_matrices(out.view, binds, skin));
    CHECK(model[1].columns[3][1] == 3 && joints[1].translation[1] == 3);
    CHECK(skin[1].columns[3][1] == 2);

    Mirror mirror;
    OK(mirror.create(skeleton, {{1, 2}}, Axis::X));
    OK(mirror.apply(lifted.view, out.view));
    CHECK(out.get(2, 1) == 4);

    std::string table;
    CsvWriter writer;
    const auto store = [](void *user, const char *bytes, size_t count) {
        static_cast<std::string *>(user)->append(bytes, count);
        return true;
    };
    OK(writer.create(skeleton, CsvFlags::Time | CsvFlags::NoRotations, {1}, {"Smile"}, store,
                     &table));
    OK(writer.write_row(2, lifted.view, {0.5f}));
    OK(writer.flush());
    CHECK(table.substr(table.find("Smile")) == "Smile\n2,1,4,0,0.5\n");
}

static void test_root_motion(Clip &clip, const Skeleton &skeleton) {
    RootMotion motion;
    RootStep start, step;
    Transform place;
    Pose pose;
    double removed = 1;
    OK(motion.extract_with(clip, skeleton, {0, Axis::Y, RootFlags::NoTravel | RootFlags::NoTurn}));
    OK(motion.extract(clip, skeleton, 0, Axis::Y));
    OK(motion.removed_turn(removed));
    OK(motion.start(start));
    OK(motion.step(0, 1.5, Wrap::Loop, step));
    OK(RootStep::blend(Axis::Y, {step, RootStep{}}, {1, 1}, step));
    OK(start.then(step, step));
    OK(step.mirrored(Axis::Z, step));
    OK(step.to_transform(place));
    OK(clip.close_loop());
    OK(clip.sample(0, Wrap::Clamp, pose.view));
    OK(motion.place(step, pose.view));
    CHECK(removed == 0 && place.translation[2] == -3 && pose.get(0, 2) == -3);
}

static void test_clips(const Skeleton &skeleton) {
    Clip clip;
    CompactClip compact;
    ClipInfo info;
    Transform joints[3];
    Pose pose;
    float curve[1], compact_curve[1];
    OK(clip.create(3, 1, 1));
    OK(clip.reserve(2));
    OK(clip.push_frame(rest_joints, {0}));
    OK(clip.push_frame({at(0, 1, 4), rest_joints[1], rest_joints[2]}, {1}));
    OK(clip.frame(1, joints, curve));
    OK(clip.info(info));
    CHECK(joints[0].translation[2] == 4 && curve[0] == 1 && info.duration == 1);
    OK(compact.create(clip, skeleton));
    OK(compact.info(info));
    OK(compact.sample(1.25, Wrap::Loop, pose.view));
    OK(compact.sample_curves(1.25, Wrap::Loop, compact_curve));
    OK(clip.sample_curves(1.25, Wrap::Clamp, curve));
    CHECK(pose.get(0, 2) == 1 && compact_curve[0] == 0.25f && curve[0] == 1);

    Animator animator;
    Pose local;
    Matrix binds[3], model[3], skin[3], crowd[6], crowd_skin[6];
    const float hips[] = {1, 0, 0};
    const Layer layers[] = {Layer(Mode::Absolute, compact, 0.25f).at(1.5, Wrap::Loop),
                                Layer(Mode::Absolute, clip, 0.25f).at(1.5, Wrap::Clamp),
                                Layer(Mode::Override, pose.view, 0.5f).with_mask(hips)};
    OK(skeleton.inverse_rest_matrices(binds));
    OK(animator.create(skeleton));
    OK(animator.set_settings({0.25f}));
    OK(animator.local_pose(layers, local.view));
    OK(animator.model_matrices(layers, model));
    OK(animator.skinning_matrices(layers, binds, skin));
    OK(animator.crowd_matrices({{}, {layers}}, crowd));
    OK(animator.crowd_skinning_matrices({{layers}, {}}, binds, crowd_skin));
    CHECK(local.get(0, 2) == 2 && model[1].columns[3][0] == 1 && skin[1].columns[3][0] == 0);
    CHECK(crowd[1].columns[3][2] == 0 && crowd[4].columns[3][2] == 2);
    CHECK(crowd_skin[1].columns[3][0] == 0 && crowd_skin[1].columns[3][2] == 2);
    REFUSED(animator.model_matrices({layers[0].with_mask({})}, model), WrongLength, "mask");
    REFUSED(animator.model_matrices({layers[2].with_mask({1})}, model), WrongLength, "pose");
    test_root_motion(clip, skeleton);
}

static void test_skeleton() {
    Skeleton skeleton;
    Name names[3];
    int32_t parents[3];
    size_t count = 0, right = 0;
    OK(skeleton.create({"hips", "left", "right"}, {-1, 0, 0}, rest_joints));
    OK(skeleton.joint_count(count));
    OK(skeleton.names(names));
    OK(skeleton.parents(parents));
    OK(skeleton.find("right", right));
    CHECK(count == 3 && text(names[1]) == "left" && parents[0] == -1 && right == 2);
    test_poses(skeleton);
    test_clips(skeleton);
}

static void test_blend_space() {
    BlendSpace space;
    Pair weights{};
    OK(space.create(1, {0, 4}));
    OK(space.weights({1}, weights));
    CHECK(weights == Pair{0.75f, 0.25f});
    OK(space.create_polar({1, 0, 0, 1}));
    OK(space.weights({0.8660254f, 0.5f}, weights));
    NEAR(weights[1], 1.0 / 3);
}

static void test_transition() {
    Transition transition, saved;
    Pose old, still;
    Pair curves{8, 8};
    bool running = false;
    OK(from_transforms({at(8, 0, 0), at(8, 0, 0), identity}, old.view));
    OK(from_transforms({identity, identity, identity}, still.view));
    OK(transition.create(3, 2));
    OK(transition.set_backend(Backend::Best));
    OK(transition.apply(0.25, old.view, curves));
    curves = {};
    const Frame now{still.view, curves};
    REFUSED(transition.start(now, now, 0.25, 1, {1}), WrongLength, "`mask`");
    OK(transition.start(now, now, 0.25, 1, {1, 0, 0}, {0, 1}));
    OK(saved.create(0));
    OK(saved.copy_from(transition));
    OK(transition.reset());
    OK(saved.apply(0.5, still.view, curves));
    OK(saved.is_running(running));
    CHECK(running && still.get(0, 0) == 4 && still.get(1, 0) == 0 && curves == Pair{0, 4});
}

static void test_sync() {
    sync::Track track;
    sync::Group group, saved;
    sync::ClipId clip;
    sync::Step step;
    char bytes[256];
    size_t crossings[2], size = 0;
    double time = 0, unwrapped = 0;
    bool follows = true;
    OK(track.create(2, {{0.5, 1, 2}, {2, 2, 1}}));
    OK(track.step(0.25, 0.5, crossings, step));
    CHECK(step.end == 0.75 && step.crossing_count == 1 && crossings[0] == 0);
    OK(track.step_once(1.5, 1, crossings, step));
    CHECK(step.end == 2 && crossings[0] == 1);
    OK(group.create());
    OK(group.join(track, false, 0, clip));
    OK(group.set_weight(clip, 1));
    OK(group.seek(clip, 1.5));
    OK(group.step(0.75));
    OK(saved.create());
    OK(saved.copy_from(group));
    OK(group.to_bytes(bytes, sizeof bytes, size));
    OK(saved.step(1));
    OK(saved.restore(bytes, size));
    OK(group.leave(clip));
    OK(saved.time(clip, time));
    OK(saved.unwrapped_time(clip, unwrapped));
    OK(saved.last_step(clip, crossings, step));
    OK(saved.follows_marks(follows));
    NEAR(time, 0.25);
    NEAR(unwrapped, 2.25);
    CHECK(crossings[0] == 1 && !follows);
}

static void test_pack(const char *path) {
    std::ifstream file(path, std::ios::binary);
    const std::string bytes(std::istreambuf_iterator<char>(file), {});
    Pack pack;
    Skeleton skeleton;
    PackedClip run;
    sync::Track track;
    sync::Event events[2];
    size_t count = 0, index = 0;
    uint64_t left = 0;
    OK(pack.load(bytes.data(), bytes.size()));
    OK(pack.skeleton(skeleton));
    CHECK(skeleton.get() != nullptr);
    OK(pack.clip_count(count));
    OK(pack.find("run", index));
    OK(pack.clip(index, run));
    OK(pack.curve_names(index, {}));
    OK(pack.events(index, events));
    OK(pack.create_track(index, track));
    OK(sync::hash("left", left));
    CHECK(count == 2 && run.name == "run" && run.wrap == Wrap::Loop && run.mask.size() == 21);
    CHECK(run.clip && run.root_motion && track && events[0].hash == left);
}

// The argument is the pack of the built-in walk and run.
int main(int, char **arguments) {
    CHECK(std::string_view(version()) == BLENDLANE_VERSION);
    CHECK(is_available(Backend::Scalar) && std::string_view(name(Backend::Scalar)) == "scalar");
    REFUSED(set_allocator(nullptr, nullptr), BadPointer, "`allocate` is null");
    test_accumulator();
    test_plan();
    test_blender();
    test_skeleton();
    test_blend_space();
    test_transition();
    test_sync();
    test_pack(arguments[1]);
    std::printf("%d failures in C++\n", failures);
    return failures != 0;
}
