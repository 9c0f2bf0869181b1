# A project in C alone that builds blendlane from its source, with the allocator hook.
cmake_minimum_required(VERSION 3.19)
project(hooked LANGUAGES C)

add_subdirectory(../.. blendlane)
file(GLOB sources ../c/*.c)
add_executable(hooked ${sources})
target_link_libraries(hooked PRIVATE blendlane::static)
target_link_options(hooked PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign)
