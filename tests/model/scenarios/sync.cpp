// The means of sleeping and waking, alone.

#include <array>
#include <atomic>
#include <memory>
#include <mutex>

#include <tine/detail/adaptive_mutex.hpp>
#include <tine/detail/completion.hpp>

#include "queues/queue_slots.hpp"
#include "scenarios/scenario.hpp"
#include "sync/completion_wait.hpp"
#include "sync/parker.hpp"

namespace tine::model {
namespace {

SCENARIO(sync, parker_keeps_an_unpark_that_races_a_timeout, 5) {
  chores<2> work;
  std::array<detail::parker, 2> parking;
  const spawn waker("waker", [&] {
    work[0].run();
    parking[0].unpark();
    EXPECT(parking[1].park());
    EXPECT(work[1].has_run());
  });
  while (!parking[0].park(now() + std::chrono::seconds(1))) {
  }
  EXPECT(work[0].has_run());
  work[1].run();
  parking[1].unpark();
}

SCENARIO(sync, completion_wakes_every_waiter, 4) {
  chore work;
  detail::completion state;
  const auto await = [&] {
    EXPECT(sleep_until(state, detail::completion::done) && work.has_run());
  };
  const std::array waiters{spawn("waiter", await), spawn("waiter", await)};
  work.run();
  state.finish();
}

SCENARIO(sync, completion_may_be_freed_by_its_waiter, 5) {
  auto state = std::make_unique<detail::completion>();
  const spawn finisher("finisher", [finished = state.get()] { finished->finish(); });
  if (!state->is_done()) {
    sleep_until(*state, detail::completion::done);
  }
  state.reset();
}

SCENARIO(sync, an_abandoned_result_is_discarded_once, 5) {
  chores<2> work;
  detail::completion state;
  const auto discard = [&] {
    EXPECT(work[0].has_run());
    work[1].run();
  };
  const spawn owner("owner", [&] { state.abandon() ? void() : discard(); });
  work[0].run();
  (state.finish() & detail::completion::abandoned) == 0 ? void() : discard();
}

SCENARIO(sync, adaptive_mutex_excludes_and_wakes, 4) {
  detail::adaptive_mutex mutex;
  int sections = 0;
  const auto enter = [&] {
    const std::lock_guard lock(mutex);
    ++sections;
  };
  {
    const std::array others{spawn("other", enter), spawn("other", enter)};
    enter();
  }
  EXPECT(sections == 3);
}

SCENARIO(sync, a_freed_queue_slot_reaches_a_waiter, 3) {
  detail::queue_slots slots;
  const auto use_the_slot = [&] {
    EXPECT(slots.try_take(1) || slots.take(1));
    slots.give_back();
  };
  const std::array others{spawn("other", use_the_slot), spawn("other", use_the_slot)};
  use_the_slot();
}

}  // namespace
}  // namespace tine::model
