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
    size_t index = 0;
    BlenderInfo info;
    InputInfo about;
    OK(blender.create());
    OK(blender.set_backend(Backend::Best));
    OK(blender.set_threshold(1));
    OK(blender.allocate({0, 0}, channels));
    OK(blender.set_initial(channels[1], 2));
    OK(blender.initial(channels[1], value));
    OK(blender.info(info));
    OK(blender.channel_index(channels[1], index));
    CHECK(value == 2 && info.channel_count == 2 && index == 1);

    OK(blender.add(Mode::Absolute, channels[1], 0, 1, input));
    OK(blender.set_value(input, 10));
    OK(blender.set_weight(input, 0.25f));
    OK(blender.set_level(input, 3));
    OK(blender.set_level_weight(3, 0.5f));
    OK(blender.input(input, value, about));
    CHECK(value == 10 && about.weight == 0.25f && about.level == 3 && about.level_weight == 0.5f);
    OK(blender.set_level_weight(3, 1));
    OK(blender.solve(input, 3, value));
    CHECK(value == 6);

    OK(blender.add_track(Mode::Additive, channels, {0, 0}, one, track));
    OK(blender.set_track_level(track, 4));
    OK(blender.set_track_weights(track, Weights::uniform(2)));
    OK(blender.set_track_values(track, {7, 8}));
    OK(blender.track_input(track, 0, first));
    OK(blender.input(first, value, about));
    OK(blender.write_tracks({track}, {1, 3}));
    OK(saved.create());
    OK(saved.copy_from(blender));
    OK(saved.evaluate(out));
    CHECK(value == 7 && out[0] == 2 && out[1] == 10);
    OK(saved.write_column(Mode::Additive, {5, 6}));
    OK(saved.write_column_weights(Mode::Additive, Weights::per_input({1, 0.5f})));
    OK(saved.evaluate(out));
    CHECK(out[0] == 5 && out[1] == 7);

    OK(blender.remove(input));
    OK(blender.remove_track(track));
    OK(blender.release(channels[1]));
    OK(blender.compact());
    OK(blender.info(info));
    OK(blender.evaluate({out, 1}));
    CHECK(info.has_work && out[0] == 0);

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
    OK(skeleton.mask(1, leg));
    OK(from_transforms(rest_joints, rest.view));
    OK(from_transforms({at(0, 3, 0), identity, at(-1, 0, 0)}, lifted.view));
    OK(lifted.view.set_joint(1, at(1, 4, 0)));
    OK(PoseRef(lifted.view).joint(1, joints[0]));
    CHECK(joints[0].translation[1] == 4);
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

static void test_root_steps() {
    const RootStep ahead{{0, 0, 3}};
    RootStep step;
    Transform place;
    OK(RootStep::between(Axis::Y, at(1, 0, 0), at(1, 0, 2), step));
    OK(step.then(ahead, step));
    OK(step.inverse(step));
    NEAR(step.translation[2], -5);
    OK(step.mirrored(Axis::Z, step));
    OK(step.to_transform(place));
    NEAR(place.translation[2], 5);
}

// One second, in which the hips go 4 along z and the curve "smile" from 0 to 1. The skin has the
// left leg alone.
static Pack make_pack(const Skeleton &skeleton) {
    const Transform frames[] = {rest_joints[0], rest_joints[1], rest_joints[2],
                                at(0, 1, 4),    rest_joints[1], rest_joints[2]};
    const char *const curve_names[] = {"smile"};
    const float curves[] = {0, 1};
    const sync::Event events[] = {{0.5, 7, 8}};
    const size_t left = 1;
    Matrix binds[3];
    ClipSource walk{"walk", frames, 2, 1, Wrap::Loop, ClipFlags::Travel | ClipFlags::Turn};
    walk.curve_names = curve_names, walk.curves = curves, walk.curve_count = 1;
    walk.events = events;
    Pack made, pack;
    char bytes[2000];
    size_t size = 0;
    OK(skeleton.inverse_rest_matrices(binds));
    OK(made.create(skeleton, Axis::Y, {walk}, {{{"body", 4}, &left, &binds[1], 1}}, 0.0f));
    OK(made.to_bytes(bytes, sizeof bytes, size));
    OK(pack.load(bytes, size));
    return pack;
}

