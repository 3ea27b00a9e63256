# The legs of ./dev matrix. ./dev sources this file, and lends it need, configure and die.

all_legs=(gcc clang conda aarch64 package)
core_tests=(internals_tests platform_tests structured_tests allocation_tests stealing_tests)

# Builds a preset and runs its tests. With the names of test programs, only those.
build_and_test() {
  local preset=$1 programs=("${@:2}") pattern
  pattern=$(IFS='|' && echo "${programs[*]:-.*}")
  configure "$preset"
  cmake --build "build/$preset" --target "${programs[@]:-all}" -- -k 0
  ctest --test-dir "build/$preset" --tests-regex "^($pattern)\$" --no-tests=error \
    --output-on-failure --timeout 600 --parallel "$CMAKE_BUILD_PARALLEL_LEVEL"
}

# Unpacks Debian's arm64 packages of tine's dependencies, with package lists of its own, so that the
# system gains no second architecture. The C and C++ libraries come with the cross compiler.
unpack_arm64_libraries() {
  [[ ! -d build/aarch64-root ]] || return 0
  local work=$root/build/aarch64-apt
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State="$work" -o Dir::State::status=/dev/null -o Dir::Cache="$work"
    -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)")
  mkdir -p "$work"/{lists,archives}/partial
  "${apt[@]}" update || true # As in need.
  "${apt[@]}" install --download-only --no-install-recommends \
    libabsl-dev libboost-dev libgtest-dev libspdlog-dev nlohmann-json3-dev
  for deb in "$work"/archives/{libabsl,libboost,libfmt,libgtest,libspdlog,nlohmann}*.deb; do
    dpkg-deb --extract "$deb" "$work/root"
  done
  mv "$work/root" build/aarch64-root
  rm -r "$work"
}

# Downloads the sources in Debian 13, whose Abseil, spdlog and nlohmann-json are the releases that
# cmake/dependencies.cmake pins. It too has package lists of its own.
download_source_archives() {
  [[ ! -d build/source-archives ]] || return 0
  local work=$root/build/source-apt keys=/usr/share/keyrings/debian-archive-keyring.gpg
  local apt=(apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=-
    -o Dir::State="$work" -o Dir::Cache="$work"
    -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)")
  mkdir -p "$work"/{lists/partial,sources}
  echo "deb-src [signed-by=$keys] http://deb.debian.org/debian trixie main" >"$work/sources.list"
  "${apt[@]}" update
  (cd "$work/sources" &&
    "${apt[@]}" source --download-only --tar-only abseil fmtlib nlohmann-json3 spdlog)
  mv "$work/sources" build/source-archives
  rm -r "$work"
}

leg_gcc() {
  CI=true run_test release
}

leg_clang() {
  need_toolchain clang-19 libclang-rt-19-dev prometheus-cpp-dev spin
  unpack_prometheus
  build_and_test clang
  TSAN_OPTIONS=halt_on_error=1 build_and_test clang-tsan structured_tests
}

leg_conda() {
  need cmake ninja-build pkg-config python3 spin
  unpack_prometheus
  if [[ ! -d build/conda-env ]]; then
    command -v micromamba >/dev/null || die "the conda leg needs micromamba on the PATH"
    micromamba create --yes --quiet --prefix "$root/build/conda-env" \
      --override-channels --channel conda-forge \
      gxx_linux-64 libboost-devel libabseil spdlog nlohmann_json prometheus-cpp gtest
  fi
  build_and_test conda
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
  for check in deb fetched built_by_parent built_from_downloads; do
    SOURCE_ARCHIVES=$root/build/source-archives CMAKE_GENERATOR=Ninja \
      bash tests/package/check.sh $check build/package
  done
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
