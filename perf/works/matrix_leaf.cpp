#include "works/matrix_leaf.hpp"

namespace bench {

void multiply_serially(const matrix_block& block) {
  for (std::size_t row = 0; row < block.side; ++row) {
    double* __restrict sums = block.product + row * block.stride;
    for (std::size_t inner = 0; inner < block.side; ++inner) {
      const double factor = block.left[row * block.stride + inner];
      const double* __restrict terms = block.right + inner * block.stride;
      for (std::size_t column = 0; column < block.side; ++column) {
        sums[column] += factor * terms[column];
      }
    }
  }
}

}  // namespace bench
