// The Executors that stand for something else.

#include <memory>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include <tine/compat/Executor.hpp>
#include <tine/detail/pool_extension.hpp>
#include <tine/errors.hpp>
#include <tine/post.hpp>

#include "access.hpp"

namespace tine::compat {
namespace detail {

/// Leads to an ordinary Executor for as long as that lives.
class executor_link : public Executor {
 public:
  explicit executor_link(Executor& target) noexcept : target_(&target) {}

  void execute(Runnable command) override {
    const std::shared_lock in_use(mutex_);
    living_target().execute(std::move(command));
  }

  void cut() noexcept {
    const std::lock_guard unused(mutex_);
    target_ = nullptr;
  }

 private:
  void execute_async_stage(stage& due) override {
    const std::shared_lock in_use(mutex_);
    access::execute_async_stage(living_target(), due);
  }

  [[nodiscard]] Executor& living_target() const {
    if (target_ == nullptr) {
      throw RejectedExecutionException("tine: the executor has been destroyed");
    }
    return *target_;
  }

  std::shared_mutex mutex_;
  Executor* target_;
};

namespace {

class native_executor : public Executor {
 public:
  using enqueuer = std::function<void(core::task*)>;

  explicit native_executor(enqueuer enqueue) noexcept : enqueue_(std::move(enqueue)) {}

  void execute(Runnable command) override {
    if (!command) {
      throw_null("the runnable");
    }
    try {
      enqueue_(
          new core::posted_task<core::bound_call_for<Runnable>>(std::in_place, std::move(command)));
    } catch (const rejected_execution& refusal) {
      throw RejectedExecutionException(refusal.what());
    }
  }

 private:
  const enqueuer enqueue_;
};

class lambda_executor : public Executor {
 public:
  explicit lambda_executor(std::function<void(Runnable)> body) noexcept : body_(std::move(body)) {}

  void execute(Runnable command) override { body_(std::move(command)); }

 private:
  const std::function<void(Runnable)> body_;
};

}  // namespace
}  // namespace detail

Executor::~Executor() {
  cut_link();
  detail::access::adopt_reference(link_.load());
}

Ref<Executor> Executor::for_native(const tag& target) { return for_native(registry().get(target)); }

Ref<Executor> Executor::for_native(detail::core::destination target) {
  if (target.queue != nullptr) {
    return make<detail::native_executor>([queue = detail::core::kept_destination(target)](
                                             detail::core::task* work) { queue.get().post(work); });
  }
  const detail::core::pool_handle pool(*target.pool);
  return make<detail::native_executor>(
      [pool, alive = pool.share()](detail::core::task* work) { pool.enqueue(work); });
}

Ref<Executor> Executor::for_lambda(std::function<void(Runnable)> execute) {
  return execute ? make<detail::lambda_executor>(std::move(execute)) : nullptr;
}

Ref<Executor> Executor::lasting_ref() {
  if (detail::access::is_from_make(*this)) {
    return this;
  }
  if (link_ == nullptr) {
    auto link = make<detail::executor_link>(*this);
    if (detail::executor_link* none = nullptr; link_.compare_exchange_strong(none, link.raw())) {
      detail::access::leak_reference(link);
    }
  }
  return link_.load();
}

void Executor::cut_link() noexcept {
  if (detail::executor_link* link = link_) {
    link->cut();
  }
}

void Executor::execute_async_stage(detail::stage& due) {
  execute([&due, alive = Ref<Object>(&due.future())] { due.run_as_task(); });
}

}  // namespace tine::compat
