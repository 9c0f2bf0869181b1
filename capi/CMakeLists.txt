# Builds the libraries with Cargo, as the targets blendlane::static and blendlane::shared. Both
# carry blendlane.h and blendlane.hpp.
cmake_minimum_required(VERSION 3.19)
project(blendlane LANGUAGES C)
include(cmake/RustTargets.cmake)

find_program(BLENDLANE_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED NO_CMAKE_FIND_ROOT_PATH)
set(BLENDLANE_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
set(BLENDLANE_RUST_TARGET "" CACHE STRING "The Rust target to build for, if not this machine")

blendlane_chosen_targets(targets)
blendlane_host_target(host)
if(NOT targets)
  blendlane_check_abi("${host}")
endif()
foreach(target IN LISTS targets)
  blendlane_check_abi("${target}")
endforeach()

# `system` is what Rust's standard library needs when it is linked statically.
set(static libblendlane_c.a)
set(import "")
if(WIN32)
  set(shared blendlane_c.dll)
  set(import libblendlane_c.dll.a)
  set(system ws2_32 userenv ntdll bcrypt advapi32 dbghelp)
  if(MSVC OR CMAKE_C_SIMULATE_ID STREQUAL "MSVC")
    set(static blendlane_c.lib)
    set(import blendlane_c.dll.lib)
  endif()
else()
  set(shared "libblendlane_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
  set(system -pthread ${CMAKE_DL_LIBS} m)
endif()

# Every configuration uses the release build: unoptimised SIMD code is too slow to animate with.
set(cargo "${BLENDLANE_CARGO}" rustc --lib --release --locked --target-dir "${BLENDLANE_TARGET_DIR}")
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
  list(APPEND commands COMMAND ${cargo} --target "${target}" ${link})
  list(APPEND folders "${BLENDLANE_TARGET_DIR}/${target}/release")
endforeach()
list(LENGTH targets target_count)
if(target_count EQUAL 0)
  set(commands COMMAND ${cargo} ${link})
  set(built "${BLENDLANE_TARGET_DIR}/release")
elseif(target_count EQUAL 1)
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

add_library(blendlane::static STATIC IMPORTED GLOBAL)
set_target_properties(blendlane::static PROPERTIES IMPORTED_LOCATION "${built}/${static}")
target_link_libraries(blendlane::static INTERFACE ${system})

add_library(blendlane::shared SHARED IMPORTED GLOBAL)
set_target_properties(blendlane::shared PROPERTIES IMPORTED_LOCATION "${built}/${shared}")
if(WIN32)
  set_target_properties(blendlane::shared PROPERTIES IMPORTED_IMPLIB "${built}/${import}")
elseif(APPLE)
  set_target_properties(blendlane::shared PROPERTIES IMPORTED_SONAME "@rpath/${shared}")
else()
  # Cargo gives it no soname, so linking by path would bake that path into the program.
  set_target_properties(blendlane::shared PROPERTIES IMPORTED_NO_SONAME ON)
endif()

foreach(library blendlane::static blendlane::shared)
  target_include_directories(${library} INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
  add_dependencies(${library} blendlane_cargo)
endforeach()
