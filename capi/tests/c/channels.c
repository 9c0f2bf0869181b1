// The accumulator and the plan, and every kind of value in all three tiers.
#include "check.h"

enum {
    UNIFORM = BLENDLANE_WEIGHTING_UNIFORM,
    PER_BATCH = BLENDLANE_WEIGHTING_PER_BATCH,
    PER_INPUT = BLENDLANE_WEIGHTING_PER_INPUT
};

static const uint16_t both[] = {0, 1}, second[] = {1};
static const float one = 1;

static void test_accumulator(void) {
    BlendlaneAccumulator *acc = NULL;
    REFUSED(blendlane_accumulator_create(BLENDLANE_KIND_F32, BLENDLANE_MAX_CHANNELS + 1, &acc),
            TOO_MANY, "the limit is 65535");
    SETUP(blendlane_accumulator_create(ENUM(BLENDLANE_KIND_F32), 2, OUT(acc)));
    FRAME(blendlane_accumulator_set_backend(OBJECT(acc), ENUM(BLENDLANE_BACKEND_PORTABLE)));

    // Each mode gives a different result from the same input.
    const float initial[] = {2, 4}, values[] = {10, 20}, weights[] = {0.5f, 2};
    const float expected[4][2] = {{6, 20}, {7, 24}, {6, 20}, {7, 44}};
    const BlendlaneMode modes[] = {BLENDLANE_MODE_ABSOLUTE, BLENDLANE_MODE_RELATIVE,
                                   BLENDLANE_MODE_OVERRIDE, BLENDLANE_MODE_ADDITIVE};
    float out[2] = {0};
    for (size_t i = 0; i < 4; i++) {
        FRAME(blendlane_accumulator_add(OBJECT(acc), ENUM(modes[i]), IN(both), IN(values), COUNT(2),
                                        ENUM(PER_INPUT), IN(weights), COUNT(2)));
        FRAME(blendlane_accumulator_combine(OBJECT(acc), OBJECT(initial), OUT(out), COUNT(2)));
        SAME_BITS(out, expected[i]);
    }

    // Only an absolute input is normalised under a low threshold.
    REFUSED(blendlane_accumulator_set_threshold(acc, -1), BAD_VALUE, "`threshold` is -1.0");
    FRAME(blendlane_accumulator_set_threshold(OBJECT(acc), 0.1f));
    FRAME(blendlane_accumulator_add(acc, modes[0], both, values, 1, UNIFORM, weights, COUNT(1)));
    FRAME(
        blendlane_accumulator_add(acc, modes[2], second, values, 1, PER_BATCH, weights, COUNT(1)));
    const uint16_t picked[] = {1, 0, 1};
    float gathered[3] = {0};
    FRAME(blendlane_accumulator_combine_gather(OBJECT(acc), IN(initial), COUNT(2), IN(picked),
                                               OUT(gathered), 3));
    CHECK(gathered[0] == 7 && gathered[1] == 10 && gathered[2] == 7);

    float in_out[3] = {1, 2, 3};
    FRAME(blendlane_accumulator_add(acc, modes[0], both, values, 2, UNIFORM, &one, 1));
    FRAME(blendlane_accumulator_clear(OBJECT(acc)));
    FRAME(blendlane_accumulator_add(acc, modes[0], NULL, NULL, 0, PER_INPUT, NULL, 0));
    FRAME(blendlane_accumulator_add(acc, modes[3], second, values, 1, UNIFORM, &one, 1));
    REFUSED(blendlane_accumulator_combine(acc, in_out, in_out + 1, 2), OVERLAP,
            "`initial` overlaps `out`");
    REFUSED(blendlane_accumulator_combine(acc, in_out, in_out, 3), WRONG_LENGTH,
            "`out` has length 3, but must have length 2");
    REFUSED(blendlane_accumulator_combine(acc, in_out, in_out, SIZE_MAX), WRONG_LENGTH,
            "which no array can have");
    const uint16_t beyond[] = {0, 2};
    REFUSED(blendlane_accumulator_add(acc, modes[0], beyond, values, 2, UNIFORM, &one, 1),
            OUT_OF_RANGE, "`channels[1]` is 2, but there are only 2 channels");
    FRAME(blendlane_accumulator_combine(acc, in_out, in_out, 2));
    CHECK(in_out[0] == 1 && in_out[1] == 12 && in_out[2] == 3);

    blendlane_accumulator_destroy(acc);
    blendlane_accumulator_destroy(NULL);
}

