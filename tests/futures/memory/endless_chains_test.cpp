// Loops in which each step returns the future of the next.

#include <cstdint>
#include <functional>
#include <latch>
#include <memory>
#include <stdexcept>
#include <utility>

#include "executors/contract.hpp"
#include "faults/allocator.hpp"
#include "futures/chains.hpp"
#include "support/sanitizers.hpp"

namespace tine::test {
namespace {

INSTANTIATE_TEST_SUITE_P(endless_chain, contract, every_executor(), name_of);

// Under a sanitizer each block is an allocation, so fewer steps show a leak.
const int steps = has_thread_sanitizer() || has_address_sanitizer() ? 3'000 : 30'000;

/// Expects the memory at a loop's last step to be what it was at the first. One block for each step
/// would exceed either allowance, which is for the threads that start and for their caches.
class growth_check {
 public:
  void expect_none() const {
    const memory_counts now = count_memory();
    EXPECT_LT(now.live_allocations - before_.live_allocations, 1000);
    EXPECT_LT(now.mapped_bytes - before_.mapped_bytes, std::int64_t{steps} * 64);
  }

 private:
  memory_counts before_ = count_memory();
};

template <class T>
future<T> ready(T value) {
  promise<T> source;
  source.set_value(std::move(value));
  return source.get_future();
}

/// Takes `left` more steps, each after a future from `start`, and then gives the result of `end`.
template <class Start, class End>
auto loop(executor& target, int left, const Start& start, const End& end) -> decltype(end()) {
  return start().then(target, [&, left](decltype(start()) started) {
    try {
      started.get();
    } catch (const std::runtime_error&) {  // A loop that retries goes on.
    }
    return left == 0 ? end() : loop(target, left - 1, start, end);
  });
}

TEST_P(contract, a_loop_of_tasks_keeps_no_memory) {
  const auto target = make();
  const growth_check growth;
  bool has_ended = false;
  const auto start = [&] { return submit(*target, nothing); };
  const auto end = [&] {
    growth.expect_none();
    return submit(*target, [&] { has_ended = true; });
  };
  loop(*target, steps, start, end).get();
  EXPECT_TRUE(has_ended);
}

TEST_P(contract, a_loop_on_ready_futures_keeps_no_memory_and_gives_its_value) {
  const auto target = make();
  const growth_check growth;
  const auto start = [] { return ready(0); };
  const auto end = [&] {
    growth.expect_none();
    return ready(std::make_unique<int>(7));
  };
  EXPECT_EQ(*loop(*target, steps, start, end).get(), 7);
}

TEST_P(contract, a_dropped_loop_of_failures_keeps_no_memory_and_reports_the_last_once) {
  const lost_exceptions lost;
  const auto target = make();
  const growth_check growth;
  const auto start = [&] { return submit(*target, throw_error, "again"); };
  const auto end = [&]() -> future<int> {
    growth.expect_none();
    throw_error("last");
  };
  loop(*target, steps, start, end);
  target->wait_idle();
  EXPECT_EQ(lost.messages(), strings{"last"});
}

TEST_P(contract, cancelling_a_loop_reaches_its_current_step) {
  const auto target = make();
  const growth_check growth;
  promise<int> current;
  std::latch reached(1);
  const auto start = [] { return ready(0); };
  const auto end = [&] {
    growth.expect_none();
    reached.count_down();
    return current.get_future();
  };
  future<int> whole = loop(*target, steps, start, end);
  reached.wait();
  target->wait_idle();
  EXPECT_TRUE(whole.cancel());
  EXPECT_TRUE(current.is_cancelled());
  EXPECT_THROW(whole.get(), task_cancelled);
}

TEST_P(contract, a_loop_without_end_stops_whenever_it_is_cancelled) {
  const auto target = make();
  const std::function<future<void>()> forever = [&] {
    return submit(*target, nothing).then([&] { return forever(); });
  };
  for (int round = 0; round < 200; ++round) {
    future<void> whole = forever();
    submit(*target, nothing).get();
    whole.cancel();
    EXPECT_THROW(whole.get(), task_cancelled);
  }
  target->wait_idle();
}

TEST(endless_chain, keeps_no_memory_across_executors_with_small_stacks) {
  work_stealing_pool pool(small_stack());
  fifo_executor lane(small_stack());
  const growth_check growth;
  const auto start = [&] { return submit(lane, nothing); };
  const auto end = [&] {
    growth.expect_none();
    return submit(lane, throw_error, "last");
  };
  EXPECT_THROW_WITH(loop(pool, steps, start, end).get(), std::runtime_error, "last");
}

TEST(endless_chain, keeps_a_request_to_cancel_a_future_that_it_skips) {
  fifo_executor outer_lane(with_exactly(1));
  fifo_executor inner_lane(with_exactly(1));
  promise<int> last;
  std::latch started(1);
  std::latch may_return(1);
  future<int> inner = ready(0).then(inner_lane, [&](int) {
    started.count_down();
    may_return.wait();
    return last.get_future();
  });
  started.wait();
  EXPECT_FALSE(inner.cancel());
  future<int> whole = ready(0).then(outer_lane, [&](int) { return std::move(inner); });
  outer_lane.wait_idle();
  may_return.count_down();
  inner_lane.wait_idle();
  EXPECT_FALSE(last.set_value(1));
  EXPECT_THROW(whole.get(), task_cancelled);
}

}  // namespace
}  // namespace tine::test
