// Levels, bulk writes, snapshots, transforms and easing.
#include "check.h"

enum { ABSOLUTE = BLENDLANE_MODE_ABSOLUTE, UNIFORM = BLENDLANE_WEIGHTING_UNIFORM };

static void test_levels_and_snapshots(void) {
    const float zeros[] = {0, 0}, one = 1, quarter = 0.25f, values[] = {2, 4, 10};
    BlendlaneBlender *blender = NULL, *saved = NULL, *doubles = NULL;
    BlendlaneChannel channels[2];
    BlendlaneTrack tracks[2];
    BlendlaneInput shot, late;
    SETUP(blendlane_blender_create(BLENDLANE_KIND_F32, &blender));
    SETUP(blendlane_blender_create(BLENDLANE_KIND_F32, &saved));
    SETUP(blendlane_blender_create(BLENDLANE_KIND_F64, &doubles));
    SETUP(blendlane_blender_allocate(blender, zeros, channels, 2));
    SETUP(blendlane_blender_add_track(blender, ABSOLUTE, channels, zeros, 2, UNIFORM, &one, 1,
                                      &tracks[0]));
    SETUP(blendlane_blender_add_track(blender, ABSOLUTE, channels, zeros, 1, UNIFORM, &quarter, 1,
                                      &tracks[1]));
    FRAME(blendlane_blender_track_input(blender, tracks[1], 0, &shot));

    BlendlaneInputInfo info = {0};
    float out[2];
    SETUP(blendlane_blender_set_level(OBJECT(blender), HANDLE(shot), -3));
    SETUP(blendlane_blender_set_level_weight(OBJECT(blender), -3, 0.5f));
    FRAME(blendlane_blender_input(blender, shot, out, &info));
    CHECK(info.level == -3 && info.level_weight == 0.5f);
    SETUP(blendlane_blender_set_track_level(OBJECT(blender), HANDLE(tracks[1]), 100));
    SETUP(blendlane_blender_write_tracks(blender, tracks, 1, values, 2));
    FRAME(blendlane_blender_write_tracks(OBJECT(blender), IN(tracks), 2, IN(values), COUNT(3)));
    SETUP(blendlane_blender_evaluate(blender, out, 2));
    CHECK(out[0] == 4 && out[1] == 4);
    SETUP(blendlane_blender_set_level_weight(blender, 100, 0.5f));
    SETUP(blendlane_blender_evaluate(blender, out, 2));
    CHECK(out[0] == 3);
    FRAME(blendlane_blender_set_level_weight(blender, 100, 1));
    REFUSED(blendlane_blender_write_tracks(saved, tracks, 2, values, 3), BAD_HANDLE, "`tracks[0]`");

    SETUP(blendlane_blender_copy_from(OBJECT(saved), OBJECT(blender)));
    SETUP(blendlane_blender_add(blender, ABSOLUTE, channels[1], &one, 1, &late));
    SETUP(blendlane_blender_copy_from(blender, saved));
    REFUSED(blendlane_blender_remove(blender, late), BAD_HANDLE, "removed");
    FRAME(blendlane_blender_set_weight(blender, shot, 1));
    FRAME(blendlane_blender_copy_from(blender, saved));
    FRAME(blendlane_blender_evaluate(blender, out, 2));
    CHECK(out[0] == 4 && out[1] == 4);
    REFUSED(blendlane_blender_copy_from(blender, blender), OVERLAP, "`source` overlaps `blender`");
    REFUSED(blendlane_blender_copy_from(doubles, blender), BAD_VALUE,
            "`source` is of another kind");
    blendlane_blender_destroy(blender);
    blendlane_blender_destroy(saved);
    blendlane_blender_destroy(doubles);
}

static void test_transforms(void) {
    const BlendlaneTransform initial = at(2, 0, 0), target = at(3, 1, 0);
    BlendlaneTransform key = initial, result = initial;
    BlendlaneBlender *blender = NULL, *ids = NULL;
    BlendlaneChannel channel;
    BlendlaneInput input;
    SETUP(blendlane_blender_create(BLENDLANE_KIND_TRANSFORM, &blender));
    SETUP(blendlane_blender_allocate(blender, &initial, &channel, 1));
    SETUP(blendlane_blender_add(blender, ABSOLUTE, channel, &initial, 0.5f, &input));
    SETUP(blendlane_blender_solve(OBJECT(blender), HANDLE(input), IN(&target), OUT(key)));
    CHECK(key.translation[0] == 4 && key.translation[1] == 2);
    FRAME(blendlane_blender_set_value(blender, input, &key));
    SETUP(blendlane_blender_evaluate(blender, &result, 1));
    SAME_BITS(result, target);

    SETUP(blendlane_blender_create(BLENDLANE_KIND_DISCRETE, &ids));
    REFUSED(blendlane_blender_solve(ids, input, &target, &key), UNSUPPORTED, "DISCRETE");
    blendlane_blender_destroy(blender);
    blendlane_blender_destroy(ids);
}

static void check_ease(BlendlaneEase ease, float t, double expected) {
    float weight = -1;
    FRAME(blendlane_ease_at(ease, t, &weight));
    NEAR(weight, expected);
}

#define CHECK_CURVE(name, at_half)                                                                 \
    check_ease(BLENDLANE_EASE_##name##_IN, 0.5f, (at_half));                                       \
    check_ease(BLENDLANE_EASE_##name##_OUT, 0.5f, 1 - (at_half));                                  \
    check_ease(BLENDLANE_EASE_##name##_IN_OUT, 0.25f, (at_half) / 2)

static void test_easing(void) {
    float weight = 0;
    FRAME(blendlane_ease_at(ENUM(BLENDLANE_EASE_LINEAR), 0.25f, OUT(weight)));
    CHECK(weight == 0.25f);
    check_ease(BLENDLANE_EASE_SMOOTHSTEP, 0.25f, 0.15625);
    CHECK_CURVE(SINE, 1 - sqrt(0.5));
    CHECK_CURVE(QUADRATIC, 0.25);
    CHECK_CURVE(CUBIC, 0.125);
    CHECK_CURVE(QUARTIC, 0.0625);
    CHECK_CURVE(QUINTIC, 0.03125);
    CHECK_CURVE(EXPONENTIAL, 0.03125);
    check_ease(BLENDLANE_EASE_EXPONENTIAL_IN, 0.9f, 0.5);
    CHECK_CURVE(CIRCULAR, 1 - sqrt(0.75));

    FRAME(
        blendlane_section_weight(IN((&(BlendlaneSection){10, 30, 4, 8, ENUM(BLENDLANE_EASE_LINEAR),
                                                         ENUM(BLENDLANE_EASE_CUBIC_IN)})),
                                 26, OUT(weight)));
    CHECK(weight == 0.125f);
    REFUSED(blendlane_section_weight(&(BlendlaneSection){.start = 2, .end = 1}, 0, &weight),
            BAD_VALUE, "must not be negative");
}

void test_timeline(void) {
    test_levels_and_snapshots();
    test_transforms();
    test_easing();
}
