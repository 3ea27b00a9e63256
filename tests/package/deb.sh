# The check of the Debian packages. check.sh sources this file.

# The runtime package depends on the owner of each library that it loads.
expect_owners_in_depends() {
  local depends library owner
  dpkg-deb --extract "$1" runtime
  depends=$(dpkg-deb --field "$1" Depends)
  echo "Depends: $depends"
  for library in $(find runtime -name '*.so.*' -type f -exec readelf --dynamic {} + |
    grep -oP 'NEEDED.*\[\K(?!libtine)[^]]+' | sort -u); do
    owner=$(dpkg-query --search "*/$("$CXX" -print-multiarch)/$library" | cut -d: -f1)
    dpkg-query --show --showformat '${Package}\n${Provides}\n' "$owner" | grep -o '^[^ ,]*' >names
    grep -qwFf names <<<"$depends" || fail "Depends lacks $owner, which has $library"
  done
}

# Installs packages under root/, which has a database of its own. Their scripts would run ldconfig
# on the real system, so they find one that does nothing.
install_in_root() {
  mkdir -p bin root/var/lib/dpkg
  ln -sf /bin/true bin/ldconfig
  PATH=$scratch/bin:$PATH:/usr/sbin:/sbin dpkg --root="$scratch/root" --log=dpkg.log \
    --force-{not-root,script-chrootless,depends} --auto-deconfigure --install "$@"
}

# The two packages replace libtine-dev 0.1.0, which held the files of both.
expect_upgrade() {
  mkdir -p single/DEBIAN
  dpkg-deb --extract "$1" single
  dpkg-deb --extract "$2" single
  {
    dpkg-deb --field "$2" Package Architecture Maintainer Description
    echo "Version: 0.1.0"
  } >single/DEBIAN/control
  chmod 755 single/DEBIAN
  dpkg-deb --build -Znone single single.deb
  install_in_root single.deb
  install_in_root "$1" "$2"
  [[ $(dpkg-query --admindir=root/var/lib/dpkg --show --showformat '${db:Status-Abbrev}') == \
    "ii ii " ]] || fail "the upgrade did not leave both packages installed"
}

# CPack's packages pass lintian, divide the files as Debian does, can be installed, and work.
check_deb() {
  "${cmake%cmake}cpack" --config "$build_dir/CPackConfig.cmake" -B .
  local runtime development
  runtime=$(echo "$scratch/libtine${release}_$version"-*.deb)
  development=$(echo "$scratch/libtine-dev_$version"-*.deb)
  lintian --fail-on error "$runtime" "$development" || fail "lintian found the errors above"
  apt-get install --simulate "$runtime" "$development"

  [[ $(dpkg-deb --field "$development" Depends) == \
    "libtine$release (= $(dpkg-deb --field "$runtime" Version))" ]] ||
    fail "libtine-dev does not depend on the runtime package of its own version"
  dpkg-deb --info "$runtime" shlibs | grep "^libtine $release libtine$release " ||
    fail "a package that links tine would not depend on the runtime package"
  expect_owners_in_depends "$runtime"
  ! find runtime ! -type d | grep -vE "/share/doc/|\.so\.$release" ||
    fail "these do not belong in the runtime package"

  expect_upgrade "$runtime" "$development"
  consume "$scratch/root/usr"
}
