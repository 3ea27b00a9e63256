# The checks of flags that change the language or the standard library. check.sh sources this file.

check_debug_containers() {
  expect_to_work correct -std=c++20 -D_GLIBCXX_DEBUG
  # Valgrind also sees what the library does with a container, which a sanitizer would not.
  "${launcher[@]}" "${valgrind[@]}" ./correct.shared
  if [[ -e $includedir/tine/prometheus.hpp ]]; then
    expect_refusal "prometheus-cpp's ABI" tine/prometheus.hpp -D_GLIBCXX_DEBUG
  fi
}

check_string_abi() {
  for header in tine/tine.hpp tine/logging.hpp tine/compat/all.hpp; do
    expect_refusal 'string ABI: build tine with the same flag, -D_GLIBCXX_USE_CXX11_ABI=0' \
      $header -D_GLIBCXX_USE_CXX11_ABI=0
  done
}

# For a tine that was built with the old string ABI.
check_old_string_abi() {
  expect_refusal 'old string ABI: compile with -D_GLIBCXX_USE_CXX11_ABI=0' tine/tine.hpp
  expect_to_work correct -std=c++17 -D_GLIBCXX_USE_CXX11_ABI=0
}

check_libcxx() {
  compiler[0]=clang++-19
  expect_refusal 'ABI of libc\+\+: build tine with the same flag' tine/tine.hpp -stdlib=libc++
}

check_no_exceptions_or_rtti() {
  expect_to_work correct -std=c++17 -fno-exceptions -fno-rtti
  "${compiler[@]}" -std=c++20 -fno-exceptions -fno-rtti -fsyntax-only -xc++ - \
    <<<"$(include_public_headers | grep -v asio)"
}

# Each flag alone, in each standard, and optimised.
check_each_restriction() {
  for standard in 17 20; do
    for flag in -fno-exceptions -fno-rtti; do
      expect_to_work correct -std=c++$standard $flag -O1
    done
  done
}

include_public_headers() {
  find "$includedir/tine" -name '*.hpp' ! -path '*/tine/*detail/*' -printf '#include <tine/%P>\n'
}

# Prints an #include for each header of the libraries that match $1, that tine's headers name, and
# that this release of the library has.
include_headers_of() {
  grep -rhoP "^#include \K<(?!tine/)$1.*?>" "$includedir/tine" | sort -u |
    sed 's/.*/#if __has_include(&)\n#include &\n#endif/'
}

check_qt_macros() {
  # From Boost 1.77 on Asio has a function named emit, so a Qt program includes Asio first.
  "${compiler[@]}" -std=c++20 -Wall -Wextra -Werror -fsyntax-only -xc++ - <<END
#include <utility>
$(include_headers_of boost/)
#define slots
#define signals public
#define emit
#define foreach(variable, container) for (variable : container)
#define forever for (;;)
$(include_public_headers)
END
  # An empty macro can also change a line's meaning and leave it valid, as in emit(event).
  "${compiler[@]}" -std=c++20 -E -o /dev/null -xc++ - <<END
$(include_headers_of '')
#pragma GCC poison slots signals foreach forever
$(include_public_headers)
END
  # That one header sets the macro aside, to call Asio's function.
  ! grep -rnP '^(?:(?!//).)*\bemit\b' "$includedir/tine" --exclude=asio_cancellation.hpp ||
    fail "a header uses the word emit"
}

check_unknown_library() {
  printf '%s\n' '#include <future>' '#ifdef _LIBCPP_VERSION' '#undef _LIBCPP_VERSION' \
    '#define _LIBCPP_VERSION 990000' '#else' '#undef _GLIBCXX_RELEASE' \
    '#define _GLIBCXX_RELEASE 99' '#endif' >later.hpp
  expect_to_work async_thread -std=c++17 -include later.hpp
  [[ $(./async_thread.shared) == fresh ]] || fail "tine::async relies on a release that it does not know"
}
