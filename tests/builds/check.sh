#!/usr/bin/env bash
# Builds a user's program with the user's flags against an installed tine, and runs it.
# usage: check.sh CHECK LIBDIR, with the compiler in CXX, and any flags in CXXFLAGS and LDFLAGS
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
libdir=$(readlink -f "$2")
export PKG_CONFIG_LIBDIR=$libdir/pkgconfig
includedir=$(pkg-config --variable=includedir tine)
read -ra compiler <<<"${CXX:-c++} ${CXXFLAGS:-} $(pkg-config --cflags tine-compat)"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "$*" >&2
  exit 1
}

# Compiles programs/$1.cpp with the flags that follow, and links it as $1.shared and $1.static.
build() {
  local name=$1 flags=("${@:2}") libraries
  "${compiler[@]}" -Wall -Wextra -Werror "${flags[@]}" -c "$here/programs/$name.cpp"
  read -ra libraries <<<"$(pkg-config --libs tine-compat) ${LDFLAGS:-}"
  "${compiler[@]}" "${flags[@]}" -w "$name.o" "${libraries[@]}" -Wl,-rpath,"$libdir" -o "$name.shared"
  read -ra libraries <<<"$(pkg-config --static --libs tine-compat) ${LDFLAGS:-}"
  "${compiler[@]}" "${flags[@]}" -w "$name.o" -Wl,--as-needed -l:libtine_compat.a -l:libtine.a \
    "${libraries[@]}" -o "$name.static"
}

# GCC's sanitizers cannot start where the kernel randomises more than 28 address bits.
launcher=(timeout 120)
if setarch -R true 2>/dev/null; then
  launcher+=(setarch -R)
fi

# Builds as build does, and runs both programs.
expect_to_work() {
  build "$@"
  for linkage in shared static; do
    "${launcher[@]}" "./$1.$linkage" 2>"$linkage.log" ||
      fail "$* ended with status $?, linked $linkage: $(<"$linkage.log")"
  done
}

# Runs a command that must fail, and print a line that matches $1.
expect_report() {
  if "${@:2}" >report 2>&1; then
    fail "this succeeded, where '$1' was expected: ${*:2}"
  fi
  grep -qE -e "$1" report || fail "'$1' is not in: $(<report)"
}

# The header $2 refuses the flags that follow, with an error that matches $1.
expect_refusal() {
  expect_report "error.*$1" "${compiler[@]}" -std=c++17 "${@:3}" -E -o /dev/null -xc++ - \
    <<<"#include <$2>"
}

source "$here/flags.sh"
source "$here/checkers.sh"
source "$here/neighbours.sh"

check_mistakes() {
  python3 "$here/mistakes.py" "${compiler[@]}"
}

check_some_mistakes() {
  python3 "$here/mistakes.py" --sample "${compiler[@]}"
}

"check_$1"
