# Which Rust targets to build, and whether the C compiler builds for them too.

# Sets `out` to the targets that were asked for, or else to this machine's.
function(blendlane_chosen_targets out)
  set(targets ${BLENDLANE_RUST_TARGET})
  if(NOT targets AND CMAKE_SYSTEM_NAME STREQUAL "Darwin")
    foreach(architecture IN LISTS CMAKE_OSX_ARCHITECTURES)
      if(architecture STREQUAL "arm64")
        list(APPEND targets aarch64-apple-darwin)
      elseif(architecture STREQUAL "x86_64")
        list(APPEND targets x86_64-apple-darwin)
      else()
        message(FATAL_ERROR "CMAKE_OSX_ARCHITECTURES has ${architecture}, but blendlane follows "
          "only arm64 and x86_64. Set BLENDLANE_RUST_TARGET for any other.")
      endif()
    endforeach()
  endif()
  if(NOT targets AND CMAKE_CROSSCOMPILING)
    message(FATAL_ERROR "Set BLENDLANE_RUST_TARGET, such as to aarch64-unknown-linux-gnu")
  endif()
  if(NOT targets)
    execute_process(COMMAND "${BLENDLANE_CARGO}" --version --verbose
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
      OUTPUT_VARIABLE version COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "host: ([^\r\n]+)" _ "${version}")
    set(targets "${CMAKE_MATCH_1}")
  endif()
  set(${out} "${targets}" PARENT_SCOPE)
endfunction()

# Stops unless the C compiler has the ABI of `target`. The linker would report that far less clearly.
function(blendlane_check_abi target)
  # Threes: a trait, the Rust targets that have it, and the C compilers that do.
  set(traits
    "x86-64" "^x86_64" "defined __x86_64__ || defined _M_X64"
    "32-bit x86" "^i.86" "defined __i386__ || defined _M_IX86"
    "64-bit ARM" "^(aarch64|arm64)" "defined __aarch64__ || defined _M_ARM64"
    "32-bit ARM" "^(arm|thumb)(v|eb|-)" "defined __arm__ || defined _M_ARM"
    "WebAssembly" "^wasm" "defined __wasm__"
    "x32" "x32$" "defined __x86_64__ && defined __ILP32__"
    "hard-float ARM" "eabihf$" "defined __ARM_PCS_VFP"
    "Windows with MSVC" "-msvc$" "defined _MSC_VER"
    "Windows with MinGW" "-windows-gnu" "defined __MINGW32__"
    "an Apple system" "-apple-" "defined __APPLE__"
    "Android" "-android" "defined __ANDROID__"
    "Linux with glibc" "-linux-gnu" "defined __linux__ && defined __GLIBC__ && !defined __UCLIBC__")
  set(source "#include <limits.h>\ntypedef int blendlane_abi;\n")
  while(traits)
    list(POP_FRONT traits trait pattern condition)
    if(target MATCHES "${pattern}")
      string(APPEND source "#if !(${condition})\n#error [it does not build for ${trait}]\n#endif\n")
    else()
      string(APPEND source "#if ${condition}\n#error [it builds for ${trait}]\n#endif\n")
    endif()
  endwhile()

  # A universal build's compiler is asked about one architecture at a time.
  string(REGEX REPLACE "-.*" "" architecture "${target}")
  string(REPLACE aarch64 arm64 architecture "${architecture}")
  if(architecture IN_LIST CMAKE_OSX_ARCHITECTURES)
    set(CMAKE_TRY_COMPILE_OSX_ARCHITECTURES "${architecture}")
  endif()
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/abi")
  file(WRITE "${folder}/abi.c" "${source}")
  try_compile(BLENDLANE_ABI_MATCHES "${folder}" "${folder}/abi.c" OUTPUT_VARIABLE output)
  if(NOT BLENDLANE_ABI_MATCHES)
    if(output MATCHES "\\[(it [^]]+)\\]")
      set(output "${CMAKE_MATCH_1}")
    endif()
    message(FATAL_ERROR "The C compiler, ${CMAKE_C_COMPILER}, does not have the ABI of the Rust "
      "target ${target}: ${output}. Set BLENDLANE_RUST_TARGET to the target that it builds for, "
      "and install that with `rustup target add`.")
  endif()
endfunction()
