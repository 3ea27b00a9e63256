#include <atomic>
#include <string>
#include <utility>

#include <tine/compat/Thread.hpp>
#include <tine/detail/task.hpp>

#include "current_thread.hpp"
#include "pool_state.hpp"
#include "waiting_room.hpp"

namespace tine::compat {
namespace detail {
namespace {

// A plain pointer, which static destructors can still read after thread-locals have gone.
constinit thread_local Ref<Thread>* own_object = nullptr;

void forget_own_object() noexcept {
  const std::unique_ptr<Ref<Thread>> forgotten(std::exchange(own_object, nullptr));
  if (auto* worker = forgotten ? access::as_worker_thread(**forgotten) : nullptr) {
    if (const auto pool = access::pool_of(*worker); pool && !pool->handle.is_left_in_parent()) {
      pool->workers.unseat(*worker);
    }
  }
}

struct forget_at_thread_exit {
  ~forget_at_thread_exit() { forget_own_object(); }
};

}  // namespace

Thread* current_thread_if_known() noexcept {
  return own_object != nullptr ? own_object->raw() : nullptr;
}

void become(Ref<Thread> thread) {
  static thread_local const forget_at_thread_exit at_exit;
  forget_own_object();
  own_object = new Ref<Thread>(std::move(thread));
}

Thread& current_thread() {
  static constinit std::atomic<int> outsiders{0};
  if (own_object == nullptr) {
    if (pool_state* pool = pool_state::of_this_worker()) {
      pool->seat_this_thread(make<ForkJoinWorkerThread>(*pool));
    } else {
      become(make<Thread>("Thread-" + std::to_string(outsiders++), false));
    }
  }
  return **own_object;
}

void report_uncaught(const Throwable& error) noexcept {
  try {
    Thread& self = current_thread();
    if (const Thread::UncaughtExceptionHandler handler = self.getUncaughtExceptionHandler()) {
      handler(&self, error);
    } else {
      core::report_lost_exception(error);
    }
  } catch (...) {
    core::report_lost_exception(std::current_exception());
  }
}

void throw_interrupted() { throw InterruptedException("tine: the thread was interrupted"); }

void throw_if_interrupted() {
  if (Thread::interrupted()) {
    throw_interrupted();
  }
}

}  // namespace detail

Thread::Thread(std::string name, bool is_daemon) noexcept
    : is_daemon_(is_daemon), name_(std::move(name)) {}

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

void Thread::sleep(std::int64_t millis) {
  if (millis < 0) {
    throw IllegalArgumentException("tine: the time to sleep is negative");
  }
  sleep(TimeUnit::MILLISECONDS.toDuration(millis));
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

Thread::UncaughtExceptionHandler Thread::getUncaughtExceptionHandler() const {
  const std::lock_guard lock(mutex_);
  return handler_;
}

void Thread::setUncaughtExceptionHandler(UncaughtExceptionHandler handler) {
  const std::lock_guard lock(mutex_);
  std::swap(handler_, handler);
}

}  // namespace tine::compat