static void test_animator(const Pack &pack) {
    Skeleton skeleton;
    PackInfo info;
    size_t index = 9;
    OK(pack.create_skeleton(skeleton));
    OK(pack.info(info));
    OK(pack.find("walk", index));
    CHECK(text(info.skins[0].name) == "body" && info.clips[index].events[0].hash == 7);

    Animator animator;
    Pose lifted;
    RootStep step;
    Matrix binds[3], model[6], skin[3];
    float smile[1];
    const float leg[] = {0, 1, 0};
    OK(from_transforms({identity, at(1, 4, 0), identity}, lifted.view));
    const Layer layers[] = {Layer(Mode::Absolute, info.clips[index].clip, 0.5f).at(1.5, Wrap::Loop),
                            Layer(Mode::Override, lifted.view, 0.5f).with_mask(leg)};
    OK(skeleton.inverse_rest_matrices(binds));
    OK(animator.create(skeleton, {0.25f}));
    OK(animator.matrices({{}, {layers}}, model));
    OK(animator.matrices({{layers}}, skin, binds));
    OK(animator.curves({layers[0]}, smile));
    OK(animator.root_step(Axis::Y, layers, {0.75, 0}, step));
    CHECK(model[1].columns[3][1] == 1 && model[4].columns[3][1] == 3 && skin[1].columns[3][1] == 2);
    NEAR(smile[0], 0.5);
    NEAR(step.translation[2], 3);
    REFUSED(animator.curves({layers[0].with_mask({})}, smile), WrongLength, "mask");
    REFUSED(animator.curves({layers[1].with_mask({1})}, smile), WrongLength, "pose");
}

static void test_posing(const Pack &pack) {
    Rig rig;
    RigInfo info;
    Motion walk;
    Stage stage;
    Step step;
    std::vector<Player> crowd(2);
    size_t socket = 0;
    OK(rig.create(pack));
    OK(rig.add_socket("right", socket));
    OK(rig.info(info));
    OK(rig.clip("walk", walk));
    OK(stage.create(rig, Backend::Portable));
    for (Player &player : crowd) OK(stage.spawn(player));
    OK(crowd[1].play(info.body, walk, 0));
    OK(stage.step(crowd[1], 0.25, step));

    Pose pose;
    Pair smiles{};
    Matrix model[3], skin[4], again[2];
    OK(stage.curves(crowd, smiles, 1));
    OK(stage.local_poses(crowd[1], pose.blocks, 1));
    OK(stage.model_matrices({crowd[1].get()}, model, 3));
    OK(stage.skinning_matrices(crowd, skin, info.skinning_count));
    OK(stage.skin(model, again));
    CHECK(smiles == Pair{0, 0.25f} && pose.get(1, 0) == 1 && socket == 1);
    CHECK(skin[2].columns[3][0] == 0 && skin[3].columns[3][0] == -1 && again[1].columns[3][0] == -1);
}

static void test_skeleton() {
    Skeleton skeleton;
    SkeletonInfo info;
    size_t right = 0;
    OK(skeleton.create({"hips", "left", "right"}, {-1, 0, 0}, rest_joints));
    OK(skeleton.info(info));
    OK(skeleton.find("right", right));
    CHECK(info.joint_count == 3 && text(info.names[1]) == "left" && right == 2);
    test_poses(skeleton);
    const Pack pack = make_pack(skeleton);
    test_animator(pack);
    test_posing(pack);
}

