# `cpack` in the build folder makes two Debian packages, one from each install component.
set(CPACK_PACKAGE_CONTACT "The tine maintainers <maintainers@tine.invalid>"
  CACHE STRING "The Debian packages' Maintainer, as Name <address>")
set(CPACK_DEBIAN_PACKAGE_RELEASE 1 CACHE STRING "The Debian packages' revision")
set(CPACK_TINE_COPYRIGHT_FILE ${CMAKE_CURRENT_LIST_DIR}/deb-copyright.txt
  CACHE FILEPATH "The Debian packages' copyright file")

get_target_property(soversion tine SOVERSION)
set(runtime_package libtine${soversion})
set(summary "A work-stealing pool, a FIFO executor and a blocking-IO executor behind one
registry, with drop-ins for std::async and Java's ForkJoinPool.")

set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL tine_runtime tine_development)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SOURCE tine)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/deb-documents.cmake)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_TINE_RUNTIME_PACKAGE_NAME ${runtime_package})
set(CPACK_DEBIAN_TINE_RUNTIME_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_TINE_RUNTIME_DESCRIPTION "${summary}\n\nThis package holds the shared libraries.")
set(CPACK_DEBIAN_TINE_RUNTIME_PACKAGE_SHLIBDEPS ON)
# The package libtine-dev 0.1.0, which has no revision, holds the shared libraries itself.
set(CPACK_DEBIAN_TINE_RUNTIME_PACKAGE_BREAKS "libtine-dev (<= 0.1.0)")
set(CPACK_DEBIAN_TINE_RUNTIME_PACKAGE_REPLACES ${CPACK_DEBIAN_TINE_RUNTIME_PACKAGE_BREAKS})

# The shlibs file gives a package that links tine its Depends.
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_TINE_RUNTIME_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
file(WRITE ${PROJECT_BINARY_DIR}/triggers "activate-noawait ldconfig\n")

set(CPACK_DEBIAN_TINE_DEVELOPMENT_PACKAGE_NAME libtine-dev)
set(CPACK_DEBIAN_TINE_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_TINE_DEVELOPMENT_DESCRIPTION
  "${summary}\n\nThis package holds the headers and the other files for building with tine.")
set(CPACK_DEBIAN_TINE_DEVELOPMENT_PACKAGE_DEPENDS
  "${runtime_package} (= ${PROJECT_VERSION}-${CPACK_DEBIAN_PACKAGE_RELEASE})")
# For static linking, <tine/asio.hpp>, tine::set_logger and tine::prometheus.
set(CPACK_DEBIAN_TINE_DEVELOPMENT_PACKAGE_SUGGESTS
  "libabsl-dev, libboost-dev, libspdlog-dev, prometheus-cpp-dev")
include(CPack)
