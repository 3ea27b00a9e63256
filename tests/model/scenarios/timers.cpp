// Timers. An overdue one must wake the timer thread, so a lost wake-up is a deadlock.

#include "io/timers.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include <tine/fifo_executor.hpp>
#include <tine/registry.hpp>
#include <tine/sleep.hpp>
#include <tine/timers.hpp>

#include "platform/process.hpp"
#include "scenarios/pools.hpp"
#include "scheduler/executor_access.hpp"
#include "scheduler/scheduler_index.hpp"

namespace tine::model {
namespace {

constexpr std::chrono::hours distant{1};
constexpr time_point long_ago{};

/// Calls `action` if the timer fires.
template <class Action>
detail::timer_id run_at(time_point due, Action action) {
  return detail::add_timer(
      due, [action](detail::timer_end how, const detail::group_owner& /*none*/) noexcept {
        if (how == detail::timer_end::due) {
          action();
        }
      });
}

void await_an_overdue_timer() {
  countdown fired;
  run_at(long_ago, [&fired] { fired.arrive(); });
  fired.wait();
}

SCENARIO(timers, reach_a_thread_that_is_going_to_sleep, 2) {
  const timer_session session;
  await_an_overdue_timer();
  await_an_overdue_timer();
}

SCENARIO(timers, two_shards_wake_a_thread_that_awaits_a_later_timer, 1) {
  const timer_session session;
  const detail::timer_id later = run_at(now() + distant, [] {});
  {
    const spawn other("other", await_an_overdue_timer);
    await_an_overdue_timer();
  }
  detail::cancel_timer(later);
}

SCENARIO(timers, get_a_new_thread_if_the_old_one_is_retiring, 1) {
  detail::platform::idle_threads_may_stay = false;
  const spawn other("other", await_an_overdue_timer);
  await_an_overdue_timer();
  await_an_overdue_timer();
}

SCENARIO(timers, cancelling_the_last_lets_the_thread_retire, 1) {
  detail::platform::idle_threads_may_stay = false;
  const detail::timer_id only = run_at(now() + distant, [] {});
  await_stillness();
  detail::cancel_timer(only);
  await_stillness();
  EXPECT(!is_asleep(this_thread() + 1));
}

SCENARIO(timers, fire_in_order_across_shards, 1) {
  allow_timeouts(plenty);
  const timer_session session;
  chores<2> work;
  countdown first_is_added;
  countdown fired;
  const spawn second("second", [&] {
    first_is_added.wait();
    run_at(now(), [&] {
      EXPECT(work[0].has_run());
      work[1].run();
      fired.arrive();
    });
  });
  await_an_overdue_timer();
  run_at(now(), [&] { work[0].run(); });
  first_is_added.arrive();
  fired.wait();
}

SCENARIO(timers, a_cancelled_timer_lends_its_turn_to_no_other, 0) {
  allow_timeouts(plenty);
  const timer_session session;
  countdown release;
  countdown fired(2);
  chores<2> work;
  run_at(long_ago, [&] { release.wait(); });
  await_stillness();
  const std::array times{now(), now(), now()};
  detail::cancel_timer(run_at(times[0], [] {}));
  run_at(times[2], [&] {
    EXPECT(work[0].has_run());
    work[1].run();
    fired.arrive();
  });
  const spawn other("other", [&] {
    run_at(times[1], [&] {
      work[0].run();
      fired.arrive();
    });
    release.arrive();
  });
  fired.wait();
}

SCENARIO(timers, race_with_shutdown, 1) {
  allow_timeouts(plenty);
  const timer_session session;
  fifo_executor fifo(with_threads(1));
  const spawn closer("closer", [&] { fifo.shutdown(); });
  future<void> pending;
  try {
    pending = submit_after(fifo, std::chrono::seconds(0), [] {});
  } catch (const rejected_execution&) {
    return;
  }
  try {
    succeeds(std::move(pending));
  } catch (const rejected_execution&) {
    // Accepted between the two steps of shutdown(), by an executor that had terminated.
    EXPECT(fifo.await_termination(distant));
  }
}

SCENARIO(timers, race_with_the_destructor, 1) {
  const timer_session session;
  auto fifo = std::make_unique<fifo_executor>(with_threads(1));
  future<void> pending = submit_after(*fifo, std::chrono::seconds(0), [] {});
  fifo.reset();
  succeeds(std::move(pending));  // It has run or been cancelled, and never been refused.
}

SCENARIO(timers, a_due_periodic_task_is_gone_before_its_executor, 1) {
  const timer_session session;
  auto fifo = std::make_unique<fifo_executor>(with_threads(1));
  const auto captured = std::make_shared<int>();
  post_every(*fifo, fixed_rate(distant).starting_after(std::chrono::seconds(0)), [captured] {});
  fifo.reset();
  EXPECT(captured.use_count() == 1);
}

SCENARIO(timers, a_due_sleep_is_over_before_its_executor, 1) {
  allow_timeouts(plenty);
  const timer_session session;
  auto fifo = std::make_unique<fifo_executor>(with_threads(1));
  future<void> slept;
  submit(*fifo, [&] { slept = detail::start_sleep(now()); }).get();
  fifo.reset();
  EXPECT(slept.is_ready());
}

SCENARIO(timers, a_due_periodic_task_may_own_its_executor, 1) {
  const timer_session session;
  auto owner = std::make_shared<fifo_executor>(with_threads(1));
  fifo_executor& fifo = *owner;
  countdown destroyed;
  std::shared_ptr<void> capture(nullptr, [&, owner](void* /*nothing*/) mutable {
    owner.reset();
    destroyed.arrive();
  });
  post_every(fifo, fixed_rate(distant).starting_after(std::chrono::seconds(0)),
             [capture = std::move(capture)] {});
  fifo.shutdown();
  owner.reset();
  destroyed.wait();
}

// The rest count accesses to memory.

std::size_t accesses_to_close_an_executor() {
  fifo_executor brief(with_threads(1));
  post_after(brief, 2 * distant, [] {});
  return accesses_of([&] { brief.shutdown(); }).size();
}

COUNTING_SCENARIO(timer_cost, closing_does_not_walk_other_executors_timers) {
  constexpr std::size_t others = 128;
  const timer_session session;
  fifo_executor busy(with_threads(1));
  const std::size_t alone = accesses_to_close_an_executor();
  for (std::size_t added = 0; added < others; ++added) {
    post_after(busy, distant, [] {});
  }
  EXPECT(accesses_to_close_an_executor() < alone + others);
}

/// Fails if one thread's `operation` writes what another's touches. A lock counts as a write. Each
/// thread's first call may set things up. The results are kept, since the memory of an exception is
/// not the checker's, and would be used again.
template <class Operation>
void expect_no_shared_write(Operation operation) {
  std::array<std::vector<logged_access>, 2> logs;
  std::array<std::array<decltype(operation()), 2>, 2> results{};
  for (const std::size_t user : {0U, 1U}) {
    const spawn thread("user", [&] {
      results[user][0] = operation();
      logs[user] = accesses_of([&] { results[user][1] = operation(); });
    });
  }
  const auto conflict = [](logged_access left, logged_access right) {
    return left.address == right.address && (left.is_write || right.is_write);
  };
  EXPECT(!logs[0].empty() && !logs[1].empty());
  EXPECT(std::ranges::find_first_of(logs[0], logs[1], conflict) == logs[0].end());
}

COUNTING_SCENARIO(timer_cost, two_threads_arm_and_cancel_with_no_shared_write) {
  const timer_session session;
  fifo_executor fifo(with_threads(1));
  expect_no_shared_write([&] {
    EXPECT(post_after(fifo, distant, [] {}).cancel());
    future<void> submitted = submit_after(fifo, distant, [] {});
    EXPECT(submitted.cancel());
    return submitted;
  });
}

COUNTING_SCENARIO(timer_cost, two_threads_find_a_registered_scheduler_with_no_shared_write) {
  const detail::scheduler& wanted = detail::executor_access::scheduler_of(registry().get(compute));
  expect_no_shared_write([&] {
    std::shared_ptr<detail::scheduler> found = detail::find_scheduler(wanted.id);
    EXPECT(found.get() == &wanted);
    return found;
  });
}

}  // namespace
}  // namespace tine::model
