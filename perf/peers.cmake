# Finds the peers that ./dev installs from conda-forge, or else the system's own. It defines those
# of TBB::tbb, peer::llvm_openmp and peer::folly that it finds.
set(TINE_CONDA_PEERS "" CACHE PATH "The folder that holds the conda prefixes peers and folly")
if(TINE_CONDA_PEERS)
  set(peers_prefix ${TINE_CONDA_PEERS}/peers)
  set(folly_prefix ${TINE_CONDA_PEERS}/folly)
endif()

# Sets `result` to the version of `package` in the conda prefix `prefix`, or to nothing.
function(conda_version result prefix package)
  set(record "")
  if(prefix)
    file(GLOB record RELATIVE ${prefix}/conda-meta ${prefix}/conda-meta/${package}-[0-9]*.json)
  endif()
  string(REGEX MATCH "[0-9][0-9.]*" version "${record}")
  set(${result} "${version}" PARENT_SCOPE)
endfunction()

conda_version(tbb_version "${peers_prefix}" tbb-devel)
if(tbb_version)
  set(TBB_DIR ${peers_prefix}/lib/cmake/TBB)
endif()
find_package(TBB CONFIG QUIET)
if(TBB_FOUND AND tbb_version)
  # conda-forge's libraries need its libstdc++, which is newer than the system's.
  target_link_libraries(TBB::tbb INTERFACE ${peers_prefix}/lib/libstdc++.so.6)
endif()

# LLVM's runtime also has the entry points that GCC's code calls.
conda_version(llvm_version "${peers_prefix}" llvm-openmp)
if(llvm_version)
  set(llvm_runtime ${peers_prefix}/lib/libomp.so)
else()
  file(GLOB llvm_runtimes /usr/lib/llvm-*/lib/libomp.so)
  list(POP_BACK llvm_runtimes llvm_runtime)
  string(REGEX MATCH "[0-9]+" llvm_version "${llvm_runtime}")
endif()
if(llvm_version)
  add_library(peer::llvm_openmp INTERFACE IMPORTED)
  target_compile_options(peer::llvm_openmp INTERFACE -fopenmp)
  target_compile_definitions(peer::llvm_openmp INTERFACE
    BENCH_OPENMP="OpenMP of LLVM ${llvm_version}")
  target_link_libraries(peer::llvm_openmp INTERFACE ${llvm_runtime})
endif()

conda_version(folly_version "${folly_prefix}" folly)
if(folly_version)
  add_library(peer::folly INTERFACE IMPORTED)
  target_include_directories(peer::folly INTERFACE ${folly_prefix}/include)
  target_compile_definitions(peer::folly INTERFACE
    GLOG_USE_GLOG_EXPORT BENCH_FOLLY="Folly ${folly_version}")
  # Folly is tuned for jemalloc, which one of conda-forge's two builds comes with.
  foreach(library libfolly.so libglog.so libgflags.so libfmt.so libjemalloc.so libstdc++.so.6)
    if(EXISTS ${folly_prefix}/lib/${library})
      target_link_libraries(peer::folly INTERFACE ${folly_prefix}/lib/${library})
    endif()
  endforeach()
endif()
