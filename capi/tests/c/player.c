// Rigs, stages and players.
#include "check.h"

enum { JOINTS = 21, BLOCKS = BLENDLANE_POSE_BLOCKS(JOINTS), BEST = BLENDLANE_BACKEND_BEST };

typedef struct {
    BlendlaneStage *stage;
    BlendlaneSlot body, arms, spare;
    BlendlaneMotion gaits, space, run;
} Cast;

// The built-in figure, with a socket on its hips.
static Cast set_up(const char *pack_path) {
    BlendlanePack *pack = load_pack(pack_path);
    BlendlaneRig *rig = NULL;
    SETUP(blendlane_rig_create(OBJECT(pack), OUT(rig)));
    blendlane_pack_destroy(pack);

    Cast cast = {0};
    const char *clips[] = {"walk", "run"};
    const float hips[JOINTS] = {1}, samples[] = {0, 1};
    BlendlaneVector velocity = {0};
    size_t socket = 9;
    SETUP(blendlane_rig_clip(OBJECT(rig), IN("run"), OUT(cast.run)));
    REFUSED(blendlane_rig_clip(rig, "Run", &cast.run), NOT_FOUND, "run");
    SETUP(blendlane_rig_add_slot(OBJECT(rig), ENUM(BLENDLANE_MODE_OVERRIDE), IN("Spine"),
                                 OUT(cast.arms)));
    SETUP(blendlane_rig_add_masked_slot(OBJECT(rig), ENUM(BLENDLANE_MODE_ADDITIVE), IN(hips),
                                        COUNT(JOINTS), OUT(cast.spare)));
    SETUP(blendlane_rig_velocity(OBJECT(rig), IN("run"), OUT(velocity)));
    CHECK(fabs(velocity.z - 320) < 0.1);
    SETUP(blendlane_rig_set_velocity(OBJECT(rig), IN("walk"), (BlendlaneVector){0, 0, 100}));
    SETUP(blendlane_rig_velocity(rig, "walk", &velocity));
    CHECK(velocity.z == 100);
    SETUP(blendlane_rig_add_gaits(OBJECT(rig), IN(clips), 2, OUT(cast.gaits)));
    SETUP(blendlane_rig_add_space(OBJECT(rig), IN(clips), 2, 1, IN(samples), 2, OUT(cast.space)));
    REFUSED(blendlane_rig_add_space(rig, clips, 2, 0, samples, 2, &cast.space), BAD_VALUE,
            "dimensions");
    SETUP(blendlane_rig_add_event(OBJECT(rig), IN("run"), IN("swing"), 0.1, 0.2));
    REFUSED(blendlane_rig_add_event(rig, "run", "late", 9, 9), BAD_VALUE, "9");
    SETUP(blendlane_rig_add_socket(OBJECT(rig), IN("Hips"), OUT(socket)));

    BlendlaneRigInfo info = {0};
    FRAME(blendlane_rig_info(OBJECT(rig), OUT(info)));
    CHECK(info.joint_count == JOINTS && info.skinning_count == 1 && socket == 0);
    cast.body = info.body;
    if (!blendlane_backend_is_available(BLENDLANE_BACKEND_AVX2)) {
        REFUSED(blendlane_stage_create(rig, BLENDLANE_BACKEND_AVX2, &cast.stage), UNSUPPORTED,
                "avx2");
    }
    SETUP(blendlane_stage_create(OBJECT(rig), ENUM(BEST), OUT(cast.stage)));
    REFUSED(blendlane_rig_add_socket(rig, "Hips", &socket), UNSUPPORTED, "has a stage");
    blendlane_rig_destroy(rig);
    return cast;
}

static BlendlanePlayer *spawn(const BlendlaneStage *stage) {
    BlendlanePlayer *player = NULL;
    SETUP(blendlane_stage_spawn(OBJECT(stage), OUT(player)));
    return player;
}

// How far it goes forward.
static double step(BlendlaneStage *stage, BlendlanePlayer *player, double seconds) {
    BlendlaneStep step = {0};
    FRAME(blendlane_stage_step(OBJECT(stage), OBJECT(player), seconds, OUT(step)));
    return step.root.translation[2];
}

#define GOES(seconds, distance) CHECK(fabs(step(cast.stage, hero, (seconds)) - (distance)) < 0.1)

