// Plays a character along a bank with its feet planted, and rolls it back as a networked game does.
// Usage: character PACK WALK RUN LEFT_ANKLE RIGHT_ANKLE. twin.rs prints the same checksum.
#include <blendlane.hpp>
#include <cstdio>
#include <fstream>
#include <vector>
#define CHECK(call) if (Status result = call; !result.ok()) return std::puts(result.message()), 1

int main(int count, char **given) {
    using namespace blendlane;
    if (count != 6) return std::puts("usage: character PACK WALK RUN LEFT_ANKLE RIGHT_ANKLE"), 2;
    std::ifstream file(given[1], std::ios::binary);
    const std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});
    Pack pack; Skeleton skeleton; SkeletonInfo joints; TwoBoneIk legs[2]; size_t ankles[2];
    CHECK(pack.load(bytes.data(), bytes.size()));
    CHECK(pack.create_skeleton(skeleton));
    CHECK(skeleton.info(joints));
    for (int side : {0, 1}) {
        CHECK(skeleton.find(given[4 + side], ankles[side]));
        const int knee = joints.parents[ankles[side]], hip = knee < 0 ? knee : joints.parents[knee];
        CHECK(legs[side].create(skeleton, hip, knee, ankles[side]));
    }
    Rig rig; RigInfo info; Motion gaits; Vector run; Stage stage; Player hero, saved; Step step;
    CHECK(rig.create(pack));
    CHECK(rig.add_gaits({given[2], given[3]}, gaits));
    CHECK(rig.velocity(given[3], run));
    CHECK(rig.info(info));
    CHECK(stage.create(rig));
    for (Player *player : {&hero, &saved}) CHECK(stage.spawn(*player));
    CHECK(hero.play(info.body, gaits, 0.2));

    std::vector<PoseBlock> blocks(pose_blocks(info.joint_count));
    std::vector<Matrix> model(info.joint_count), skin(info.skinning_count);
    const PoseMut pose{blocks, info.joint_count};
    unsigned long long checksum = 0;
    const auto record = [&](const void *numbers, size_t size) {
        for (size_t i = 0; i < size; i++) checksum = checksum * 31 + ((const uint8_t *)numbers)[i];
    };
    for (int frame = 0; frame < 240; frame++) {
        CHECK(saved.copy_from(hero)); // A snapshot, then a guess at the input that proves wrong.
        CHECK(hero.stop(info.body, 0.1));
        CHECK(stage.step(hero, 0.1, step));
        CHECK(hero.copy_from(saved));
        CHECK(hero.steer(info.body, {0, 0, run.z * float(frame) / 256}, 0.1));
        CHECK(stage.step(hero, 1.0 / 60, step));
        CHECK(stage.local_poses(hero, blocks, blocks.size()));
        CHECK(skeleton.model_matrices(pose, model));
        for (int side : {0, 1}) { // The ground rises to the figure's left, by one in four.
            const float *at = model[ankles[side]].columns[3], ground = at[0] > 0 ? at[0] / 4 : 0;
            CHECK(legs[side].apply({at[0], at[1] + ground, at[2]}, pose, model));
        }
        CHECK(stage.skin(model, skin)); // A renderer draws these, moved on by `step.root`.
        record(model.data(), model.size() * sizeof(Matrix));
        record(skin.data(), skin.size() * sizeof(Matrix));
        record(step.root.translation, sizeof step.root.translation);
    }
    std::printf("checksum %016llx\n", checksum);
}
