# The compiler and the libraries that ./dev matrix builds for musl.
get_filename_component(musl_root ${CMAKE_CURRENT_LIST_DIR}/../../build/musl-root ABSOLUTE)
set(CMAKE_C_COMPILER ${musl_root}/bin/musl-gcc)
set(CMAKE_CXX_COMPILER ${musl_root}/bin/musl-g++)
# The second folder is where Debian's package of Boost has its CMake files.
set(CMAKE_PREFIX_PATH ${musl_root}/usr ${musl_root}/usr/lib/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu/cmake
  CACHE STRING "")
set(CMAKE_FIND_ROOT_PATH ${musl_root})
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
