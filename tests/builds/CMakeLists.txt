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

get_target_property(boost_include Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
get_target_property(spdlog_include spdlog::spdlog INTERFACE_INCLUDE_DIRECTORIES)
set(environment CXX=${CMAKE_CXX_COMPILER} LDFLAGS=${CMAKE_EXE_LINKER_FLAGS}
  BOOST_INCLUDE=${boost_include} SPDLOG_INCLUDE=${spdlog_include})

# ./dev matrix builds runs the checks that take longer.
set(checks debug_containers string_abi qt_macros no_exceptions_or_rtti own_spdlog own_asio
  thread_sanitizer address_sanitizer valgrind unknown_libstdcxx some_mistakes)
foreach(check IN LISTS checks)
  add_test(NAME builds_${check}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${check} ${prefix}/${CMAKE_INSTALL_LIBDIR})
  set_tests_properties(builds_${check} PROPERTIES
    FIXTURES_REQUIRED installed_tine ENVIRONMENT "${environment}")
endforeach()
