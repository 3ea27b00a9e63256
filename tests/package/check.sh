#!/usr/bin/env bash
# Checks tine as another project meets it.
# usage: check.sh CHECK BUILD_DIR, with the compiler in CXX and, for headers, Boost's in BOOST_INCLUDE
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
source_dir=${here%/tests/package}
build_dir=$(readlink -f "$2")
standards=(17 20)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "$*" >&2
  exit 1
}

cached() {
  sed -n "s/^$1:[A-Z]*=//p" "$build_dir/CMakeCache.txt"
}

# Runs a consumer, having checked that it was linked as intended.
run_consumer() {
  local program=$1 linkage=$2 actual=static
  if [[ $(readelf --dynamic "$program") == *"[libtine.so.$release]"* ]]; then
    actual=shared
  fi
  [[ $actual == "$linkage" ]] || fail "$program is linked $actual, not $linkage"
  [[ $("$program") == "$version" ]] || fail "$program failed, or its headers are not $version"
}

# Of the packages that tine uses inside, static linking needs Abseil and shared linking none.
consume_by_cmake() {
  local prefix=$1 standard=$2
  local -A hides_abseil=([shared]=ON [static]=OFF)
  for linkage in shared static; do
    "$cmake" -S "$here/consumer" -B cmake_build --no-warn-unused-cli -DLINKAGE=$linkage \
      -DCMAKE_PREFIX_PATH="$prefix;$(cached CMAKE_PREFIX_PATH)" -DCMAKE_CXX_STANDARD="$standard" \
      -DCMAKE_DISABLE_FIND_PACKAGE_absl="${hides_abseil[$linkage]}" \
      -DCMAKE_DISABLE_FIND_PACKAGE_{spdlog,fmt}=ON
    "$cmake" --build cmake_build
    run_consumer cmake_build/consumer $linkage
  done
}

consume_by_pkg_config() {
  local libdir=$1/$(cached CMAKE_INSTALL_LIBDIR) standard=$2 flags
  local -x PKG_CONFIG_LIBDIR=$libdir/pkgconfig LD_LIBRARY_PATH=$libdir
  read -ra flags < <(pkg-config --cflags tine-compat)
  "$CXX" -std=c++"$standard" "${flags[@]}" -c "$here/consumer/main.cpp"

  read -ra flags <<<"$(pkg-config --libs tine-compat) $LDFLAGS"
  "$CXX" main.o "${flags[@]}" -o consumer
  run_consumer ./consumer shared

  read -ra flags <<<"$(pkg-config --static --libs tine-compat) $LDFLAGS"
  "$CXX" main.o -Wl,--as-needed -l:libtine_compat.a -l:libtine.a "${flags[@]}" -o consumer
  run_consumer ./consumer static
}

consume() {
  for standard in "${standards[@]}"; do
    consume_by_cmake "$1" "$standard"
    consume_by_pkg_config "$1" "$standard"
  done
}

# An installed tree works after a move, through find_package and pkg-config, shared and static.
check_installed() {
  "$cmake" --install "$build_dir" --prefix "$scratch/first"
  mv first moved
  if grep -rIF -e "$scratch/first" -e "$source_dir/include" -e "$build_dir/" moved; then
    fail "the installed files name the place they came from"
  fi
  cmp {moved/include,"$build_dir"/generated}/tine/detail/built_for.hpp
  consume "$scratch/moved"

  if "$cmake" -S "$here/consumer" -B cmake_build -DLINKAGE=mixed 2>refusal; then
    fail "a program may link both the shared and the static library"
  fi
  grep -q TINE_LINKAGE refusal || fail "mixing failed for another reason: $(<refusal)"
  grep -qF "\"version\": \"$version\"" "$source_dir/vcpkg.json" || fail "vcpkg.json is not $version"
}

# Each public header compiles alone, and all but the Asio adapter need only the standard library.
check_headers() {
  local boost=()
  [[ $BOOST_INCLUDE == /usr/include ]] || boost=(-isystem "$BOOST_INCLUDE")
  for header in "$source_dir"/include/tine/*.hpp; do
    for standard in "${standards[@]}"; do
      # C++20 only adds to what a header gets from others, unless it has parts for C++20 itself.
      if [[ $standard == 20 && $header != */@(tine|asio).hpp ]] && ! grep -q '^#if' "$header"; then
        continue
      fi
      "$CXX" -std=c++"$standard" -Wall -Wextra -Wpedantic -Werror -I"$source_dir/include" \
        "${boost[@]}" -fsyntax-only -MD -MF included -xc++ - <<<"#include <tine/${header##*/}>"
      if [[ $header != */asio.hpp ]] && grep -E '/include/(absl|boost|fmt|spdlog)/' included; then
        fail "$header includes a dependency's header"
      fi
    done
  done
}

