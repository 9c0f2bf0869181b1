// Compact clips, the animator, blend spaces and packs.
#include "check.h"

#include <stdio.h>

enum { ABSOLUTE = BLENDLANE_MODE_ABSOLUTE, LOOP = BLENDLANE_WRAP_LOOP };

// A compact clip is exact only to within its tolerance, which follows the skeleton's size.
#define TOLERANCE 1e-3
#define ABOUT(a, b) CHECK(fabs((double)(a) - (double)(b)) < TOLERANCE)

static BlendlaneCompactClip *make_compact(const BlendlaneClip *clip,
                                          const BlendlaneSkeleton *skeleton) {
    BlendlaneCompactClip *compact = NULL;
    BlendlaneClipInfo info = {0};
    BlendlanePoseBlock pose = {0};
    float curve = 0;
    SETUP(blendlane_compact_clip_create(OBJECT(clip), OBJECT(skeleton), OUT(compact)));
    FRAME(blendlane_compact_clip_info(OBJECT(compact), OUT(info)));
    CHECK(info.joint_count == 3 && info.frame_count == 3 && info.max_error < TOLERANCE);
    FRAME(blendlane_compact_clip_sample(OBJECT(compact), 1.25, ENUM(LOOP), OUT(pose), COUNT(3)));
    FRAME(blendlane_compact_clip_sample_curves(OBJECT(compact), 1.25, ENUM(LOOP), OUT(curve),
                                               COUNT(1)));
    ABOUT(pose.translation[2][0], 1.5);
    ABOUT(curve, 0.25);
    return compact;
}

static void test_crowd(BlendlaneAnimator *animator, const BlendlaneLayer *walk,
                       const BlendlaneMatrix *binds) {
    BlendlaneLayer many[100];
    for (size_t i = 0; i < 100; i++) {
        many[i] = *walk;
        many[i].time = i == 0 ? 0 : 0.5;
    }
    const BlendlaneCharacter crowd[] = {{many, 1}, {NULL, 0}, {many + 1, 99}};
    BlendlaneMatrix model[9] = {0}, skin[9] = {0};
    FRAME(blendlane_animator_model_matrices(animator, many, 64, model, 3));
    SETUP(blendlane_animator_crowd_matrices(animator, crowd, 3, skin, 9));
    FRAME(blendlane_animator_crowd_matrices(
        OBJECT(animator), IN(((BlendlaneCharacter[]){{IN(many), 1}, crowd[1], crowd[2]})), COUNT(3),
        OUT(model), COUNT(9)));
    CHECK(model[0].columns[3][2] == 1 && model[3].columns[3][2] == 0);
    ABOUT(model[7].columns[3][2], 2);
    memset(skin, 0, sizeof skin);
    FRAME(blendlane_animator_crowd_skinning_matrices(OBJECT(animator), IN(crowd), COUNT(3),
                                                     IN(binds), COUNT(3), OUT(skin), COUNT(9)));
    NEAR(skin[7].columns[3][0], 0);
    ABOUT(skin[7].columns[3][2], 2);

    many[5].mode = 9;
    REFUSED(blendlane_animator_crowd_matrices(animator, crowd, 3, model, 9), UNKNOWN_ENUM,
            "in `characters[2]`, `layers[4].mode` is 9");
    REFUSED(blendlane_animator_crowd_matrices(animator, &(BlendlaneCharacter){many, SIZE_MAX}, 1,
                                              model, 3),
            WRONG_LENGTH, "`characters[0].layers` has length");
}

static void test_layers(void) {
    BlendlaneSkeleton *skeleton = make_skeleton();
    BlendlaneClip *clip = make_clip();
    BlendlaneCompactClip *compact = make_compact(clip, skeleton);
    BlendlaneAnimator *animator = NULL;
    BlendlaneMatrix binds[3] = {0}, model[3] = {0}, skin[3] = {0};
    SETUP(blendlane_skeleton_inverse_rest_matrices(skeleton, binds, 3));
    SETUP(blendlane_animator_create(OBJECT(skeleton), OUT(animator)));
    blendlane_skeleton_destroy(skeleton);

    // The hips are at z = 1.5 in one clip and 2.5 in the other, and a pose lifts one leg.
    const BlendlaneTransform lifted[] = {at(0, 9, 0), at(1, 4, 0), at(-1, 9, 0)};
    const float leg[] = {0, 1, 0};
    BlendlanePoseBlock pose = {0}, local = {0};
    FRAME(blendlane_pose_from_transforms(NULL, lifted, &pose, 3));
    FRAME(blendlane_animator_model_matrices(
        OBJECT(animator),
        IN(((BlendlaneLayer[]){
            {ENUM(ABSOLUTE), 0.5f, .compact_clip = OBJECT(compact), .time = 1.25,
             .wrap = ENUM(LOOP)},
            {ABSOLUTE, 0.5f, .clip = OBJECT(clip), .time = 0.75, .wrap = LOOP},
            {BLENDLANE_MODE_OVERRIDE, 0.5f, .pose = IN(&pose), .mask = OPTION(leg),
             .joint_count = COUNT(3)}})),
        3, OUT(model), COUNT(3)));
    CHECK(model[1].columns[3][1] == 3 && model[2].columns[3][1] == 1);
    ABOUT(model[1].columns[3][2], 2);

    BlendlaneLayer walk = {ABSOLUTE, 0.5f, .compact_clip = compact, .time = 0.5, .wrap = LOOP};
    FRAME(blendlane_animator_local_pose(OBJECT(animator), IN(&walk), 1, OUT(local), COUNT(3)));
    ABOUT(local.translation[2][0], 1);
    FRAME(blendlane_animator_set_settings(
        OBJECT(animator), OPTION((&(BlendlanePoseSettings){0.1f, ENUM(BLENDLANE_SIGN_RULE_REST),
                                                           ENUM(BLENDLANE_BACKEND_PORTABLE)}))));
    FRAME(blendlane_animator_skinning_matrices(OBJECT(animator), IN(&walk), 1, IN(binds), OUT(skin),
                                               COUNT(3)));
    CHECK(skin[1].columns[3][0] == 0);
    ABOUT(skin[1].columns[3][2], 2);
    test_crowd(animator, &walk, binds);

    walk.mask = leg;
    REFUSED(blendlane_animator_model_matrices(animator, &walk, 1, model, 3), WRONG_LENGTH,
            "its mask has length 0");
    walk.joint_count = 3;
    walk.time = NAN;
    REFUSED(blendlane_animator_model_matrices(animator, &walk, 1, model, 3), BAD_VALUE, "NaN");
    walk.clip = clip;
    REFUSED(blendlane_animator_model_matrices(animator, &walk, 1, model, 3), BAD_VALUE,
            "`layers[0]` has more than one of");
    blendlane_animator_destroy(animator);
    blendlane_compact_clip_destroy(compact);
    blendlane_clip_destroy(clip);
}

