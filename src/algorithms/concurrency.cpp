#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <string>

#include <tine/concurrency.hpp>
#include <tine/detail/parallelism.hpp>
#include <tine/submit.hpp>

#include "algorithms/concurrency_cap.hpp"
#include "forkjoin/span_profiler.hpp"
#include "forkjoin/structured_pool.hpp"
#include "scheduler/executor_access.hpp"

namespace tine {

int max_concurrency() {
  const int threads = detail::span_profiler::behind(detail::this_fork_context) != nullptr
                          ? detail::profiled_cores
                          : detail::structured_pool().threads.count.parallelism();
  const detail::concurrency_cap* cap = detail::this_stack.cap;
  return cap != nullptr ? std::min(threads, cap->limit()) : threads;
}

namespace detail {

int structured_parallelism() {
  if (span_profiler::behind(this_fork_context) == nullptr) {
    structured_pool().threads.mark_used();
  }
  return max_concurrency();
}

concurrency_cap* current_cap() noexcept { return this_stack.cap; }

void join_under(concurrency_cap& cap, function_view left, function_view right) {
  if (!cap.try_add_strand()) {
    left();
    right();
    return;
  }
  // Two strands become one when the first side ends, whichever that is.
  std::atomic<bool> has_one_ended{false};
  const auto end_side = [&] {
    if (!has_one_ended.exchange(true)) {
      cap.end_strand();
    }
  };
  const auto run_side = [&](function_view side) {
    const cap_scope inherited(&cap);
    const scope_exit end(end_side);
    side();
  };
  const scope_exit if_fork_fails(end_side);
  tine::join([&] { run_side(left); }, [&] { run_side(right); });
}

void call_capped(int threads, function_view call) {
  if (threads < 1) {
    throw std::invalid_argument("tine: with_max_concurrency was given " + std::to_string(threads) +
                                " threads, but needs at least 1");
  }
  concurrency_cap cap(threads, this_stack.cap);
  const cap_scope capped(&cap);
  call();
}

void call_on(executor& pool, function_view call) {
  const scheduler& chosen = executor_access::scheduler_of(pool);
  if (executor_access::kind_of(pool) != executor_kind::stealing) {
    throw std::invalid_argument("tine: run_on needs a work_stealing_pool, which \"" +
                                chosen.config().name + "\" is not");
  }
  if (&chosen == &structured_pool()) {
    call();
    return;
  }
  submit(pool, [call, &chosen, cap = this_stack.cap] {
    if (&chosen != &structured_pool()) {  // It is full, and has left the task to its caller.
      chosen.refuse(scheduler::refusal::full);
    }
    const cap_scope inherited(cap);
    call();
  }).get();
}

}  // namespace detail
}  // namespace tine
