// Reaching and aiming.
#include "check.h"

static const BlendlaneVector up = {0, 1, 0}, forward = {0, 0, 1};

// A straight leg that hangs from a height of 2.
static const BlendlaneSkeleton *leg;
static BlendlanePoseBlock pose;
static BlendlaneMatrix model[3];

static void stand(void) {
    BlendlaneSkeletonInfo info = {0};
    FRAME(blendlane_skeleton_info(leg, &info));
    pose = *info.rest;
    FRAME(blendlane_skeleton_model_matrices(leg, &pose, model, 3));
}

static void test_reaching(void) {
    const BlendlaneVector step = {0, 0.5f, 0}, back = {0, 0, -1}, aside = {5, 1, 0};
    BlendlaneTwoBoneIk *ik = NULL;
    REFUSED(blendlane_two_bone_ik_create(leg, 2, 1, 0, 0, NULL, &ik), BAD_VALUE, "joint");
    SETUP(blendlane_two_bone_ik_create(OBJECT(leg), INDEX(0), INDEX(1), INDEX(2), 0.05f,
                                       OPTION(&back), OUT(ik)));
    stand();
    FRAME(blendlane_two_bone_ik_apply(ik, step, 0, NULL, NULL, &pose, model, 3));
    NEAR(model[2].columns[3][1], 0);
    FRAME(blendlane_two_bone_ik_apply(ik, step, 1, NULL, NULL, &pose, model, 3));
    NEAR(model[2].columns[3][1], 0.5);
    CHECK(model[1].columns[3][2] < -0.5f);

    stand();
    const BlendlaneTilt slope = {up, {0, 0.8f, 0.6f}};
    FRAME(blendlane_two_bone_ik_apply(OBJECT(ik), step, 1, OPTION(&aside), OPTION(&slope),
                                      OUT(pose), OUT(model), COUNT(3)));
    CHECK(model[1].columns[3][0] > 0.5f);
    NEAR(model[2].columns[1][2], 0.6);
    REFUSED(blendlane_two_bone_ik_apply(ik, (BlendlaneVector){NAN, 0, 0}, 1, NULL, NULL, &pose,
                                        model, 3),
            BAD_VALUE, "`target`");
    blendlane_two_bone_ik_destroy(ik);
}

static void test_aiming(void) {
    const size_t joints[] = {2};
    const BlendlaneVector target = {3, 0, 4}, down = {0, -1, 0};
    BlendlaneAimIk *ik = NULL;
    SETUP(blendlane_aim_ik_create(OBJECT(leg), IN(joints), 1, forward, up, OUT(ik)));
    stand();
    FRAME(blendlane_aim_ik_apply(OBJECT(ik), target, 1, OPTION(&down), OUT(pose), OUT(model),
                                 COUNT(3)));
    NEAR(model[2].columns[2][0], 0.6);
    NEAR(model[2].columns[1][1], -1);
    blendlane_aim_ik_destroy(ik);
}

void test_ik(void) {
    const BlendlaneTransform rest[] = {at(0, 2, 0), at(0, -1, 0), at(0, -1, 0)};
    BlendlaneSkeleton *skeleton = NULL;
    SETUP(blendlane_skeleton_create((const char *[]){"hip", "knee", "ankle"},
                                    (int32_t[]){-1, 0, 1}, rest, 3, &skeleton));
    leg = skeleton;
    test_reaching();
    test_aiming();
    blendlane_skeleton_destroy(skeleton);
}
