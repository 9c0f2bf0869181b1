// The managed tier: channels, inputs, tracks, handles and solving.
#include "check.h"

static void test_inputs(BlendlaneBlender *blender, BlendlaneChannel channel) {
    const double ten = 10, six = 6, two = 2, target = 5;
    double value = 0, out[3] = {0};
    BlendlaneInputInfo info = {0};
    BlendlaneInput input = {{0}};
    REFUSED(blendlane_blender_set_weight(blender, input, 1), BAD_HANDLE, "`input`");

    FRAME(blendlane_blender_set_initial(OBJECT(blender), HANDLE(channel), IN(&two)));
    FRAME(blendlane_blender_initial(OBJECT(blender), HANDLE(channel), OUT(value)));
    CHECK(value == 2);
    SETUP(blendlane_blender_add(OBJECT(blender), ENUM(BLENDLANE_MODE_ABSOLUTE), HANDLE(channel),
                                IN(&ten), 0.25f, OUT(input)));
    SETUP(blendlane_blender_evaluate(blender, out, 3));
    CHECK(out[0] == 1 && out[1] == 4 && out[2] == 3);

    FRAME(blendlane_blender_set_value(OBJECT(blender), HANDLE(input), IN(&six)));
    FRAME(blendlane_blender_set_weight(OBJECT(blender), HANDLE(input), 0.5f));
    FRAME(blendlane_blender_input(OBJECT(blender), HANDLE(input), OUT(value), OUT(info)));
    CHECK(value == 6 && info.weight == 0.5f && info.level == 0 && info.level_weight == 1);
    SETUP(blendlane_blender_solve(OBJECT(blender), HANDLE(input), IN(&target), OUT(value)));
    CHECK(value == 8);
    FRAME(blendlane_blender_set_threshold(OBJECT(blender), 0.5f));
    FRAME(blendlane_blender_evaluate(OBJECT(blender), OUT(out), COUNT(3)));
    CHECK(out[1] == 6);

    FRAME(blendlane_blender_set_weight(blender, input, 0));
    REFUSED(blendlane_blender_solve(blender, input, &target, &value), NO_SOLUTION, "no share");
    SETUP(blendlane_blender_remove(OBJECT(blender), HANDLE(input)));
    REFUSED(blendlane_blender_input(blender, input, &value, &info), BAD_HANDLE,
            "has been removed");
}

static void test_tracks(BlendlaneBlender *blender, const BlendlaneChannel *channels) {
    const double values[] = {10, 20, 30}, later[] = {2, 4, 6};
    const float weights[] = {1, 0.5f, 0}, half = 0.5f;
    double out[3] = {0};
    BlendlaneTrack track = {{0}};
    BlendlaneInput input = {{0}};
    SETUP(blendlane_blender_add_track(OBJECT(blender), ENUM(BLENDLANE_MODE_ADDITIVE), IN(channels),
                                      IN(values), COUNT(3), ENUM(BLENDLANE_WEIGHTING_PER_INPUT),
                                      IN(weights), COUNT(3), OUT(track)));
    SETUP(blendlane_blender_evaluate(blender, out, 3));
    CHECK(out[0] == 11 && out[1] == 12 && out[2] == 3);

    FRAME(blendlane_blender_set_track_values(OBJECT(blender), HANDLE(track), IN(later), COUNT(3)));
    FRAME(blendlane_blender_set_track_weights(
        OBJECT(blender), HANDLE(track), ENUM(BLENDLANE_WEIGHTING_UNIFORM), IN(&half), COUNT(1)));
    FRAME(blendlane_blender_track_input(OBJECT(blender), HANDLE(track), INDEX(2), OUT(input)));
    FRAME(blendlane_blender_set_weight(blender, input, -1));
    FRAME(blendlane_blender_evaluate(blender, out, 3));
    CHECK(out[0] == 2 && out[1] == 4 && out[2] == -3);

    BlendlaneBlenderInfo info = {0};
    FRAME(blendlane_blender_info(blender, &info));
    CHECK(info.column_counts[BLENDLANE_MODE_ADDITIVE] == 3 && info.column_counts[0] == 0);
    FRAME(blendlane_blender_write_column(OBJECT(blender), ENUM(BLENDLANE_MODE_ADDITIVE), IN(values),
                                         COUNT(3)));
    FRAME(blendlane_blender_write_column_weights(OBJECT(blender), ENUM(BLENDLANE_MODE_ADDITIVE),
                                                 ENUM(BLENDLANE_WEIGHTING_PER_INPUT), IN(weights),
                                                 COUNT(3)));
    FRAME(blendlane_blender_evaluate(blender, out, 3));
    CHECK(out[0] == 11 && out[1] == 12 && out[2] == 3);

    REFUSED(blendlane_blender_track_input(blender, track, 3, &input), OUT_OF_RANGE, "`index` is 3");
    SETUP(blendlane_blender_remove_track(OBJECT(blender), HANDLE(track)));
    REFUSED(blendlane_blender_set_track_values(blender, track, later, 3), BAD_HANDLE, "`track`");
}

