# One runner per peer, for bench.py to drive. A peer that is not found is left out, and the report
# says so.
find_package(Threads REQUIRED)
find_package(absl REQUIRED)
include(peers.cmake)

# A short loop that straddles two cache lines can take twice as long, and where each runner's fall
# would otherwise be the linker's luck.
add_compile_options(-falign-functions=64 -falign-loops=64)

# Vectorised and unrolled for this CPU, as the JVM's is. Every other runner shares it.
add_library(matrix_leaf STATIC works/matrix_leaf.cpp)
tine_strict(matrix_leaf)
target_include_directories(matrix_leaf PUBLIC .)
target_compile_options(matrix_leaf PRIVATE -O3 -march=native -funroll-loops -fPIC)

add_library(bench_harness STATIC
  harness/harness.cpp harness/main.cpp harness/process.cpp
  programs/fan_out.cpp programs/particles.cpp programs/spatial_index.cpp
  works/balanced_tree.cpp works/kernels.cpp works/switching.cpp works/tally.cpp)
tine_strict(bench_harness)
target_include_directories(bench_harness PUBLIC .)
target_compile_definitions(bench_harness PUBLIC
  BENCH_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  BENCH_TINE="tine ${PROJECT_VERSION}, $<CONFIG> build")
target_link_libraries(bench_harness PUBLIC Threads::Threads matrix_leaf
  PRIVATE absl::flags absl::flags_parse absl::strings)
# Units of their own at -O3, so that no runner's inlining changes the work.
set_source_files_properties(works/kernels.cpp works/switching.cpp PROPERTIES COMPILE_OPTIONS -O3)

function(add_runner name)
  add_executable(run_${name} runners/${name}.cpp)
  tine_strict(run_${name})
  target_link_libraries(run_${name} PRIVATE bench_harness ${ARGN})
endfunction()

add_subdirectory(call_shapes)
add_subdirectory(diagnosis)

add_runner(tine tine::tine)
add_runner(tine_switching tine::tine)
add_runner(tine_compat tine::compat)
add_runner(tine_service tine::tine absl::cleanup)
add_runner(tine_probes tine::tine)
add_runner(tine_isolation tine::tine)
add_runner(std_async)
add_runner(serial)
target_compile_options(run_serial PRIVATE -fno-optimize-sibling-calls)

if(TARGET peer::folly)
  add_runner(folly peer::folly)
endif()

if(TARGET TBB::tbb)
  add_runner(tbb TBB::tbb)
endif()

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  add_runner(openmp OpenMP::OpenMP_CXX)
  target_compile_definitions(run_openmp PRIVATE
    BENCH_OPENMP="OpenMP of ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
endif()

# The same code from the same compiler, so that only the runtime differs.
if(OpenMP_CXX_FOUND AND TARGET peer::llvm_openmp)
  add_executable(run_llvm_openmp runners/openmp.cpp)
  tine_strict(run_llvm_openmp)
  target_link_libraries(run_llvm_openmp PRIVATE bench_harness peer::llvm_openmp)
endif()

find_package(Boost CONFIG QUIET)
if(Boost_FOUND)
  add_runner(asio Boost::headers)
endif()

find_path(TASKFLOW_INCLUDE_DIR taskflow/core/task_group.hpp
  HINTS ENV TASKFLOW_ROOT ${peers_prefix} ENV CONDA_PREFIX PATH_SUFFIXES include)
if(TASKFLOW_INCLUDE_DIR)
  add_runner(taskflow)
  target_include_directories(run_taskflow SYSTEM PRIVATE ${TASKFLOW_INCLUDE_DIR})
else()
  # Lint wants every source in some target.
  add_library(taskflow_absent OBJECT EXCLUDE_FROM_ALL runners/taskflow.cpp)
endif()

# Rayon is built offline, from the crates that Debian's packages install, by the Rust on PATH.
set(crates /usr/share/cargo/registry)
file(GLOB rayon_crate ${crates}/rayon-1.*)
find_program(CARGO_PROGRAM cargo)
find_program(RUSTC_PROGRAM rustc)
if(rayon_crate AND CARGO_PROGRAM AND RUSTC_PROGRAM)
  configure_file(rayon/Cargo.toml.in rayon/Cargo.toml @ONLY)
  file(GLOB rust_sources CONFIGURE_DEPENDS rayon/src/*.rs)
  execute_process(COMMAND ${RUSTC_PROGRAM} --version
    OUTPUT_VARIABLE rustc_version OUTPUT_STRIP_TRAILING_WHITESPACE)
  cmake_path(GET rayon_crate FILENAME rayon_version)
  add_custom_command(OUTPUT rayon/target/release/run_rayon
    COMMAND ${CMAKE_COMMAND} -E env RUSTC=${RUSTC_PROGRAM}
      RUSTFLAGS=-Clink-arg=$<TARGET_FILE:matrix_leaf>
      "BENCH_RAYON=${rayon_version}, ${rustc_version}"
      ${CARGO_PROGRAM} build --release --offline --quiet --target-dir target
      --config "source.crates-io.replace-with='debian'"
      --config "source.debian.directory='${crates}'"
    WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/rayon
    DEPENDS matrix_leaf ${rust_sources} rayon/Cargo.toml.in VERBATIM)
  add_custom_target(rayon_runner ALL DEPENDS rayon/target/release/run_rayon)
endif()

find_package(Java 17 QUIET COMPONENTS Development)
if(Java_FOUND)
  include(UseJava)
  file(GLOB java_sources CONFIGURE_DEPENDS jdk/*.java)
  add_jar(run_jdk ${java_sources} ENTRY_POINT Runner)
endif()

add_executable(parallelism parallelism.cpp)
tine_strict(parallelism)
target_link_libraries(parallelism PRIVATE tine::tine absl::str_format)
