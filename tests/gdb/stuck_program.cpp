// Gets into a known state, prints its dump, and stops for the debugger.

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <latch>
#include <stdexcept>
#include <string>
#include <utility>

#include <tine/tine.hpp>

namespace {

tine::task<> lock(tine::async_mutex& mutex) { const tine::permit held = co_await mutex.lock(); }

tine::task<> transfer(std::string name, tine::async_mutex& from, tine::async_mutex& to,
                      tine::future<void> both_hold_one) {
  const tine::task_label label(name);
  const tine::permit held = co_await from.lock();
  co_await both_hold_one;
  co_await lock(to);
}

tine::task<> nap() { co_await tine::sleep_for(std::chrono::hours(1)); }

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  tine::executor_options options;
  options.name = "lane";
  options.threads = options.max_threads = 1;
  tine::fifo_executor lane(options);

  tine::async_mutex left;
  tine::async_mutex right;
  tine::promise<void> go;
  const tine::shared_future<void> gate = go.get_future().share();
  const auto stuck = tine::spawn(lane, transfer("to \"right\"", left, right, gate.to_future()));
  tine::spawn(lane, transfer("to left", right, left, gate.to_future()));
  for (int index = 0; index < 100; ++index) {
    tine::spawn(lane, nap());
  }
  lane.wait_idle();
  go.set_value();
  const auto ready = tine::submit(lane, [] { return 42; });
  const auto failed = tine::submit(lane, [] { throw std::runtime_error("failed"); });
  std::latch started(1);
  const auto running = tine::submit(lane, [&] {
    const tine::task_label label("for ever");
    started.count_down();
    std::latch(1).wait();
  });
  const auto queued = tine::submit(lane, [] {});
  auto cancelled = tine::submit(lane, [] {});
  cancelled.cancel();
  const tine::future<int> empty;
  started.wait();

  std::cout << tine::dump_tasks() << "end of the dump" << std::endl;
  std::raise(SIGTRAP);
  std::_Exit(EXIT_SUCCESS);
}
