// Prints whose thread a call of tine::async without a target runs on. Fails unless a call with a
// target keeps every promise, which it must on any standard library.

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <memory>
#include <stdexcept>

#include <tine/async.hpp>
#include <tine/executor.hpp>
#include <tine/fifo_executor.hpp>
#include <tine/simulation.hpp>
#include <tine/sleep.hpp>
#include <tine/submit.hpp>

namespace {

void require(bool holds, const char* promise) {
  if (!holds) {
    std::fprintf(stderr, "broken: %s\n", promise);
    std::_Exit(EXIT_FAILURE);
  }
}

template <class Error, class Fn>
bool throws(Fn fn) {
  try {
    fn();
  } catch (const Error&) {
    return true;
  }
  return false;
}

void call_with_targets() {
  tine::executor_options one_thread;
  one_thread.threads = 1;
  tine::fifo_executor lane(one_thread);
  require(tine::async(lane, tine::current_executor).get() == &lane, "it runs on its target");
  require(*tine::async(lane, [] { return std::make_unique<int>(7); }).get() == 7, "it returns");
  require(throws<std::range_error>(
              [&] { tine::async(lane, [] { throw std::range_error("thrown"); }).get(); }),
          "it throws");

  std::atomic<bool> has_run{false};
  static_cast<void>(tine::async(lane, [&] { has_run = true; }));
  require(has_run, "its future's destructor waits");

  const auto nest = [&] { return tine::async(lane, [] { return 1; }).get(); };
  require(tine::submit(lane, nest).get() == 1, "a lone worker can wait for it");

  lane.shutdown();
  require(throws<tine::rejected_execution>([&] { return tine::async(lane, [] {}); }),
          "a refusal reaches the caller");

  const tine::simulation world;
  tine::async(tine::compute, [] { tine::sleep_for(std::chrono::hours(1)).get(); }).get();
  require(world.elapsed() == std::chrono::hours(1), "a wait for it runs a simulation");
}

}  // namespace

int main() {
  const bool is_pooled = tine::async(std::launch::async, tine::current_executor).get() != nullptr;
  std::puts(is_pooled ? "pooled" : "fresh");
  call_with_targets();
}
