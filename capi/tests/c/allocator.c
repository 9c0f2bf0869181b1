// The allocator hook, which the other tests then run on.
#include "check.h"

#include <stdlib.h>

typedef struct {
    size_t calls, blocks, bytes, alignments;
} Ledger;

static Ledger ledger;
static bool hooked;

static void *allocate(void *user, size_t size, size_t alignment) {
    Ledger *own = user;
    own->calls++;
    own->blocks++;
    own->bytes += size;
    own->alignments += alignment;
    // No more aligned than was asked for, and with the block's start just before it.
    char *block = malloc(size + 2 * alignment + sizeof block);
    char *memory = block + sizeof block;
    while ((uintptr_t)memory % (2 * alignment) != alignment) {
        memory++;
    }
    memcpy(memory - sizeof block, &block, sizeof block);
    return memory;
}

static void deallocate(void *user, void *memory, size_t size, size_t alignment) {
    Ledger *own = user;
    own->blocks--;
    own->bytes -= size;
    own->alignments -= alignment;
    void *block;
    memcpy(&block, (char *)memory - sizeof block, sizeof block);
    free(block);
}

void start_hook(void) {
    REFUSED(blendlane_set_allocator(NULL, deallocate, &ledger), BAD_POINTER, "`allocate` is null");
    REFUSED(blendlane_set_allocator(allocate, NULL, &ledger), BAD_POINTER, "`deallocate` is null");
    FRAME(blendlane_set_allocator(allocate, deallocate, &ledger));
    REFUSED(blendlane_set_allocator(allocate, deallocate, NULL), UNSUPPORTED, "only once");
    hooked = true;
}

void finish_hook(bool is_built_in) {
    REFUSED(blendlane_set_allocator(allocate, deallocate, &ledger), UNSUPPORTED,
            is_built_in ? "only once" : "turn on BLENDLANE_ALLOCATOR_HOOK");
    const Ledger before = ledger;
    blendlane_skeleton_destroy(make_skeleton());
    CHECK(ledger.bytes == before.bytes && ledger.alignments == before.alignments);
    CHECK(ledger.calls == (hooked ? allocations : 0));
    // This thread keeps the room of its blend of over 64 layers.
    CHECK(ledger.blocks == (hooked ? 1 : 0));
}
