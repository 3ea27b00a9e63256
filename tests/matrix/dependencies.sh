# tine's dependencies, for the toolchains that the system has none for. legs.sh sources this file.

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
# cmake/dependencies.cmake pins, and its Boost headers. It too has package lists of its own.
download_source_archives() {
  ! compgen -G 'build/source-archives/libboost*' >/dev/null || return 0
  need dpkg-dev debian-archive-keyring
  local work=$root/build/source-apt keys=/usr/share/keyrings/debian-archive-keyring.gpg
  local apt=(apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=-
    -o Dir::State="$work" -o Dir::Cache="$work"
    -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)")
  local mirror
  # shellcheck disable=SC2016 # apt expands it.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  [[ -n $mirror ]] || die "apt knows no mirror of Debian; add one, or run apt-get update"
  mkdir -p "$work"/{lists/partial,sources}
  printf '%s\n' {deb,deb-src}" [signed-by=$keys] $mirror trixie main" >"$work/sources.list"
  "${apt[@]}" update
  (cd "$work/sources" &&
    "${apt[@]}" source --download-only --tar-only abseil fmtlib nlohmann-json3 spdlog &&
    "${apt[@]}" download libboost1.83-dev)
  mv "$work/sources" build/source-archives
  rm -r "$work"
}

# Builds the dependencies with tests/matrix/$1.cmake, and installs them in build/$1-root/usr.
build_dependencies() {
  local prefix=$root/build/$1-root/usr work=build/$1-root/work name
  [[ ! -d $prefix/include/boost ]] || return 0
  download_source_archives
  mkdir -p "$work"
  ln -sfn /usr/src/googletest "$work/googletest"
  for name in abseil fmtlib spdlog nlohmann-json3; do
    mkdir -p "$work/$name"
    tar -xf build/source-archives/"$name"_*.orig.tar.* -C "$work/$name" --strip-components=1
  done
  for name in abseil fmtlib spdlog nlohmann-json3 googletest; do
    cmake -S "$work/$name" -B "$work/$name-build" -G Ninja --no-warn-unused-cli --log-level=ERROR \
      --toolchain "$root/tests/matrix/$1.cmake" --install-prefix "$prefix" \
      -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-DNDEBUG -DCMAKE_CXX_STANDARD=17 \
      -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DABSL_PROPAGATE_CXX_STD=ON \
      -DCMAKE_INSTALL_MESSAGE=NEVER -DSPDLOG_FMT_EXTERNAL=ON \
      -D{BUILD_GMOCK,BUILD_TESTING,FMT_DOC,FMT_TEST,JSON_BuildTests,SPDLOG_BUILD_EXAMPLE}=OFF
    cmake --build "$work/$name-build" --target install -- --quiet
  done
  rm -r "$work"
  dpkg-deb --extract build/source-archives/libboost*.deb "build/$1-root"
}
