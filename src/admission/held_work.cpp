// Every atomic here is sequentially consistent. A ticket is counted before its maker reads the
// phase, and a drain sets the phase before it reads the counts, so one sees the other. The same
// holds between the end of a ticket and a drain that is about to sleep.

#include "admission/held_work.hpp"

#include <array>
#include <atomic>
#include <cstddef>
#include <utility>

#include <tine/timer_clock.hpp>

#include "platform/futex.hpp"
#include "scheduler/keep_alive_guard.hpp"
#include "scheduler/scheduler.hpp"
#include "scheduler/scheduler_index.hpp"
#include "sync/shards.hpp"
#include "sync/simulator.hpp"
#include "sync/stack_state.hpp"

namespace tine::detail {
namespace {

using count_by_kind =
    std::array<std::atomic<std::uint64_t>, static_cast<std::size_t>(held_work::none)>;

struct alignas(cache_line) ticket_counts {
  count_by_kind begun{};
  count_by_kind ended{};
};

struct ledger {
  std::array<ticket_counts, shard_count> tickets;
  std::atomic<std::uint64_t> cut_off{0};
};

// A drain in a simulation waits only for that one's work, and a real drain for none of it.
constinit ledger real_work;
constinit ledger simulated_work;

ledger& this_threads_ledger() noexcept { return is_simulating() ? simulated_work : real_work; }

/// A futex word: 1 while a drain may be asleep.
alignas(cache_line) constinit std::atomic<std::uint32_t> has_sleeper{0};

void count(ledger& in, count_by_kind ticket_counts::*stage, held_work kind) noexcept {
  ++(in.tickets[this_threads_shard()].*stage)[static_cast<std::size_t>(kind)];
}

std::uint64_t total(count_by_kind ticket_counts::*stage, held_work kind) noexcept {
  std::uint64_t sum = 0;
  for (const ticket_counts& shard : this_threads_ledger().tickets) {
    sum += (shard.*stage)[static_cast<std::size_t>(kind)];
  }
  return sum;
}

}  // namespace

work_ticket::work_ticket(held_work kind, const scheduler& runs_on) noexcept {
  // Relaxed: the registry's mutex orders setting it before any drain.
  if (!runs_on.is_registered.load(std::memory_order_relaxed)) {
    return;
  }
  kind_ = kind;
  generation_ = process_generation;
  simulation_ = this_threads_simulation();
  count(this_threads_ledger(), &ticket_counts::begun, kind);
  if (TINE_UNLIKELY(!keep_alive_guard::may_submit_to(runs_on))) {
    end();
  }
}

work_ticket::work_ticket(held_work kind, executor_id runs_on) noexcept {
  if (const worker* self = own_worker_of(runs_on)) {
    *this = work_ticket(kind, self->scheduler);
  } else if (const std::shared_ptr<scheduler> found = find_scheduler(runs_on)) {
    *this = work_ticket(kind, *found);
  }
}

void work_ticket::end() noexcept {
  const held_work kind = std::exchange(kind_, held_work::none);
  if (generation_ != process_generation || (simulation_ != 0 && simulation_ != newest_simulation)) {
    return;
  }
  count(simulation_ != 0 ? simulated_work : real_work, &ticket_counts::ended, kind);
  if (TINE_UNLIKELY(has_sleeper != 0) && has_sleeper.exchange(0) != 0) {
    platform::futex_wake_all(&has_sleeper);
  }
}

std::uint64_t held_work_begun(held_work kind) noexcept {
  return total(&ticket_counts::begun, kind);
}

std::uint64_t held_work_ended(held_work kind) noexcept {
  return total(&ticket_counts::ended, kind);
}

std::uint64_t held_work_left(held_work kind) noexcept {
  const std::uint64_t ended = held_work_ended(kind);
  return held_work_begun(kind) - ended;
}

void await_held_work(clock::time_point deadline) noexcept {
  const auto is_any_left = [] {
    return held_work_left(held_work::follow_up) + held_work_left(held_work::backlog) != 0;
  };
  do {
    has_sleeper = 1;
  } while (is_any_left() && await_change(has_sleeper, 1, deadline) && timer_now() < deadline);
}

void count_cut_off() noexcept {
  if (!this_stack.is_inside_a_cut_off) {
    ++this_threads_ledger().cut_off;
  }
}

std::uint64_t take_cut_off_count() noexcept { return this_threads_ledger().cut_off.exchange(0); }

one_cut_off::one_cut_off() noexcept {
  count_cut_off();
  was_inside_ = std::exchange(this_stack.is_inside_a_cut_off, true);
}

one_cut_off::~one_cut_off() { this_stack.is_inside_a_cut_off = was_inside_; }

void forget_held_work_of_parent() noexcept { std::construct_at(&real_work); }

void forget_simulated_held_work() noexcept { std::construct_at(&simulated_work); }

}  // namespace tine::detail
