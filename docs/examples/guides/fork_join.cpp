#include <cstddef>
#include <functional>
#include <iostream>
#include <vector>

#include <tine/parallel_for.hpp>
#include <tine/parallel_reduce.hpp>
#include <tine/parallel_sort.hpp>

int main() {
  std::vector<std::size_t> squares(10'000);
  tine::parallel_for(0, squares.size(), [&](std::size_t i) { squares[i] = i * i; });
  tine::parallel_sort(squares, std::greater{});
  const std::size_t sum = tine::parallel_reduce(squares, std::size_t{0}, std::plus{});

  std::cout << "largest " << squares.front() << ", sum " << sum << '\n';
  return squares.front() == 99'980'001 && sum == 333'283'335'000 ? 0 : 1;
}
