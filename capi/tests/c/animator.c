// The animator: layers to matrices, curves and root motion.
#include "check.h"

enum { ABSOLUTE = BLENDLANE_MODE_ABSOLUTE, LOOP = BLENDLANE_WRAP_LOOP };

#define ONE(layers, count) (&(BlendlaneCharacter){(layers), (count)})

static void test_layers(BlendlaneAnimator *animator, const BlendlaneClip *clip) {
    // The hips are at z = 1.5 in one layer and 2.5 in the other, and a pose lifts one leg.
    const BlendlaneTransform lifted[] = {at(0, 9, 0), at(1, 4, 0), at(-1, 9, 0)};
    const float leg[] = {0, 1, 0};
    BlendlanePoseBlock pose = {0};
    BlendlaneMatrix model[3] = {0};
    FRAME(blendlane_pose_from_transforms(NULL, lifted, &pose, 3));
    FRAME(blendlane_animator_matrices(
        OBJECT(animator),
        IN(ONE(IN(((BlendlaneLayer[]){
                   {ENUM(ABSOLUTE), 0.5f, .clip = OBJECT(clip), .time = 1.25, .wrap = ENUM(LOOP)},
                   {ABSOLUTE, 0.5f, .clip = clip, .time = 0.75},
                   {BLENDLANE_MODE_OVERRIDE, 0.5f, IN(&pose), OPTION(leg),
                    .joint_count = COUNT(3)}})),
               3)),
        1, NULL, 0, OUT(model), COUNT(3)));
    CHECK(model[1].columns[3][1] == 3 && model[2].columns[3][1] == 1);
    NEAR(model[1].columns[3][2], 2);

    float smile = 0;
    BlendlaneLayer walk = {ABSOLUTE, 0.5f, .clip = clip, .time = 1.25, .wrap = LOOP};
    FRAME(blendlane_animator_curves(OBJECT(animator), IN(&walk), 1, OUT(smile), COUNT(1)));
    NEAR(smile, 0.25);

    const BlendlaneCharacter hero = {&walk, 1};
    walk.mask = leg;
    REFUSED(blendlane_animator_matrices(animator, &hero, 1, NULL, 0, model, 3), WRONG_LENGTH,
            "its mask has length 0");
    walk.joint_count = 3;
    walk.time = NAN;
    REFUSED(blendlane_animator_matrices(animator, &hero, 1, NULL, 0, model, 3), BAD_VALUE, "NaN");
    walk.pose = &pose;
    REFUSED(blendlane_animator_matrices(animator, &hero, 1, NULL, 0, model, 3), BAD_VALUE,
            "`layers[0]` has both");
}

static void test_crowd(BlendlaneAnimator *animator, const BlendlaneClip *clip,
                       const BlendlaneMatrix *binds) {
    BlendlaneLayer many[100];
    for (size_t i = 0; i < 100; i++) {
        many[i] = (BlendlaneLayer){ABSOLUTE, 0.5f, .clip = clip, .time = i == 0 ? 0 : 0.5};
    }
    const BlendlaneCharacter crowd[] = {{many, 1}, {NULL, 0}, {many + 1, 99}};
    BlendlaneMatrix model[9] = {0}, skin[9] = {0};
    FRAME(blendlane_animator_matrices(animator, ONE(many, 64), 1, NULL, 0, model, 3));
    SETUP(blendlane_animator_matrices(animator, crowd, 3, NULL, 0, model, 9));
    CHECK(model[0].columns[3][2] == 1 && model[3].columns[3][2] == 0);
    NEAR(model[7].columns[3][0], 1);
    FRAME(blendlane_animator_matrices(OBJECT(animator), IN(crowd), COUNT(3), IN(binds), COUNT(3),
                                      OUT(skin), COUNT(9)));
    NEAR(skin[7].columns[3][0], 0);
    NEAR(skin[7].columns[3][2], 2);

    many[5].mode = 9;
    REFUSED(blendlane_animator_matrices(animator, crowd, 3, NULL, 0, model, 9), UNKNOWN_ENUM,
            "in `characters[2]`, `layers[4].mode` is 9");
    REFUSED(blendlane_animator_matrices(animator, ONE(many, SIZE_MAX), 1, NULL, 0, model, 3),
            TOO_MANY, "no memory");
}

static void test_root_step(BlendlaneAnimator *animator) {
    BlendlaneClipSource source = walk_source();
    source.flags = BLENDLANE_CLIP_FLAGS_TRAVEL | BLENDLANE_CLIP_FLAGS_TURN;
    BlendlanePack *pack = make_pack(source);
    const BlendlaneLayer walk = {ABSOLUTE, 1, .clip = first_clip(pack).clip, 2.75, LOOP};
    const BlendlaneLayer layers[] = {walk, walk};
    const double played[] = {2.5, 0.5};
    BlendlaneRootStep step = {0};
    FRAME(blendlane_animator_root_step(OBJECT(animator), ENUM(BLENDLANE_AXIS_Y), IN(layers),
                                       IN(played), 2, OUT(step)));
    NEAR(step.translation[2], 3);
    REFUSED(blendlane_animator_root_step(animator, BLENDLANE_AXIS_Z, layers, played, 2, &step),
            BAD_VALUE, "`layers");
    blendlane_pack_destroy(pack);
}

void test_animator(void) {
    BlendlanePack *pack = make_pack(walk_source());
    BlendlaneSkeleton *skeleton = NULL;
    BlendlaneAnimator *animator = NULL;
    BlendlaneSkeletonInfo info = {0};
    BlendlaneMatrix binds[3] = {0};
    SETUP(blendlane_pack_create_skeleton(pack, &skeleton));
    FRAME(blendlane_skeleton_info(skeleton, &info));
    CHECK(info.curve_count == 1 && is_named(info.curve_names[0], "smile"));
    SETUP(blendlane_skeleton_inverse_rest_matrices(skeleton, binds, 3));
    SETUP(blendlane_animator_create(
        OBJECT(skeleton),
        OPTION((&(BlendlanePoseSettings){0.1f, ENUM(BLENDLANE_SIGN_RULE_REST),
                                         ENUM(BLENDLANE_BACKEND_PORTABLE)})),
        OUT(animator)));
    blendlane_skeleton_destroy(skeleton);
    test_layers(animator, first_clip(pack).clip);
    test_crowd(animator, first_clip(pack).clip, binds);
    test_root_step(animator);
    blendlane_animator_destroy(animator);
    blendlane_pack_destroy(pack);
}
