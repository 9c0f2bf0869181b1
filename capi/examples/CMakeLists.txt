cmake_minimum_required(VERSION 3.19)
project(blendlane_example LANGUAGES C CXX)

add_subdirectory(.. blendlane)

add_executable(blend_static blend.c)
target_link_libraries(blend_static PRIVATE blendlane::static)

add_executable(blend_shared blend.c)
target_link_libraries(blend_shared PRIVATE blendlane::shared)

add_executable(rollback rollback.cpp)
target_compile_features(rollback PRIVATE cxx_std_17)
target_link_libraries(rollback PRIVATE blendlane::static)
