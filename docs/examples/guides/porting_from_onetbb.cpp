#include <algorithm>
#include <functional>
#include <iostream>
#include <vector>

#include <tine/tine.hpp>

int main() {
  std::vector<int> numbers(1000);

  // Was tbb::parallel_for over a blocked_range.
  tine::parallel_for_chunks(numbers, [](auto from, auto to) { std::fill(from, to, 3); });

  // Was tbb::parallel_for_each, or #pragma omp parallel for.
  tine::parallel_for(numbers, [](int& number) { number *= 2; });

  // Was tbb::parallel_reduce, or #pragma omp parallel for reduction(+ : sum).
  const int sum = tine::parallel_reduce(numbers, 0, std::plus{});

  std::cout << "sum " << sum << '\n';
  return sum == 6000 ? 0 : 1;
}
