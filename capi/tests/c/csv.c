// The CSV writer.
#include "check.h"

typedef struct {
    char text[1024];
    size_t length, calls;
    bool broken;
} File;

static bool store(void *user, const char *bytes, size_t count) {
    File *file = user;
    file->calls++;
    if (file->broken || count >= sizeof file->text - file->length) {
        return false;
    }
    memcpy(file->text + file->length, bytes, count);
    file->length += count;
    return true;
}

// Writes one row of the left leg, and leaves the flush to the writer's end.
static void check_leg(BlendlaneCsvFlags flags, const char *expected) {
    BlendlaneSkeleton *skeleton = make_skeleton();
    const BlendlaneTransform joints[] = {at(0, 1, 0), at(1, 0.5f, 0), at(-1, 0, 0)};
    const size_t leg = 1;
    BlendlanePoseBlock pose = {0};
    BlendlaneCsvWriter *writer = NULL;
    File file = {0};
    FRAME(blendlane_pose_from_transforms(NULL, joints, &pose, 3));
    SETUP(blendlane_csv_writer_create(OPTION(skeleton), ENUM(flags), IN(&leg), 1, NULL, 0, store,
                                      &file, OUT(writer)));
    blendlane_skeleton_destroy(skeleton);
    SETUP(blendlane_csv_writer_write_row(OBJECT(writer), 2, IN(&pose), COUNT(3), NULL, 0));
    blendlane_csv_writer_destroy(writer);
    CHECK(strstr(file.text, expected) != NULL);
}

static void test_curves(void) {
    const char *names[] = {"Smile", "Smile"};
    const float values[] = {0.25f, NAN};
    BlendlaneCsvWriter *writer = NULL;
    File file = {0};
    REFUSED(blendlane_csv_writer_create(NULL, 0, NULL, 0, names, 1, NULL, &file, &writer),
            BAD_POINTER, "`write` is null");
    REFUSED(blendlane_csv_writer_create(NULL, 0, NULL, 0, names, 2, store, &file, &writer),
            BAD_VALUE, "column `Smile`: the header has this column twice");
    REFUSED(blendlane_csv_writer_create(NULL, 0, &(size_t){4}, 1, names, 1, store, &file, &writer),
            OUT_OF_RANGE, "`joint` is 4");
    SETUP(blendlane_csv_writer_create(NULL, BLENDLANE_CSV_FLAGS_TIME, NULL, 0, IN(names), 1, store,
                                      &file, OUT(writer)));
    SETUP(blendlane_csv_writer_write_row(writer, 0, NULL, 0, IN(values), COUNT(1)));
    REFUSED(blendlane_csv_writer_write_row(writer, 1, NULL, 0, values + 1, 1), BAD_VALUE,
            "line 3, column `Smile`");
    FRAME(blendlane_csv_writer_write_row(writer, 1, NULL, 0, values, 1));
    FRAME(blendlane_csv_writer_flush(OBJECT(writer)));
    CHECK(strcmp(file.text, "Time,Smile\n0,0.25\n1,0.25\n") == 0);

    file.broken = true;
    FRAME(blendlane_csv_writer_write_row(writer, 2, NULL, 0, values, 1));
    REFUSED(blendlane_csv_writer_flush(writer), IO, "`write` returned false");
    const size_t calls = file.calls;
    REFUSED(blendlane_csv_writer_write_row(writer, 3, NULL, 0, values, 1), IO, "an earlier write");
    blendlane_csv_writer_destroy(writer);
    CHECK(file.calls == calls);
}

static void test_every_joint(void) {
    BlendlaneSkeleton *skeleton = make_skeleton();
    BlendlaneCsvWriter *writer = NULL;
    File file = {0};
    SETUP(blendlane_csv_writer_create(skeleton, 0, NULL, 0, NULL, 0, store, &file, &writer));
    blendlane_csv_writer_destroy(writer);
    blendlane_skeleton_destroy(skeleton);
    CHECK(strstr(file.text, "hips.Position.X,") == file.text);
    CHECK(strstr(file.text, ",right.RotBasisY.Z\n") != NULL);
}

void test_csv(void) {
    check_leg(0, "\"leg, left.RotBasisY.Z\"\n1,0.5,0,1,0,0,0,1,0\n");
    check_leg(BLENDLANE_CSV_FLAGS_NO_POSITIONS | BLENDLANE_CSV_FLAGS_TIME, "\n2,1,0,0,0,1,0\n");
    check_leg(BLENDLANE_CSV_FLAGS_NO_ROTATIONS | BLENDLANE_CSV_FLAGS_MODEL_SPACE, "\n1,1.5,0\n");
    check_leg(BLENDLANE_CSV_FLAGS_O3DE_STYLE, "\n1.00000000,0.50000000,");
    test_curves();
    test_every_joint();
}