static void test_commands(Cast cast, BlendlanePlayer *hero) {
    FRAME(blendlane_player_play(OBJECT(hero), HANDLE(cast.body), HANDLE(cast.gaits), 0));
    FRAME(blendlane_player_steer(OBJECT(hero), HANDLE(cast.body), (BlendlaneVector){0, 0, 200}, 0));
    GOES(0.5, 100);
    FRAME(blendlane_player_set_speed(OBJECT(hero), HANDLE(cast.body), 2));
    GOES(0.5, 200);
    FRAME(blendlane_player_set_speed(hero, cast.body, 1));
    FRAME(blendlane_player_play(hero, cast.body, cast.space, 0));
    FRAME(blendlane_player_steer(hero, cast.body, (BlendlaneVector){1, 0, 0}, 0));
    GOES(0.7, 224);
    FRAME(blendlane_player_set_weight(OBJECT(hero), HANDLE(cast.body), 0.5f, 0));
    GOES(0.7, 112);
    FRAME(blendlane_player_set_weight(hero, cast.body, 1, 0));

    bool is_playing = false;
    BlendlaneMotion shot = cast.run;
    shot.playback = BLENDLANE_PLAYBACK_ONCE;
    FRAME(blendlane_player_play(hero, cast.body, shot, 0));
    step(cast.stage, hero, 0.1);
    FRAME(blendlane_player_is_playing(OBJECT(hero), HANDLE(cast.body), HANDLE(shot), &is_playing));
    CHECK(is_playing);
    FRAME(blendlane_player_hand_back(OBJECT(hero), HANDLE(cast.body), 0));
    step(cast.stage, hero, 0.1);
    FRAME(blendlane_player_is_playing(hero, cast.body, cast.space, &is_playing));
    CHECK(is_playing);
    FRAME(blendlane_player_stop(OBJECT(hero), HANDLE(cast.body), 0));
    GOES(0.5, 0);

    REFUSED(blendlane_player_play(hero, cast.spare, cast.run, 0), BAD_VALUE, "additive");
    REFUSED(blendlane_player_play(hero, cast.body, cast.run, NAN), BAD_VALUE, "`fade`");
    shot.playback = 9;
    REFUSED(blendlane_player_play(hero, cast.body, shot, 0), UNKNOWN_ENUM, "`motion.playback`");
    REFUSED(blendlane_stage_step(cast.stage, hero, -1, &(BlendlaneStep){0}), BAD_VALUE, "`seconds`");
    GOES(0.5, 0);
}

static void test_events(Cast cast, BlendlanePlayer *hero) {
    uint64_t swing = 0;
    BlendlaneStep step = {0};
    BlendlaneMotion late = cast.run;
    late.has_start = true;
    late.start = 0.05;
    late.speed = 2;
    FRAME(blendlane_sync_hash("swing", &swing));
    FRAME(blendlane_player_play(hero, cast.arms, late, 0.09));
    for (BlendlanePhase phase = BLENDLANE_PHASE_START; phase <= BLENDLANE_PHASE_END; phase++) {
        FRAME(blendlane_stage_step(cast.stage, hero, 0.05, &step));
        CHECK(step.event_count == 1 && step.events[0].hash == swing);
        CHECK(step.events[0].phase == phase && step.events[0].slot.bits == cast.arms.bits);
        CHECK(step.is_fading == (phase == BLENDLANE_PHASE_START));
    }
}

static void test_posing(Cast cast, const BlendlanePlayer *hero, const BlendlanePlayer *still) {
    // The stride leaves a gap of one matrix between the two players.
    enum { STRIDE = JOINTS + 1, TOTAL = STRIDE + JOINTS };
    const BlendlanePlayer *both[] = {hero, still};
    BlendlaneMatrix model[TOTAL] = {0}, sockets[2] = {0}, socket = {0};
    BlendlanePoseBlock poses[2 * BLOCKS] = {0};
    FRAME(blendlane_stage_model_matrices(OBJECT(cast.stage),
                                         IN(((const BlendlanePlayer *[]){hero, OBJECT(still)})), 2,
                                         OUT(model), TOTAL, STRIDE));
    CHECK(model[JOINTS].columns[3][3] == 0 && model[STRIDE].columns[3][3] == 1);
    CHECK(memcmp(model, model + STRIDE, JOINTS * sizeof *model) != 0);
    FRAME(blendlane_stage_skinning_matrices(OBJECT(cast.stage), IN(both), 2, OUT(sockets), 2, 1));
    FRAME(blendlane_stage_skin(OBJECT(cast.stage), IN(model), COUNT(JOINTS), OUT(socket), COUNT(1)));
    SAME_BITS(socket, sockets[0]);
    NEAR(sockets[1].columns[3][1], model[STRIDE].columns[3][1]);
    FRAME(blendlane_stage_local_poses(OBJECT(cast.stage), IN(both), 2, OUT(poses), 2 * BLOCKS,
                                      BLOCKS));
    NEAR(poses[BLOCKS].translation[1][0], model[STRIDE].columns[3][1]);

    REFUSED(blendlane_stage_model_matrices(cast.stage, both, 2, model, TOTAL - 1, STRIDE),
            WRONG_LENGTH, "`out` must span at least 43 items, and spans 42");
    REFUSED(blendlane_stage_local_poses(cast.stage, both, 2, poses, 4, 1), WRONG_LENGTH,
            "`stride` must span at least 2 items, and spans 1");
}

