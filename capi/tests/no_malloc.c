// With --wrap for each of these, a program stops if the library goes round its allocator hook.
#include <stdio.h>
#include <stdlib.h>

#define FORBID(name)                                                                               \
    void __wrap_##name(void) {                                                                     \
        fputs("blendlane called " #name "\n", stderr);                                             \
        _Exit(3);                                                                                  \
    }
FORBID(malloc)
FORBID(calloc)
FORBID(realloc)
FORBID(posix_memalign)
