# The checks of a program that has its own copy of a library. check.sh sources this file.

# With SPDLOG_INCLUDE the version can differ from tine's. The settings change the layout of the
# logger and of its messages even if it does not.
check_own_spdlog() {
  local headers=()
  [[ ${SPDLOG_INCLUDE:-/usr/include} == /usr/include ]] || headers=(-isystem "$SPDLOG_INCLUDE")
  expect_to_work own_spdlog -std=c++17 "${headers[@]}" -rdynamic -DSPDLOG_FMT_EXTERNAL \
    -DFMT_HEADER_ONLY -DSPDLOG_NO_ATOMIC_LEVELS -DSPDLOG_EOL='" (mine)\n"' -D_GLIBCXX_DEBUG
  for linkage in shared static; do
    grep -q '\[tine\] \[error\] .*for standard error$' $linkage.log ||
      fail "linked $linkage, tine did not format its own line: $(<$linkage.log)"
  done
}

check_own_asio() {
  expect_to_work own_asio -std=c++17 "${boost[@]}" -rdynamic -DBOOST_ASIO_DISABLE_EPOLL
}
