// The pose layout, conversion and blending.
#include "check.h"

// One full block and part of another.
enum { JOINTS = 19 };
typedef BlendlanePoseBlock Pose[BLENDLANE_POSE_BLOCKS(JOINTS)];

#define SETTINGS(threshold, rule)                                                                  \
    OPTION((&(BlendlanePoseSettings){threshold, ENUM(rule), ENUM(BLENDLANE_BACKEND_BEST)}))
#define DEFAULTS SETTINGS(1, BLENDLANE_SIGN_RULE_SHORTEST)

static void fill(Pose pose, BlendlaneTransform joint) {
    BlendlaneTransform joints[JOINTS];
    for (size_t i = 0; i < JOINTS; i++) {
        joints[i] = joint;
    }
    FRAME(blendlane_pose_from_transforms(NULL, joints, pose, JOINTS));
}

static float x_of(const BlendlanePoseBlock *pose, size_t joint) {
    return pose[joint / 16].translation[0][joint % 16];
}

static void test_layout(void) {
    BlendlaneTransform joints[JOINTS], back[JOINTS] = {0};
    for (size_t i = 0; i < JOINTS; i++) {
        joints[i] = (BlendlaneTransform){{(float)i, 1, 2}, {3, 4, 5, 6}, {7, 8, 9}};
    }
    Pose pose = {0};
    pose[1].scale[2][3] = -1;
    FRAME(blendlane_pose_from_transforms(DEFAULTS, IN(joints), OUT(pose), JOINTS));
    CHECK(x_of(pose, 18) == 18 && pose[1].rotation[3][2] == 6 && pose[0].scale[1][15] == 8);
    CHECK(pose[1].scale[2][3] == -1);
    FRAME(blendlane_pose_to_transforms(DEFAULTS, IN(pose), OUT(back), JOINTS));
    SAME_BITS(back, joints);
    FRAME(blendlane_pose_set_joint(OUT(pose), JOINTS, INDEX(17), IN(&joints[2])));
    FRAME(blendlane_pose_joint(IN(pose), JOINTS, INDEX(17), OUT(back[0])));
    SAME_BITS(back[0], joints[2]);
    CHECK(x_of(pose, 17) == 2 && x_of(pose, 16) == 16);
    FRAME(blendlane_pose_to_transforms(NULL, NULL, NULL, 0));
    REFUSED(blendlane_pose_from_transforms(NULL, joints, pose, SIZE_MAX), WRONG_LENGTH,
            "which no array can have");
}

static void test_layers(void) {
    Pose rest = {0}, walk = {0}, lean = {0}, difference = {0}, out = {0};
    fill(rest, at(2, 0, 0));
    fill(walk, at(10, 0, 0));
    fill(lean, at(3, 0, 0));
    FRAME(blendlane_pose_make_additive(DEFAULTS, IN(lean), IN(rest), OUT(difference), JOINTS));
    CHECK(x_of(difference, 18) == 1);
    REFUSED(blendlane_pose_make_additive(NULL, lean, out, difference, JOINTS), BAD_VALUE,
            "joint 0 of `reference` has a scale of zero");

    const float mask[JOINTS] = {[18] = 0.5f};
    const BlendlaneLayer base = {BLENDLANE_MODE_ABSOLUTE, 0.5f, walk, .joint_count = JOINTS};
    FRAME(blendlane_pose_blend(
        DEFAULTS,
        IN(((BlendlaneLayer[]){
            base,
            {ENUM(BLENDLANE_MODE_ADDITIVE), 4, IN(difference), OPTION(mask),
             .joint_count = COUNT(JOINTS)}})),
        2, OBJECT(rest), OUT(out), COUNT(JOINTS)));
    CHECK(x_of(out, 0) == 6 && x_of(out, 18) == 8);
    const BlendlanePoseSettings defaults = BLENDLANE_POSE_SETTINGS_DEFAULT;
    FRAME(blendlane_pose_blend(&defaults, &base, 1, out, out, JOINTS));
    CHECK(x_of(out, 0) == 8 && x_of(out, 18) == 9);
    FRAME(blendlane_pose_blend(SETTINGS(0.1f, 0), &base, 1, rest, out, JOINTS));
    CHECK(x_of(out, 18) == 10);
    FRAME(blendlane_pose_blend(NULL, NULL, 0, rest, out, JOINTS));
    SAME_BITS(out, rest);

    const BlendlaneLayer bad[] = {base, {0, 1, walk, out[1].scale[0], .joint_count = JOINTS}};
    REFUSED(blendlane_pose_blend(NULL, bad, 2, rest, out, JOINTS), OVERLAP,
            "`layers[1].mask` overlaps `out`");
    REFUSED(blendlane_pose_blend(&(BlendlanePoseSettings){0}, &base, 1, rest, out, JOINTS),
            BAD_VALUE, "`threshold` is 0.0");
    BlendlanePoseBlock three[3] = {0};
    REFUSED(blendlane_pose_blend(NULL, &base, 1, three, three + 1, JOINTS), OVERLAP,
            "`rest` overlaps `out`");

    // Only a new record above 64 layers may allocate.
    BlendlaneLayer many[200];
    for (size_t i = 0; i < 200; i++) {
        many[i] = (BlendlaneLayer){BLENDLANE_MODE_ADDITIVE, 1, difference, .joint_count = JOINTS};
    }
    FRAME(blendlane_pose_blend(NULL, many, 64, rest, out, JOINTS));
    SETUP(blendlane_pose_blend(NULL, many, 200, rest, out, JOINTS));
    for (size_t count = 0; count <= 200; count++) {
        FRAME(blendlane_pose_blend(NULL, many, count, rest, out, JOINTS));
        CHECK(x_of(out, 18) == (float)(2 + count));
    }
    many[199].pose = NULL;
    REFUSED(blendlane_pose_blend(NULL, many, 200, rest, out, JOINTS), BAD_POINTER,
            "`layers[199].pose` is null");
    FRAME(blendlane_pose_blend(NULL, many, 199, rest, out, JOINTS));
}

static void test_sign_rules(void) {
    // 170 and -170 degrees about Z meet at 180 by the short way, and at 0 by way of rest.
    Pose rest = {0}, a = {0}, b = {0}, out = {0};
    fill(rest, at(0, 0, 0));
    fill(a, (BlendlaneTransform){{0}, {0, 0, 0.9961947f, 0.0871557f}, {1, 1, 1}});
    fill(b, (BlendlaneTransform){{0}, {0, 0, -0.9961947f, 0.0871557f}, {1, 1, 1}});
    const BlendlaneLayer layers[] = {{0, 0.5f, a, .joint_count = JOINTS},
                                     {0, 0.5f, b, .joint_count = JOINTS}};
    FRAME(blendlane_pose_blend(DEFAULTS, layers, 2, rest, out, JOINTS));
    NEAR(out[0].rotation[3][0], 0);
    FRAME(
        blendlane_pose_blend(SETTINGS(1, BLENDLANE_SIGN_RULE_REST), layers, 2, rest, out, JOINTS));
    NEAR(fabs(out[0].rotation[3][0]), 1);
}

void test_poses(void) {
    test_layout();
    test_layers();
    test_sign_rules();
}
