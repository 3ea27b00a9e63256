// Worker threads: how one is made, and its life.

#include <cstddef>
#include <cstdint>
#include <exception>
#include <utility>

#include <tine/compat/ForkJoinWorkerThread.hpp>

#include "current_thread.hpp"
#include "pool_state.hpp"

namespace tine::compat {
namespace {

/// Set from a thread's start until its run() takes it.
constinit thread_local tine::detail::thread_duty* pending_duty = nullptr;

/// For a catch block. The unwinding of pthread_exit cannot be held, and goes on.
Throwable hold_exception() {
  tine::detail::rethrow_if_thread_is_ending();
  return std::current_exception();
}

class default_factory final : public ForkJoinWorkerThreadFactory {
 public:
  Ref<ForkJoinWorkerThread> newThread(ForkJoinPool& pool) override {
    return make<ForkJoinWorkerThread>(pool);
  }

 private:
  void create_this_object_with_tine_compat_make() noexcept override {}
};

/// Usable during static initialisation and destruction. Its first reference is never dropped.
union immortal_factory {
  constexpr immortal_factory() : factory() {}
  ~immortal_factory() {}  // NOLINT(modernize-use-equals-default): that would be deleted
  default_factory factory;
};
constinit immortal_factory the_default;

class lambda_factory : public ForkJoinWorkerThreadFactory {
 public:
  explicit lambda_factory(std::function<Ref<ForkJoinWorkerThread>(ForkJoinPool&)> body)
      : body_(std::move(body)) {}

  Ref<ForkJoinWorkerThread> newThread(ForkJoinPool& pool) override { return body_(pool); }

 private:
  std::function<Ref<ForkJoinWorkerThread>(ForkJoinPool&)> body_;
};

}  // namespace

constinit ForkJoinWorkerThreadFactory* const ForkJoinPool::defaultForkJoinWorkerThreadFactory =
    &the_default.factory;

Ref<ForkJoinWorkerThreadFactory> ForkJoinWorkerThreadFactory::of(
    std::function<Ref<ForkJoinWorkerThread>(ForkJoinPool&)> newThread) {
  if (!newThread) {
    return nullptr;
  }
  return make<lambda_factory>(std::move(newThread));
}

ForkJoinWorkerThread::ForkJoinWorkerThread(ForkJoinPool& pool)
    : ForkJoinWorkerThread(detail::access::state_of(pool)) {}

ForkJoinWorkerThread::ForkJoinWorkerThread(detail::pool_state& pool)
    : Thread(pool.next_worker_name(), true), pool_(pool.share()) {
  setUncaughtExceptionHandler(pool.rules.handler);
}

ForkJoinPool* ForkJoinWorkerThread::getPool() const noexcept {
  const auto pool = pool_.lock();
  return pool ? &pool->facade() : nullptr;
}

int ForkJoinWorkerThread::getQueuedTaskCount() const {
  const auto pool = pool_.lock();
  return pool ? pool->workers.queued_by(*this) : 0;
}

void ForkJoinWorkerThread::run() {
  if (pending_duty == nullptr || detail::current_thread_if_known() != this) {
    throw IllegalStateException("tine: only its pool may call a worker thread's run(), once");
  }
  tine::detail::thread_duty& duty = *std::exchange(pending_duty, nullptr);
  Throwable failure;
  try {
    onStart();
    duty.serve();
  } catch (...) {
    failure = hold_exception();
  }
  try {
    onTermination(failure);
  } catch (...) {
    const Throwable later = hold_exception();
    failure = failure ? failure : later;
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

namespace detail {

bool pool_state::has_own_factory() const noexcept {
  return rules.factory != ForkJoinPool::defaultForkJoinWorkerThreadFactory;
}

Ref<ForkJoinWorkerThread> pool_state::call_factory() {
  Ref<ForkJoinWorkerThread> made = rules.factory->newThread(facade());
  if (made && access::pool_of(*made).get() != this) {
    throw IllegalStateException("tine: the thread factory made a thread for another pool");
  }
  return made;
}

bool pool_state::can_have_thread() {
  if (!has_own_factory() || workers.holds_one() || stats().threads > 0) {
    return true;
  }
  Ref<ForkJoinWorkerThread> made = call_factory();
  if (!made) {
    return false;
  }
  workers.hold_for_next_thread(std::move(made));
  return true;
}

void pool_state::seat_this_thread(const Ref<ForkJoinWorkerThread>& self) {
  become(self);
  workers.seat(*self, rules.is_jdk_pool ? static_cast<std::size_t>(stats().max_threads) : SIZE_MAX);
  if (handle.is_cancelling()) {
    self->interrupt();  // It may have missed on_shutdown().
  }
}

void pool_state::run_thread(core::thread_duty& duty) {
  if (!rules.is_jdk_pool) {
    duty.serve();
    return;
  }
  if (has_own_factory()) {
    duty.expect_delay();
  }
  try {
    Ref<ForkJoinWorkerThread> self = workers.take_held();
    self = self ? self : call_factory();
    if (self) {
      seat_this_thread(self);
      pending_duty = &duty;
      self->run();
    }
  } catch (...) {
    report_uncaught(hold_exception());
  }
  pending_duty = nullptr;
}

}  // namespace detail
}  // namespace tine::compat
