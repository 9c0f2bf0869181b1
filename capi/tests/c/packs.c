// Making, saving, loading and reading packs.
#include "check.h"

#include <stdio.h>

enum { UP = BLENDLANE_AXIS_Y, LOOP = BLENDLANE_WRAP_LOOP };

BlendlaneClipSource walk_source(void) {
    static BlendlaneTransform frames[9];
    static const char *const names[] = {"smile"};
    static const float smile[] = {0, 0.5f, 1};
    for (int frame = 0; frame < 3; frame++) {
        frames[3 * frame] = at(0, 1, 1 + (float)frame);
        frames[3 * frame + 1] = at(1, 0, 0);
        frames[3 * frame + 2] = at(-1, 0, 0);
    }
    return (BlendlaneClipSource){"walk", frames, 3, 2, LOOP, .curve_names = names, .curves = smile,
                                 .curve_count = 1};
}

BlendlanePack *make_pack(BlendlaneClipSource source) {
    BlendlaneSkeleton *skeleton = make_skeleton();
    BlendlanePack *pack = NULL;
    SETUP(blendlane_pack_create(skeleton, UP, &source, 1, NULL, 0, &(float){0}, &pack));
    blendlane_skeleton_destroy(skeleton);
    return pack;
}

BlendlanePackedClip first_clip(const BlendlanePack *pack) {
    BlendlanePackInfo info = {0};
    FRAME(blendlane_pack_info(pack, &info));
    return info.clips[0];
}

BlendlanePack *load_pack(const char *path) {
    static char bytes[1 << 16];
    FILE *file = fopen(path, "rb");
    const size_t size = file ? fread(bytes + 1, 1, sizeof bytes - 1, file) : 0;
    CHECK(file && fclose(file) == 0);

    BlendlanePack *pack = NULL;
    REFUSED(blendlane_pack_load(bytes, size, &pack), BAD_DATA, "not a blendlane pack");
    REFUSED(blendlane_pack_load(bytes + 1, size - 1, &pack), BAD_DATA, "cut short");
    SETUP(blendlane_pack_load(IN(bytes + 1), size, OUT(pack)));
    memset(bytes, 0, sizeof bytes);
    return pack;
}

static void test_reading(const char *path) {
    BlendlanePack *pack = load_pack(path);
    BlendlanePackInfo info = {0};
    size_t index = 0, toe = 0;
    uint64_t left = 0;
    FRAME(blendlane_pack_info(OBJECT(pack), OUT(info)));
    FRAME(blendlane_pack_find(OBJECT(pack), IN("run"), OUT(index)));
    REFUSED(blendlane_pack_find(pack, "swim", &index), NOT_FOUND, "no clip is named \"swim\"");
    FRAME(blendlane_sync_hash("left", &left));
    const BlendlanePackedClip run = info.clips[index];
    CHECK(info.clip_count == 2 && info.skin_count == 0 && info.up == UP && index == 1);
    CHECK(is_named(run.name, "run") && run.wrap == LOOP && run.frame_count == 43);
    CHECK(run.mask[20] == 1 && run.size_in_bytes > 0 && run.event_count == 2);
    CHECK(run.events[0].hash == left && run.events[1].mirrored_hash == left);
    NEAR(run.duration * run.rate, 42);

    BlendlaneSkeleton *skeleton = NULL;
    SETUP(blendlane_pack_create_skeleton(OBJECT(pack), OUT(skeleton)));
    blendlane_pack_destroy(pack);
    FRAME(blendlane_skeleton_find(skeleton, "LeftToeBase", &toe));
    CHECK(toe == 4);
    blendlane_skeleton_destroy(skeleton);
}

