#include "current_thread.hpp"

#include <atomic>
#include <exception>
#include <memory>
#include <utility>

#include <unistd.h>

#include <tine/detail/unwinding.hpp>

#include "pool_state.hpp"

namespace tine::compat::detail {
namespace {

// A plain pointer, which static destructors can still read after thread-locals have gone.
constinit thread_local Ref<Thread>* own_object = nullptr;

struct forget_at_thread_exit {
  ~forget_at_thread_exit() { forget_own_object(); }
};

bool is_main_thread() noexcept { return ::gettid() == ::getpid(); }

}  // namespace

void forget_own_object() noexcept {
  const std::unique_ptr<Ref<Thread>> forgotten(std::exchange(own_object, nullptr));
  if (!forgotten) {
    return;
  }
  if (ForkJoinWorkerThread* worker = access::as_worker_thread(**forgotten)) {
    if (const auto pool = access::pool_of(*worker); pool && !pool->handle.is_left_in_parent()) {
      pool->workers.unseat(*worker);
    }
  }
  access::mark_ended(**forgotten);
}

Thread* current_thread_if_known() noexcept {
  return own_object != nullptr ? own_object->raw() : nullptr;
}

void become(Ref<Thread> thread) {
  static thread_local const forget_at_thread_exit at_exit;
  forget_own_object();
  access::mark_alive(*thread);
  own_object = new Ref<Thread>(std::move(thread));
}

Thread& current_thread() {
  if (own_object == nullptr) {
    if (pool_state* pool = pool_state::of_this_worker()) {
      pool->seat_this_thread(make<ForkJoinWorkerThread>(*pool));
    } else {
      become(is_main_thread() ? make<Thread>("main") : make<Thread>());
    }
  }
  return **own_object;
}

void report_uncaught(const Throwable& error) noexcept {
  try {
    Thread& self = current_thread();
    const Thread::UncaughtExceptionHandler own = self.getUncaughtExceptionHandler();
    if (const auto handler = own ? own : Thread::getDefaultUncaughtExceptionHandler()) {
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
  if (own_object != nullptr && Thread::interrupted()) {
    throw_interrupted();
  }
}

}  // namespace tine::compat::detail
