# Takes the place of an earlier release's top file, to build its examples against an installed tine.
cmake_minimum_required(VERSION 3.22)
project(old_examples LANGUAGES CXX)

find_package(tine 0.1 REQUIRED COMPONENTS prometheus)
find_package(Python3 REQUIRED)

set(TINE_BUILD_TESTS ON)
include(cmake/warnings.cmake)
include(cmake/precompile.cmake)

enable_testing()
add_subdirectory(docs/examples)
add_test(NAME indexer COMMAND indexer ${PROJECT_SOURCE_DIR}/docs/examples)
