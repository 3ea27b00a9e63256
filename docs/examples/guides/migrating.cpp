#include <future>
#include <iostream>

#include <tine/async.hpp>

namespace {

int square(int n) { return n * n; }

int calls_on_this_thread() {
  thread_local int calls = 0;
  return ++calls;
}

}  // namespace

int main() {
  std::future<int> before = std::async(std::launch::async, square, 7);  // Starts a thread.
  std::future<int> after = tine::async(std::launch::async, square, 7);  // Uses the pool.

  // A call that relies on new thread_local variables can still have a new thread.
  std::future<int> fresh = tine::async(tine::fresh_thread, calls_on_this_thread);

  const int from_std = before.get();
  const int from_tine = after.get();
  const int calls = fresh.get();
  std::cout << "std::async: " << from_std << ", tine::async: " << from_tine << '\n';
  std::cout << "calls on the fresh thread: " << calls << '\n';
  return from_std == 49 && from_tine == 49 && calls == 1 ? 0 : 1;
}
