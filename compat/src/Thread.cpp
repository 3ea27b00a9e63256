#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/compat/Thread.hpp>
#include <tine/detail/unwinding.hpp>

#include "blocking.hpp"
#include "current_thread.hpp"
#include "waiting_room.hpp"

namespace tine::compat {
namespace {

constinit std::atomic<std::int64_t> threads_made{0};
constinit std::atomic<std::int64_t> unnamed_threads{0};

Duration checked_millis(std::int64_t millis) {
  if (millis < 0) {
    throw IllegalArgumentException("tine: the time to wait is negative");
  }
  return TimeUnit::MILLISECONDS.toDuration(millis);
}

/// A plain pointer, since threads may fail during exit.
constinit Thread::UncaughtExceptionHandler* default_handler = nullptr;
constinit std::mutex default_handler_mutex;

bool is_on_daemon() noexcept {
  const Thread* creator = detail::current_thread_if_known();
  return creator != nullptr && creator->isDaemon();
}

}  // namespace

Thread::Thread() : Thread("Thread-" + std::to_string(unnamed_threads++)) {}

Thread::Thread(std::string name) : Thread(std::move(name), is_on_daemon()) {
  if (const Thread* creator = detail::current_thread_if_known()) {
    priority_ = creator->getPriority();
  }
}

Thread::Thread(std::string name, bool is_daemon) noexcept
    : id_(++threads_made), is_daemon_(is_daemon), name_(std::move(name)) {}

Ref<Thread> Thread::currentThread() { return &detail::current_thread(); }

bool Thread::interrupted() {
  auto& flag = detail::current_thread().interrupted_;
  return flag.load() && flag.exchange(false);
}

void Thread::sleep(Duration length) {
  detail::sleep_in_room(
      &length, [] { return false; }, detail::deadline_after(length));
  detail::throw_if_interrupted();
}

void Thread::sleep(std::int64_t millis) { sleep(checked_millis(millis)); }

void Thread::sleep(std::int64_t millis, int nanos) {
  constexpr int nanos_per_milli = 1'000'000;
  if (nanos < 0 || nanos >= nanos_per_milli) {
    throw IllegalArgumentException("tine: the nanoseconds to sleep must be from 0 to 999999");
  }
  sleep(checked_millis(millis).length() + std::chrono::nanoseconds(nanos));
}

void Thread::yield() noexcept { std::this_thread::yield(); }

void Thread::onSpinWait() noexcept { detail::core::relax_cpu(); }

void Thread::mark_started() {
  if (life expected = life::unstarted; !life_.compare_exchange_strong(expected, life::started)) {
    throw IllegalThreadStateException("tine: the thread " + getName() + " has been started before");
  }
}

void Thread::start() {
  mark_started();
  absl::Cleanup undo = [this] { mark_ended(); };
  std::thread([self = Ref<Thread>(this)]() mutable {
    Thread& object = *self;
    detail::become(std::move(self));
    object.run_and_report();
  }).detach();
  std::move(undo).Cancel();
}

void Thread::run() {
  if (task_) {
    task_();
  }
}

void Thread::run_and_report() {
  const absl::Cleanup drop_task = [this] { task_ = nullptr; };
  try {
    run();
  } catch (...) {
    detail::core::rethrow_if_thread_is_ending();
    detail::report_uncaught(std::current_exception());
  }
}

void Thread::mark_ended() noexcept {
  life_ = life::ended;
  if (is_joined_) {
    detail::wake_room(this);
  }
}

void Thread::join(std::int64_t millis) {
  const Duration timeout = checked_millis(millis);
  if (isAlive()) {
    join(millis == 0 ? Duration(std::chrono::hours::max()) : timeout);
  }
}

bool Thread::join(Duration timeout) {
  if (life_ == life::unstarted) {
    throw IllegalThreadStateException("tine: the thread " + getName() + " has not been started");
  }
  if (isAlive() && timeout.length().count() > 0) {
    is_joined_ = true;
    const detail::compensation blocked(detail::at_thread_limit::block_anyway);
    detail::await_in_room(
        this, [this] { return !isAlive(); }, detail::on_interrupt::throw_exception,
        detail::deadline_after(timeout));
  }
  return !isAlive();
}

void Thread::interrupt() noexcept {
  interrupted_.store(true);
  if (const void* subject = waiting_for_.load()) {
    detail::wake_room(subject);
  }
}

std::string Thread::getName() const {
  const std::lock_guard lock(mutex_);
  return name_;
}

void Thread::setName(std::string name) {
  const std::lock_guard lock(mutex_);
  name_ = std::move(name);
}

void Thread::setDaemon(bool on) {
  if (isAlive()) {
    throw IllegalThreadStateException("tine: the thread " + getName() + " is running already");
  }
  is_daemon_ = on;
}

void Thread::setPriority(int newPriority) {
  if (newPriority < MIN_PRIORITY || newPriority > MAX_PRIORITY) {
    throw IllegalArgumentException("tine: a thread's priority must be from 1 to 10");
  }
  priority_ = newPriority;
}

Thread::UncaughtExceptionHandler Thread::getDefaultUncaughtExceptionHandler() {
  const std::lock_guard lock(default_handler_mutex);
  return default_handler != nullptr ? *default_handler : nullptr;
}

void Thread::setDefaultUncaughtExceptionHandler(UncaughtExceptionHandler handler) {
  auto other = std::make_unique<UncaughtExceptionHandler>(std::move(handler));
  const std::lock_guard lock(default_handler_mutex);
  other =
      std::unique_ptr<UncaughtExceptionHandler>(std::exchange(default_handler, other.release()));
}

Thread::UncaughtExceptionHandler Thread::getUncaughtExceptionHandler() const {
  const std::lock_guard lock(mutex_);
  return handler_;
}

void Thread::setUncaughtExceptionHandler(UncaughtExceptionHandler handler) {
  const std::lock_guard lock(mutex_);
  std::swap(handler_, handler);
}

}  // namespace tine::compat