static void test_blend_spaces(void) {
    const float samples[] = {1, 0, 0, 1}, twice[] = {2, 2}, position[] = {0.8660254f, 0.5f};
    float weights[2] = {0};
    BlendlaneBlendSpace *flat = NULL, *polar = NULL;
    REFUSED(blendlane_blend_space_create(1, twice, 2, &flat), BAD_VALUE, "0 and 1");
    REFUSED(blendlane_blend_space_create(0, samples, 4, &flat), BAD_VALUE, "dimensions");
    SETUP(blendlane_blend_space_create(2, IN(samples), COUNT(4), OUT(flat)));
    SETUP(blendlane_blend_space_create_polar(IN(samples), COUNT(4), OUT(polar)));
    FRAME(blendlane_blend_space_weights(OBJECT(flat), IN(position), COUNT(2), OUT(weights),
                                        COUNT(2)));
    NEAR(weights[0], 0.6830127);
    FRAME(blendlane_blend_space_weights(polar, position, 2, weights, 2));
    NEAR(weights[0], 2.0 / 3);
    blendlane_blend_space_destroy(flat);
    blendlane_blend_space_destroy(polar);
}

static void test_packed_run(const BlendlanePack *pack) {
    size_t index = 0;
    BlendlanePackedClip run = {0};
    BlendlaneClipInfo info = {0};
    FRAME(blendlane_pack_find(OBJECT(pack), IN("run"), OUT(index)));
    REFUSED(blendlane_pack_find(pack, "swim", &index), NOT_FOUND, "no clip is named \"swim\"");
    FRAME(blendlane_pack_clip(OBJECT(pack), INDEX(index), OUT(run)));
    FRAME(blendlane_compact_clip_info(run.clip, &info));
    CHECK(index == 1 && is_named(run.name, "run") && run.wrap == LOOP && info.frame_count == 43);
    CHECK(run.joint_count == 21 && run.mask[20] == 1 && run.event_count == 2);
    BlendlaneRootStep stride = {0};
    FRAME(blendlane_root_motion_step(run.root_motion, 0, run.duration, LOOP, &stride));
    CHECK(fabs(stride.translation[2] - 224) < 0.01);

    uint64_t left = 0;
    BlendlaneName curve = {0};
    BlendlaneSyncEvent events[2] = {0};
    BlendlaneSyncTrack *track = NULL;
    BlendlaneSyncStep step = {0};
    FRAME(blendlane_pack_curve_names(OBJECT(pack), INDEX(index), &curve, run.curve_count));
    REFUSED(blendlane_pack_curve_names(pack, index, &curve, 1), WRONG_LENGTH, "length 0");
    REFUSED(blendlane_pack_curve_names(pack, index, NULL, 1), BAD_POINTER, "`out` is null");
    FRAME(blendlane_pack_events(OBJECT(pack), INDEX(index), OUT(events), COUNT(2)));
    FRAME(blendlane_sync_hash("left", &left));
    CHECK(events[0].hash == left && events[1].mirrored_hash == left);
    SETUP(blendlane_pack_create_track(OBJECT(pack), INDEX(index), OUT(track)));
    FRAME(blendlane_sync_track_step(track, 0, run.duration, NULL, 0, &step));
    CHECK(step.crossing_count == 2);
    blendlane_sync_track_destroy(track);
}

static void test_pack(const char *path) {
    static char bytes[1 << 16];
    FILE *file = fopen(path, "rb");
    const size_t size = file ? fread(bytes + 1, 1, sizeof bytes - 1, file) : 0;
    CHECK(file && fclose(file) == 0);

    BlendlanePack *pack = NULL;
    REFUSED(blendlane_pack_load(bytes, size, &pack), BAD_DATA, "not a blendlane pack");
    REFUSED(blendlane_pack_load(bytes + 1, size - 1, &pack), BAD_DATA, "cut short");
    SETUP(blendlane_pack_load(IN(bytes + 1), size, OUT(pack)));
    memset(bytes, 0, sizeof bytes);

    const BlendlaneSkeleton *skeleton = NULL;
    size_t count = 0, toe = 0;
    FRAME(blendlane_pack_clip_count(OBJECT(pack), OUT(count)));
    FRAME(blendlane_pack_skeleton(OBJECT(pack), OUT(skeleton)));
    FRAME(blendlane_skeleton_find(skeleton, "LeftToeBase", &toe));
    CHECK(count == 2 && toe == 4);
    test_packed_run(pack);
    blendlane_pack_destroy(pack);
}

void test_animator(const char *pack_path) {
    test_layers();
    test_blend_spaces();
    test_pack(pack_path);
}
