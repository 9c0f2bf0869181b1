# Installs what CMakeLists.txt built. The installed folder can be moved, or copied to a machine
# without Rust, since its files name each other by relative paths.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(DIRECTORY include/ TYPE INCLUDE)
install(FILES "${archive}" TYPE LIB)
if(WIN32)
  install(FILES "${built}/${import}" TYPE LIB)
  install(PROGRAMS "${built}/${shared}" TYPE BIN)
else()
  install(PROGRAMS "${built}/${shared}" TYPE LIB)
endif()
install(FILES LICENSE-APACHE LICENSE-MIT TYPE DOC)

set(package "${CMAKE_INSTALL_LIBDIR}/cmake/blendlane")
configure_package_config_file(cmake/blendlane-config.cmake.in blendlane-config.cmake
  INSTALL_DESTINATION "${package}"
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(blendlane-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/Libraries.cmake "${PROJECT_BINARY_DIR}/blendlane-config.cmake"
  "${PROJECT_BINARY_DIR}/blendlane-config-version.cmake" DESTINATION "${package}")

file(RELATIVE_PATH headers "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM system PREPEND -l REGEX "^[^-]")
list(JOIN system " " system)
configure_file(cmake/blendlane.pc.in blendlane.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/blendlane.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
