// A completable future's outcome, and the waits for it. stage.cpp has what links futures.

#include <mutex>
#include <new>
#include <utility>

#include <tine/compat/CompletableFuture.hpp>
#include <tine/detail/pool_extension.hpp>
#include <tine/detail/shallow_call.hpp>

#include "blocking.hpp"
#include "current_thread.hpp"
#include "scheduling.hpp"
#include "stage_tasks.hpp"
#include "waiting_room.hpp"

namespace tine::compat {
namespace {

using detail::outcome;

outcome outcome_of(const Throwable& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const CompletionException&) {
    return outcome::wrapped_failure;
  } catch (const CancellationException&) {
    return outcome::cancellation;
  } catch (...) {
    return outcome::failure;
  }
}

/// What a failure was, before any stage wrapped it.
Throwable unwrapped(outcome how, const Throwable& error) noexcept {
  const Throwable cause = how == outcome::wrapped_failure ? getCause(error) : nullptr;
  return cause ? cause : error;
}

}  // namespace

Ref<Executor> detail::placement::lasting(const Ref<Executor>& executor) {
  return access::lasting_ref(*non_null(executor.raw(), "the executor"));
}

Ref<Executor> CompletableFuture<>::defaultExecutor() { return &ForkJoinPool::commonPool(); }

Ref<Executor> CompletableFuture<>::delayedExecutor(Duration delay,
                                                   const detail::placement& executor) {
  const Ref<Executor> base = executor.executor() ? executor.executor() : defaultExecutor();
  return [delay, base](Runnable task) {
    if (!task) {
      detail::throw_null("the runnable");
    }
    detail::call_after(delay, [base, task = std::move(task)] { base->execute(task); });
  };
}

void CompletableFuture<>::throw_unsupported() {
  throw UnsupportedOperationException(
      "tine: this is only a CompletionStage. Call toCompletableFuture() first.");
}

Future<>::State CompletableFuture<>::state() {
  switch (checked_outcome()) {
    case outcome::pending:
      return State::RUNNING;
    case outcome::value:
      return State::SUCCESS;
    case outcome::cancellation:
      return State::CANCELLED;
    default:
      return State::FAILED;
  }
}

Throwable CompletableFuture<>::exceptionNow() {
  require_state(State::FAILED);
  return unwrapped(read_outcome(), error_.value);
}

int CompletableFuture<>::getNumberOfDependents() {
  const std::lock_guard lock(mutex_);
  int count = 0;
  for (const detail::stage_input* each = checked_outcome() == outcome::pending ? newest_reader()
                                                                               : nullptr;
       each != nullptr; each = each->next) {
    count += each->reader->future().read_outcome() == outcome::pending ? 1 : 0;
  }
  return count;
}

bool CompletableFuture<>::try_fail(outcome how, const Throwable& error) noexcept {
  return try_settle(how, false, [&] { error_.value = error; });
}

bool CompletableFuture<>::try_fail_wrapped(const Throwable& error) noexcept try {
  return try_fail(outcome::wrapped_failure,
                  outcome_of(error) == outcome::wrapped_failure
                      ? error
                      : std::make_exception_ptr(CompletionException(error)));
} catch (const std::bad_alloc&) {
  return try_fail(outcome::failure, error);
}

void CompletableFuture<>::after_early_completion(Ref<CompletableFuture> completed) noexcept {
  completed->on_completed_early();
  detail::stage::run_readers_of(std::move(completed));
}

bool CompletableFuture<>::completeExceptionally(const Throwable& ex) {
  const bool is_pending = checked_outcome() == outcome::pending;
  if (!ex) {
    detail::throw_null("the exception");
  }
  Ref<CompletableFuture> alive(
      this);  // A waiter may drop the caller's Ref as soon as it can return.
  if (!is_pending || !try_fail(outcome_of(ex), ex)) {
    return false;
  }
  after_early_completion(std::move(alive));
  return true;
}

bool CompletableFuture<>::cancel(bool /*mayInterruptIfRunning*/) {
  return (!isDone() &&
          completeExceptionally(CancellationException("tine: the future was cancelled"))) ||
         isCancelled();
}

void CompletableFuture<>::time_out() {
  completeExceptionally(TimeoutException("tine: the future was not completed in time"));
}

void CompletableFuture<>::arrange_timeout(Duration timeout, Runnable on_timeout) {
  if (!isDone()) {
    detail::stage_maker::make_stage<Void>(
        detail::acts_on::either, detail::placement::here(),
        [alarm = detail::call_after(timeout, std::move(on_timeout))](detail::stage& /*self*/) {
          return alarm->cancel(false), nullptr;
        },
        this);
  }
}

void CompletableFuture<>::wake_waiters() const noexcept { detail::wake_room(this); }

bool CompletableFuture<>::await_end(bool is_interruptible, detail::clock::time_point deadline) {
  const auto is_done = [this] { return read_outcome() != outcome::pending; };
  if (is_done()) {
    return true;
  }
  if (is_interruptible) {
    detail::throw_if_interrupted();
  }
  tine::detail::make_postponed_calls();
  if (ForkJoinTask<>::inForkJoinPool()) {
    detail::help_with_stages(*this, is_done, deadline);
  } else if (deadline == detail::no_deadline) {
    tine::detail::pool_handle::help_until(nullptr, is_done);  // Only spins, on such a thread.
  }
  if (is_done() || detail::has_passed(deadline)) {
    return is_done();
  }
  {
    const std::lock_guard lock(mutex_);
    if (!is_done()) {
      is_awaited_ = true;
    }
  }
  const detail::compensation blocked;
  return detail::await_in_room(
      this, is_done,
      is_interruptible ? detail::on_interrupt::throw_exception : detail::on_interrupt::carry_on,
      deadline);
}

void CompletableFuture<>::await_value() {
  await_end(false, detail::no_deadline);
  switch (read_outcome()) {
    case outcome::value:
      return;
    case outcome::cancellation:
      throw CancellationException(error_.value);
    case outcome::wrapped_failure:
      std::rethrow_exception(error_.value);
    default:
      throw CompletionException(error_.value);
  }
}

void CompletableFuture<>::await_result(detail::clock::time_point deadline) {
  if (checked_outcome() == outcome::pending && !await_end(true, deadline)) {
    throw TimeoutException("tine: the future was not completed in time");
  }
  const outcome how = read_outcome();
  if (how == outcome::cancellation) {
    throw CancellationException(error_.value);
  }
  if (how != outcome::value) {
    throw ExecutionException(unwrapped(how, error_.value));
  }
}

}  // namespace tine::compat