static void test_ik() {
    const Transform straight[] = {at(0, 2, 0), at(0, -1, 0), at(0, -1, 0)};
    const Vector up{0, 1, 0};
    Skeleton skeleton;
    TwoBoneIk leg;
    AimIk look;
    Pose pose;
    Matrix model[3];
    OK(skeleton.create({"hip", "knee", "ankle"}, {-1, 0, 1}, straight));
    OK(from_transforms(straight, pose.view));
    OK(skeleton.model_matrices(pose.view, model));
    OK(leg.create(skeleton, 0, 1, 2, 0.05f, Vector{0, 0, -1}));
    OK(leg.apply({0, 0.5f, 0}, pose.view, model));
    CHECK(model[1].columns[3][2] < -0.5f);
    OK(leg.apply({0, 0.5f, 0}, pose.view, model, 1, Vector{5, 1, 0}, Tilt{up, {0, 0.8f, 0.6f}}));
    CHECK(model[1].columns[3][0] > 0.5f);
    NEAR(model[2].columns[1][2], 0.6);
    OK(look.create(skeleton, {2}, {0, 0, 1}, up));
    OK(look.apply({3, 0.5f, 4}, pose.view, model, 1, up));
    NEAR(model[2].columns[2][0], 0.6);
    REFUSED(look.apply(up, pose.view, {model, 2}), WrongLength, "`pose` and `matrices`");
}

static void test_sync() {
    const sync::Event events[] = {{0.5, 1, 2}, {2, 2, 1}};
    sync::Group group, saved;
    char bytes[400];
    size_t size = 0;
    double times[2], played[2];
    OK(group.create({{2, events, 2, false}, {4, events, 2, false}}));
    OK(group.set_weight(1, 0));
    OK(group.step(0.75, times, played));
    OK(saved.create());
    OK(saved.copy_from(group));
    OK(group.to_bytes(bytes, sizeof bytes, size));
    OK(saved.step(1, times, played));
    OK(saved.restore(bytes, size));
    OK(saved.step(0.25, times, played));
    NEAR(times[0], 1);
    NEAR(played[0], 0.25);
}

static void test_player(const char *path) {
    std::ifstream file(path, std::ios::binary);
    const std::string bytes(std::istreambuf_iterator<char>(file), {});
    Pack pack;
    Rig rig;
    RigInfo info;
    Slot arms, spare;
    Motion gaits, space, run;
    Vector velocity;
    OK(pack.load(bytes.data(), bytes.size()));
    OK(rig.create(pack));
    OK(rig.info(info));
    OK(rig.add_slot(Mode::Override, "Spine", arms));
    OK(rig.add_masked_slot(Mode::Additive, std::vector<float>(info.joint_count), spare));
    OK(rig.set_velocity("walk", {0, 0, 100}));
    OK(rig.velocity("walk", velocity));
    OK(rig.add_gaits({"walk", "run"}, gaits));
    OK(rig.add_space({"walk", "run"}, 1, {0, 1}, space));
    OK(rig.add_event("run", "swing", 0.1, 0.2));
    OK(rig.clip("run", run));

    Stage stage;
    Player hero, copy;
    Step step;
    uint64_t swing = 0;
    bool is_playing = false;
    run.playback = Playback::Once, run.has_start = true, run.start = 0.05;
    OK(stage.create(rig));
    OK(stage.spawn(hero));
    OK(hero.play(info.body, gaits, 0));
    OK(hero.steer(info.body, velocity, 0));
    OK(hero.set_speed(info.body, 2));
    OK(hero.set_weight(info.body, 0.25f, 0));
    OK(stage.step(hero, 0, step)); // Nothing fades into a first step.
    OK(hero.play(arms, run, 0.2));
    OK(stage.step(hero, 0.1, step));
    OK(sync::hash("swing", swing));
    CHECK(std::abs(step.root.translation[2] - 5) < 0.01 && step.is_fading);
    const Event last = step.events[step.events.size() - 1];
    CHECK(last.hash == swing && last.slot.bits == arms.bits && last.phase == Phase::Start);

    std::string saved(1 << 14, 0);
    size_t size = 0;
    OK(stage.save(hero, saved.data(), saved.size(), size));
    OK(hero.hand_back(arms, 0));
    OK(hero.stop(info.body, 0));
    OK(hero.is_playing(info.body, gaits, is_playing));
    CHECK(!is_playing);
    OK(stage.restore(saved.data(), size, copy));
    OK(hero.copy_from(copy));
    OK(hero.is_playing(arms, run, is_playing));
    CHECK(is_playing);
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
    test_root_steps();
    test_ik();
    test_sync();
    test_player(arguments[1]);
    std::printf("%d failures in C++\n", failures);
    return failures != 0;
}
