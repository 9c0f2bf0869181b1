// Skeletons, mirroring and root steps.
#include "check.h"

enum { UP = BLENDLANE_AXIS_Y };

BlendlaneSkeleton *make_skeleton(void) {
    const BlendlaneTransform rest[] = {at(0, 1, 0), at(1, 0, 0), at(-1, 0, 0)};
    const int32_t parents[] = {BLENDLANE_NO_PARENT, 0, 0};
    BlendlaneSkeleton *skeleton = NULL;
    SETUP(blendlane_skeleton_create(IN(((const char *[]){"hips", IN("leg, left"), "right"})),
                                    IN(parents), IN(rest), 3, OUT(skeleton)));
    return skeleton;
}

static void test_bad_skeletons(void) {
    const BlendlaneTransform rest[] = {at(0, 0, 0), at(0, 0, 0)};
    const char *names[] = {"a", "b"};
    BlendlaneSkeleton *none = NULL;
    REFUSED(blendlane_skeleton_create(names, (int32_t[]){-1, -2}, rest, 2, &none), OUT_OF_RANGE,
            "the parent of joint 1 is -2");
    REFUSED(blendlane_skeleton_create(names, (int32_t[]){-1, 2}, rest, 2, &none), OUT_OF_RANGE,
            "the parent of joint 1 is 2");
    REFUSED(blendlane_skeleton_create(names, (int32_t[]){1, 0}, rest, 2, &none), BAD_VALUE,
            "its own ancestor");
    enum { TOO_MANY = BLENDLANE_MAX_JOINTS + 1 };
    static const char *many_names[TOO_MANY];
    static int32_t many_parents[TOO_MANY];
    static BlendlaneTransform many_joints[TOO_MANY];
    for (size_t i = 0; i < TOO_MANY; i++) {
        many_names[i] = "";
    }
    REFUSED(blendlane_skeleton_create(many_names, many_parents, many_joints, TOO_MANY, &none),
            TOO_MANY, "65536 joints");
    names[1] = "caf\xe9";
    REFUSED(blendlane_skeleton_create(names, (int32_t[]){-1, 0}, rest, 2, &none), BAD_VALUE,
            "`names[1]` is not UTF-8 at byte 3");
    CHECK(none == NULL);
}

static void test_reading(const BlendlaneSkeleton *skeleton) {
    size_t joint = 0;
    BlendlaneSkeletonInfo info = {0};
    FRAME(blendlane_skeleton_info(OBJECT(skeleton), OUT(info)));
    FRAME(blendlane_skeleton_find(OBJECT(skeleton), IN("right"), OUT(joint)));
    CHECK(info.joint_count == 3 && joint == 2 && is_named(info.names[1], "leg, left"));
    CHECK(info.parents[0] == BLENDLANE_NO_PARENT && info.parents[2] == 0);
    CHECK(info.rest->translation[0][2] == -1 && info.curve_count == 0);
    REFUSED(blendlane_skeleton_find(skeleton, "Right", &joint), NOT_FOUND, "named \"Right\"");
}

static void test_model_space(BlendlaneSkeleton *skeleton, const BlendlanePoseBlock *pose) {
    float mask[3] = {0};
    SETUP(blendlane_skeleton_mask(OBJECT(skeleton), INDEX(1), OUT(mask), COUNT(3)));
    CHECK(mask[0] == 0 && mask[1] == 1 && mask[2] == 0);
    REFUSED(blendlane_skeleton_mask(skeleton, 3, mask, 3), OUT_OF_RANGE, "`joint` is 3");

    BlendlaneMatrix model[3] = {0}, again[3] = {0}, binds[3] = {0}, skin[3] = {0};
    BlendlaneTransform joints[3] = {0};
    FRAME(blendlane_skeleton_model_matrices(OBJECT(skeleton), IN(pose), OUT(model), COUNT(3)));
    CHECK(model[1].columns[3][0] == 1 && model[1].columns[3][1] == 1.5f);
    FRAME(blendlane_skeleton_model_transforms(OBJECT(skeleton), IN(pose), OUT(again), OUT(joints),
                                              COUNT(3)));
    SAME_BITS(again, model);
    CHECK(joints[1].translation[1] == 1.5f);
    REFUSED(blendlane_skeleton_model_transforms(skeleton, pose, again, (void *)&again[1], 3),
            OVERLAP, "`transforms` overlaps `matrices`");
    SETUP(blendlane_skeleton_inverse_rest_matrices(OBJECT(skeleton), OUT(binds), COUNT(3)));
    FRAME(blendlane_skeleton_skinning_matrices(OBJECT(skeleton), IN(pose), IN(binds), OUT(skin),
                                               COUNT(3)));
    CHECK(skin[1].columns[3][0] == 0 && skin[1].columns[3][1] == 0.5f);
}

