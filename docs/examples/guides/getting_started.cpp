#include <future>
#include <iostream>

#include <tine/tine.hpp>

namespace {

long fib(int n) {
  if (n < 2) {
    return n;
  }
  auto [a, b] = tine::join([n] { return fib(n - 1); }, [n] { return fib(n - 2); });
  return a + b;
}

int read_row() { return 42; }  // Stands for a database query.

}  // namespace

int main() {
  std::future<long> sum = tine::async(std::launch::async, fib, 25);
  tine::future<int> row = tine::submit(tine::io, read_row);
  tine::post(tine::latency, [] { std::cout << "urgent\n"; });

  tine::registry().shutdown();  // Waits for all three tasks.

  const long fib_value = sum.get();
  const int row_value = row.get();
  std::cout << "fib(25) = " << fib_value << ", row = " << row_value << '\n';
  return fib_value == 75025 && row_value == 42 ? 0 : 1;
}
