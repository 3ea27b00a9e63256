// What compat/ relies on: compat forks find a worker, and a listener misses no news.

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include <tine/detail/fork_context.hpp>
#include <tine/detail/pool_extension.hpp>
#include <tine/managed_block.hpp>
#include <tine/work_stealing_pool.hpp>

#include "scenarios/pools.hpp"

namespace tine::model {
namespace {

/// Does the same whether it is run or cancelled.
class compat_call final : public detail::compat_fork {
 public:
  explicit compat_call(std::function<void()> body) : body_(std::move(body)) {}

  void fork() {
    detail::this_compat_lane->compat_forks.push(this);
    detail::this_fork_context->signal_work();
  }

  void run_scheduled() noexcept override { body_(); }
  void cancel_compat_fork() noexcept override { body_(); }

 private:
  std::function<void()> body_;
};

class listening_layer final : public detail::pool_extension {
 public:
  static listening_layer& of(const detail::pool_handle& pool) {
    return static_cast<listening_layer&>(pool.attach(std::make_unique<listening_layer>()));
  }

  void listen_until(const detail::pool_handle& pool, const std::function<bool()>& holds) {
    for (;;) {
      const std::uint32_t seen = changes_;
      pool.listen();
      if (holds()) {
        return;
      }
      sleep_on(&changes_, seen, never);
    }
  }

  void on_change() noexcept override {
    ++changes_;
    wake_all(&changes_);
  }

  void run_thread(detail::thread_duty& duty) override { duty.serve(); }
  void answer_summons() noexcept override {}
  void cancel_summons() noexcept override {}
  void on_exit() noexcept override {}
  void before_parking() noexcept override {}
  void on_shutdown(bool /*cancelling*/) noexcept override {}

 private:
  std::atomic<std::uint32_t> changes_{0};
};

SCENARIO(layers, a_compat_fork_wakes_a_thief, 1) {
  countdown meeting(3);
  compat_call job([&] { meeting.meet(); });
  work_stealing_pool pool(with_threads(2));
  post(pool, [&] {
    job.fork();
    meeting.meet();
  });
  meeting.meet();
}

SCENARIO(layers, compat_forks_end_once_despite_shutdown_now, 1) {
  chores<3> work;
  countdown started;
  compat_call last([&] { work[2].run(); });
  compat_call older([&] { work[0].run(); });
  compat_call newer([&] {
    work[1].run();
    last.fork();
  });
  work_stealing_pool pool(with_threads(2));
  post(pool, [&] {
    started.arrive();
    older.fork();
    newer.fork();
  });
  started.wait();
  pool.shutdown_now();
}

SCENARIO(layers, a_listener_hears_of_a_fork_in_a_full_pool, 2) {
  countdown has_run;
  compat_call job([&] { has_run.arrive(); });
  work_stealing_pool pool(with_threads(1));
  const detail::pool_handle handle(pool);
  listening_layer& layer = listening_layer::of(handle);
  post(pool, [&] {
    job.fork();
    has_run.wait();
  });
  layer.listen_until(handle, [&] { return handle.steal_compat_fork() == &job; });
  job.run_scheduled();
}

SCENARIO(layers, a_listener_hears_of_a_worker_that_blocks, 2) {
  countdown started;
  countdown release;
  work_stealing_pool pool(with_threads(1));
  const detail::pool_handle handle(pool);
  listening_layer& layer = listening_layer::of(handle);
  post(pool, [&] {
    started.arrive();
    managed_block([&] { release.wait(); });
  });
  started.wait();
  layer.listen_until(handle, [&] { return handle.counts().blocked_threads == 1; });
  release.arrive();
}

}  // namespace
}  // namespace tine::model
