// A task's outcome, and the waits for it. local_queue.cpp has the members that look at queues.

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <new>
#include <span>
#include <utility>

#include <tine/compat/ForkJoinTask.hpp>
#include <tine/compat/FutureTask.hpp>
#include <tine/detail/task.hpp>

#include "blocking.hpp"
#include "local_queue.hpp"
#include "waiting_room.hpp"

namespace tine::compat {
namespace {

/// Carries an exception out of its handler, at no cost to a task that throws none. It is raw
/// storage because registering a thread-local's destructor needs memory, and the exception may be
/// bad_alloc.
alignas(Throwable) constinit thread_local std::array<std::byte, sizeof(Throwable)> noted{};

}  // namespace

using detail::status;

void ForkJoinTask<>::end_run(bool is_complete) noexcept {
  if (is_complete) {
    quietlyComplete();
  }
  release(*this);
}

void ForkJoinTask<>::run_scheduled() {
  end_run(TINE_LIKELY(!isDone()) && try_exec_dequeued([this] { return exec(); }));
}

void ForkJoinTask<>::cancel_compat_fork() noexcept {
  detail::cancel_quietly(*this);
  release(*this);
}

bool ForkJoinTask<>::try_end_abnormally(status::word how, const Throwable& error) noexcept {
  status::word before = word_.load();
  {
    const std::lock_guard lock(detail::mutex_of_room(this));
    do {
      if ((before & status::done) != 0) {
        return false;
      }
    } while (!word_.compare_exchange_strong(before, before | status::done | how));
    error_.value = error;
  }
  announce_end(before);
  return true;
}

bool ForkJoinTask<>::try_fail(const Throwable& error) noexcept {
  return try_end_abnormally(status::failed, error);
}

void ForkJoinTask<>::tell_watchers() noexcept {
  on_end();
  detail::wake_room(this);
}

void detail::wake_joiners(ForkJoinTask<>& ended) noexcept { wake_room(&ended); }

void ForkJoinTask<>::note_current_exception() noexcept {
  ::new (noted.data()) Throwable(tine::detail::caught_exception());
}

void ForkJoinTask<>::fail_with_noted_exception() noexcept {
  Throwable* stored = std::launder(reinterpret_cast<Throwable*>(noted.data()));
  Throwable error = std::move(*stored);
  std::destroy_at(stored);
  try {
    ForkJoinTask::completeExceptionally(std::move(error));
  } catch (...) {
    tine::detail::report_lost_exception(std::current_exception());
  }
}

void ForkJoinTask<>::completeExceptionally(Throwable ex) {
  const detail::held_error error(ex ? std::move(ex) : std::make_exception_ptr(RuntimeException()));
  if (try_fail(error.value)) {
    on_failure(error.value);
  }
}

bool ForkJoinTask<>::cancel(bool /*mayInterruptIfRunning*/) {
  return try_end_abnormally(status::cancelled, nullptr) || isCancelled();
}

Future<>::State ForkJoinTask<>::state() {
  switch (read_status() & status::outcome) {
    case 0:
      return State::RUNNING;
    case status::done:
      return State::SUCCESS;
    case status::done | status::failed:
      return State::FAILED;
    default:
      return State::CANCELLED;
  }
}

Throwable ForkJoinTask<>::getException() {
  if (isCancelled()) {
    return std::make_exception_ptr(CancellationException("tine: the task was cancelled"));
  }
  const std::lock_guard lock(detail::mutex_of_room(this));
  return error_.value;
}

Throwable ForkJoinTask<>::exceptionNow() {
  require_state(State::FAILED);
  return getException();
}

void ForkJoinTask<>::throw_outcome() {
  if (const Throwable error = getException()) {
    std::rethrow_exception(error);
  }
}

void ForkJoinTask<>::reinitialize() {
  detail::held_error forgotten;  // Destroyed after the lock is released.
  const std::lock_guard lock(detail::mutex_of_room(this));
  std::swap(forgotten.value, error_.value);
  word_.fetch_and(~(status::outcome | status::tag));
}

std::int16_t ForkJoinTask<>::setForkJoinTaskTag(std::int16_t newValue) {
  for (;;) {
    if (const std::int16_t old = getForkJoinTaskTag();
        compareAndSetForkJoinTaskTag(old, newValue)) {
      return old;
    }
  }
}

bool ForkJoinTask<>::compareAndSetForkJoinTaskTag(std::int16_t expect, std::int16_t update) {
  for (status::word seen = word_.load(); static_cast<std::int16_t>(seen) == expect;) {
    if (word_.compare_exchange_strong(seen,
                                      (seen & ~status::tag) | static_cast<std::uint16_t>(update))) {
      return true;
    }
  }
  return false;
}

void ForkJoinTask<>::await_done() {
  if (!isDone() && !detail::help_with(*this, detail::no_deadline)) {
    detail::block_until_done(*this, detail::on_interrupt::carry_on, detail::no_deadline);
  }
}

void ForkJoinTask<>::await_normal_end() {
  await_done();
  throw_if_abnormal();
}

void ForkJoinTask<>::await_result() {
  detail::await_interruptibly(*this, detail::no_deadline);
  if (has(status::failed)) {
    throw ExecutionException(getException());
  }
  throw_if_abnormal();
}

void ForkJoinTask<>::await_result(Duration timeout) {
  if (!quietlyJoin(timeout)) {
    throw TimeoutException("tine: the task did not end in time");
  }
  await_result();
}

bool ForkJoinTask<>::quietlyJoin(Duration timeout) {
  return detail::await_interruptibly(*this, detail::deadline_after(timeout));
}

bool ForkJoinTask<>::quietlyJoinUninterruptibly(Duration timeout) {
  const detail::clock::time_point deadline = detail::deadline_after(timeout);
  return detail::help_with(*this, deadline) ||
         detail::block_until_done(*this, detail::on_interrupt::carry_on, deadline);
}

void ForkJoinTask<>::invoke_each(ForkJoinTask* const* tasks, std::size_t count) {
  const std::span all(tasks, count);
  std::size_t next = count;
  try {
    while (next > 1) {
      push(*detail::non_null(all[--next], "a task"));
    }
    for (next = 0; next < count; ++next) {
      next == 0 ? detail::non_null(all[0], "a task")->invoke() : all[next]->join();
    }
  } catch (...) {
    for (ForkJoinTask* later : all.subspan(next + 1)) {
      detail::cancel_quietly(*later);
    }
    throw;
  }
}

}  // namespace tine::compat