# The library exports tine's API, and nothing else.
check_exports() {
  nm --dynamic --defined-only --demangle "$build_dir/src/libtine.so" | cut -d' ' -f3- >exported
  grep -qx 'tine::registry()' exported || fail "tine::registry is not exported"
  if grep -vE '^((typeinfo|typeinfo name|vtable|TLS init function) for )?tine::' exported; then
    fail "these are exported from outside namespace tine"
  fi
  # A name counts as API if a header marks it, or its class, with TINE_API.
  local name
  for name in $(grep -oP '^[^(]*?tine::(detail::)?\K\w+' exported | sort -u); do
    grep -rqPz "TINE_API[^;{(]*\b$name\b" "$source_dir/include" ||
      fail "$name is exported, but no public header declares it"
  done

  if readelf --dynamic "$build_dir/src/libtine.so" | grep -E 'NEEDED.*\[lib(spdlog|fmt)'; then
    fail "libtine.so needs these libraries"
  fi
  # A tine with the old string ABI must link to an Abseil that has the new one.
  if nm --dynamic --undefined-only --demangle "$build_dir"/{src,compat}/libtine*.so |
    grep -E 'absl::.*(abi:cxx11|std::__cxx11::)'; then
    fail "a std::string crosses into these functions of Abseil"
  fi
  # Mangled names give each namespace's length, which tells spdlog from a renamed copy. Only the
  # symbol's own namespace counts: spdlog::logger is a parameter of tine::set_logger.
  nm --defined-only --extern-only "$build_dir/src/libtine.a" | cut -s -d' ' -f3 >archived
  grep -q '^_ZN4tine' archived || fail "libtine.a defines nothing in namespace tine"
  if grep -E '^(DW\.ref\.)?_Z(T[A-Z]|T[hv][n0-9_]+|G[RV])?Z*N[rVKRO]*(5boost|6spdlog|3fmt|8nlohmann)' \
    archived | c++filt; then
    fail "libtine.a defines these, which a static link would merge with the program's own"
  fi
}

configure_parent() {
  "$cmake" -S "$here/parent" -B build --no-warn-unused-cli -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
    -DFETCHCONTENT_SOURCE_DIR_TINE="$source_dir" -DCMAKE_PREFIX_PATH="$(cached CMAKE_PREFIX_PATH)" \
    -DTINE_FETCH_DEPENDENCIES=OFF "$@"
}

expect_parent_left_alone() {
  [[ $("${cmake%cmake}ctest" --test-dir build --show-only) == *"Total Tests: 0" ]] ||
    fail "tine added tests to its parent"
  if ! "$cmake" --install build --prefix "$scratch/unasked" || [[ -e unasked ]]; then
    fail "tine added install rules to its parent"
  fi
}

# As a subproject, tine brings its libraries and leaves the parent alone.
check_subproject() {
  configure_parent
  expect_parent_left_alone
}

# The record in the include folder $1 holds the values $2 and $3, and no other macro.
expect_record() {
  local expected="#define TINE_BUILT_FOR_STDLIB $2"$'\n'"#define TINE_BUILT_WITH_DEBUG_CONTAINERS $3"
  [[ $(grep '^#define' "$1/tine/detail/built_for.hpp") == "$expected" ]] ||
    fail "the record is not $2, $3: $(cat "$1/tine/detail/built_for.hpp")"
}

# The record of the ABI follows each way in which a parent can set flags, and is on the include
# path of whatever links tine.
check_built_for() {
  local generated=$scratch/build/_deps/tine-build/generated
  record_with() {
    configure_parent -DDEFINITIONS= -DOPTIONS= -DCMAKE_CXX_FLAGS= "$@"
    "$cmake" --build build --target tine_built_for
  }
  record_with -DDEFINITIONS=_GLIBCXX_DEBUG
  expect_record "$generated" 1 1
  record_with -DOPTIONS='-fno-lto;-flto;-D_GLIBCXX_USE_CXX11_ABI=0'
  expect_record "$generated" 2 0
  record_with -DCMAKE_CXX_FLAGS='-flto -D_GLIBCXX_DEBUG -D_GLIBCXX_USE_CXX11_ABI=0'
  expect_record "$generated" 2 1
  [[ $(grep '"command".*consumer/main.cpp"' build/compile_commands.json | grep -cF -e "-I$generated") == 2 ]] ||
    fail "the record is not on the include path of both consumers"
}

# The same from the checkout's last commit, through git, and built. It compiles tine again.
check_fetched() {
  for standard in "${standards[@]}"; do
    "$cmake" -S "$here/parent" -B build -DCMAKE_CXX_STANDARD="$standard" -DTINE_FETCH_DEPENDENCIES=OFF \
      -DTINE_URL="file://$source_dir" -DTINE_COMMIT="$(git -C "$source_dir" rev-parse HEAD)"
    "$cmake" --build build
    run_consumer build/consumer shared
    run_consumer build/static_consumer static
  done
  expect_parent_left_alone
}

# The examples of release 0.1.0, with their own CMake files, build and pass against an installed tine.
check_first_releases_examples() {
  "$cmake" --install "$build_dir" --prefix "$scratch/prefix"
  git -C "$source_dir" archive 55f747d cmake docs/examples tests/asio | tar -x
  cp "$here/old_examples/CMakeLists.txt" .
  "$cmake" -B build -DCMAKE_PREFIX_PATH="$scratch/prefix"
  "$cmake" --build build
  "${cmake%cmake}ctest" --test-dir build --no-tests=error --output-on-failure --timeout 120
}

source "$here/deb.sh"
source "$here/dependencies.sh"

cmake=$(cached CMAKE_COMMAND)
version=$(cached CMAKE_PROJECT_VERSION)
release=${version%.*}
export CXX=${CXX:-c++} LDFLAGS
LDFLAGS=$(cached CMAKE_EXE_LINKER_FLAGS)
"check_$1"