// `plan` has the batches of `test_plan`, and gives `expected` for these arrays.
static void test_packed_and_shared(const BlendlanePlan *plan, const float *values,
                                   const float *weights, const float *initial,
                                   const float *expected) {
    BlendlanePlan *packed = NULL, *doubles = NULL;
    BlendlaneScratch *scratch = NULL;
    float out[2] = {0};
    SETUP(blendlane_scratch_create(OBJECT(plan), OUT(scratch)));
    FRAME(blendlane_plan_run_shared(OBJECT(plan), OBJECT(scratch), IN(values), COUNT(3),
                                    ENUM(PER_BATCH), IN(weights), COUNT(2), OBJECT(initial),
                                    OUT(out), COUNT(2)));
    CHECK(out[0] == expected[0] && out[1] == expected[1]);

    uint32_t inputs[3] = {0};
    uint16_t channels[2] = {0};
    SETUP(blendlane_plan_create_packed(OBJECT(plan), OUT(inputs), COUNT(3), OUT(channels), COUNT(2),
                                       OUT(packed)));
    const float moved[] = {values[inputs[0]], values[inputs[1]], values[inputs[2]]};
    float in_out[] = {initial[channels[0]], initial[channels[1]]};
    SETUP(blendlane_plan_run_shared(packed, scratch, moved, 3, PER_BATCH, weights, 2, in_out,
                                    in_out, 2));
    CHECK(in_out[0] == expected[channels[0]] && in_out[1] == expected[channels[1]]);

    SETUP(blendlane_plan_create(BLENDLANE_KIND_F64, 0, NULL, 0, &doubles));
    REFUSED(blendlane_plan_run_shared(doubles, scratch, NULL, 0, UNIFORM, &one, 1, NULL, NULL, 0),
            BAD_VALUE, "`scratch` is of another kind than `plan`");
    blendlane_scratch_destroy(scratch);
    blendlane_plan_destroy(packed);
    blendlane_plan_destroy(doubles);
}

static void test_plan(void) {
    const uint16_t backward[] = {1, 0};
    BlendlanePlan *plan = NULL, *fast = NULL;
    SETUP(blendlane_plan_create(
        ENUM(BLENDLANE_KIND_F32), 2,
        IN(((BlendlaneBatch[]){{ENUM(BLENDLANE_MODE_ABSOLUTE), IN(backward), 2},
                               {BLENDLANE_MODE_ADDITIVE, second, 1}})),
        2, OUT(plan)));
    REFUSED(blendlane_plan_create(0, 1, (BlendlaneBatch[]){{0, both, 1}, {0, both, 2}}, 2, &fast),
            OUT_OF_RANGE, "`channels[1]` of batch 1 is 1");
    REFUSED(blendlane_plan_create(0, 2, (BlendlaneBatch[]){{0, both, 1}, {7, both, 2}}, 2, &fast),
            UNKNOWN_ENUM, "in `batches[1]`, `mode` is 7, which is not a BlendlaneMode");
    SETUP(blendlane_plan_set_backend(OBJECT(plan), ENUM(BLENDLANE_BACKEND_SCALAR)));
    FRAME(blendlane_plan_set_threshold(OBJECT(plan), 2));

    const float values[] = {200, 100, 50}, weights[] = {1, 0.5f}, initial[] = {2, 4};
    const float expected[] = {51, 127};
    float out[2] = {0}, by_batch[2] = {0}, in_out[2][2] = {{2, 4}, {2, 4}};
    FRAME(blendlane_plan_run(OBJECT(plan), IN(values), COUNT(3), ENUM(PER_BATCH), IN(weights),
                             COUNT(2), OBJECT(initial), OUT(out), COUNT(2)));
    SAME_BITS(out, expected);
    FRAME(blendlane_plan_run_batches(
        OBJECT(plan), IN(((BlendlaneBatchValues[]){{IN(values), COUNT(2)}, {values + 2, 1}})),
        COUNT(2), ENUM(PER_BATCH), IN(weights), COUNT(2), OBJECT(initial), OUT(by_batch),
        COUNT(2)));
    SAME_BITS(by_batch, expected);
    const BlendlaneBatchValues batches[] = {{values, 2}, {values + 2, 1}};
    FRAME(blendlane_plan_run_batches(plan, batches, 2, PER_BATCH, weights, 2, in_out[0], in_out[0],
                                     2));
    SAME_BITS(in_out[0], expected);

    uint32_t order[3] = {0};
    SETUP(blendlane_plan_create_reordered(OBJECT(plan), OUT(order), COUNT(3), OUT(fast)));
    const float moved[] = {values[order[0]], values[order[1]], values[order[2]]};
    FRAME(blendlane_plan_run(fast, moved, 3, PER_BATCH, weights, 2, in_out[1], in_out[1], 2));
    SAME_BITS(in_out[1], expected);
    REFUSED(blendlane_plan_run_batches(fast, batches, 2, PER_BATCH, weights, 2, initial, out, 2),
            UNSUPPORTED, "a reordered plan");
    test_packed_and_shared(plan, values, weights, initial, expected);
    blendlane_plan_destroy(plan);
    blendlane_plan_destroy(fast);
}

