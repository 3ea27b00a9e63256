// The queues alone, at tiny capacities.

#include <array>
#include <atomic>
#include <span>

#include <tine/detail/work_deque.hpp>

#include "queues/inbox.hpp"
#include "queues/submission_queue.hpp"
#include "scenarios/scenario.hpp"

namespace tine::model {
namespace {

using tiny_deque = detail::work_deque<chore, 2>;
using tiny_inbox = detail::inbox<chore, 2>;
using submissions = detail::submission_queue<chore>;

spawn spawn_thief(tiny_deque& victim, int attempts) {
  return spawn("thief", [&victim, attempts] {
    for (int attempt = 0; attempt < attempts; ++attempt) {
      run_if_any(victim.steal());
    }
  });
}

/// Writes to the chore first, so that a push which does not publish it is a race.
void push(tiny_deque& own, chore& pushed) {
  pushed = {};
  own.push(&pushed);
}

void push_all(tiny_deque& own, std::span<chore> pushed) {
  for (chore& each : pushed) {
    push(own, each);
  }
}

void pop_all(tiny_deque& own) {
  while (chore* newest = own.pop()) {
    newest->run();
  }
}

SCENARIO(deque, pop_races_two_thieves, 3) {
  chores<2> work;
  tiny_deque deque;
  const std::array thieves{spawn_thief(deque, 1), spawn_thief(deque, 2)};
  push_all(deque, work);
  pop_all(deque);
}

SCENARIO(deque, pop_if_newest_races_a_thief, 4) {
  chores<2> work;
  tiny_deque deque;
  const auto thief = spawn_thief(deque, 2);
  push_all(deque, work);
  run_if_any(deque.pop_if_newest(&work[1]) ? &work[1] : nullptr);
  run_if_any(deque.pop_if_newest(work.data()) ? work.data() : nullptr);
}

SCENARIO(deque, grows_wraps_and_shrinks_under_a_thief, 3) {
  chores<5> work;
  tiny_deque deque;
  const auto thief = spawn_thief(deque, 3);
  push_all(deque, std::span(work).first(4));
  pop_all(deque);
  deque.shrink();
  push(deque, work[4]);
  pop_all(deque);
}

SCENARIO(deque, remove_races_a_thief, 3) {
  chores<3> work;
  tiny_deque deque;
  push_all(deque, work);
  const auto thief = spawn_thief(deque, 3);
  run_if_any(deque.remove(&work[1]) ? &work[1] : nullptr);
  pop_all(deque);
}

SCENARIO(deque, raise_races_a_thief, 3) {
  chores<3> work;
  tiny_deque deque;
  push_all(deque, work);
  const auto thief = spawn_thief(deque, 3);
  if (deque.raise(0, 1, [&](const chore* entry) { return entry == work.data(); }) == 1) {
    chore* newest = deque.pop();
    EXPECT(newest == nullptr || newest == work.data());
    run_if_any(newest);
  }
  pop_all(deque);
}

SCENARIO(inbox, refill_races_two_thieves, 3) {
  chores<4> work;
  tiny_inbox claimed;
  const auto take_half = [&] {
    std::array<chore*, 2> taken{};
    std::for_each_n(taken.begin(), claimed.take(taken), run_if_any);
  };
  const std::array thieves{spawn("thief", take_half), spawn("thief", take_half)};
  for (std::size_t first = 0; first < work.size(); first += 2) {
    work[first] = work[first + 1] = {};
    claimed.fill(std::array{&work[first], &work[first + 1]}, first);
    while (chore* oldest = claimed.pop()) {
      oldest->run();
    }
  }
}

/// Returns how many it ran.
std::size_t run_a_batch(submissions& queue) {
  std::array<chore*, 2> batch{};
  const std::size_t count = queue.claim(batch, 2).count;
  std::for_each_n(batch.begin(), count, run_if_any);
  return count;
}

SCENARIO(submissions, two_producers_race_two_consumers, 3) {
  chores<3> work;
  submissions queue;
  queue.open_gate();
  const auto produce_and_consume = [&](std::span<chore> own) {
    for (chore& each : own) {
      EXPECT(queue.try_push(each));
    }
    while (run_a_batch(queue) > 0) {
    }
  };
  const spawn other("other", [&] { produce_and_consume(std::span(work).first(2)); });
  produce_and_consume(std::span(work).last(1));
}

SCENARIO(submissions, keep_their_order_through_a_sweep, 3) {
  std::array<chore, 3> work;
  submissions queue;
  const spawn producer("producer", [&] {
    for (chore& each : work) {
      queue.push_past_gate(each);
    }
  });
  const spawn sweeper("sweeper", [&] { queue.sweep([](chore& /*entry*/) { return false; }); });
  for (chore& expected : work) {
    chore* oldest = nullptr;
    if (queue.claim({&oldest, 1}, 1).count == 0) {
      await_stillness();
      queue.claim({&oldest, 1}, 1);
    }
    EXPECT(oldest == &expected);
  }
}

SCENARIO(submissions, never_look_empty_while_one_waits, 4) {
  std::array<chore, 2> work;
  submissions queue;
  queue.push_past_gate(work[0]);
  queue.push_past_gate(work[1]);
  const spawn consumer("consumer", [&] {
    chore* oldest = nullptr;
    queue.claim({&oldest, 1}, 1);
  });
  EXPECT(!queue.empty());
}

SCENARIO(submissions, are_refused_or_seen_once_the_gate_shuts, 4) {
  chore work;
  submissions queue;
  queue.open_gate();
  bool is_accepted = false;
  {
    const spawn producer("producer", [&] { is_accepted = queue.try_push(work); });
    queue.shut_gate();
    run_a_batch(queue);
  }
  EXPECT(is_accepted == work.has_run());
}

}  // namespace
}  // namespace tine::model
