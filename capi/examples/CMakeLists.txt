# A project of its own, which needs an installed blendlane and no Rust.
cmake_minimum_required(VERSION 3.19)
project(blendlane_examples LANGUAGES C CXX)

find_package(blendlane 0.2 REQUIRED)

add_executable(blend blend.c)
target_link_libraries(blend PRIVATE blendlane::shared)

add_executable(character character.cpp)
target_link_libraries(character PRIVATE blendlane::static)
