# Never built here: the tests build it against an installed tine. The target gets it linted.
add_executable(package_consumer EXCLUDE_FROM_ALL consumer/main.cpp)
tine_strict(package_consumer)
target_link_libraries(package_consumer PRIVATE tine::compat)

# A sanitized library cannot be linked into an ordinary program.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()

find_package(Boost 1.74 CONFIG REQUIRED)
get_target_property(boost_include Boost::headers INTERFACE_INCLUDE_DIRECTORIES)

# ./dev matrix package runs the checks that take longer.
set(checks headers exports subproject provided downloaded archived)
if(TINE_HAS_LIBSTDCXX)
  list(APPEND checks built_for)
endif()
if(TINE_INSTALL)
  list(APPEND checks installed)
endif()
foreach(check IN LISTS checks)
  add_test(NAME package_${check}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${check} ${PROJECT_BINARY_DIR})
  set_property(TEST package_${check} PROPERTY ENVIRONMENT
    CMAKE_GENERATOR=${CMAKE_GENERATOR} CXX=${CMAKE_CXX_COMPILER} BOOST_INCLUDE=${boost_include})
  # The longest tests start first.
  if(check MATCHES "^(headers|installed)$")
    set_property(TEST package_${check} PROPERTY COST 30)
  endif()
endforeach()
