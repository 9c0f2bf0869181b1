// A call is written once with its arguments marked, and is then tried with each marked argument
// spoiled in every way that applies. The good call comes last, so the results that a test goes on
// to check also show that the refused ones changed nothing.
#ifndef CHECK_H
#define CHECK_H

#include <blendlane.h>
#include <math.h>
#include <string.h>

typedef enum {
    OBJECT_ROLE,
    INPUT_ROLE,
    OUTPUT_ROLE,
    OPTION_ROLE,
    ENUM_ROLE,
    COUNT_ROLE,
    INDEX_ROLE
} Role;

// Tried null and misaligned.
#define OBJECT(pointer) marked_pointer(OBJECT_ROLE, (pointer), 4, 0)
// Also tried on top of the call's output.
#define IN(pointer) marked_pointer(INPUT_ROLE, (pointer), __alignof__(*(pointer)), 0)
// Takes the variable itself, and also checks that a refused call leaves it alone.
#define OUT(place) marked_pointer(OUTPUT_ROLE, &(place), 4, sizeof(place))
// May be null, so it is only tried misaligned.
#define OPTION(pointer) marked_pointer(OPTION_ROLE, (pointer), 4, 0)
// Tried with an unknown value.
#define ENUM(value) ((uint32_t)marked_number(ENUM_ROLE, (value)))
// Tried one short.
#define COUNT(count) marked_number(COUNT_ROLE, (count))
// Tried far out of range.
#define INDEX(index) marked_number(INDEX_ROLE, (index))
// Tried as all zeros, and as all ones.
#define HANDLE(handle) (*(const __typeof__(handle) *)marked_handle(&(handle)))

#define SWEEP(call, may_allocate)                                                                  \
    for (begin_sweep(__FILE__, __LINE__, (may_allocate)); judge_and_go_on(call);) {                \
    }
// A call that must succeed. Those of a frame must not allocate, even when they are refused.
#define FRAME(call) SWEEP(call, false)
#define SETUP(call) SWEEP(call, true)

#define CHECK(condition) check(__FILE__, __LINE__, (condition), #condition)
#define NEAR(a, b) CHECK(fabs((double)(a) - (double)(b)) < 1e-5)
#define SAME_BITS(a, b) CHECK(sizeof(a) == sizeof(b) && memcmp(&(a), &(b), sizeof(a)) == 0)
#define REFUSED(call, status, text)                                                                \
    check_refused(__FILE__, __LINE__, (call), BLENDLANE_STATUS_##status, (text))

void *marked_pointer(Role role, const void *pointer, size_t alignment, size_t size);
size_t marked_number(Role role, size_t number);
const void *marked_handle(const void *handle);
void begin_sweep(const char *file, int line, bool may_allocate);
bool judge_and_go_on(BlendlaneStatus status);
void check(const char *file, int line, bool holds, const char *what);
void check_refused(const char *file, int line, BlendlaneStatus status, BlendlaneStatus expected,
                   const char *text);

extern size_t allocations;

static inline BlendlaneTransform at(float x, float y, float z) {
    return (BlendlaneTransform){{x, y, z}, {0, 0, 0, 1}, {1, 1, 1}};
}

static inline bool is_named(BlendlaneName name, const char *text) {
    return name.count == strlen(text) && memcmp(name.bytes, text, name.count) == 0;
}

// Hips at height 1, with a left and a right leg at x = 1 and x = -1.
BlendlaneSkeleton *make_skeleton(void);
// "walk": one second, in which the hips go from z = 1 to z = 3 and the curve "smile" from 0 to 1.
BlendlaneClipSource walk_source(void);
// A pack of that skeleton and one clip, kept exactly.
BlendlanePack *make_pack(BlendlaneClipSource source);
BlendlanePack *load_pack(const char *path);
BlendlanePackedClip first_clip(const BlendlanePack *pack);

void start_hook(void);
void finish_hook(bool is_built_in);
void test_channels(void);
void test_blender(void);
void test_timeline(void);
void test_poses(void);
void test_character(void);
void test_packs(const char *pack_path);
void test_animator(void);
void test_player(const char *pack_path);
void test_ik(void);
void test_sync(void);
void test_csv(void);

#endif
