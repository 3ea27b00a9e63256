#pragma once

#include <cstddef>

namespace bench {

/// A square part of three row-major matrices, for `product += left * right`.
struct matrix_block {
  const double* left;
  const double* right;
  double* product;
  std::size_t side;
  std::size_t stride;
};

/// The Rust runner calls it too.
extern "C" void multiply_serially(const matrix_block& block);

}  // namespace bench
