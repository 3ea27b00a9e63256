# Makes a C++ compiler for musl, like Alpine's: GCC with libstdc++. Debian has musl only for C, so
# libstdc++ is built from GCC's source package. legs.sh sources this file.

# Writes the command $1, which runs the GCC driver $2 for musl, with the options that follow.
write_musl_driver() {
  local prefix=${1%/bin/*}
  printf '#!/bin/sh\nexec %s"$@"\n' "$(printf '%q ' "${@:2}" -specs "$prefix/specs" \
    -B "$prefix/lib" -idirafter "$prefix/kernel")" >"$1"
  chmod +x "$1"
}

# Writes $1/specs: Debian's for musl, with what exceptions need, and with the C headers after the
# C++ ones, which include them.
write_musl_specs() {
  sed -e 's/-isystem/-idirafter/g' -e "s|^-dynamic-linker|--eh-frame-hdr -rpath $1/lib &|" \
    "/usr/lib/$(uname -m)-linux-musl/musl-gcc.specs" >"$1/specs"
}

# Puts musl-gcc, musl-g++ and their libraries in the folder $1.
build_musl_toolchain() {
  local prefix=$1 work=$1/work machine release
  machine=$(uname -m)
  release=$(g++ -dumpversion)
  need musl-dev make xz-utils "gcc-$release-source"
  [[ ! -x $prefix/bin/musl-g++ ]] || return 0
  rm -rf "$prefix"
  mkdir -p "$prefix"/{bin,kernel,lib} "$work"/{source,libgcc,libstdc++-v3}
  ln -s /usr/include/{linux,asm-generic,"$machine-linux-gnu/asm"} "$prefix/kernel"
  write_musl_specs "$prefix"
  write_musl_driver "$prefix/bin/musl-gcc" gcc
  "$prefix/bin/musl-gcc" -O2 -fPIC -c tests/matrix/musl/find_object.c -o "$work/find_object.o"
  cp "$(gcc -print-file-name=libgcc_eh.a)" "$prefix/lib"
  ar rs "$prefix/lib/libgcc_eh.a" "$work/find_object.o"

  tar -xf /usr/src/gcc-"$release"/gcc-*.tar.xz -C "$work/source" --strip-components=1 \
    --exclude=gcc/testsuite
  cp "$work/source/libgcc/gthr-posix.h" "$work/libgcc/gthr-default.h"
  # Without a C++ library yet, the C driver compiles and links C++. libtool would link a shared
  # library without the unwinder, so that is made from the static one.
  (cd "$work/libstdc++-v3" &&
    ../source/libstdc++-v3/configure --quiet --build="$machine-linux-gnu" \
      --host="$machine-linux-musl" --prefix="$prefix" --with-gxx-include-dir="$prefix/c++" \
      --disable-{multilib,nls,libstdcxx-pch,shared} CC="$prefix/bin/musl-gcc" \
      CXX="$prefix/bin/musl-gcc" CFLAGS="-O1 -fPIC" CXXFLAGS="-O1 -fPIC" &&
    make --silent LIBTOOLFLAGS=--silent --jobs "$CMAKE_BUILD_PARALLEL_LEVEL" install \
      toolexeclibdir="$prefix/lib") >&2
  "$prefix/bin/musl-gcc" -shared -Wl,-soname,libstdc++.so.6 -o "$prefix/lib/libstdc++.so.6" \
    -Wl,--whole-archive "$prefix/lib/libstdc++.a" -Wl,--no-whole-archive
  ln -s libstdc++.so.6 "$prefix/lib/libstdc++.so"
  write_musl_driver "$prefix/bin/musl-g++" g++ -static-libgcc \
    -isystem "$prefix/c++" -isystem "$prefix/c++/$machine-linux-musl"
  rm -r "$work"
}
