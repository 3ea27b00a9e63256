#pragma once

#include <cstdio>
#include <cstdlib>

/// Ends the program unless `holds`. These programs have no GoogleTest, which would need their
/// flags.
inline void require(bool holds, const char* what) noexcept {
  if (!holds) {
    std::fprintf(stderr, "wrong: %s\n", what);
    std::_Exit(EXIT_FAILURE);
  }
}
