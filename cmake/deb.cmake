# `cpack` in the build folder makes one Debian package, with the libraries and the headers.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tine maintainers")
set(CPACK_PACKAGE_DESCRIPTION "A work-stealing pool, a FIFO executor and a blocking-IO executor
behind one registry, with drop-ins for std::async and Java's ForkJoinPool.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_PACKAGE_NAME libtine-dev)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
# Depends is read from the libraries. The shlibs file does the same for packages that link tine,
# and brings the scripts that run ldconfig.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# For static linking, <tine/asio.hpp> and tine::prometheus.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libabsl-dev, libboost-dev, prometheus-cpp-dev")
include(CPack)
