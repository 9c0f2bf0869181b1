# Builds the libraries with Cargo, as the targets blendlane::static and blendlane::shared. As the
# top project it also installs them, for find_package and pkg-config.
cmake_minimum_required(VERSION 3.19)
file(STRINGS include/blendlane.h version REGEX "^#define BLENDLANE_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(blendlane VERSION ${version} LANGUAGES C)
include(cmake/Libraries.cmake)
include(cmake/RustTargets.cmake)

find_program(BLENDLANE_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED NO_CMAKE_FIND_ROOT_PATH)
set(BLENDLANE_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
set(BLENDLANE_RUST_TARGET "" CACHE STRING "The Rust target to build for, if not this machine")
option(BLENDLANE_ALLOCATOR_HOOK "Take over Rust's allocator, for blendlane_set_allocator" OFF)

blendlane_file_names()
blendlane_chosen_targets(targets)

# Every configuration uses the release build: unoptimised SIMD code is too slow to animate with.
set(cargo "${BLENDLANE_CARGO}" rustc --lib --release --locked --target-dir "${BLENDLANE_TARGET_DIR}")
if(BLENDLANE_ALLOCATOR_HOOK)
  list(APPEND cargo --features allocator-hook)
endif()
set(link "")
if(APPLE)
  # By default the install name is the path in the build tree, which no player's machine has.
  set(link -- "-Clink-arg=-Wl,-install_name,@rpath/${shared}")
  if(CMAKE_SYSTEM_NAME STREQUAL "Darwin" AND CMAKE_OSX_DEPLOYMENT_TARGET)
    list(PREPEND cargo
      "${CMAKE_COMMAND}" -E env "MACOSX_DEPLOYMENT_TARGET=${CMAKE_OSX_DEPLOYMENT_TARGET}")
  endif()
endif()

set(commands "")
set(folders "")
foreach(target IN LISTS targets)
  blendlane_check_abi("${target}")
  # Without --target, CARGO_BUILD_TARGET or Cargo's configuration could choose another folder.
  list(APPEND commands COMMAND ${cargo} --target "${target}" ${link})
  list(APPEND folders "${BLENDLANE_TARGET_DIR}/${target}/release")
endforeach()
list(LENGTH targets target_count)
if(target_count EQUAL 1)
  set(built "${folders}")
else()
  find_program(BLENDLANE_LIPO lipo REQUIRED)
  set(built "${CMAKE_CURRENT_BINARY_DIR}/universal")
  file(MAKE_DIRECTORY "${built}")
  foreach(library "${static}" "${shared}")
    list(TRANSFORM folders APPEND "/${library}" OUTPUT_VARIABLE slices)
    list(APPEND commands COMMAND "${BLENDLANE_LIPO}" -create ${slices} -output "${built}/${library}")
  endforeach()
endif()

# It always runs, since only Cargo knows whether anything changed.
set(libraries ${static} ${shared} ${import})
list(TRANSFORM libraries PREPEND "${built}/")
add_custom_target(blendlane_cargo ${commands}
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS ${libraries}
  USES_TERMINAL VERBATIM)

set(archive "${built}/${static}")
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND CMAKE_LINKER AND CMAKE_OBJCOPY)
  include(cmake/Seal.cmake)
endif()
add_custom_target(blendlane_archive DEPENDS "${archive}")
add_dependencies(blendlane_archive blendlane_cargo)

blendlane_import("${CMAKE_CURRENT_SOURCE_DIR}/include" "${built}" "${built}")
set_target_properties(blendlane::static PROPERTIES IMPORTED_LOCATION "${archive}")
add_dependencies(blendlane::static blendlane_archive)
add_dependencies(blendlane::shared blendlane_cargo)

# Inside a game's build, these would add the headers and libraries to the game's own installation.
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set_target_properties(blendlane_archive PROPERTIES EXCLUDE_FROM_ALL OFF)
  include(cmake/Install.cmake)
endif()
