#pragma once

#include <type_traits>
#include <utility>

#include <tine/compat/ForkJoinTask.hpp>
#include <tine/detail/unwinding.hpp>

namespace tine::compat {
namespace detail {

/// Wakes the threads that wait for an ended task, ahead of a hook that may be slow.
TINE_API void wake_joiners(ForkJoinTask<>& ended) noexcept;

}  // namespace detail

/// A callable with a future for its result. Its Ref is a Runnable, so a thread or any executor can
/// run it; only the first call of run() does anything. The callable is dropped when the task ends.
///
///   auto task = make<FutureTask<int>>([] { return 42; });
///   make<Thread>(task)->start();
///   int answer = task->get();
template <class V>
class FutureTask : public detail::adapted<V> {
 public:
  template <class Fn, class = detail::result_of<Fn>>
  explicit FutureTask(Fn&& callable)
      : detail::adapted<V>(detail::adapter_kind::future_task,
                           {detail::to_function<V>(std::forward<Fn>(callable)), true}) {}

  template <class Fn, class = detail::result_of<Fn>>
  FutureTask(Fn&& runnable, V result)
      : detail::adapted<V>(detail::adapter_kind::future_task,
                           detail::body_of(std::forward<Fn>(runnable), std::move(result))) {
    this->watch_for_end();
  }

 protected:
  /// For an ExecutorService.
  FutureTask(detail::adapter_kind kind, detail::task_body<V> body)
      : detail::adapted<V>(kind, std::move(body)), may_override_done_(false) {}

  /// Called by the thread that ends the task, in whichever way. An exception from it goes to the
  /// handler of tine::set_exception_handler.
  virtual void done() {}

  virtual void set(V value) {
    const Ref<FutureTask> alive(this);
    this->complete(std::move(value));
  }
  virtual void setException(Throwable error) {
    const Ref<FutureTask> alive(this);
    this->completeExceptionally(std::move(error));
  }
  bool runAndReset() { return this->run_and_reset(); }

 private:
  void on_end() noexcept final {
    detail::adapter::on_end();
    if (may_override_done_) {
      detail::wake_joiners(*this);
      TINE_TRY { done(); }
      TINE_CATCH_ALL { detail::core::report_caught_exception(); }
    }
  }

  const bool may_override_done_ = true;
};

}  // namespace tine::compat
