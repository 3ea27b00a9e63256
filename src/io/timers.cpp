// A thread adds timers to its own shard, and a timer's id leads back there.

#include "io/timers.hpp"

#include <utility>

#include <tine/detail/simulating.hpp>

#include "io/timer_shard.hpp"
#include "io/timer_thread.hpp"
#include "platform/process.hpp"
#include "sync/per_process.hpp"

namespace tine::detail {
namespace {

struct timer_service {
  timer_shard& shard(std::size_t index) noexcept {
    return index != simulated_shard ? shards[index] : simulated;
  }

  timer_shards shards;
  timer_shard simulated;
  timer_thread thread{shards};
};

constinit per_process<timer_service> process_timers;

struct alignas(cache_line) timer_count {
  std::uint64_t value = 0;
};

// Each is guarded by its shard's mutex. They outlast a fork(), so that an id from before it names
// no timer of the child.
constinit std::array<timer_count, timer_shard_count> timers_added;

std::size_t shard_for_new_timer() noexcept {
  return is_simulating() ? simulated_shard : this_threads_shard();
}

/// Unlocks `held`, the lock of the shard at `index`.
timer_id add_to_shard(timer_service& service, std::size_t index, timer_shard::lock held,
                      clock::time_point due, timer_callback& callback, timer_group_part* group) {
  const bool is_real = index != simulated_shard;
  if (is_real) {
    service.thread.ensure_started(held);
  }
  const timer_id id{due, ++timers_added[index].value * timer_shard_count + index};
  if (service.shard(index).insert(held, id, callback, group) && is_real) {
    held.unlock();
    service.thread.wake_by(due);
  }
  return id;
}

/// Ends the timer that `take` takes from `shard`. False if it took none.
template <class Take>
bool remove_from_shard(timer_service& service, timer_shard& shard, Take take) noexcept {
  timer_shard::lock held = shard.acquire();
  taken_timer taken = take(held);
  if (!taken) {
    return false;
  }
  const bool may_retire = shard.empty(held) && !platform::idle_threads_may_stay;
  held.unlock();
  if (may_retire) {
    service.thread.wake();
  }
  taken.end(timer_end::removed);
  return true;
}

}  // namespace

timer_id add_timer(clock::time_point due, timer_callback callback) {
  timer_service& service = process_timers.get();
  const std::size_t index = shard_for_new_timer();
  return add_to_shard(service, index, service.shard(index).acquire(), due, callback, nullptr);
}

void cancel_timer(timer_id pending) noexcept {
  if (timer_service* service = pending.serial != 0 ? process_timers.find() : nullptr) {
    timer_shard& shard = service->shard(pending.serial % timer_shard_count);
    remove_from_shard(*service, shard,
                      [&](const timer_shard::lock& held) { return shard.take(held, pending); });
  }
}

void wake_timer_thread() noexcept {
  if (timer_service* service = process_timers.find()) {
    service->thread.wake();
  }
}

void stop_timer_thread() noexcept {
  if (timer_service* service = process_timers.find()) {
    service->thread.stop();
  }
}

clock::time_point first_simulated_timer() noexcept {
  timer_service* service = process_timers.find();
  if (service == nullptr) {
    return no_deadline;
  }
  service->simulated.postpone_visit(service->simulated.acquire());
  return service->simulated.next_visit();
}

bool end_first_simulated_timer(timer_end how) noexcept {
  timer_service* service = process_timers.find();
  taken_timer taken;
  if (service != nullptr) {
    const timer_shard::lock held = service->simulated.acquire();
    taken = service->simulated.take_due(held, no_deadline);
  }
  if (!taken) {
    return false;
  }
  taken.end(how);
  return true;
}

std::optional<timer_id> timer_group::add(clock::time_point due, timer_callback callback,
                                         absl::FunctionRef<group_owner()> share_owner) {
  timer_service& service = process_timers.get();
  const std::size_t index = shard_for_new_timer();
  timer_shard::lock held = service.shard(index).acquire();
  if (is_closed()) {
    return std::nullopt;
  }
  timer_group_part& part = parts_[index];
  if (part.owner == nullptr) {
    part.owner = share_owner();
  }
  return add_to_shard(service, index, std::move(held), due, callback, &part);
}

void timer_group::close() noexcept {
  closed_.store(true);
  timer_service* service = process_timers.find();
  if (service == nullptr) {
    return;
  }
  // All of these go before any callback, which may wait for the owner's last reference to go.
  for (std::size_t index = 0; index < timer_shard_count; ++index) {
    group_owner dropped;  // After the mutex is released.
    const timer_shard::lock held = service->shard(index).acquire();
    dropped = std::move(parts_[index].owner);
  }
  // One at a time, because a callback may come back here and then wait for the rest to be gone.
  for (std::size_t index = 0; index < timer_shard_count; ++index) {
    timer_shard& shard = service->shard(index);
    const auto take_oldest = [&](const timer_shard::lock& held) {
      return shard.take_oldest_of(held, parts_[index]);
    };
    while (remove_from_shard(*service, shard, take_oldest)) {
    }
  }
}

std::size_t timer_group::pending() const noexcept {
  std::size_t sum = 0;
  for (const timer_group_part& part : parts_) {
    sum += part.size.load(std::memory_order_relaxed);
  }
  return sum;
}

}  // namespace tine::detail