static void test_solving_by_kind(BlendlaneKind kind, const void *target, bool solvable) {
    const uint32_t zero = 0;
    uint32_t answer = 0;
    BlendlaneBlender *blender = NULL;
    BlendlaneChannel channel;
    BlendlaneInput input;
    SETUP(blendlane_blender_create(kind, &blender));
    SETUP(blendlane_blender_allocate(blender, &zero, &channel, 1));
    SETUP(blendlane_blender_add(blender, BLENDLANE_MODE_ABSOLUTE, channel, &zero, 0.5f, &input));
    if (solvable) {
        SETUP(blendlane_blender_solve(blender, input, target, &answer));
        FRAME(blendlane_blender_set_value(blender, input, &answer));
        SETUP(blendlane_blender_evaluate(blender, &answer, 1));
        CHECK(memcmp(&answer, target, sizeof answer) == 0);
    } else {
        REFUSED(blendlane_blender_solve(blender, input, target, &answer), UNSUPPORTED, "DISCRETE");
    }
    blendlane_blender_destroy(blender);
}

void test_blender(void) {
    BlendlaneBlender *blender = NULL, *other = NULL;
    SETUP(blendlane_blender_create(ENUM(BLENDLANE_KIND_F64), OUT(blender)));
    SETUP(blendlane_blender_create(BLENDLANE_KIND_F64, &other));
    FRAME(blendlane_blender_set_backend(OBJECT(blender), ENUM(BLENDLANE_BACKEND_BEST)));

    const double initial[] = {1, 0, 3};
    BlendlaneChannel channels[3] = {{{0}}};
    SETUP(blendlane_blender_allocate(OBJECT(blender), IN(initial), OUT(channels), 3));
    size_t number = 9;
    for (size_t i = 0; i < 3; i++) {
        FRAME(blendlane_blender_channel_index(OBJECT(blender), HANDLE(channels[i]), OUT(number)));
        CHECK(number == i);
    }
    REFUSED(blendlane_blender_channel_index(other, channels[0], &number), BAD_HANDLE,
            "`channel` comes from another blender");
    test_inputs(blender, channels[1]);
    test_tracks(blender, channels);

    SETUP(blendlane_blender_release(OBJECT(blender), HANDLE(channels[2])));
    REFUSED(blendlane_blender_channel_index(blender, channels[2], &number), BAD_HANDLE, "released");
    SETUP(blendlane_blender_compact(OBJECT(blender)));
    BlendlaneBlenderInfo info = {0};
    double out[2];
    FRAME(blendlane_blender_info(OBJECT(blender), OUT(info)));
    CHECK(info.channel_count == 2 && info.has_work);
    SETUP(blendlane_blender_evaluate(blender, out, 2));
    FRAME(blendlane_blender_info(blender, &info));
    CHECK(!info.has_work && out[0] == 1 && out[1] == 2);
    blendlane_blender_destroy(blender);
    blendlane_blender_destroy(other);

    test_solving_by_kind(BLENDLANE_KIND_F32, &(float){1.5f}, true);
    test_solving_by_kind(BLENDLANE_KIND_I32, &(int32_t){-7}, true);
    test_solving_by_kind(BLENDLANE_KIND_ANGLE, &(float){1.5f}, true);
    test_solving_by_kind(BLENDLANE_KIND_DISCRETE, &(uint32_t){1}, false);
}
