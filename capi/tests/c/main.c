// The harness behind check.h. Link it statically, with --wrap for the four allocators below.
#include "check.h"

#include <stdio.h>
#include <stdlib.h>

size_t allocations;

#define COUNTED(type, name, parameters, arguments)                                                 \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        allocations++;                                                                             \
        return __real_##name arguments;                                                            \
    }
COUNTED(void *, malloc, (size_t size), (size))
COUNTED(void *, calloc, (size_t count, size_t size), (count, size))
COUNTED(void *, realloc, (void *old, size_t size), (old, size))
COUNTED(int, posix_memalign, (void **out, size_t alignment, size_t size), (out, alignment, size))

static size_t failures, refusals;

void check(const char *file, int line, bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "%s:%d: not so: %s (last error: %s)\n", file, line, what,
                blendlane_last_error());
        failures++;
    }
}

void check_refused(const char *file, int line, BlendlaneStatus status, BlendlaneStatus expected,
                   const char *text) {
    check(file, line, status == expected, "the call is refused with the right status");
    check(file, line, strstr(blendlane_last_error(), text) != NULL, text);
    refusals++;
}

// An argument is spoiled in up to this many ways. Trials count through arguments and ways.
enum { WAYS = 3 };

static struct {
    const char *file;
    int line;
    bool may_allocate;
    int trial, marks_seen;
    size_t allocations_before;
    // The first output, as earlier trials found it.
    const unsigned char *output;
    unsigned char saved[2048];
    size_t saved_size;
    BlendlaneStatus expected;
    const char *text;
} sweep;

void begin_sweep(const char *file, int line, bool may_allocate) {
    memset(&sweep, 0, sizeof sweep);
    sweep.file = file;
    sweep.line = line;
    sweep.may_allocate = may_allocate;
    sweep.allocations_before = allocations;
}

// The way in which to spoil the next marked argument, or -1.
static int next_way(void) {
    const int mark = sweep.marks_seen++;
    return sweep.trial / WAYS == mark ? sweep.trial % WAYS : -1;
}

static void expect(BlendlaneStatus status, const char *text) {
    sweep.expected = status;
    sweep.text = text;
}

void *marked_pointer(Role role, const void *pointer, size_t alignment, size_t size) {
    if (role == OUTPUT_ROLE && !sweep.output) {
        sweep.output = pointer;
        sweep.saved_size = size < sizeof sweep.saved ? size : sizeof sweep.saved;
        memcpy(sweep.saved, pointer, sweep.saved_size);
    }
    const int way = next_way();
    if (way == -1) {
        return (void *)pointer;
    }
    if (role == OPTION_ROLE || (way == 1 && alignment > 1)) {
        expect(BLENDLANE_STATUS_BAD_POINTER, "must be aligned to");
        return (void *)((uintptr_t)pointer + 1);
    }
    if (way == 2 && role == INPUT_ROLE && sweep.output) {
        expect(BLENDLANE_STATUS_OVERLAP, "` overlaps `");
        return (void *)((uintptr_t)sweep.output / alignment * alignment);
    }
    // Null also stands in for a way that does not apply, since no good call may come early.
    expect(BLENDLANE_STATUS_BAD_POINTER, "` is null");
    return NULL;
}

size_t marked_number(Role role, size_t number) {
    if (next_way() == -1) {
        return number;
    }
    if (role == ENUM_ROLE) {
        expect(BLENDLANE_STATUS_UNKNOWN_ENUM, "Blendlane");
        return 99;
    }
    if (role == INDEX_ROLE) {
        expect(BLENDLANE_STATUS_OUT_OF_RANGE, "1000000");
        return 1000000;
    }
    expect(BLENDLANE_STATUS_WRONG_LENGTH, ", but ");
    return number - 1;
}

const void *marked_handle(const void *handle) {
    // A motion is the longest, and starts with its handle.
    static const uint64_t spoiled[2][4] = {{0, 0}, {UINT64_MAX, UINT64_MAX}};
    const int way = next_way();
    if (way == -1) {
        return handle;
    }
    expect(BLENDLANE_STATUS_BAD_HANDLE, "`");
    return spoiled[way % 2];
}

bool judge_and_go_on(BlendlaneStatus status) {
    const char *file = sweep.file;
    const int line = sweep.line;
    check(file, line, sweep.may_allocate || allocations == sweep.allocations_before,
          "the call does not allocate");
    // Once the trials have run past the last mark, nothing was spoiled.
    if (sweep.trial >= sweep.marks_seen * WAYS) {
        check(file, line, status == BLENDLANE_STATUS_OK, "the good call succeeds");
        return false;
    }
    check_refused(file, line, status, sweep.expected, sweep.text);
    check(file, line, !sweep.output || memcmp(sweep.saved, sweep.output, sweep.saved_size) == 0,
          "a refused call leaves its output alone");
    sweep.trial++;
    sweep.marks_seen = 0;
    return true;
}

static void test_library(void) {
    CHECK(strcmp(blendlane_last_error(), "") == 0);
    CHECK(strcmp(blendlane_version(), BLENDLANE_VERSION) == 0);
    const char *names[] = {"scalar", "portable", "avx2", "avx512"}, *best = "";
    for (BlendlaneBackend backend = 1; backend <= BLENDLANE_BACKEND_AVX512; backend++) {
        CHECK(strcmp(blendlane_backend_name(backend), names[backend - 1]) == 0);
        best = blendlane_backend_is_available(backend) ? names[backend - 1] : best;
    }
    CHECK(strcmp(blendlane_backend_name(BLENDLANE_BACKEND_BEST), best) == 0);
    CHECK(strcmp(blendlane_backend_name(99), "unknown") == 0);
    CHECK(blendlane_backend_is_available(BLENDLANE_BACKEND_PORTABLE));
    CHECK(!blendlane_backend_is_available(99));
}

// Arguments: the pack of the built-in walk and run, and in a build with the hook, `hooked` to set an
// allocator or `unhooked` to leave it.
int main(int count, char **arguments) {
    const bool hooked = count > 2 && strcmp(arguments[2], "hooked") == 0;
    test_library();
    if (hooked) {
        start_hook();
    }
    test_channels();
    test_blender();
    test_timeline();
    test_poses();
    test_character();
    test_packs(arguments[1]);
    test_animator();
    test_player(arguments[1]);
    test_ik();
    test_sync();
    test_csv();
    finish_hook(count > 2);
    // If it saw none, the checks that a frame does not allocate could not have failed.
    CHECK(allocations > 0);
    printf("%zu failures, %zu bad calls tried, on %s\n", failures, refusals,
           blendlane_backend_name(BLENDLANE_BACKEND_BEST));
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
