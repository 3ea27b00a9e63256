#include "algorithms/work_lane.hpp"

#include <algorithm>
#include <functional>
#include <mutex>
#include <new>
#include <utility>

#include <tine/detail/simulating.hpp>

namespace tine::detail {

void work_lane::note_size_locked() noexcept {
  if (first_ == entries_.size()) {
    entries_.clear();
    first_ = 0;
  }
  size_.store(entries_.size() - first_, std::memory_order_relaxed);
}

void work_lane::push(std::span<void* const> entries) {
  const std::lock_guard lock(mutex_);
  if (first_ > entries_.size() / 2) {
    entries_.erase(entries_.begin(),
                   entries_.begin() + static_cast<std::ptrdiff_t>(std::exchange(first_, 0)));
  }
  entries.size() == 1
      ? entries_.push_back(entries.front())
      : static_cast<void>(entries_.insert(entries_.end(), entries.begin(), entries.end()));
  note_size_locked();
}

void* work_lane::pop() noexcept {
  const std::lock_guard lock(mutex_);
  if (entries_.empty()) {
    return nullptr;
  }
  if (is_simulating()) {
    std::swap(entries_.back(), entries_[first_ + draw_below(entries_.size() - first_)]);
  }
  void* newest = entries_.back();
  entries_.pop_back();
  note_size_locked();
  return newest;
}

void* work_lane::steal_into(work_lane& thief) noexcept {
  // Both locks are held, in the order of their addresses, so that the entries are never in no lane.
  const std::lock_guard lower(std::min(this, &thief, std::less())->mutex_);
  const std::lock_guard higher(std::max(this, &thief, std::less())->mutex_);
  if (entries_.empty()) {
    return nullptr;
  }
  void* oldest = entries_[first_++];
  const auto half = std::span(entries_).subspan(first_, (entries_.size() - first_) / 2);
  try {
    thief.entries_.insert(thief.entries_.end(), half.begin(), half.end());
    first_ += half.size();
  } catch (const std::bad_alloc&) {
    // They stay where they are.
  }
  thief.note_size_locked();
  note_size_locked();
  return oldest;
}

bool work_lane::is_empty() noexcept {
  const std::lock_guard lock(mutex_);
  return entries_.empty();
}

}  // namespace tine::detail
