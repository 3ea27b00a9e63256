#include "delay_list.hpp"

#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/errors.hpp>
#include <tine/post.hpp>

#include "current_thread.hpp"

namespace tine::compat::detail {
namespace {

void expire(adapter& task, const Runnable& on_timeout) {
  if (task.isDone()) {
    return;
  }
  if (!on_timeout) {
    task.cancel(true);
    return;
  }
  try {
    on_timeout();
    task.interrupt_runner();
  } catch (...) {
    core::report_caught_exception();
  }
}

}  // namespace

fifo_executor& delay_list::ringer() {
  if (ringer_ == nullptr) {
    executor_options options;
    options.name = pool_name_ + "-delayScheduler";
    options.threads = options.max_threads = 1;
    options.on_thread_start = [name = options.name] { become(make<Thread>(name, true)); };
    auto made = std::make_unique<fifo_executor>(options);
    post(*made, [] {});  // Its thread starts now and stays, so that no due timer is refused.
    ringer_ = std::move(made);
  }
  return *ringer_;
}

bool delay_list::add(adapter& task, delay_kind kind, clock::time_point due, Runnable on_timeout) {
  if (threads_.is_left_in_parent()) {
    return false;
  }
  const auto kept = share();  // The task may have the pool destroyed before this returns.
  {
    const std::lock_guard lock(mutex_);
    if (is_closed_ || threads_.is_shut_down() || !threads_.takes_timers()) {
      return false;
    }
    const auto listed_due = due_times_.emplace(due, &task);
    absl::Cleanup undo = [&] {
      entries_.erase(&task);
      due_times_.erase(listed_due);
    };
    entry& added = entries_[&task];
    // The timer's reference keeps the key from being reused while it may still fire.
    timer alarm = post_after(ringer(), due - clock::now(),
                             [list = std::weak_ptr(kept), held = Ref<adapter>(&task)] {
                               if (const auto alive = list.lock()) {
                                 alive->fire_up_to(*held);
                               }
                             });
    std::move(undo).Cancel();
    added = {&task, kind, std::move(on_timeout), std::move(alarm), listed_due};
  }
  if (task.isDone()) {
    remove(task);  // It was cancelled while it had no entry.
  }
  return true;
}

delay_list::entry_map::node_type delay_list::extract_locked(const adapter* task) noexcept {
  entry_map::node_type extracted = entries_.extract(task);
  if (extracted) {
    due_times_.erase(extracted.mapped().due);
  }
  return extracted;
}

bool delay_list::remove(adapter& task) noexcept {
  if (threads_.is_left_in_parent()) {
    return false;
  }
  std::unique_lock lock(mutex_);
  const auto removed = extract_locked(&task);
  lock.unlock();
  if (removed) {
    removed.mapped().alarm.cancel();
    finish_if_drained();
  }
  return !removed.empty();
}

bool delay_list::has_overdue_task() const noexcept {
  const std::lock_guard lock(mutex_);
  return firing_ > 0 || (!due_times_.empty() && due_times_.begin()->first <= clock::now());
}

Ref<adapter> delay_list::take_any() noexcept {
  std::unique_lock lock(mutex_);
  if (entries_.empty()) {
    return nullptr;
  }
  const auto taken = extract_locked(entries_.begin()->first);
  lock.unlock();
  taken.mapped().alarm.cancel();
  return taken.mapped().task;
}

void delay_list::fire_up_to(const adapter& task) {
  for (Ref<adapter> first; first != &task;) {
    std::unique_lock lock(mutex_);
    if (!entries_.contains(&task)) {
      return;
    }
    Ref<adapter> next = due_times_.begin()->second;
    lock.unlock();
    first = std::move(next);
    fire(*first);
  }
}

void delay_list::fire(adapter& task) {
  std::unique_lock lock(mutex_);
  const auto due = extract_locked(&task);
  if (!due) {
    return;
  }
  ++firing_;
  lock.unlock();
  due.mapped().alarm.cancel();
  const absl::Cleanup fired = [&] {
    lock.lock();
    --firing_;
    lock.unlock();
    finish_if_drained();
    pool_.on_delay_fired();  // Termination may have waited for this alone.
  };
  if (due.mapped().kind == delay_kind::timeout) {
    expire(task, due.mapped().on_timeout);
    return;
  }
  try {
    pool_.submit_due(task);
  } catch (const RejectedExecutionException&) {
    task.cancel(false);
  } catch (...) {
    access::try_fail(task, std::current_exception());  // No thread could be had.
  }
}

void delay_list::close() {
  {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
  }
  sweep();
}

void delay_list::keep_when_closed(bool keeps) {
  {
    const std::lock_guard lock(mutex_);
    keeps_none_ = !keeps;
  }
  sweep();
}

/// One at a time, because a list of them would need memory.
void delay_list::sweep() {
  std::unique_lock lock(mutex_);
  const bool has_no_timers = !threads_.takes_timers();
  if (!is_closed_ && !has_no_timers) {
    return;
  }
  for (auto next = entries_.begin(); next != entries_.end();) {
    const adapter* reached = next->first;
    const delay_kind kind = next->second.kind;
    // At exit a timeout stays, since its task is queued already and may not end without it.
    if ((is_closed_ &&
         ((keeps_none_ && kind != delay_kind::immediate) || kind == delay_kind::periodic)) ||
        (has_no_timers && kind != delay_kind::timeout)) {
      Ref<adapter> task = next->second.task;
      lock.unlock();
      if (kind != delay_kind::timeout) {
        task->cancel(false);
      }
      remove(*task);
      task = nullptr;  // Its destructor is the user's code.
      lock.lock();
    }
    next = entries_.upper_bound(reached);
  }
  lock.unlock();
  finish_if_drained();
}

void delay_list::finish_if_drained() noexcept {
  std::unique_lock lock(mutex_);
  const bool is_drained = is_closed_ && entries_.empty() && firing_ == 0;
  lock.unlock();
  if (is_drained) {
    pool_.on_delays_drained();
  }
}

std::optional<std::int64_t> delay_list::size() const noexcept {
  const std::lock_guard lock(mutex_);
  return ringer_ != nullptr ? std::optional(std::ssize(entries_)) : std::nullopt;
}

bool delay_list::is_closed() const noexcept {
  const std::lock_guard lock(mutex_);
  return is_closed_;
}

bool delay_list::is_firing() const noexcept {
  const std::lock_guard lock(mutex_);
  return firing_ > 0;
}

bool delay_list::fires_on_this_thread() const noexcept {
  const std::lock_guard lock(mutex_);
  return ringer_ != nullptr && current_executor() == ringer_.get();
}

}  // namespace tine::compat::detail
