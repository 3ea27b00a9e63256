// One use of each way to run work.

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

}  // namespace

int main() {
  std::future<long> sum = tine::async(std::launch::async, fib, 25);   // was std::async
  tine::future<int> row = tine::submit(tine::io, [] { return 42; });  // routed by tag
  tine::post(tine::latency, [] { std::cout << "urgent\n"; });         // fire and forget

  tine::registry().shutdown();  // waits for all three
  const long value = sum.get();
  std::cout << "fib(25) = " << value << ", row = " << row.get() << '\n';
  return value == 75025 ? 0 : 1;
}
