# Each of tine's libraries is compiled once, and linked both as a shared and as a static library.

# Compiles the sources as <library>_objects, through which tests can reach hidden names.
function(tine_compile library)
  add_library(${library}_objects OBJECT ${ARGN})
  tine_strict(${library}_objects)
  target_include_directories(${library}_objects PUBLIC ${PROJECT_SOURCE_DIR}/include)
  tine_include_built_for(${library}_objects)
  target_compile_definitions(${library}_objects PRIVATE TINE_BUILDING_LIBRARY)
  # A parent project may have turned exceptions and RTTI off for its own code.
  target_compile_options(${library}_objects PRIVATE -fexceptions -frtti -fno-semantic-interposition)
  target_compile_options(${library}_objects PRIVATE
    "SHELL:-include \"${PROJECT_SOURCE_DIR}/src/platform/shared_ptr_hooks.hpp\"")
  set_target_properties(${library}_objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# Links <library>_objects as tine::<NAME> and tine::<NAME>_static, whose headers are under INCLUDE.
# PUBLIC and PRIVATE list other projects' libraries.
function(tine_link library)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;INCLUDE" "PUBLIC;PRIVATE")
  target_include_directories(${library}_objects PUBLIC ${arg_INCLUDE})
  target_link_libraries(${library}_objects PUBLIC ${arg_PUBLIC} ${arg_PRIVATE})
  # Where the parent builds a dependency, CMake would hold its headers to tine's warnings.
  foreach(dependency IN LISTS arg_PUBLIC arg_PRIVATE)
    target_include_directories(${library}_objects SYSTEM PRIVATE
      $<TARGET_PROPERTY:${dependency},INTERFACE_INCLUDE_DIRECTORIES>)
  endforeach()

  set(linkages SHARED STATIC)
  set(suffixes "" _static)
  foreach(linkage suffix IN ZIP_LISTS linkages suffixes)
    set(target ${library}${suffix})
    add_library(${target} ${linkage} $<TARGET_OBJECTS:${library}_objects>)
    add_library(tine::${arg_NAME}${suffix} ALIAS ${target})
    target_compile_features(${target} PUBLIC cxx_std_17)
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${arg_INCLUDE}>)
    tine_include_built_for(${target})
    target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    # A program that linked both forms would have two registries, so CMake is told to refuse it.
    set_target_properties(${target} PROPERTIES
      OUTPUT_NAME ${library} EXPORT_NAME ${arg_NAME}${suffix}
      INTERFACE_TINE_LINKAGE ${linkage} COMPATIBLE_INTERFACE_STRING TINE_LINKAGE)
  endforeach()
  set_property(TARGET ${library} PROPERTY TINE_HEADERS ${arg_INCLUDE}/tine)
  set_property(DIRECTORY ${PROJECT_SOURCE_DIR} APPEND PROPERTY TINE_LIBRARIES ${library})

  # nodelete: threads run the library's code until the process ends, so dlclose must leave it mapped.
  # The version script hides what hidden visibility cannot: the standard library's templates.
  set(version_script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  target_link_options(${library} PRIVATE
    LINKER:-z,nodelete LINKER:-Bsymbolic-functions "LINKER:--version-script=${version_script}")
  # The inline fast path is part of the ABI, so the soname changes with each minor release.
  set_target_properties(${library} PROPERTIES LINK_DEPENDS ${version_script}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  if(NOT library STREQUAL "tine")
    target_link_libraries(${library} PUBLIC tine)
    target_link_libraries(${library}_static PUBLIC tine_static)
    # It finds the core beside itself, so a program need not name that.
    set_property(TARGET ${library} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  endif()
endfunction()
