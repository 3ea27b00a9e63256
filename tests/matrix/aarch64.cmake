# Debian's cross compiler, with the libraries that ./dev matrix unpacks.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

get_filename_component(arm64_root ${CMAKE_CURRENT_LIST_DIR}/../../build/aarch64-root ABSOLUTE)
set(arm64_libraries ${arm64_root}/usr/lib/aarch64-linux-gnu)
set(CMAKE_FIND_ROOT_PATH ${arm64_root})
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-rpath-link,${arm64_libraries})
set(CMAKE_CROSSCOMPILING_EMULATOR
  env QEMU_SET_ENV=LD_LIBRARY_PATH=${arm64_libraries} ${CMAKE_CURRENT_LIST_DIR}/emulate.sh)
