# Builds the libraries with Cargo, as the targets blendlane::static and blendlane::shared.
cmake_minimum_required(VERSION 3.19)
project(blendlane LANGUAGES C)

find_program(BLENDLANE_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED NO_CMAKE_FIND_ROOT_PATH)
set(BLENDLANE_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
set(BLENDLANE_RUST_TARGET "" CACHE STRING "The Rust target to build for, if not this machine")

if(CMAKE_CROSSCOMPILING AND NOT BLENDLANE_RUST_TARGET)
  message(FATAL_ERROR "Set BLENDLANE_RUST_TARGET, such as to aarch64-unknown-linux-gnu")
endif()

# Every configuration uses the release build: unoptimised SIMD code is too slow to animate with.
set(options --release --locked --target-dir "${BLENDLANE_TARGET_DIR}")
set(built "${BLENDLANE_TARGET_DIR}/release")
if(BLENDLANE_RUST_TARGET)
  list(APPEND options --target "${BLENDLANE_RUST_TARGET}")
  set(built "${BLENDLANE_TARGET_DIR}/${BLENDLANE_RUST_TARGET}/release")
endif()

# `system` is what Rust's standard library needs when it is linked statically.
if(WIN32)
  set(shared "${built}/blendlane_c.dll")
  set(system ws2_32 userenv ntdll bcrypt advapi32 dbghelp)
  if(MSVC)
    set(static "${built}/blendlane_c.lib")
    set(import "${built}/blendlane_c.dll.lib")
  else()
    set(static "${built}/libblendlane_c.a")
    set(import "${built}/libblendlane_c.dll.a")
  endif()
else()
  set(static "${built}/libblendlane_c.a")
  set(shared "${built}/libblendlane_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
  set(import "")
  set(system -pthread ${CMAKE_DL_LIBS} m)
endif()

# It always runs, since only Cargo knows whether anything changed.
add_custom_target(blendlane_cargo
  COMMAND "${BLENDLANE_CARGO}" build ${options}
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS "${static}" "${shared}" ${import}
  USES_TERMINAL VERBATIM)

add_library(blendlane::static STATIC IMPORTED GLOBAL)
set_target_properties(blendlane::static PROPERTIES IMPORTED_LOCATION "${static}")
target_link_libraries(blendlane::static INTERFACE ${system})

# Cargo gives it no soname, so linking by path would bake that path into the program.
add_library(blendlane::shared SHARED IMPORTED GLOBAL)
set_target_properties(blendlane::shared PROPERTIES
  IMPORTED_LOCATION "${shared}" IMPORTED_NO_SONAME ON)
if(WIN32)
  set_target_properties(blendlane::shared PROPERTIES IMPORTED_IMPLIB "${import}")
endif()

foreach(library blendlane::static blendlane::shared)
  target_include_directories(${library} INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
  add_dependencies(${library} blendlane_cargo)
endforeach()
