// Skeletons, clips, mirroring and root motion.
#include "check.h"

enum { LOOP = BLENDLANE_WRAP_LOOP, CLAMP = BLENDLANE_WRAP_CLAMP, UP = BLENDLANE_AXIS_Y };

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
    REFUSED(blendlane_skeleton_create(names, NULL, rest, BLENDLANE_MAX_JOINTS + 1, &none), TOO_MANY,
            "65536 joints");
    names[1] = "caf\xe9";
    REFUSED(blendlane_skeleton_create(names, (int32_t[]){-1, 0}, rest, 2, &none), BAD_VALUE,
            "`names[1]` is not UTF-8 at byte 3");
    CHECK(none == NULL);
}

static void test_reading(const BlendlaneSkeleton *skeleton) {
    size_t count = 0, joint = 0;
    BlendlaneName names[3] = {0};
    int32_t parents[3] = {0};
    BlendlaneTransform rest[3] = {0};
    FRAME(blendlane_skeleton_joint_count(OBJECT(skeleton), OUT(count)));
    FRAME(blendlane_skeleton_names(OBJECT(skeleton), OUT(names), COUNT(3)));
    FRAME(blendlane_skeleton_parents(OBJECT(skeleton), OUT(parents), COUNT(3)));
    FRAME(blendlane_skeleton_rest(OBJECT(skeleton), OUT(rest), COUNT(3)));
    FRAME(blendlane_skeleton_find(OBJECT(skeleton), IN("right"), OUT(joint)));
    CHECK(count == 3 && joint == 2 && is_named(names[1], "leg, left"));
    CHECK(parents[0] == BLENDLANE_NO_PARENT && parents[2] == 0 && rest[2].translation[0] == -1);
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

BlendlaneClip *make_clip(void) {
    BlendlaneClip *clip = NULL;
    BlendlanePoseBlock pose = {0};
    REFUSED(blendlane_clip_create(3, 1, 0, &clip), BAD_VALUE, "`rate` is 0.0");
    SETUP(blendlane_clip_create(3, 1, 2, OUT(clip)));
    REFUSED(blendlane_clip_sample(clip, 0, LOOP, &pose, 3), BAD_VALUE, "no frames");
    REFUSED(blendlane_clip_reserve(clip, SIZE_MAX), TOO_MANY, "frames");
    SETUP(blendlane_clip_reserve(OBJECT(clip), 3));
    for (float frame = 0; frame < 3; frame++) {
        const BlendlaneTransform joints[] = {at(0, 1, 1 + frame), at(1, 0, 0), at(-1, 0, 0)};
        const float curve = frame / 2;
        SETUP(blendlane_clip_push_frame(OBJECT(clip), IN(joints), COUNT(3), IN(&curve), COUNT(1)));
    }
    return clip;
}

static void test_clip(void) {
    BlendlaneClip *clip = make_clip();
    BlendlanePoseBlock pose = {0};
    float curve = 0;
    FRAME(blendlane_clip_sample(OBJECT(clip), 1.25, ENUM(LOOP), OUT(pose), COUNT(3)));
    FRAME(blendlane_clip_sample_curves(OBJECT(clip), 1.25, ENUM(CLAMP), OUT(curve), COUNT(1)));
    CHECK(pose.translation[2][0] == 1.5f && curve == 1);
    REFUSED(blendlane_clip_sample(clip, NAN, LOOP, &pose, 3), BAD_VALUE, "`time` is NaN");

    BlendlaneClipInfo info = {0};
    BlendlaneTransform joints[3] = {0};
    FRAME(blendlane_clip_info(OBJECT(clip), OUT(info)));
    CHECK(info.joint_count == 3 && info.curve_count == 1 && info.frame_count == 3);
    CHECK(info.rate == 2 && info.duration == 1 && info.size_in_bytes > 0 && info.max_error == 0);
    FRAME(
        blendlane_clip_frame(OBJECT(clip), INDEX(1), OUT(joints), COUNT(3), OUT(curve), COUNT(1)));
    CHECK(joints[0].translation[2] == 2 && curve == 0.5f);

    SETUP(blendlane_clip_close_loop(OBJECT(clip)));
    FRAME(blendlane_clip_sample_curves(clip, 1, CLAMP, &curve, 1));
    CHECK(curve == 0);
    blendlane_clip_destroy(clip);
}

static void test_root_motion(const BlendlaneSkeleton *skeleton) {
    BlendlaneClip *clip = make_clip();
    BlendlaneRootMotion *motion = NULL;
    BlendlaneRootStep start = {0}, step = {0}, mean = {0};
    SETUP(blendlane_root_motion_extract(OBJECT(clip), OBJECT(skeleton), INDEX(0), ENUM(UP),
                                        OUT(motion)));
    FRAME(blendlane_root_motion_start(OBJECT(motion), OUT(start)));
    FRAME(blendlane_root_motion_step(OBJECT(motion), 0.25, 2.75, ENUM(LOOP), OUT(step)));
    CHECK(start.translation[2] == 1 && step.translation[2] == 5 && step.up == UP);

    const float weights[] = {0.5f, 0.5f};
    FRAME(blendlane_root_step_blend(ENUM(UP),
                                    IN(((BlendlaneRootStep[]){step, {{0, 0, 1}, 0, ENUM(UP)}})),
                                    IN(weights), 2, OUT(mean)));
    CHECK(mean.translation[2] == 3);
    BlendlaneRootStep placement = {{0}, 2 * atan(1), UP};
    FRAME(blendlane_root_step_then(placement, mean, OUT(placement)));
    BlendlaneTransform world = BLENDLANE_TRANSFORM_IDENTITY;
    CHECK(world.rotation[3] == 1 && world.scale[2] == 1);
    FRAME(blendlane_root_step_to_transform(placement, OUT(world)));
    NEAR(world.translation[0], 3);
    NEAR(world.rotation[1], sqrt(0.5));
    BlendlaneRootStep reflected = placement;
    FRAME(blendlane_root_step_mirrored(placement, ENUM(BLENDLANE_AXIS_X), OUT(reflected)));
    CHECK(reflected.translation[0] == -placement.translation[0] &&
          reflected.turn == -placement.turn);

    BlendlanePoseBlock pose = {0};
    FRAME(blendlane_clip_sample(clip, 0.5, LOOP, &pose, 3));
    CHECK(pose.translation[2][0] == 0);
    FRAME(blendlane_root_motion_place(OBJECT(motion), placement, OUT(pose), COUNT(3)));
    NEAR(pose.translation[0][0], 3);

    const BlendlaneRootStep z_up = {{0}, 0, BLENDLANE_AXIS_Z}, no_up = {{0}, 0, 3};
    REFUSED(blendlane_root_step_then(step, z_up, &mean), BAD_VALUE,
            "`next.up` is Z, but must be Y");
    REFUSED(blendlane_root_step_then(no_up, step, &mean), UNKNOWN_ENUM, "`first.up` is 3");
    REFUSED(blendlane_root_step_blend(UP, &z_up, weights, 1, &mean), BAD_VALUE, "`steps[0].up`");
    REFUSED(blendlane_root_motion_place(motion, z_up, &pose, 3), BAD_VALUE, "`placement.up`");
    REFUSED(blendlane_root_step_mirrored(no_up, UP, &mean), UNKNOWN_ENUM, "`step.up`");
    REFUSED(blendlane_root_step_to_transform(no_up, &world), UNKNOWN_ENUM, "`step.up`");
    blendlane_root_motion_destroy(motion);
    blendlane_clip_destroy(clip);
}

// The clip goes 2 along z while it turns by 0.05, and is extracted with `flags`.
static BlendlaneRootStep extract(const BlendlaneSkeleton *skeleton, BlendlaneRootFlags flags,
                                 double straighten_below, double *removed) {
    BlendlaneClip *clip = NULL;
    BlendlaneRootMotion *motion = NULL;
    BlendlaneRootStep step = {0};
    SETUP(blendlane_clip_create(3, 0, 1, &clip));
    for (float frame = 0; frame < 2; frame++) {
        BlendlaneTransform joints[] = {at(0, 1, 2 * frame), at(1, 0, 0), at(-1, 0, 0)};
        joints[0].rotation[1] = sinf(frame / 40);
        joints[0].rotation[3] = cosf(frame / 40);
        SETUP(blendlane_clip_push_frame(clip, joints, 3, NULL, 0));
    }
    const BlendlaneRootSettings endless = {
        .up = UP, .flags = BLENDLANE_ROOT_FLAGS_CALM_HEADING, .calm_seconds = INFINITY};
    REFUSED(blendlane_root_motion_extract_with(clip, skeleton, &endless, &motion), BAD_VALUE,
            "inf");
    SETUP(blendlane_root_motion_extract_with(
        OBJECT(clip), OBJECT(skeleton),
        IN((&(BlendlaneRootSettings){INDEX(0), ENUM(UP), ENUM(flags), ENUM(CLAMP), 0,
                                     straighten_below})),
        OUT(motion)));
    FRAME(blendlane_root_motion_removed_turn(OBJECT(motion), OUT(*removed)));
    FRAME(blendlane_root_motion_step(motion, 0, 1, CLAMP, &step));
    blendlane_root_motion_destroy(motion);
    blendlane_clip_destroy(clip);
    return step;
}

static void test_root_settings(const BlendlaneSkeleton *skeleton) {
    double removed = 9;
    BlendlaneRootStep step = extract(skeleton, BLENDLANE_ROOT_FLAGS_NO_TRAVEL, 0.01, &removed);
    CHECK(step.translation[2] == 0 && removed == 0);
    NEAR(step.turn, 0.05);
    step = extract(skeleton, BLENDLANE_ROOT_FLAGS_NO_TURN, 0, &removed);
    CHECK(step.translation[2] == 2 && step.turn == 0);
    step = extract(skeleton, BLENDLANE_ROOT_FLAGS_CALM_HEADING, 0.1, &removed);
    NEAR(step.turn, 0);
    NEAR(removed, 0.05);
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
    test_clip();
    test_root_motion(skeleton);
    test_root_settings(skeleton);
    blendlane_skeleton_destroy(skeleton);
}