static void test_making(const BlendlaneSkeleton *skeleton) {
    const BlendlaneClipSource walk = walk_source();
    const BlendlaneSyncEvent events[] = {{0.5, 7, 8}};
    const size_t joints[] = {2, 0};
    BlendlaneMatrix binds[3];
    BlendlanePack *pack = NULL, *loaded = NULL;
    SETUP(blendlane_skeleton_inverse_rest_matrices(skeleton, binds, 3));
    SETUP(blendlane_pack_create(
        OBJECT(skeleton), ENUM(BLENDLANE_AXIS_Z),
        IN((&(BlendlaneClipSource){IN("walk"), IN(walk.frames), 3, 2, ENUM(LOOP),
                                   ENUM(BLENDLANE_CLIP_FLAGS_TRAVEL), INDEX(0),
                                   IN(walk.curve_names), IN(walk.curves), 1, IN(events), 1, NULL})),
        1, IN((&(BlendlaneSkin){{IN("body"), 4}, IN(joints), IN(binds), 2})), 1, NULL, OUT(pack)));

    char bytes[2000] = {0};
    size_t size = 0, written = 0;
    BlendlanePackInfo info = {0};
    SETUP(blendlane_pack_to_bytes(pack, NULL, 0, &size));
    CHECK(size < sizeof bytes);
    SETUP(blendlane_pack_to_bytes(OBJECT(pack), bytes, COUNT(size), OUT(written)));
    SETUP(blendlane_pack_load(bytes, written, &loaded));
    FRAME(blendlane_pack_info(loaded, &info));
    CHECK(info.up == BLENDLANE_AXIS_Z && info.clips[0].events[0].mirrored_hash == 8);
    CHECK(info.skin_count == 1 && is_named(info.skins[0].name, "body"));
    CHECK(info.skins[0].joint_count == 2 && info.skins[0].joints[0] == 2);
    SAME_BITS(info.skins[0].inverse_binds[1], binds[1]);

    const BlendlaneClipSource twice[] = {walk, walk}, still = {"still", walk.frames, 3, .rate = 0};
    REFUSED(blendlane_pack_create(skeleton, UP, twice, 2, NULL, 0, NULL, &pack), BAD_VALUE,
            "in `clips[1]`");
    REFUSED(blendlane_pack_create(skeleton, UP, &still, 1, NULL, 0, NULL, &pack), BAD_VALUE,
            "`rate` is 0.0");
    REFUSED(blendlane_pack_create(skeleton, UP, &walk, 1, NULL, 0, &(float){-1}, &pack), BAD_VALUE,
            "`tolerance`");
    blendlane_pack_destroy(pack);
    blendlane_pack_destroy(loaded);
}

static void test_tolerance(const BlendlaneSkeleton *skeleton) {
    BlendlaneTransform frames[3 * 40];
    for (int i = 0; i < 3 * 40; i++) {
        frames[i] = at(sinf((float)i), 1, 0);
    }
    const BlendlaneClipSource sway = {"sway", frames, 40, .rate = 30};
    BlendlanePack *exact = make_pack(sway), *rough = NULL;
    SETUP(blendlane_pack_create(skeleton, UP, &sway, 1, NULL, 0, OPTION(&(float){0.05f}), &rough));
    CHECK(first_clip(exact).max_error < 1e-6);
    CHECK(first_clip(rough).max_error > 0.001f && first_clip(rough).max_error <= 0.05f);
    CHECK(first_clip(rough).size_in_bytes < first_clip(exact).size_in_bytes);
    blendlane_pack_destroy(exact);
    blendlane_pack_destroy(rough);
}

// Where the hips are along z, at a time in a clip that was packed from `source`.
static float hips_at(BlendlaneClipSource source, double time) {
    BlendlanePack *pack = make_pack(source);
    const BlendlaneLayer layer = {BLENDLANE_MODE_ABSOLUTE, 1, .clip = first_clip(pack).clip,
                                  .time = time};
    const BlendlaneTransform rest[] = {at(0, 0, 0), at(0, 0, 0), at(0, 0, 0)};
    BlendlanePoseBlock pose = {0};
    FRAME(blendlane_pose_from_transforms(NULL, rest, &pose, 3));
    FRAME(blendlane_pose_blend(NULL, &layer, 1, &pose, &pose, 3));
    blendlane_pack_destroy(pack);
    return pose.translation[2][0];
}

static void test_clip_options(void) {
    BlendlaneClipSource walk = walk_source();
    NEAR(hips_at(walk, 1), 3);
    walk.flags = BLENDLANE_CLIP_FLAGS_TURN;
    NEAR(hips_at(walk, 1) - hips_at(walk, 0), 2);
    walk.flags = BLENDLANE_CLIP_FLAGS_TRAVEL;
    NEAR(hips_at(walk, 1), hips_at(walk, 0));
    walk.flags = 0;
    walk.reference = walk.frames;
    NEAR(hips_at(walk, 1), 2);

    // A lunge that almost comes back.
    BlendlaneTransform frames[9];
    memcpy(frames, walk.frames, sizeof frames);
    frames[6] = at(0, 1, 1.25f);
    BlendlaneClipSource lunge = {"lunge", frames, 3, .rate = 2};
    NEAR(hips_at(lunge, 1), 1.25);
    lunge.flags = BLENDLANE_CLIP_FLAGS_CLOSE_LOOP;
    NEAR(hips_at(lunge, 1), 1);
}

void test_packs(const char *pack_path) {
    BlendlaneSkeleton *skeleton = make_skeleton();
    test_reading(pack_path);
    test_making(skeleton);
    test_tolerance(skeleton);
    test_clip_options();
    blendlane_skeleton_destroy(skeleton);
}