static void test_rollback(Cast cast, BlendlanePlayer *hero) {
    BlendlanePlayer *copy = spawn(cast.stage), *restored = NULL;
    static char bytes[1 << 14];
    size_t size = 0, written = 0;
    FRAME(blendlane_player_play(hero, cast.body, cast.run, 0.5));
    step(cast.stage, hero, 0.1);
    FRAME(blendlane_player_copy_from(OBJECT(copy), OBJECT(hero)));
    SETUP(blendlane_stage_save(cast.stage, hero, NULL, 0, &size));
    CHECK(size < sizeof bytes);
    SETUP(blendlane_stage_save(OBJECT(cast.stage), OBJECT(hero), bytes, COUNT(size), OUT(written)));
    REFUSED(blendlane_stage_restore(cast.stage, bytes, size - 1, &restored), BAD_DATA, "");
    SETUP(blendlane_stage_restore(OBJECT(cast.stage), IN(bytes), written, OUT(restored)));
    const double distance = step(cast.stage, hero, 0.1);
    CHECK(distance > 0 && step(cast.stage, copy, 0.1) == distance);
    CHECK(step(cast.stage, restored, 0.1) == distance);
    blendlane_player_destroy(copy);
    blendlane_player_destroy(restored);
}

// A second rig, which has a curve, and refuses what belongs to the first.
static void test_another_rig(Cast cast, BlendlanePlayer *hero) {
    BlendlanePack *pack = make_pack(walk_source());
    BlendlaneRig *rig = NULL;
    BlendlaneStage *stage = NULL, *second = NULL;
    BlendlaneRigInfo info = {0};
    BlendlaneMotion walk = {0};
    SETUP(blendlane_rig_create(pack, &rig));
    SETUP(blendlane_stage_create(rig, BEST, &stage));
    SETUP(blendlane_stage_create(rig, BLENDLANE_BACKEND_SCALAR, &second));
    SETUP(blendlane_rig_clip(rig, "walk", &walk));
    FRAME(blendlane_rig_info(rig, &info));
    BlendlanePlayer *other = spawn(stage);
    float smile = 0;
    FRAME(blendlane_player_play(other, info.body, walk, 0));
    step(stage, other, 0.25);
    FRAME(blendlane_stage_curves(OBJECT(second), IN(((const BlendlanePlayer *[]){other})), 1,
                                 OUT(smile), 1, info.curve_count));
    NEAR(smile, 0.25);

    REFUSED(blendlane_player_play(other, cast.body, walk, 0), BAD_HANDLE, "`slot`");
    REFUSED(blendlane_player_play(other, info.body, cast.run, 0), BAD_HANDLE, "`motion`");
    REFUSED(blendlane_stage_step(stage, hero, 0, &(BlendlaneStep){0}), BAD_HANDLE, "`player`");
    SETUP(blendlane_player_copy_from(other, hero));
    FRAME(blendlane_player_play(other, cast.body, cast.run, 0));
    blendlane_pack_destroy(pack);
    blendlane_rig_destroy(rig);
    blendlane_stage_destroy(stage);
    blendlane_stage_destroy(second);
    blendlane_player_destroy(other);
}

void test_player(const char *pack_path) {
    const Cast cast = set_up(pack_path);
    BlendlanePlayer *hero = spawn(cast.stage), *still = spawn(cast.stage);
    test_commands(cast, hero);
    test_events(cast, hero);
    test_posing(cast, hero, still);
    test_rollback(cast, hero);
    test_another_rig(cast, hero);
    blendlane_stage_destroy(cast.stage);
    blendlane_player_destroy(hero);
    blendlane_player_destroy(still);
}
