# The checks of where Abseil, spdlog and nlohmann-json come from. check.sh sources this file.
# No check may use the network: each turns downloads off, or names local archives.

uninstalled=(-DCMAKE_DISABLE_FIND_PACKAGE_{absl,spdlog,nlohmann_json}=ON)

# Prints the command in build/ that compiles the file whose path ends with $1.
command_for() {
  grep -m1 "\"command\".*$1\"" build/compile_commands.json || fail "nothing compiles $1"
}

expect_flag() {
  [[ $(command_for "$1") == *"$2"* ]] || fail "$1 is compiled without $2"
}

# Runs a command that must fail, and say $1.
expect_refusal() {
  if "${@:2}" >refusal 2>&1; then
    fail "this succeeded, where '$1' was expected: ${*:2}"
  fi
  [[ $(tr -s ' \n' ' ' <refusal) == *"$1"* ]] || fail "'$1' is not in: $(<refusal)"
}

# Prints the options that make tine download the dependency $1 from the file $2.
archive_options() {
  echo "-DTINE_$1_ARCHIVE=$2"
  echo "-DTINE_$1_SHA256=$(sha256sum <"$2" | cut -d' ' -f1)"
}

# The parent's targets win over installed packages, and its static Abseil can go into libtine.so.
check_provided() {
  local provided=-DPROVIDED="$here/stand_ins/abseil;$here/stand_ins/headers"
  configure_parent "$provided"
  for flag in "-isystem $here/stand_ins/abseil" /parents_{spdlog,fmt,nlohmann_json} \
    -DSPDLOG_FMT_EXTERNAL; do
    expect_flag unity_trace_cxx.cxx "$flag"
  done
  expect_flag /base.cpp -fPIC
  [[ $(command_for /unused.cpp) != *-fPIC* ]] || fail "tine changed a library that it does not link"

  # The static libraries are installed only if the parent installs Abseil.
  local rules=build/_deps/tine-build/cmake_install.cmake
  configure_parent -DTINE_INSTALL=ON
  grep -q 'libtine\.so' $rules || fail "TINE_INSTALL does not install libtine.so"
  ! grep -q 'libtine\.a' $rules || fail "libtine.a is installed without its Abseil"
  expect_refusal "Set ABSL_ENABLE_INSTALL" configure_parent -DBUILD_SHARED_LIBS=ON
  configure_parent -DABSL_ENABLE_INSTALL=ON
  grep -q 'libtine\.a' $rules || fail "libtine.a is not installed, though Abseil is"

  expect_refusal "needs Abseil 20220623" configure_parent -DABSENT_PART=any_invocable
}

# An installed Abseil that cannot go into a shared library is refused, and one that can is taken.
check_archived() {
  local position_independent
  for position_independent in OFF ON; do
    "$cmake" -S "$here/stand_ins/abseil" -B abseil -DABSL_ENABLE_INSTALL=ON -DCMAKE_CXX_FLAGS=-fno-pie \
      -DCMAKE_EXE_LINKER_FLAGS=-no-pie -DCMAKE_POSITION_INDEPENDENT_CODE=$position_independent \
      -DCMAKE_INSTALL_PREFIX="$scratch/$position_independent"
    "$cmake" --build abseil --target install
  done
  expect_refusal "not position-independent" configure_parent -Dabsl_DIR="$scratch/OFF/lib/cmake/absl"
  configure_parent -Dabsl_DIR="$scratch/ON/lib/cmake/absl"
}

