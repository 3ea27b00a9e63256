#include "submission_list.hpp"

#include <algorithm>
#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/errors.hpp>

#include "current_thread.hpp"

namespace tine::compat::detail {

bool submission_list::add(any_task& task, terms offered) {
  const Thread* submitter = &current_thread();
  const std::lock_guard lock(mutex_);
  if ((is_closed_ && !offered.despite_closing) || pool_.is_shut_down()) {
    return false;
  }
  entries_.push_back({&task, submitter});
  absl::Cleanup undo = [this] { entries_.pop_back(); };
  if (offered.has_thread && !summon_locked()) {
    return false;
  }
  std::move(undo).Cancel();
  access::set_status(task, status::submitted);
  return true;
}

// The mutex is held, so that an entry and its summons appear together.
bool submission_list::summon_locked() {
  try {
    for (; summonses_ < entries_.size(); ++summonses_) {
      pool_.summon();
    }
    return true;
  } catch (const rejected_execution&) {
    return false;
  }
}

void submission_list::summon_for_all() {
  const std::lock_guard lock(mutex_);
  summon_locked();
}

bool submission_list::lacks_summonses() const noexcept {
  const std::lock_guard lock(mutex_);
  return summonses_ < entries_.size();
}

void submission_list::close() noexcept {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
}

bool submission_list::is_closed() const noexcept {
  const std::lock_guard lock(mutex_);
  return is_closed_;
}

task_ref submission_list::remove(std::size_t index) noexcept {
  if (index >= entries_.size()) {
    return nullptr;
  }
  task_ref removed = std::move(entries_[index].task);
  entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(index));
  access::clear_status(*removed, status::submitted);
  return removed;
}

task_ref submission_list::redeem_summons() noexcept {
  const std::lock_guard lock(mutex_);
  --summonses_;
  redeemed_ += entries_.empty() ? 0 : 1;
  return remove(0);
}

task_ref submission_list::take_unsummoned() noexcept {
  const std::lock_guard lock(mutex_);
  return summonses_ < entries_.size() ? remove(entries_.size() - 1) : nullptr;
}

task_ref submission_list::take_oldest() noexcept {
  const std::lock_guard lock(mutex_);
  return remove(0);
}

task_ref submission_list::take(const any_task& task, const Thread* submitter) noexcept {
  const std::lock_guard lock(mutex_);
  // From both ends, since tasks are joined in the order they were submitted or in its reverse.
  for (std::size_t step = 0; step < entries_.size(); ++step) {
    const std::size_t index = step % 2 == 0 ? entries_.size() - 1 - step / 2 : step / 2;
    if (const entry& found = entries_[index]; found.task.raw() == &task) {
      return submitter == nullptr || found.submitter == submitter ? remove(index) : nullptr;
    }
  }
  return nullptr;
}

/// Past the end if there is none.
std::size_t submission_list::find_own_newest() const noexcept {
  const auto found = std::ranges::find(entries_.rbegin(), entries_.rend(),
                                       current_thread_if_known(), &entry::submitter);
  return static_cast<std::size_t>(entries_.rend() - found) - 1;
}

task_ref submission_list::take_own_newest_if(absl::FunctionRef<bool(any_task&)> wanted) {
  const std::lock_guard lock(mutex_);
  const std::size_t index = find_own_newest();
  return index < entries_.size() && wanted(*entries_[index].task) ? remove(index) : nullptr;
}

task_ref submission_list::peek_own_newest() const {
  const std::lock_guard lock(mutex_);
  const std::size_t index = find_own_newest();
  return index < entries_.size() ? entries_[index].task : nullptr;
}

int submission_list::count_own() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(
      std::ranges::count(entries_, current_thread_if_known(), &entry::submitter));
}

int submission_list::size() const noexcept {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(entries_.size());
}

std::int64_t submission_list::redeemed() const noexcept {
  const std::lock_guard lock(mutex_);
  return redeemed_;
}

}  // namespace tine::compat::detail
