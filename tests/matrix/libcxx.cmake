# Clang with libc++, and the libraries that ./dev matrix builds with them.
get_filename_component(libcxx_root ${CMAKE_CURRENT_LIST_DIR}/../../build/libcxx-root ABSOLUTE)
set(CMAKE_C_COMPILER clang-19)
set(CMAKE_CXX_COMPILER ${libcxx_root}/bin/c++)
set(CMAKE_PREFIX_PATH ${libcxx_root}/usr CACHE PATH "")
set(CMAKE_FIND_ROOT_PATH ${libcxx_root})
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

# glibc's pthread_exit uses GCC's unwinder, and crashes if the program links LLVM's before it.
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,--push-state,--no-as-needed,-lgcc_s,--pop-state)
