// A RecursiveTask and a RecursiveAction, as they look after porting from Java.

#include <algorithm>
#include <cassert>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include <tine/compat/all.hpp>

using tine::compat::ForkJoinPool;
using tine::compat::make;
using tine::compat::RecursiveAction;
using tine::compat::RecursiveTask;

class fibonacci : public RecursiveTask<int> {
 public:
  explicit fibonacci(int n) : n_(n) {}

 protected:
  int compute() override {
    if (n_ < 2) {
      return n_;
    }
    auto left = make<fibonacci>(n_ - 1);
    left->fork();
    const int right = make<fibonacci>(n_ - 2)->compute();
    return right + left->join();
  }

 private:
  int n_;
};

class merge_sort : public RecursiveAction {
 public:
  explicit merge_sort(std::span<int> values) : values_(values) {}

 protected:
  void compute() override {
    if (values_.size() <= 1000) {
      std::sort(values_.begin(), values_.end());
      return;
    }
    const auto low = values_.first(values_.size() / 2);
    const auto high = values_.subspan(low.size());
    invokeAll(make<merge_sort>(low), make<merge_sort>(high));
    std::vector<int> merged(values_.size());
    std::merge(low.begin(), low.end(), high.begin(), high.end(), merged.begin());
    std::copy(merged.begin(), merged.end(), values_.begin());
  }

 private:
  std::span<int> values_;
};

int main() {
  std::vector<int> sorted(100'000);
  std::iota(sorted.begin(), sorted.end(), 0);
  std::vector<int> values = sorted;
  std::shuffle(values.begin(), values.end(), std::mt19937());

  ForkJoinPool pool(4);
  pool.invoke(make<merge_sort>(values));
  const int answer = pool.invoke(make<fibonacci>(20));

  assert(values == sorted);
  assert(answer == 6765);
}
