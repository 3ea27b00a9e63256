# The legs of ./dev matrix. ./dev sources this file, and lends it need, configure, launch and die.

source tests/matrix/dependencies.sh
source tests/matrix/musl/toolchain.sh

all_legs=(gcc clang conda libcxx musl aarch64 package builds)
core_tests=(internals_tests platform_tests structured_tests allocation_tests stealing_tests)

# Builds a preset and runs its tests. With the names of test programs, only those.
build_and_test() {
  local preset=$1 programs=("${@:2}") pattern
  pattern=$(IFS='|' && echo "${programs[*]:-.*}")
  configure "$preset"
  compiling cmake --build "build/$preset" --target "${programs[@]:-all}" -- -k 0
  launch "$preset" ctest --test-dir "build/$preset" --tests-regex "^($pattern)\$" \
    --no-tests=error --output-on-failure --timeout 600 --parallel "$CMAKE_BUILD_PARALLEL_LEVEL"
}

# Builds the libraries alone in build/$1, with the CMake options that follow, and installs them in
# build/$1/prefix.
install_libraries() {
  cmake --preset release -B "build/$1" -DTINE_BUILD_TESTS=OFF -DCMAKE_INSTALL_LIBDIR=lib "${@:2}"
  cmake --build "build/$1"
  cmake --install "build/$1" --prefix "$root/build/$1/prefix"
}

# Runs the named checks of tests/builds/check.sh on what install_libraries made in build/$1.
check_users_builds() {
  local check
  for check in "${@:2}"; do
    bash tests/builds/check.sh "$check" "build/$1/prefix/lib"
    echo "matrix: $check holds with ${CXX:-c++}"
  done
}

leg_gcc() {
  CI=true run_test release
  CI=true run_test tsan
  CI=true run_test asan
}

leg_clang() {
  need_test_tools clang-19 libclang-rt-19-dev
  build_and_test clang
}

leg_conda() {
  need_test_tools
  if [[ ! -d build/conda-env ]]; then
    command -v micromamba >/dev/null || die "the conda leg needs micromamba on the PATH"
    micromamba create --yes --quiet --prefix "$root/build/conda-env" \
      --override-channels --channel conda-forge \
      gxx_linux-64 libboost-devel libabseil spdlog nlohmann_json prometheus-cpp gtest python=3.12
  fi
  build_and_test conda
  install_libraries builds
  CXXFLAGS="-isystem $root/build/conda-env/include" check_users_builds builds own_spdlog own_asio
}

leg_libcxx() {
  need_test_tools clang-19 libc++-19-dev libc++abi-19-dev libclang-rt-19-dev
  # The checks of users' builds take a compiler's name alone, so the flag goes into a command.
  mkdir -p build/libcxx-root/bin
  printf '#!/bin/sh\nexec clang++-19 -stdlib=libc++ "$@"\n' >build/libcxx-root/bin/c++
  chmod +x build/libcxx-root/bin/c++
  build_dependencies libcxx
  build_and_test libcxx
}

leg_musl() {
  need_test_tools
  build_musl_toolchain "$root/build/musl-root"
  build_dependencies musl
  build_and_test musl
}

leg_aarch64() {
  need cmake ninja-build pkg-config python3 g++-aarch64-linux-gnu qemu-user
  unpack_arm64_libraries
  # Under qemu-user, /proc shows the host's system call numbers, so no wait looks like a futex's.
  GTEST_FILTER='-thread_probe.*:a_convoy.*' build_and_test aarch64 "${core_tests[@]}"
}

# What takes too long for ctest: see tests/package/check.sh.
leg_package() {
  need_toolchain prometheus-cpp-dev git dpkg-dev file lintian debian-archive-keyring
  download_source_archives
  cmake --preset release -B build/package -DTINE_BUILD_TESTS=OFF -DCMAKE_INSTALL_PREFIX=/usr
  cmake --build build/package
  for check in deb fetched first_releases_examples built_by_parent built_from_downloads; do
    SOURCE_ARCHIVES=$root/build/source-archives CMAKE_GENERATOR=Ninja \
      bash tests/package/check.sh $check build/package
  done
  install_libraries old-string-abi -DCMAKE_CXX_FLAGS=-D_GLIBCXX_USE_CXX11_ABI=0
  check_users_builds old-string-abi old_string_abi
}

# The users' builds that take too long for ctest: see tests/builds/check.sh.
leg_builds() {
  need_toolchain clang-19 libc++-19-dev libclang-rt-19-dev valgrind
  install_libraries builds
  CXX=g++ check_users_builds builds mistakes each_restriction leak_sanitizer valgrind
  CXX=clang++-19 check_users_builds builds mistakes libcxx thread_sanitizer address_sanitizer
  # That test fills its stack by design, which can take more frames than ThreadSanitizer can hold.
  GTEST_FILTER='-coroutines.a_chain_of_frames_whose_members_wait_*' TSAN_OPTIONS=halt_on_error=1 \
    build_and_test user-tsan futures_tests structured_tests
}

run_legs() {
  local leg
  for leg in "$@"; do
    [[ " ${all_legs[*]} " == *" ${leg,,} "* ]] || die "no leg '$leg'; there are: ${all_legs[*]}"
  done
  for leg in "${@:-${all_legs[@]}}"; do
    "leg_${leg,,}"
    echo "matrix: ${leg,,} passed"
  done
}