static void test_mirror(const BlendlaneSkeleton *skeleton, const BlendlanePoseBlock *pose) {
    const BlendlaneJointPair pairs[] = {{1, 2}, {1, 0}};
    BlendlaneMirror *mirror = NULL;
    BlendlanePoseBlock out = {0};
    REFUSED(blendlane_mirror_create(skeleton, pairs, 2, BLENDLANE_AXIS_X, &mirror), BAD_VALUE,
            "joint 1 is in two");
    SETUP(blendlane_mirror_create(OBJECT(skeleton), IN(pairs), 1, ENUM(BLENDLANE_AXIS_X),
                                  OUT(mirror)));
    FRAME(blendlane_mirror_apply(OBJECT(mirror), IN(pose), OUT(out), COUNT(3)));
    CHECK(out.translation[1][1] == 0 && out.translation[1][2] == 0.5f);
    blendlane_mirror_destroy(mirror);
}

static void test_root_steps(void) {
    const BlendlaneRootStep ahead = {{0, 0, 3}, 0, UP};
    BlendlaneRootStep placement = {{0}, 2 * atan(1), UP}, other = {0};
    FRAME(blendlane_root_step_then(placement, ahead, OUT(placement)));
    const BlendlaneTransform origin = BLENDLANE_TRANSFORM_IDENTITY;
    BlendlaneTransform world = origin;
    CHECK(world.rotation[3] == 1 && world.scale[2] == 1);
    FRAME(blendlane_root_step_to_transform(placement, OUT(world)));
    NEAR(world.translation[0], 3);
    NEAR(world.rotation[1], sqrt(0.5));
    FRAME(blendlane_root_step_mirrored(placement, ENUM(BLENDLANE_AXIS_X), OUT(other)));
    CHECK(other.translation[0] == -placement.translation[0] && other.turn == -placement.turn);
    FRAME(blendlane_root_step_inverse(placement, OUT(other)));
    NEAR(other.translation[2], -3);
    CHECK(other.turn == -placement.turn);
    FRAME(blendlane_root_step_between(ENUM(UP), IN(&origin), IN(&world), OUT(other)));
    NEAR(other.translation[0], 3);
    NEAR(other.turn, placement.turn);

    const BlendlaneRootStep z_up = {{0}, 0, BLENDLANE_AXIS_Z}, no_up = {{0}, 0, 3};
    REFUSED(blendlane_root_step_then(ahead, z_up, &other), BAD_VALUE, "`next`");
    REFUSED(blendlane_root_step_then(no_up, ahead, &other), UNKNOWN_ENUM, "`first.up` is 3");
    REFUSED(blendlane_root_step_inverse(no_up, &other), UNKNOWN_ENUM, "`step.up`");
    REFUSED(blendlane_root_step_mirrored(no_up, UP, &other), UNKNOWN_ENUM, "`step.up`");
    REFUSED(blendlane_root_step_to_transform(no_up, &world), UNKNOWN_ENUM, "`step.up`");
}

void test_character(void) {
    BlendlaneSkeleton *skeleton = make_skeleton();
    const BlendlaneTransform left_raised[] = {at(0, 1, 0), at(1, 0.5f, 0), at(-1, 0, 0)};
    BlendlanePoseBlock pose = {0};
    FRAME(blendlane_pose_from_transforms(NULL, left_raised, &pose, 3));
    test_bad_skeletons();
    test_reading(skeleton);
    test_model_space(skeleton, &pose);
    test_mirror(skeleton, &pose);
    test_root_steps();
    blendlane_skeleton_destroy(skeleton);
}
