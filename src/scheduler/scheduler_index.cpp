#include "scheduler/scheduler_index.hpp"

#include <atomic>
#include <cstdint>
#include <mutex>

#include "scheduler/scheduler.hpp"
#include "scheduler/scheduler_table.hpp"

namespace tine::detail {
namespace {

constinit std::atomic<std::uint32_t> schedulers_made{0};

}  // namespace

void add_to_index(const std::shared_ptr<scheduler>& added) {
  scheduler_index& index = live_schedulers.get();
  const std::lock_guard lock(index.mutex);
  if (added->is_twin()) {  // A dump may still hold the last simulation's.
    added->id = executor_id{static_cast<std::uint32_t>(added->original().id) | twin_bit};
    index.by_id.insert_or_assign(added->id, index_entry{added.get(), added});
    return;
  }
  executor_id id = executor_id::none;
  while (id == executor_id::none ||
         !index.by_id.emplace(id, index_entry{added.get(), added}).second) {
    id = original_of(executor_id{++schedulers_made});
  }
  added->id = id;
}

void remove_from_index(const scheduler& removed) noexcept {
  if (scheduler_index* index = live_schedulers.find()) {
    const std::lock_guard lock(index->mutex);
    const auto found = index->by_id.find(removed.id);
    if (found != index->by_id.end() && found->second.listed == &removed) {
      index->by_id.erase(found);
    }
  }
}

std::shared_ptr<scheduler> find_scheduler(executor_id wanted) noexcept {
  scheduler_index* index = live_schedulers.find();
  if (index == nullptr) {
    return nullptr;
  }
  std::atomic<scheduler*>& shortcut =
      index->registered[static_cast<std::size_t>(wanted) % index->registered.size()];
  if (scheduler* known = shortcut.load(std::memory_order_acquire);
      known != nullptr && known->id == wanted) {
    return {std::shared_ptr<void>(), known};
  }
  const auto lock = index->mutex.lock_for_reading();
  const auto found = index->by_id.find(wanted);
  if (found == index->by_id.end()) {
    return nullptr;
  }
  const auto& [listed, owned] = found->second;
  // The registry never destroys an executor, so those that every thread uses need no counting.
  // Relaxed: a stale value only costs a count.
  if (listed->is_registered.load(std::memory_order_relaxed) && !listed->is_twin()) {
    shortcut.store(listed, std::memory_order_release);
    return {std::shared_ptr<void>(), listed};
  }
  return owned.lock();
}

std::shared_ptr<scheduler> next_scheduler(executor_id after) noexcept {
  scheduler_index* index = live_schedulers.find();
  if (index == nullptr) {
    return nullptr;
  }
  const auto lock = index->mutex.lock_for_reading();
  for (auto next = index->by_id.upper_bound(after); next != index->by_id.end(); ++next) {
    if (std::shared_ptr<scheduler> alive = next->second.owned.lock()) {
      return alive;
    }
  }
  return nullptr;
}

void for_each_scheduler(absl::FunctionRef<void(executor_id, const scheduler&)> visit) {
  scheduler_index& index = live_schedulers.get();
  const std::lock_guard lock(index.mutex);
  for (const auto& [id, entry] : index.by_id) {
    visit(id, *entry.listed);
  }
}

}  // namespace tine::detail
