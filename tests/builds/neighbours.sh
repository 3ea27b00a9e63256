# The checks of a program that has its own copy of a library. check.sh sources this file.

# CXXFLAGS can name the headers of another version than tine's. Even in the same version, these
# settings change the logger's layout and the formatter's code.
check_own_spdlog() {
  expect_to_work own_spdlog -std=c++17 -DSPDLOG_FMT_EXTERNAL \
    -DFMT_HEADER_ONLY -DSPDLOG_NO_ATOMIC_LEVELS -DSPDLOG_EOL='" (mine)\n"' -D_GLIBCXX_DEBUG
  for linkage in shared static; do
    grep -q '\[tine\] \[error\] .*for standard error$' $linkage.log ||
      fail "linked $linkage, tine did not format its own line: $(<$linkage.log)"
  done
}

check_own_asio() {
  expect_to_work own_asio -std=c++17 -DBOOST_ASIO_DISABLE_EPOLL
}