// Blends two inputs at 0.25 and 0.75 into one channel, in each tier on each back end.
static void blend_pair(BlendlaneKind kind, size_t size, const void *values, void *out) {
    const uint16_t channels[] = {0, 0};
    const float weights[] = {0.25f, 0.75f};
    const BlendlaneBatch batch = {BLENDLANE_MODE_ABSOLUTE, channels, 2};
    BlendlaneAccumulator *acc = NULL;
    BlendlanePlan *plan = NULL;
    BlendlaneBlender *blender = NULL;
    BlendlaneChannel twice[2];
    BlendlaneTrack track;
    SETUP(blendlane_accumulator_create(kind, 1, &acc));
    SETUP(blendlane_plan_create(kind, 1, &batch, 1, &plan));
    SETUP(blendlane_blender_create(kind, &blender));
    SETUP(blendlane_blender_allocate(blender, values, twice, 1));
    twice[1] = twice[0];
    SETUP(blendlane_blender_add_track(blender, batch.mode, twice, values, 2, PER_INPUT, weights, 2,
                                      &track));
    SETUP(blendlane_accumulator_add(acc, batch.mode, channels, values, 2, PER_INPUT, weights, 2));
    SETUP(blendlane_accumulator_combine(acc, values, out, 1));
    SETUP(blendlane_blender_evaluate(blender, out, 1));

    for (BlendlaneBackend backend = 0; backend <= BLENDLANE_BACKEND_AVX512; backend++) {
        if (!blendlane_backend_is_available(backend)) {
            REFUSED(blendlane_plan_set_backend(plan, backend), UNSUPPORTED, "this CPU cannot run");
            continue;
        }
        double results[3][5] = {{0}};
        FRAME(blendlane_accumulator_set_backend(acc, backend));
        SETUP(blendlane_plan_set_backend(plan, backend));
        FRAME(blendlane_blender_set_backend(blender, backend));
        FRAME(
            blendlane_accumulator_add(acc, batch.mode, channels, values, 2, PER_INPUT, weights, 2));
        FRAME(blendlane_accumulator_combine(acc, values, results[0], 1));
        FRAME(blendlane_plan_run(plan, values, 2, PER_INPUT, weights, 2, values, results[1], 1));
        FRAME(blendlane_blender_evaluate(blender, results[2], 1));
        for (size_t tier = 0; tier < 3; tier++) {
            CHECK(memcmp(results[tier], out, size) == 0);
        }
    }
    blendlane_accumulator_destroy(acc);
    blendlane_plan_destroy(plan);
    blendlane_blender_destroy(blender);
}

static void test_kinds(void) {
    float f32, angle, rotation[4];
    double f64;
    int32_t i32;
    uint32_t id;
    blend_pair(BLENDLANE_KIND_F32, sizeof f32, (float[]){6, 2}, &f32);
    CHECK(f32 == 3);
    blend_pair(BLENDLANE_KIND_F64, sizeof f64, (double[]){4e15, 4}, &f64);
    CHECK(f64 == 1e15 + 3);
    blend_pair(BLENDLANE_KIND_I32, sizeof i32, (int32_t[]){0, -5}, &i32);
    CHECK(i32 == -4);
    blend_pair(BLENDLANE_KIND_ROTATION, sizeof rotation, (float[]){0, 0, 0, 1, 0, 0, 0.6f, -0.8f},
               rotation);
    NEAR(rotation[2] / rotation[3], -0.45 / 0.85);
    NEAR(hypot(rotation[2], rotation[3]), 1);
    blend_pair(BLENDLANE_KIND_ANGLE, sizeof angle, (float[]){0.3f, 6.2831853f - 0.1f}, &angle);
    NEAR(cos(angle), 1);
    blend_pair(BLENDLANE_KIND_DISCRETE, sizeof id, (uint32_t[]){1, 9}, &id);
    CHECK(id == 9);
    BlendlaneTransform place;
    blend_pair(BLENDLANE_KIND_TRANSFORM, sizeof place,
               (BlendlaneTransform[]){at(6, 0, 0), at(2, 0, 0)}, &place);
    CHECK(place.translation[0] == 3 && place.rotation[3] == 1);

    BlendlanePlan *plan = NULL;
    const BlendlaneBatch additive = {BLENDLANE_MODE_ADDITIVE, both, 2};
    REFUSED(blendlane_plan_create(BLENDLANE_KIND_DISCRETE, 2, &additive, 1, &plan), UNSUPPORTED,
            "`mode` is Additive");
}

void test_channels(void) {
    test_accumulator();
    test_plan();
    test_kinds();
}
