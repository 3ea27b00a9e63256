// The usual forms of Java's parallel streams, as the manual's page on porting from Java gives them.

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <functional>
#include <iterator>
#include <map>
#include <vector>

#include <tine/tine.hpp>

namespace {

using numbers = std::vector<int>;
using counts = std::map<int, int>;

int square(int number) { return number * number; }
bool is_odd(int number) { return number % 2 != 0; }

numbers mapped(const numbers& in) {
  numbers out(in.size());
  tine::parallel_for(0, in.size(), [&](std::size_t i) { out[i] = square(in[i]); });
  return out;
}

numbers filtered(const numbers& in) {
  const auto keep_odd = [](numbers& into, auto from, auto to) {
    std::copy_if(from, to, std::back_inserter(into), is_odd);
  };
  const auto append = [](numbers& left, const numbers& right) {
    left.insert(left.end(), right.begin(), right.end());
  };
  return tine::parallel_fold(in, numbers{}, keep_odd, append);
}

counts grouped(const numbers& in) {
  const auto count = [](counts& into, auto from, auto to) {
    std::for_each(from, to, [&](int number) { ++into[number % 2]; });
  };
  const auto add = [](counts& left, const counts& right) {
    for (const auto& [key, more] : right) {
      left[key] += more;
    }
  };
  return tine::parallel_fold(in, counts{}, count, add);
}

}  // namespace

int main() {
  numbers in{3, 1, 2};
  assert(mapped(in) == (numbers{9, 1, 4}));
  assert(filtered(in) == (numbers{3, 1}));
  assert(grouped(in) == (counts{{0, 1}, {1, 2}}));
  assert(tine::parallel_reduce(in, 0, square, std::plus{}) == 14);
  assert(tine::parallel_reduce(in, 0, is_odd, std::plus{}) == 2);
  assert(tine::parallel_any_of(in, is_odd));
  assert(*tine::parallel_find_if(in, is_odd) == 3);

  tine::parallel_for(in, [](int& number) { number *= 2; });
  tine::parallel_stable_sort(in);
  assert(in == (numbers{2, 4, 6}));

  tine::work_stealing_pool pool;
  const int sum = tine::run_on(pool, [&] { return tine::parallel_reduce(in, 0, std::plus{}); });
  assert(sum == 12);
}
