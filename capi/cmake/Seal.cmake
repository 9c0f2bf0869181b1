# Every Rust static library brings its own standard library and allocator, under the same few
# names. Two of them then clash, or one takes the other's memory. This joins ours into one object
# in which only the C functions are global, and points `archive` at the result.
set(sealed "${CMAKE_CURRENT_BINARY_DIR}/sealed")
file(MAKE_DIRECTORY "${sealed}")
add_custom_command(OUTPUT "${sealed}/${static}"
  COMMAND "${CMAKE_LINKER}" -r --whole-archive "${archive}" -o blendlane.o
  # A linker keeps one section group of each name, which could be the other library's. Rust's
  # bitcode would name the hidden symbols again.
  COMMAND "${CMAKE_OBJCOPY}" --wildcard "--keep-global-symbol=blendlane_*"
    --remove-section=.group --remove-section=.llvmbc --remove-section=.llvmcmd blendlane.o
  COMMAND "${CMAKE_AR}" rcs "${static}" blendlane.o
  DEPENDS "${archive}" blendlane_cargo
  WORKING_DIRECTORY "${sealed}"
  VERBATIM)
set(archive "${sealed}/${static}")
