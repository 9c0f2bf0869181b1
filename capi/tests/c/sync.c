// Sync hashes and groups.
#include "check.h"

static void test_group(uint64_t left, uint64_t right) {
    const BlendlaneSyncEvent run[] = {{0, left, right}, {0.5, right, left}};
    const BlendlaneSyncEvent walk[] = {{0.25, right, left}, {1, left, right}};
    BlendlaneSyncGroup *group = NULL, *saved = NULL;
    REFUSED(blendlane_sync_group_create(&(BlendlaneSyncTrack){0.5, walk, 2, false}, 1, &group),
            BAD_VALUE, "in `tracks[0]`, event 1 is at 1");
    SETUP(blendlane_sync_group_create(
        IN(((BlendlaneSyncTrack[]){{1, IN(run), 2, false}, {2, walk, 2, false}, {2, walk, 2, true}})),
        3, OUT(group)));

    // With all the weight, the run plays at its own speed.
    double times[3] = {0}, played[3] = {0}, again[3] = {0};
    FRAME(blendlane_sync_group_set_weight(OBJECT(group), INDEX(1), 0));
    FRAME(blendlane_sync_group_set_weight(group, 2, 0));
    FRAME(blendlane_sync_group_step(OBJECT(group), 0.5, OUT(times), OUT(played), COUNT(3)));
    CHECK(times[0] == 0.5 && times[1] == 0.25 && times[2] == 1);
    CHECK(played[0] == 0.5 && played[1] == 1.25 && played[2] == 0.75);
    REFUSED(blendlane_sync_group_step(group, INFINITY, times, played, 3), BAD_VALUE,
            "`seconds` is inf");

    SETUP(blendlane_sync_group_create(NULL, 0, &saved));
    SETUP(blendlane_sync_group_copy_from(OBJECT(saved), OBJECT(group)));
    FRAME(blendlane_sync_group_step(group, 0.3, times, played, 3));
    FRAME(blendlane_sync_group_copy_from(group, saved));
    FRAME(blendlane_sync_group_step(group, 0.3, again, played, 3));
    SAME_BITS(again, times);

    char bytes[400] = {0};
    size_t size = 0, written = 0;
    SETUP(blendlane_sync_group_to_bytes(saved, NULL, 0, &size));
    SETUP(blendlane_sync_group_to_bytes(OBJECT(saved), bytes, COUNT(size), OUT(written)));
    REFUSED(blendlane_sync_group_to_bytes(saved, NULL, size, &written), BAD_POINTER, "`bytes`");
    REFUSED(blendlane_sync_group_restore(group, bytes, size - 1), BAD_DATA, "length");
    FRAME(blendlane_sync_group_restore(OBJECT(group), IN(bytes), written));
    FRAME(blendlane_sync_group_step(group, 0.3, again, played, 3));
    SAME_BITS(again, times);
    blendlane_sync_group_destroy(saved);
    blendlane_sync_group_destroy(group);
}

void test_sync(void) {
    uint64_t left = 0, right = 0;
    FRAME(blendlane_sync_hash(IN("Left"), OUT(left)));
    FRAME(blendlane_sync_hash("Right", &right));
    CHECK(left == 0xa5c371b4bb75e590 && right == 0x366991b9c9287765);
    test_group(left, right);
}
