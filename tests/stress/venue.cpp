#include "stress/venue.hpp"

#include <chrono>
#include <cstddef>

#include <tine/blocking_executor.hpp>
#include <tine/fifo_executor.hpp>
#include <tine/registry.hpp>

#include "stress/verdict.hpp"

namespace tine::test {
namespace {

executor_options random_options(dice& random, venue& made) {
  executor_options options;
  options.threads = random.one_in(4) ? random.between(1, 2) : random.scaled_up_to(64);
  made.is_capped = random.one_in(5);
  options.max_threads = *options.threads + (made.is_capped ? random.between(0, 2) : most_actors);
  made.most_threads = made.is_capped ? *options.max_threads : made.most_threads;
  if (random.one_in(2)) {
    options.min_threads = random.one_of({0, 1, *options.threads});
    options.keep_alive = std::chrono::microseconds(random.scaled_up_to(2000));
  }
  made.is_bounded = random.one_in(4);
  if (made.is_bounded) {
    options.queue_capacity = static_cast<std::size_t>(random.scaled_up_to(1000));
    options.when_full =
        random.one_of({when_full::refuse, when_full::block, when_full::run_in_caller});
    made.blocks_when_full = options.when_full == when_full::block;
  }
  options.local_order = random.one_of({local_order::newest_first, local_order::oldest_first});
  options.rescue_blocked = !random.one_in(4);
  if (random.one_in(4)) {
    options.stall_after = std::chrono::milliseconds(random.between(0, 1));
  }
  return options;
}

template <class Executor, class Settings>
Executor* own(venue& owner, const Settings& settings) {
  auto made = std::make_unique<Executor>(settings);
  Executor* typed = made.get();
  owner.owned = std::move(made);
  owner.target = typed;
  return typed;
}

}  // namespace

venue venue::make(dice& random) {
  venue made;
  made.end = random.one_in(4) ? random.one_of({ending::shutdown, ending::shutdown_now}) : made.end;
  const int kind = random.between(0, 6);
  if (kind == 0) {
    made.pool = made.jdk_pool = own<compat::ForkJoinPool>(made, random.scaled_up_to(64));
    return made;
  }
  const executor_options options = random_options(random, made);
  if (kind == 1) {
    own<blocking_executor>(made, options);
    made.survives_sleepers = true;
  } else if (kind == 2) {
    own<fifo_executor>(made, options);
  } else {
    made.pool = own<work_stealing_pool>(made, options);
    made.survives_sleepers = *options.rescue_blocked;
  }
  return made;
}

venue venue::of_compute() {
  venue shared;
  shared.target = shared.pool = &dynamic_cast<work_stealing_pool&>(registry().get(compute));
  shared.survives_sleepers = true;
  return shared;
}

void venue::stop() const {
  if (end == ending::shutdown_now) {
    target->shutdown_now();
  } else {
    target->shutdown();
  }
}

std::uint64_t venue::close() const {
  if (owned == nullptr) {
    target->wait_idle();
  } else {
    target->shutdown();
    require(target->await_termination(std::chrono::hours::max()), "termination timed out");
  }
  const executor_stats last = target->stats();
  require(last.queued == 0 && last.running == 0 && last.queued_forks == 0 && last.delayed == 0,
          "an idle executor counts unfinished work");
  require(last.submitted == last.completed + last.cancelled, "an executor lost count of a task");
  require(last.blocked_threads == 0, "an idle executor counts a blocked thread");
  require(owned == nullptr || last.threads == 0, "a terminated executor counts a thread");
  return last.cancelled;
}

void venue::disturb(dice& random) const {
  if (pool != nullptr && random.one_in(4)) {
    pool->resize(random.scaled_up_to(most_threads));
    return;
  }
  const executor_stats now = target->stats();
  require(now.peak_threads <= now.max_threads, "an executor passed max_threads");
  require(now.idle_threads + now.blocked_threads <= now.peak_threads,
          "an executor counts more idle and blocked threads than it ever had");
}

}  // namespace tine::test
