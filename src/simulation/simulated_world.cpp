#include "simulation/simulated_world.hpp"

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>

#include <tine/dump.hpp>
#include <tine/errors.hpp>
#include <tine/managed_block.hpp>
#include <tine/simulation.hpp>

#include "admission/held_work.hpp"
#include "diagnostics/log.hpp"
#include "futures/cancellation.hpp"
#include "io/timers.hpp"
#include "registry/directory.hpp"
#include "scheduler/executor_access.hpp"
#include "waits/wait_table.hpp"

namespace tine::detail {
namespace {

/// After this many steps a wait is taken to be endless. A timed one counts those of one instant.
constexpr std::uint64_t most_steps_of_a_wait = 10'000'000;

/// And after this many timed waits in a row that nothing could have ended, a loop of them.
constexpr std::uint64_t most_fruitless_polls = 1'000'000;

/// Those that wait for something which outlives the simulation, or for each other.
void cancel_simulated_coroutines() {
  std::vector<task_ref> roots;
  visit_waits([&](const noted_wait& wait, const void* /*slot*/) {
    if (wait.simulation == this_threads_simulation() && wait.result != nullptr) {
      roots.push_back(share(const_cast<future_base&>(*wait.result)));  // NOLINT(*-const-cast)
    }
  });
  for (const task_ref& root : roots) {
    cancel(static_cast<future_base&>(*root));
  }
}

void remove_simulated_timers() noexcept {
  while (end_first_simulated_timer(timer_end::removed)) {
  }
}

}  // namespace

simulated_world::simulated_world(std::uint64_t seed) : seed_(seed) {
  simulated_time.store(start_, std::memory_order_relaxed);
  newest_simulation = static_cast<std::uint16_t>(newest_simulation % UINT16_MAX + 1);
  directory::reopen_for_simulation();
  forget_simulated_held_work();
}

void simulated_world::finish() noexcept {
  if (std::uncaught_exceptions() == exceptions_at_birth_) {
    try {
      advance({});
    } catch (const simulation_stuck& error) {
      log(severity::warning, "%s", error.what());
    }
  }
  is_ending_ = true;
  // NOLINTNEXTLINE(modernize-loop-convert): what a task's end runs may add a pool
  for (std::size_t index = 0; index < pools_.size(); ++index) {
    stop_now(pools_[index].twin());
  }
  cancel_simulated_coroutines();
  do {
    remove_simulated_timers();
    wait_until(no_deadline, if_stuck::stays,
               [this] { return waits_.size() == 1 && sources_.empty(); });
  } while (first_simulated_timer() != no_deadline);
  remove_simulated_timers();  // Those that are never due.
}

void simulated_world::advance(std::chrono::nanoseconds time) {
  std::optional<simulated_pool::busy_worker> busy;
  if (this_worker != nullptr && this_worker->doing != activity::blocked) {
    busy.emplace(*find_pool(this_worker->scheduler));
  }
  fruitless_polls_ = 0;
  wait_until(now() + time, if_stuck::throws, [] { return false; });
}

simulated_pool* simulated_world::find_pool(const scheduler& real_or_twin) noexcept {
  const auto found = std::ranges::find_if(pools_, [&](const simulated_pool& each) {
    return &each.twin() == &real_or_twin || &each.twin().original() == &real_or_twin;
  });
  return found != pools_.end() ? &*found : nullptr;
}

scheduler& simulated_world::twin_of(scheduler& real) {
  if (const simulated_pool* known = find_pool(real)) {
    return known->twin();
  }
  scheduler& made = pools_.emplace_back(real).twin();
  if (is_ending_) {
    made.advance_to(phase::cancelling);
  }
  return made;
}

void simulated_world::close_twin_of(const scheduler& real) noexcept {
  const simulated_pool* pool = find_pool(real);
  if (pool == nullptr) {
    return;
  }
  scheduler& twin = pool->twin();
  twin.advance_to(phase::closed);
  if (twin.prepare_to_be_awaited()) {
    const blocking_scope blocked;
    wait_until(no_deadline, if_stuck::stays,
               [&] { return twin.threads.lifecycle.is_terminated(thread_lock(twin.threads)); });
  }
  twin.facade.store(nullptr, std::memory_order_relaxed);
}

bool simulated_world::is_at_max_threads(const scheduler& twin) noexcept {
  return find_pool(twin)->is_at_max_threads();
}

/// Only the forks are run, and no other task, since the forker may hold a lock.
void simulated_world::offer_forks(worker& forker) noexcept {
  simulated_pool& pool = *find_pool(forker.scheduler);
  const std::int64_t most = std::min<std::int64_t>(pool.free_thieves(), forker.forks.size());
  if (most <= 0 || draw_below(2) == 0) {
    return;
  }
  // Thieves take the oldest forks, and any of them may be the quickest.
  std::vector<job*> stolen(1 + draw_below(static_cast<std::size_t>(most)));
  std::ranges::generate(stolen, [&] { return forker.forks.steal(); });
  for (; !stolen.empty(); stolen.pop_back()) {
    std::swap(stolen[draw_below(stolen.size())], stolen.back());
    start([&pool, fork = stolen.back()] { pool.run_stolen(*fork); });
  }
}

bool simulated_world::wait_until(clock::time_point deadline, if_stuck rule,
                                 absl::FunctionRef<bool()> is_over) {
  const bool is_poll = deadline < horizon_ && rule == if_stuck::throws &&
                       (deadline <= now() || first_simulated_timer() >= horizon_);
  if (is_poll && ++fruitless_polls_ > most_fruitless_polls) {
    fruitless_polls_ = 0;
    throw stuck_because(
        formatted("nothing has run during %d timed waits in a row", most_fruitless_polls));
  }
  pending_wait wait{deadline < horizon_ ? deadline : no_deadline, rule, is_over, running_};
  waits_.push_back(&wait);
  running_ != nullptr ? running_->pause() : drive(wait);
  if (wait.failure != nullptr) {
    std::rethrow_exception(wait.failure);
  }
  return wait.is_in_time.value_or(false);
}

void simulated_world::drive(pending_wait& own) noexcept {
  for (std::uint64_t steps = 0; !own.is_in_time.has_value(); ++steps) {
    if (steps == most_steps_of_a_wait) {
      give_up(own, true);
      steps = 0;
    } else if (try_a_step() || try_a_timeout()) {
      continue;
    } else if (!try_to_pass_time()) {
      give_up(own, false);
    } else if (own.deadline != no_deadline) {
      steps = 0;
    }
  }
}

/// Starts some work, lets a wait return, or fires a timer. False if none of these can happen now.
bool simulated_world::try_a_step() {
  sources_.clear();
  for (simulated_pool& pool : pools_) {
    pool.list_sources(sources_);
  }
  finished_waits_.clear();
  std::ranges::copy_if(waits_, std::back_inserter(finished_waits_),
                       [](const pending_wait* each) { return each->is_over(); });
  const std::size_t choices =
      sources_.size() + finished_waits_.size() + (first_simulated_timer() <= now() ? 1 : 0);
  if (choices == 0) {
    return false;
  }
  fruitless_polls_ = 0;
  const std::size_t chosen = draw_below(choices);
  if (chosen < sources_.size()) {
    start([source = sources_[chosen]] { source.pool->run_from(source); });
  } else if (chosen - sources_.size() < finished_waits_.size()) {
    end(*finished_waits_[chosen - sources_.size()], true);
  } else {
    start([] { end_first_simulated_timer(timer_end::due); });
  }
  return true;
}

/// Ends a wait whose time is up. The test's own comes last, so that it sees all of this instant.
bool simulated_world::try_a_timeout() {
  finished_waits_.clear();
  std::ranges::copy_if(waits_, std::back_inserter(finished_waits_),
                       [](const pending_wait* each) { return each->deadline <= now(); });
  if (finished_waits_.size() > 1) {
    std::erase_if(finished_waits_, [](const pending_wait* each) { return each->stack == nullptr; });
  }
  if (finished_waits_.empty()) {
    return false;
  }
  end(*finished_waits_[draw_below(finished_waits_.size())], false);
  return true;
}

bool simulated_world::try_to_pass_time() noexcept {
  clock::time_point next = first_simulated_timer();
  for (const pending_wait* each : waits_) {
    next = std::min(next, each->deadline);
  }
  if (is_ending_ || next >= horizon_) {
    return false;
  }
  simulated_time.store(next, std::memory_order_relaxed);
  return true;
}

/// Fails the test's own wait if that may throw, and otherwise the newest that may.
void simulated_world::give_up(pending_wait& own, bool is_endless) {
  pending_wait* chosen = &own;
  for (auto each = waits_.rbegin(); chosen->rule != if_stuck::throws && each != waits_.rend();
       ++each) {
    chosen = *each;
  }
  const std::string cause =
      is_endless ? formatted(
                       "a wait has not ended in %d steps; a periodic task or a loop may be "
                       "keeping it busy",
                       most_steps_of_a_wait)
                 : "nothing can run, and no timer is pending; other threads and sockets are not "
                   "simulated";
  if (chosen->rule != if_stuck::throws) {
    abort_simulation(seed_, cause);
  }
  chosen->failure =
      is_ending_
          ? std::make_exception_ptr(task_cancelled("tine: the simulation ended during this wait"))
          : std::make_exception_ptr(stuck_because(cause));
  end(*chosen, false);
}

simulation_stuck simulated_world::stuck_because(const std::string& cause) const {
  return simulation_stuck(formatted("tine: the simulation with seed %d is stuck at time %s: %s\n%s",
                                    seed_, with_unit(elapsed()), cause, dump_tasks()));
}

void simulated_world::end(pending_wait& ended, bool is_in_time) {
  std::erase(waits_, &ended);
  ended.is_in_time = is_in_time;
  if (ended.stack != nullptr) {
    resume(*ended.stack);
  }
}

void simulated_world::start(task_stack::step step) {
  if (free_stacks_.empty()) {
    free_stacks_.push_back(&stacks_.emplace_back());
  }
  task_stack& stack = *free_stacks_.back();
  free_stacks_.pop_back();
  stack.assign(std::move(step));
  resume(stack);
}

void simulated_world::resume(task_stack& stack) {
  task_stack* const resumer = std::exchange(running_, &stack);
  const bool has_ended = stack.resume();
  running_ = resumer;
  if (has_ended) {
    free_stacks_.push_back(&stack);
  }
}

}  // namespace tine::detail
