# The libraries' files and targets. The source tree and the installed package both use this.

# Sets `static`, `shared` and `import` to the names of Cargo's files, and `system` to what Rust's
# standard library needs when it is linked statically.
macro(blendlane_file_names)
  set(static libblendlane_c.a)
  if(WIN32)
    set(shared blendlane_c.dll)
    set(import libblendlane_c.dll.a)
    set(system ws2_32 userenv ntdll bcrypt advapi32 dbghelp)
    if(MSVC OR CMAKE_C_SIMULATE_ID STREQUAL "MSVC" OR CMAKE_CXX_SIMULATE_ID STREQUAL "MSVC")
      set(static blendlane_c.lib)
      set(import blendlane_c.dll.lib)
    endif()
  else()
    set(shared "libblendlane_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
    set(import "")
    set(system -pthread ${CMAKE_DL_LIBS} m)
  endif()
endmacro()

# Makes blendlane::static and blendlane::shared from the files in these folders.
function(blendlane_import headers libraries dlls)
  blendlane_file_names()
  add_library(blendlane::static STATIC IMPORTED GLOBAL)
  set_target_properties(blendlane::static PROPERTIES IMPORTED_LOCATION "${libraries}/${static}")
  target_link_libraries(blendlane::static INTERFACE ${system})

  add_library(blendlane::shared SHARED IMPORTED GLOBAL)
  set_target_properties(blendlane::shared PROPERTIES IMPORTED_LOCATION "${libraries}/${shared}")
  if(WIN32)
    set_target_properties(blendlane::shared PROPERTIES
      IMPORTED_LOCATION "${dlls}/${shared}" IMPORTED_IMPLIB "${libraries}/${import}")
  elseif(APPLE)
    set_target_properties(blendlane::shared PROPERTIES IMPORTED_SONAME "@rpath/${shared}")
  else()
    # Cargo gives it no soname, so linking by path would bake that path into the program.
    set_target_properties(blendlane::shared PROPERTIES IMPORTED_NO_SONAME ON)
  endif()

  foreach(library blendlane::static blendlane::shared)
    target_include_directories(${library} INTERFACE "${headers}")
    # A project in C alone may have no C++ compiler to ask.
    target_compile_features(${library} INTERFACE "$<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>")
  endforeach()
endfunction()
