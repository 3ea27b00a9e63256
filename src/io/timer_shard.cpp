#include "io/timer_shard.hpp"

#include <utility>

namespace tine::detail {
namespace {

// Relaxed, in both: the shard's mutex orders the writers of `size`.

void link_last(timer_group_part& group, timer_link& added) noexcept {
  added.next = &group.timers;
  added.previous = std::exchange(group.timers.previous, &added);
  added.previous->next = &added;
  group.size.store(group.size.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

void unlink_from(timer_group_part& group, const timer_link& removed) noexcept {
  removed.previous->next = removed.next;
  removed.next->previous = removed.previous;
  group.size.store(group.size.load(std::memory_order_relaxed) - 1, std::memory_order_relaxed);
}

}  // namespace

bool timer_shard::insert(const lock& /*held*/, timer_id id, timer_callback& callback,
                         timer_group_part* group) {
  entry& added = timers_.try_emplace(timers_.end(), id)->second;
  added.id = id;
  added.payload.callback = std::move(callback);
  if (group != nullptr) {
    added.group = group;
    added.payload.owner = group->owner;
    link_last(*group, added);
  }
  const bool is_first = id.due < next_visit();
  if (is_first) {
    next_visit_.store(id.due);  // Sequentially consistent: pairs with next_visit().
  }
  return is_first;
}

taken_timer timer_shard::take(const lock& /*held*/, timer_id id) noexcept {
  const auto found = timers_.find(id);
  return found != timers_.end() ? remove(found) : taken_timer{};
}

taken_timer timer_shard::take_oldest_of(const lock& held, timer_group_part& group) noexcept {
  const timer_link* oldest = group.timers.next;
  return oldest != &group.timers ? take(held, static_cast<const entry*>(oldest)->id)
                                 : taken_timer{};
}

taken_timer timer_shard::take_due(const lock& /*held*/, clock::time_point limit) noexcept {
  const bool is_due = !timers_.empty() && timers_.begin()->first.due <= limit;
  return is_due ? remove(timers_.begin()) : taken_timer{};
}

void timer_shard::postpone_visit(const lock& /*held*/) noexcept {
  // Relaxed: the only other threads that read it hold the mutex.
  next_visit_.store(timers_.empty() ? no_deadline : timers_.begin()->first.due,
                    std::memory_order_relaxed);
}

taken_timer timer_shard::remove(timer_map::iterator removed) noexcept {
  entry& timer = removed->second;
  if (timer.group != nullptr) {
    unlink_from(*timer.group, timer);
  }
  taken_timer taken = std::move(timer.payload);
  timers_.erase(removed);
  return taken;
}

}  // namespace tine::detail