# What is missing is downloaded and verified, and leaves the parent alone.
check_downloaded() {
  local options
  mkdir -p headers/include
  touch headers/include/header.h
  tar -czf headers.tar.gz headers
  tar -czf abseil.tar.gz -C "$here/stand_ins" abseil
  mapfile -t options < <(archive_options ABSEIL "$scratch/abseil.tar.gz"
    archive_options SPDLOG "$scratch/headers.tar.gz"
    archive_options NLOHMANN_JSON "$scratch/headers.tar.gz")

  configure_parent "${options[@]}" -DTINE_FETCH_DEPENDENCIES=ON
  ! compgen -G 'build/_deps/tine_*' || fail "an installed package was downloaded"
  expect_refusal "tine needs Abseil" configure_parent "${uninstalled[@]}"
  expect_refusal "does not match expected value" \
    configure_parent -DTINE_FETCH_DEPENDENCIES=ON -DTINE_ABSEIL_SHA256=

  configure_parent "${options[@]}" -DTINE_FETCH_DEPENDENCIES=ON -DBUILD_SHARED_LIBS=ON \
    -DABSL_BUILD_TESTING=ON -DABSL_ENABLE_INSTALL=ON
  for flag in /tine_{abseil-src,spdlog-src/include,nlohmann_json-src/include}; do
    expect_flag unity_trace_cxx.cxx "$flag"
  done
  expect_flag /base.cpp -fPIC
  "$cmake" --build build --target absl_base
  compgen -G 'build/_deps/tine-build/abseil/libabsl_base.a' || fail "Abseil is not static"
  expect_parent_left_alone
}

# The next two compile tine and Abseil, from Debian's source archives in the folder SOURCE_ARCHIVES.

# A parent that builds all of tine's dependencies, Abseil as static libraries without -fPIC.
check_built_by_parent() {
  local name
  for name in abseil fmtlib spdlog nlohmann-json3; do
    mkdir $name
    tar -xf "$SOURCE_ARCHIVES/$name"_*.orig.tar.* -C $name --strip-components=1
  done
  configure_parent -DPROVIDED="$scratch/abseil;$scratch/fmtlib;$scratch/spdlog;$scratch/nlohmann-json3" \
    -DSPDLOG_FMT_EXTERNAL=ON -DCMAKE_BUILD_TYPE=None -DTINE_WARNINGS_AS_ERRORS=ON
  "$cmake" --build build
  run_consumer build/consumer shared
  run_consumer build/static_consumer static
  ! readelf --dynamic build/_deps/tine-build/src/libtine.so | grep libabsl ||
    fail "libtine.so uses the installed Abseil"
}

# A tine that downloaded everything installs a shared library that needs none of it.
check_built_from_downloads() {
  # Debian removes the fmt that spdlog bundles, and repacks Abseil. Its nlohmann-json is the
  # upstream archive, so that one is held to the pinned hash.
  local options
  mkdir -p spdlog/include/spdlog/fmt/bundled
  tar -xf "$SOURCE_ARCHIVES"/spdlog_*.orig.tar.* -C spdlog --strip-components=1
  tar -xf "$SOURCE_ARCHIVES"/fmtlib_*.orig.tar.* -C spdlog/include/spdlog/fmt/bundled \
    --strip-components=3 --wildcards '*/include/fmt/*.h'
  tar -czf spdlog.tar.gz spdlog
  mapfile -t options < <(archive_options ABSEIL "$SOURCE_ARCHIVES"/abseil_*.orig.tar.*
    archive_options SPDLOG "$scratch/spdlog.tar.gz"
    echo -DTINE_NLOHMANN_JSON_ARCHIVE="$(echo "$SOURCE_ARCHIVES"/nlohmann-json3_*.orig.tar.*)")
  local configure=("$cmake" -S "$source_dir" -B build "${options[@]}" "${uninstalled[@]}"
    -DCMAKE_BUILD_TYPE=None -DCMAKE_INSTALL_LIBDIR=lib -DTINE_WARNINGS_AS_ERRORS=ON)
  expect_refusal "benchmarks need Abseil to be installed" "${configure[@]}"
  "${configure[@]}" -DTINE_BUILD_TESTS=OFF -DTINE_BUILD_EXAMPLES=OFF
  "$cmake" --build build
  "$cmake" --install build --prefix "$scratch/prefix"
  rm -r build
  ! find prefix -type f | grep -vE '/(include/tine/|cmake/tine/|pkgconfig/tine|lib/tine/|libtine\w*\.so)' ||
    fail "these should not be installed"
  ! readelf --dynamic prefix/lib/*.so | grep -E 'lib(absl|fmt|spdlog)' || fail "these are needed"

  local consumer=("$cmake" -S "$here/consumer" -B consumer -DCMAKE_PREFIX_PATH="$scratch/prefix")
  "${consumer[@]}" -DLINKAGE=shared
  "$cmake" --build consumer
  run_consumer consumer/consumer shared
  expect_refusal "has no static libraries" "${consumer[@]}" -DLINKAGE=static
}
