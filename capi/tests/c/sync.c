// Sync hashes, tracks and groups.
#include "check.h"

static void test_track(void) {
    const BlendlaneSyncEvent events[] = {{0.9, 1, 1}, {0, 2, 2}};
    BlendlaneSyncTrack *track = NULL;
    REFUSED(blendlane_sync_track_create(0.5, events, 2, &track), BAD_VALUE, "event 0 is at 0.9 s");
    SETUP(blendlane_sync_track_create(1, IN(events), 2, OUT(track)));

    size_t crossings[3] = {9, 9, 9};
    BlendlaneSyncStep step = {0};
    FRAME(blendlane_sync_track_step(OBJECT(track), 0.1, -0.3, OUT(crossings), 3, OUT(step)));
    CHECK(step.crossing_count == 2 && crossings[0] == 1 && crossings[1] == 0 && crossings[2] == 9);
    CHECK(step.start == 0.1 && step.loops == -1);
    NEAR(step.end, 0.8);
    NEAR(step.seconds, -0.3);

    // More crossings than fit are counted, not written.
    FRAME(blendlane_sync_track_step(track, 0.5, 1e9, crossings, 2, &step));
    CHECK(step.crossing_count == 2000000000 && crossings[0] == 0 && crossings[2] == 9);
    FRAME(blendlane_sync_track_step(track, 0.5, 1, NULL, 0, &step));
    CHECK(step.crossing_count == 2);

    FRAME(blendlane_sync_track_step_once(OBJECT(track), 0.5, 1, OUT(crossings), 3, OUT(step)));
    CHECK(step.end == 1 && step.crossing_count == 1 && crossings[0] == 0);
    blendlane_sync_track_destroy(track);
}

static void test_group(uint64_t left, uint64_t right) {
    const BlendlaneSyncEvent run_events[] = {{0, left, right}, {0.5, right, left}};
    const BlendlaneSyncEvent walk_events[] = {{0.25, right, left}, {1, left, right}};
    BlendlaneSyncTrack *run_track = NULL, *walk_track = NULL;
    BlendlaneSyncGroup *group = NULL;
    BlendlaneSyncClipId run = {{0}}, walk = {{0}}, mirrored = {{0}};
    SETUP(blendlane_sync_track_create(1, run_events, 2, &run_track));
    SETUP(blendlane_sync_track_create(2, walk_events, 2, &walk_track));
    SETUP(blendlane_sync_group_create(OUT(group)));
    SETUP(blendlane_sync_group_join(OBJECT(group), OBJECT(run_track), false, 1, OUT(run)));
    SETUP(blendlane_sync_group_join(group, walk_track, false, 0, &walk));
    SETUP(blendlane_sync_group_join(group, walk_track, true, 0, &mirrored));
    blendlane_sync_track_destroy(run_track);
    blendlane_sync_track_destroy(walk_track);

    bool follows = false;
    double times[3] = {0};
    FRAME(blendlane_sync_group_follows_marks(OBJECT(group), &follows));
    REFUSED(blendlane_sync_group_follows_marks(group, NULL), BAD_POINTER, "`out` is null");
    FRAME(blendlane_sync_group_step(OBJECT(group), 0.5));
    FRAME(blendlane_sync_group_time(OBJECT(group), HANDLE(run), OUT(times[0])));
    FRAME(blendlane_sync_group_time(group, walk, &times[1]));
    FRAME(blendlane_sync_group_time(group, mirrored, &times[2]));
    CHECK(follows && times[0] == 0.5 && times[1] == 0.25 && times[2] == 1);
    FRAME(blendlane_sync_group_unwrapped_time(OBJECT(group), HANDLE(run), OUT(times[1])));
    CHECK(times[1] == 0.5);

    // With all the weight, the walk plays at its own speed.
    size_t crossing = 9;
    BlendlaneSyncStep step = {0};
    FRAME(blendlane_sync_group_set_weight(OBJECT(group), HANDLE(run), 0));
    FRAME(blendlane_sync_group_set_weight(group, walk, 1));
    FRAME(blendlane_sync_group_seek(OBJECT(group), HANDLE(walk), 0.75));
    FRAME(blendlane_sync_group_step(group, 0.5));
    FRAME(blendlane_sync_group_last_step(OBJECT(group), HANDLE(walk), OUT(crossing), 1, OUT(step)));
    NEAR(step.end, 1.25);
    CHECK(step.crossing_count == 1 && crossing == 1);

    BlendlaneSyncGroup *saved = NULL;
    SETUP(blendlane_sync_group_create(&saved));
    SETUP(blendlane_sync_group_copy_from(OBJECT(saved), OBJECT(group)));
    FRAME(blendlane_sync_group_step(group, 0.5));
    FRAME(blendlane_sync_group_copy_from(group, saved));
    FRAME(blendlane_sync_group_time(group, walk, &times[0]));
    CHECK(times[0] == step.end);

    char bytes[400] = {0};
    size_t size = 0, written = 0;
    SETUP(blendlane_sync_group_to_bytes(saved, NULL, 0, &size));
    SETUP(blendlane_sync_group_to_bytes(OBJECT(saved), bytes, COUNT(size), OUT(written)));
    REFUSED(blendlane_sync_group_to_bytes(saved, NULL, size, &written), BAD_POINTER, "`bytes`");
    FRAME(blendlane_sync_group_step(group, 0.5));
    REFUSED(blendlane_sync_group_restore(group, bytes, size - 1), BAD_DATA, "length");
    FRAME(blendlane_sync_group_restore(OBJECT(group), IN(bytes), written));
    FRAME(blendlane_sync_group_time(group, walk, &times[1]));
    CHECK(times[1] == step.end);
    blendlane_sync_group_destroy(saved);

    REFUSED(blendlane_sync_group_step(group, INFINITY), BAD_VALUE, "`seconds` is inf");
    SETUP(blendlane_sync_group_leave(OBJECT(group), HANDLE(run)));
    REFUSED(blendlane_sync_group_time(group, run, times), BAD_HANDLE, "`clip`");
    blendlane_sync_group_destroy(group);
}

void test_sync(void) {
    uint64_t left = 0, right = 0;
    FRAME(blendlane_sync_hash(IN("Left"), OUT(left)));
    FRAME(blendlane_sync_hash("Right", &right));
    CHECK(left == 0xa5c371b4bb75e590 && right == 0x366991b9c9287765);
    test_track();
    test_group(left, right);
}
