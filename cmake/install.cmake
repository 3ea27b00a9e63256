# The files through which CMake and pkg-config find tine. None names the prefix, so the installed
# tree can be moved.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tine)
install(EXPORT tine-targets NAMESPACE tine:: DESTINATION ${package_dir})
write_basic_package_version_file(tine-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/tine-config.cmake ${PROJECT_BINARY_DIR}/tine-config-version.cmake
  DESTINATION ${package_dir})

# The .pc file lists flags, since with Requires.private the shared library's users would need
# these packages too.
find_package(PkgConfig QUIET)
pkg_check_modules(TINE_DEPENDENCIES QUIET
  absl_flat_hash_map absl_str_format absl_strings absl_time)
if(NOT TINE_DEPENDENCIES_FOUND)
  message(STATUS "pkg-config does not find Abseil, so tine.pc will not support --static")
endif()
list(JOIN TINE_DEPENDENCIES_STATIC_LDFLAGS " " private_flags)
file(RELATIVE_PATH includedir_from_libdir
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(package IN ITEMS tine tine-compat)
  configure_file(cmake/${package}.pc.in ${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
