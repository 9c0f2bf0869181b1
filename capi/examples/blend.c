// Blends two channels of a timeline, then two poses of a character.
#include <blendlane.h>
#include <stdio.h>
#include <stdlib.h>

static void check(BlendlaneStatus status) {
    if (status != BLENDLANE_STATUS_OK) {
        fprintf(stderr, "blendlane: %s\n", blendlane_last_error());
        exit(1);
    }
}

static void blend_channels(void) {
    // The wiring: one track sets both channels, and another adds to the second.
    const uint16_t both[] = {0, 1}, second[] = {1};
    const BlendlaneBatch batches[] = {{BLENDLANE_MODE_ABSOLUTE, both, 2},
                                      {BLENDLANE_MODE_ADDITIVE, second, 1}};
    BlendlanePlan *plan;
    check(blendlane_plan_create(BLENDLANE_KIND_F32, 2, batches, 2, &plan));

    // A frame: the tracks' values end to end, and a weight for each track.
    const float values[] = {100, 200, 50}, weights[] = {1, 0.5f}, initial[] = {0, 0};
    float out[2];
    check(blendlane_plan_run(plan, values, 3, BLENDLANE_WEIGHTING_PER_BATCH, weights, 2, initial,
                             out, 2));
    printf("channels: %g %g\n", out[0], out[1]);
    blendlane_plan_destroy(plan);
}

enum { JOINTS = 2 };
typedef BlendlanePoseBlock Pose[BLENDLANE_POSE_BLOCKS(JOINTS)];

static void pose_at(float x, Pose pose) {
    const BlendlaneTransform joint = {{x, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    const BlendlaneTransform joints[JOINTS] = {joint, joint};
    check(blendlane_pose_from_transforms(NULL, joints, pose, JOINTS));
}

static void blend_poses(void) {
    static Pose rest, walk, wave, out;
    pose_at(0, rest);
    pose_at(2, walk);
    pose_at(10, wave);

    // The whole body walks, and the second joint alone fades halfway to a wave.
    const float arm[JOINTS] = {0, 1};
    const BlendlaneLayer layers[] = {
        {BLENDLANE_MODE_ABSOLUTE, 1, .pose = walk, .joint_count = JOINTS},
        {BLENDLANE_MODE_OVERRIDE, 0.5f, .pose = wave, .mask = arm, .joint_count = JOINTS}};
    check(blendlane_pose_blend(NULL, layers, 2, rest, out, JOINTS));

    BlendlaneTransform joints[JOINTS];
    check(blendlane_pose_to_transforms(NULL, out, joints, JOINTS));
    printf("joints: %g %g\n", joints[0].translation[0], joints[1].translation[0]);
}

int main(void) {
    blend_channels();
    blend_poses();
    return 0;
}
