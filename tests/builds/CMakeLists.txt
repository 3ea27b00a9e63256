find_package(Boost 1.74 CONFIG REQUIRED)

# Never built here: the tests build them against an installed tine. The targets get them linted.
file(GLOB programs CONFIGURE_DEPENDS programs/*.cpp)
foreach(program IN LISTS programs)
  get_filename_component(name ${program} NAME_WE)
  add_executable(user_${name} EXCLUDE_FROM_ALL ${program})
  tine_strict(user_${name})
  target_link_libraries(user_${name} PRIVATE tine::compat Boost::headers spdlog::spdlog)
endforeach()

# A sanitized library cannot be linked into an ordinary program.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize" OR NOT TINE_INSTALL)
  return()
endif()

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME builds_install
  COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
add_test(NAME builds_uninstall COMMAND ${CMAKE_COMMAND} -E rm -rf ${prefix})
set_property(TEST builds_install PROPERTY FIXTURES_SETUP installed_tine)
set_property(TEST builds_uninstall PROPERTY FIXTURES_CLEANUP installed_tine)

# The programs name only tine to pkg-config, so they are told where the other headers are.
set(flags "")
foreach(library IN ITEMS Boost::headers spdlog::spdlog prometheus-cpp::core)
  if(TARGET ${library})
    get_property(folders TARGET ${library} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
    list(REMOVE_ITEM folders /usr/include)
    list(TRANSFORM folders PREPEND -isystem)
    list(APPEND flags ${folders})
  endif()
endforeach()
list(JOIN flags " " flags)
set(environment CXX=${CMAKE_CXX_COMPILER} CXXFLAGS=${flags} LDFLAGS=${CMAKE_EXE_LINKER_FLAGS})

# ./dev matrix builds runs the checks that take longer.
set(checks qt_macros no_exceptions_or_rtti own_spdlog own_asio unknown_library some_mistakes)
if(TINE_HAS_LIBSTDCXX)
  list(APPEND checks string_abi)
  # Only ./dev matrix builds the whole library with that ABI.
  add_test(NAME builds_hooks_with_old_string_abi
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -D_GLIBCXX_USE_CXX11_ABI=0
      -DTINE_BUILDING_LIBRARY -I${PROJECT_SOURCE_DIR}/include -xc++ /dev/null
      -include ${PROJECT_SOURCE_DIR}/src/platform/shared_ptr_hooks.hpp)
endif()
if(TINE_HAS_GLIBC) # The system's Valgrind and sanitizers are for glibc.
  list(APPEND checks debug_containers address_sanitizer)
endif()
if(TINE_HAS_GLIBC AND TINE_HAS_LIBSTDCXX) # See src/platform/shared_ptr_hooks.hpp.
  list(APPEND checks thread_sanitizer)
endif()
find_program(TINE_CLANG clang++-19)
if(TINE_CLANG AND TINE_HAS_GLIBC AND TINE_HAS_LIBSTDCXX)
  execute_process(COMMAND ${TINE_CLANG} -stdlib=libc++ -include version -E -xc++ /dev/null
    RESULT_VARIABLE libcxx_status OUTPUT_QUIET ERROR_QUIET)
  if(libcxx_status EQUAL 0)
    list(APPEND checks libcxx)
  endif()
endif()
foreach(check IN LISTS checks)
  add_test(NAME builds_${check}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${check} ${prefix}/${CMAKE_INSTALL_LIBDIR})
  set_tests_properties(builds_${check} PROPERTIES
    FIXTURES_REQUIRED installed_tine ENVIRONMENT "${environment}")
endforeach()
