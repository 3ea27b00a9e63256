# Provides the targets of the libraries that tine is built from. For each it takes the parent
# project's target, or else an installed package, or else a release that it downloads.
include(${CMAKE_CURRENT_LIST_DIR}/download.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/position-independence.cmake)

# The parts of Abseil that tine's libraries link.
set(tine_abseil_targets absl::any_invocable absl::cleanup absl::function_ref absl::hash
  absl::inlined_vector absl::strings absl::str_format absl::time)

# Adds the parts that tine links to the build, as static libraries. These settings end with the
# function, and EXCLUDE_FROM_ALL keeps the rest from being built or installed.
function(tine_build_abseil source_dir)
  set(ABSL_BUILD_TESTING OFF)
  set(ABSL_ENABLE_INSTALL OFF)
  set(ABSL_PROPAGATE_CXX_STD ON)
  set(BUILD_SHARED_LIBS OFF)
  set(BUILD_TESTING OFF)
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  set(CMAKE_UNITY_BUILD OFF)
  add_subdirectory(${source_dir} ${PROJECT_BINARY_DIR}/abseil EXCLUDE_FROM_ALL)
endfunction()

# Only tine's folders see an imported target, so the parent may still define one of this name.
function(tine_import_headers target source_dir)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${source_dir}/include)
endfunction()

find_package(Threads REQUIRED)

# An installed static library can be linked only where Abseil is installed too.
set(tine_abseil_is_installed TRUE)
if(NOT TARGET absl::strings)
  find_package(absl QUIET)
endif()
if(NOT TARGET absl::strings)
  tine_download(Abseil tine_source_dir
    URL https://github.com/abseil/abseil-cpp/releases/download/20240722.0/abseil-cpp-20240722.0.tar.gz
    SHA256 f50e5ac311a81382da7fa75b97310e4b9006474f9560ac46f54a9967f07d4ae3)
  tine_build_abseil(${tine_source_dir})
  set(tine_abseil_is_installed FALSE)
elseif(NOT TARGET absl::any_invocable)
  message(FATAL_ERROR "tine needs Abseil 20220623 or later, and this one is older. To download a "
    "release in place of an installed one, configure with -DCMAKE_DISABLE_FIND_PACKAGE_absl=ON.")
endif()
get_target_property(tine_abseil_is_imported absl::strings IMPORTED)
if(tine_abseil_is_imported)
  tine_require_position_independence(Abseil ${tine_abseil_targets})
else()
  tine_make_position_independent(Abseil ${tine_abseil_targets})
  if(NOT ABSL_ENABLE_INSTALL)
    set(tine_abseil_is_installed FALSE)
  endif()
endif()

if(NOT TARGET spdlog::spdlog)
  find_package(spdlog QUIET)
endif()
if(NOT TARGET spdlog::spdlog)
  tine_download(spdlog tine_source_dir
    URL https://github.com/gabime/spdlog/archive/refs/tags/v1.15.2.tar.gz
    SHA256 7a80896357f3e8e920e85e92633b14ba0f229c506e6f978578bdc35ba09e9a5d)
  tine_import_headers(spdlog::spdlog ${tine_source_dir})
endif()

if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.9 QUIET)
endif()
if(NOT TARGET nlohmann_json::nlohmann_json)
  tine_download(nlohmann_json tine_source_dir
    URL https://github.com/nlohmann/json/archive/refs/tags/v3.11.3.tar.gz
    SHA256 0d8ef5af7f9794e3263480193c491549b2ba6cc74bb018906202ada498a79406)
  tine_import_headers(nlohmann_json::nlohmann_json ${tine_source_dir})
endif()

# Optional, so never downloaded.
if(NOT TARGET prometheus-cpp::core)
  find_package(prometheus-cpp CONFIG QUIET)
endif()
if(TARGET prometheus-cpp::core)
  tine_make_position_independent(prometheus-cpp prometheus-cpp::core)
endif()
