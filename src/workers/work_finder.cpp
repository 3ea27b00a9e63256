#include "workers/work_finder.hpp"

#include <array>
#include <chrono>
#include <numeric>

#include "forkjoin/hidden_forks.hpp"
#include "platform/cpus.hpp"
#include "scheduler/scheduler.hpp"
#include "sync/spin_wait.hpp"

namespace tine::detail {

work_finder::work_finder(worker& self) noexcept
    : self_(self),
      queues_(self.scheduler.queues),
      config_(self.scheduler.config()),
      random_(static_cast<unsigned>(self.number) + 1) {}

found_work work_finder::search() noexcept {
  spin_wait spin = spin_budget_.start();
  found_work found;
  clock::time_point last_lingered;
  const auto lingers = [&] {
    return self_.scheduler.threads.lingering.goes_on(clock::now(), last_lingered,
                                                     platform::current_cpu());
  };
  bool has_spun = false;
  for (;; has_spun = true) {
    found = take_nearby();
    found = found ? found : steal_from_any();
    if (found || !is_worth_spinning() || !(spin.pause() || lingers())) {
      break;
    }
    // Reading the clock for a shorter gap would delay the next task by a good part of that gap.
    if (!spin.has_just_begun()) {
      self_.meter.search();
    }
  }
  // Work that was there at once, as after a wake-up, says nothing about spinning.
  if (has_spun) {
    spin_budget_.record(static_cast<bool>(found));
  }
  return found;
}

bool work_finder::is_worth_spinning() const noexcept {
  // The kernel lets a woken thread preempt only if it has not used more than its share. A spin is
  // enough to lose that, and then the thread waits for the next tick, as measured.
  constexpr std::chrono::milliseconds long_slice{1};  // A guess.
  const bool wants_prompt_wakes = config_.time_slice.count() > 0 && config_.time_slice < long_slice;
  return !wants_prompt_wakes && !queues_.polling.is_unattended &&
         !self_.scheduler.threads.count.is_crowded_by_guests();
}

found_work work_finder::serve_the_starving() noexcept {
  switch (taken_ / fairness_interval % 3) {
    case 0:
      return take_submission();
    case 1:
      return self_.tasks.steal();
    default:
      break;
  }
  // Each victim in turn, and each of its queues in turn, so that one cannot hide another.
  const victim_list::view victims = queues_.victims.read();
  if (victims.size() == 0) {
    return {};
  }
  const std::size_t turn = next_victim_++;
  worker& victim = victims[turn % victims.size()];
  const std::size_t queue = turn / victims.size() % 3;
  if (&victim == &self_) {
    return {};
  }
  if (queue == 0 && self_.inbox.empty() && !victim.inbox.empty()) {
    return steal_submissions(victim);
  }
  if (task* oldest = queue == 1 ? victim.tasks.steal() : nullptr) {
    self_.meter.stole();
    return oldest;
  }
  return steal_forked(victim);
}

found_work work_finder::take_stranded() noexcept {
  queues_.has_stranded_work.store(false, std::memory_order_relaxed);
  worker* with_submissions = nullptr;
  for (worker& victim : queues_.victims.read()) {
    const activity doing = victim.doing;
    if (doing == activity::running || !victim.has_work()) {
      continue;
    }
    queues_.has_stranded_work.store(true, std::memory_order_relaxed);
    // What a blocked task made is probably what it waits for, so that comes before any inbox.
    if (const found_work found = steal_forked(victim)) {
      return found;
    }
    with_submissions = &victim;
  }
  if (with_submissions != nullptr && self_.inbox.empty()) {
    return steal_submissions(*with_submissions);
  }
  return {};
}

task* work_finder::claim_submissions() noexcept {
  if (queues_.submissions.empty()) {
    return nullptr;
  }
  if (task* overdue = take_overdue_submission()) {
    return overdue;
  }
  std::array<task*, batch_limit> batch;  // NOLINT(*-member-init): claim() fills what is read
  const auto claimed = queues_.submissions.claim(
      batch, static_cast<std::size_t>(self_.scheduler.threads.count.parallelism()));
  return keep_all_but_first(std::span(batch).first(claimed.count), claimed.ticket);
}

/// Bounds how far new submissions can overtake those in the inbox of a worker that is stuck. The
/// inboxes are audited once per `window` claimed submissions, which keeps the cost per task flat.
task* work_finder::take_overdue_submission() noexcept {
  const std::uint64_t window =
      2 * batch_limit * static_cast<std::uint64_t>(self_.scheduler.threads.count.parallelism());
  const std::uint64_t claimed = queues_.submissions.claimed_count();
  if (claimed < queues_.next_inbox_audit.load(std::memory_order_relaxed)) {
    return nullptr;
  }
  for (worker& victim : queues_.victims.read()) {
    if (victim.inbox.ticket() + window <= claimed) {
      if (task* overdue = steal_submissions(victim)) {
        return overdue;
      }
    }
  }
  queues_.next_inbox_audit.store(claimed + window, std::memory_order_relaxed);
  return nullptr;
}

found_work work_finder::steal_from_any() noexcept {
  const victim_list::view victims = queues_.victims.read();
  const std::size_t size = victims.size();
  // A random start and a coprime stride visit everyone once, in an order no other thief shares.
  std::size_t index = 0;
  std::size_t stride = 1;
  if (size > 2) {
    index = random_() % size;
    do {
      stride = random_() % size;
    } while (std::gcd(stride, size) != 1);
  }
  for (std::size_t visited = 0; visited < size; ++visited) {
    worker& victim = victims[index];
    index += index + stride < size ? stride : stride - size;
    if (&victim == &self_) {
      continue;
    }
    found_work found = steal_forked(victim);
    if (!found) {
      found = steal_submissions(victim);
    }
    if (found) {
      return found;
    }
  }
  return {};
}

found_work work_finder::steal_forked(worker& victim) noexcept {
  // In this order, so that a guest's fork is not seen without the guest.
  const bool may_steal_fork =
      victim.may_have_forks() && !self_.scheduler.threads.count.is_crowded_by_guests();
  if (may_steal_fork) {
    ask_for_forks(self_, victim);
  }
  found_work found = may_steal_fork ? victim.forks.steal() : nullptr;
  if (found) {
    victim.last_thief.store(&self_, std::memory_order_release);  // Pairs with steal_descendant().
  } else if (found = victim.compat_forks.steal(); found) {
    self_.compat_victim.store(&victim, std::memory_order_release);  // Pairs with works_for().
  } else if (found = victim.tasks.steal(); found && self_.tasks.empty()) {
    steal_half_of_tasks(victim);
  }
  found ? self_.meter.stole() : self_.meter.failed_to_steal();
  return found;
}

/// Spreads a long queue over the pool in a logarithmic number of visits, so that thieves do not all
/// contend for one end of it. Forks are not moved: a joiner must find its own, and few are queued.
void work_finder::steal_half_of_tasks(worker& victim) noexcept {
  // Guesses. The second bounds how long the task in hand waits.
  constexpr std::int64_t shortest_long_queue = 16;
  constexpr std::int64_t most_to_move = 127;
  const std::int64_t queued = victim.tasks.size();
  if (queued < shortest_long_queue || &victim == &self_) {
    return;
  }
  for (auto left = std::min(queued / 2, most_to_move); left > 0 && self_.tasks.try_make_room();
       --left) {
    task* moved = victim.tasks.steal();
    if (moved == nullptr) {
      break;
    }
    self_.tasks.push_into_room(moved);
  }
  self_.signal_work();  // A worker may have parked while one was in no queue.
}

/// This worker's inbox must be empty.
task* work_finder::steal_submissions(worker& victim) noexcept {
  if (victim.inbox.empty()) {
    return nullptr;
  }
  std::array<task*, batch_limit> batch;  // NOLINT(*-member-init): take() fills what is read
  const std::uint64_t ticket = victim.inbox.ticket();
  const std::size_t count = victim.inbox.take(batch);
  if (count > 0) {
    self_.meter.stole();
  }
  return keep_all_but_first(std::span(batch).first(count), ticket);
}

task* work_finder::keep_all_but_first(std::span<task* const> batch, std::uint64_t ticket) noexcept {
  if (batch.size() > 1) {
    self_.inbox.fill(batch.subspan(1), ticket);
    self_.signal_work();  // A worker may have parked while these were in no queue.
  }
  return batch.empty() ? nullptr : batch.front();
}

}  // namespace tine::detail
