// Programs drawn from the seed: two outside threads use one executor in every way at once.

#include <array>
#include <atomic>
#include <memory>
#include <system_error>

#include <tine/async.hpp>
#include <tine/join.hpp>
#include <tine/managed_block.hpp>
#include <tine/submit.hpp>
#include <tine/task_group.hpp>
#include <tine/work_stealing_pool.hpp>

#include "scenarios/pools.hpp"
#include "scheduler/executor_access.hpp"
#include "stand_ins/platform.hpp"

namespace tine::model {
namespace {

bool one_in(std::size_t count) { return draw(count) == count - 1; }
int draw_between(int least, int most) {
  return least + static_cast<int>(draw(static_cast<std::size_t>(most - least) + 1));
}

executor_options draw_options() {
  has_heavy_fence = one_in(2);
  executor_options options = with_threads(draw_between(1, 3));
  options.max_threads = *options.threads + draw_between(0, 2);
  options.min_threads = one_in(3) ? 0 : options.threads;
  options.rescue_blocked = one_in(2);
  options.stall_after = std::chrono::seconds(draw(2));
  options.local_order = static_cast<local_order>(draw(2));
  if (one_in(4)) {
    options.queue_capacity = 1 + draw(2);
    options.when_full = static_cast<when_full>(draw(3));
  }
  return options;
}

class drawn_program {
 public:
  explicit drawn_program(executor_kind kind)
      : kind_(kind), options_(draw_options()), target_(detail::make_executor(kind, options_)) {}

  void run() {
    if (one_in(6)) {
      threads_may_be_refused = true;
      allow_timeouts(plenty);
    }
    const auto act_thrice = [this] {
      for (int count = 0; count < 3; ++count) {
        unless_refused([this] { act(); });
      }
    };
    {
      const spawn other("other", act_thrice);
      act_thrice();
    }
    target_->wait_idle();
    const executor_stats stats = target_->stats();
    EXPECT(stats.submitted == stats.completed + stats.cancelled);
    EXPECT(posts_waiting_ == 0 || is_stopped_);
    detail::thread_set& threads = detail::executor_access::scheduler_of(*target_).threads;
    threads.mark_used();
    const detail::headcount::reading left = threads.count.read();
    EXPECT(left.searching() == 0 && left.surplus() == -stats.parallelism);
  }

 private:
  template <class Action>
  static void unless_refused(Action action) try {
    action();
  } catch (const rejected_execution&) {
    return;
  } catch (const std::system_error&) {
    EXPECT(threads_may_be_refused);
  }

  void act() {
    switch (draw(12)) {
      case 0:
        return target_->wait_idle();
      case 1:
        return stop();
      case 2:
        if (kind_ == executor_kind::stealing) {
          static_cast<work_stealing_pool&>(*target_).resize(draw_between(1, *options_.max_threads));
        }
        return;
      case 3:
        return call();
      default:
        return hand_over(2);
    }
  }

  void stop() {
    if (one_in(2)) {
      is_stopped_ = true;
      target_->shutdown_now();
    } else {
      target_->shutdown();
    }
  }

  void call() try {
    chore own;
    async(*target_, std::launch::async, [&] { work(1), own.run(); }).get();
    EXPECT(own.has_run());
  } catch (const task_cancelled&) {
    EXPECT(is_stopped_);
  }

  /// Makes a task that nests at most `depth` deep.
  void hand_over(int depth) {
    if (one_in(2)) {
      post(*target_, [this, depth] { work(depth), --posts_waiting_; });
      ++posts_waiting_;
      return;
    }
    chore own;
    future<void> result = submit(*target_, [this, depth, &own] { work(depth), own.run(); });
    const bool is_cancelled = one_in(3) && result.cancel();
    const bool has_succeeded = succeeds(std::move(result));
    EXPECT(has_succeeded == own.has_run() && (has_succeeded != is_cancelled || is_stopped_));
  }

  void work(int depth) {
    const std::size_t way = depth == 0 ? 0 : draw(5);
    const auto go_deeper = [this, depth] { work(depth - 1); };
    if (way == 1) {
      managed_block(go_deeper);
    } else if (way == 2) {
      unless_refused([this, depth] { hand_over(depth - 1); });
    } else if (way == 0 || detail::this_fork_context == nullptr) {
      allow_switch();
    } else if (chores<2> forks; way == 3) {
      join([&] { go_deeper(), forks[0].run(); }, [&] { go_deeper(), forks[1].run(); });
    } else {
      task_group group;
      group.fork([&] {
        group.fork([&] { forks[0].run(); });
        go_deeper();
      });
      group.fork([&] { go_deeper(), forks[1].run(); });
      group.join();
    }
  }

  const executor_kind kind_;
  const executor_options options_;
  std::atomic<int> posts_waiting_{0};
  std::atomic<bool> is_stopped_{false};
  const std::shared_ptr<executor> target_;
};

VARYING_SCENARIO(mixed, on_a_stealing_pool, 10) { drawn_program(executor_kind::stealing).run(); }
VARYING_SCENARIO(mixed, on_a_fifo_executor, 3) { drawn_program(executor_kind::fifo).run(); }
VARYING_SCENARIO(mixed, on_a_blocking_executor, 3) { drawn_program(executor_kind::blocking).run(); }

}  // namespace
}  // namespace tine::model
