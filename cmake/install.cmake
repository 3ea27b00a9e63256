# Installs the libraries, the headers, and the files through which CMake and pkg-config find them.
# None names the prefix, so the installed tree can be moved. The component tine_runtime is what a
# program needs to run, and tine_development is the rest.
include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME tine_development)

if(NOT tine_abseil_is_installed)
  get_target_property(abseil_type absl::strings TYPE)
  if(abseil_type STREQUAL "SHARED_LIBRARY")
    message(FATAL_ERROR "An installed tine would need this build's shared Abseil, which is not "
      "installed. Set ABSL_ENABLE_INSTALL, or turn TINE_INSTALL off.")
  endif()
  message(STATUS "tine: only the shared libraries will be installed, since Abseil is not")
endif()

get_directory_property(libraries TINE_LIBRARIES)
foreach(library IN LISTS libraries)
  set(targets ${library})
  if(tine_abseil_is_installed)
    list(APPEND targets ${library}_static)
  endif()
  install(TARGETS ${targets} EXPORT tine-targets
    LIBRARY COMPONENT tine_runtime NAMELINK_COMPONENT tine_development
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  get_target_property(headers ${library} TINE_HEADERS)
  install(DIRECTORY ${headers} TYPE INCLUDE)
endforeach()
install(FILES ${tine_built_for_header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tine/detail)

install(FILES gdb/tine-gdb.py DESTINATION ${CMAKE_INSTALL_LIBDIR}/tine)
install(FILES $<TARGET_OBJECTS:tine_gdb_types_objects> DESTINATION ${CMAKE_INSTALL_LIBDIR}/tine
  RENAME tine-types.debug)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tine)
install(EXPORT tine-targets NAMESPACE tine:: DESTINATION ${package_dir})
# A program that was written for one release builds with every later one.
write_basic_package_version_file(tine-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/tine-config.cmake ${PROJECT_BINARY_DIR}/tine-config-version.cmake
  DESTINATION ${package_dir})

# The .pc file lists flags, since with Requires.private the shared library's users would need
# these packages too. pkg-config knows nothing of an Abseil that this build makes.
set(private_flags "")
if(tine_abseil_is_imported)
  find_package(PkgConfig QUIET)
  pkg_check_modules(TINE_DEPENDENCIES QUIET
    absl_hash absl_str_format absl_strings absl_time)
  list(JOIN TINE_DEPENDENCIES_STATIC_LDFLAGS " " private_flags)
endif()
if(tine_abseil_is_installed AND NOT private_flags)
  message(STATUS "tine: pkg-config does not find Abseil, so tine.pc will not support --static")
endif()
file(RELATIVE_PATH includedir_from_libdir
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(package IN ITEMS tine tine-compat)
  configure_file(cmake/${package}.pc.in ${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
