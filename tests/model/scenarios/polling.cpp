// The poller is never left unattended, and its waiter is recalled for tasks.

#include <condition_variable>
#include <mutex>
#include <utility>

#include <tine/detail/poller.hpp>
#include <tine/join.hpp>
#include <tine/registry.hpp>
#include <tine/work_stealing_pool.hpp>

#include "scenarios/pools.hpp"

namespace tine::model {
namespace {

/// A source of completions. The handler of a real one meets other threads at a countdown.
class meeting_poller final : public detail::poller {
 public:
  explicit meeting_poller(executor& driver) : driver_(driver) { attach_poller(driver_, *this); }
  ~meeting_poller() { detail::detach_poller(driver_, *this); }

  void complete(countdown& meeting) {
    const std::lock_guard lock(mutex_);
    meeting_ = &meeting;
    ++ready_;
    changed_.notify_one();
  }

  bool poll() override { return run_one(std::unique_lock(mutex_)); }

  bool wait() override {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return ready_ > 0 || interrupts_ > 0; });
    return run_one(std::move(lock));
  }

  void interrupt() noexcept override {
    const std::lock_guard lock(mutex_);
    ++interrupts_;
    changed_.notify_one();
  }

 private:
  bool run_one(std::unique_lock<std::mutex> lock) {
    if (ready_ > 0) {
      --ready_;
      countdown* meeting = meeting_;
      lock.unlock();
      EXPECT(detail::resume_as_worker_of(driver_));
      meeting->meet();
      return true;
    }
    return interrupts_ > 0 && interrupts_-- > 0;
  }

  executor& driver_;
  std::mutex mutex_;
  std::condition_variable changed_;
  countdown* meeting_ = nullptr;
  int ready_ = 0;
  int interrupts_ = 0;
};

SCENARIO(polling, the_only_worker_serves_tasks_and_completions, 1) {
  countdown handled(2);
  work_stealing_pool pool(with_threads(1));
  meeting_poller source(pool);
  occupy(pool, 1);
  source.complete(handled);
  handled.meet();
  occupy(pool, 1);
}

SCENARIO(polling, a_handler_and_a_task_each_get_a_worker, 1) {
  countdown meeting(3);
  work_stealing_pool pool(with_threads(2));
  meeting_poller source(pool);
  occupy(pool, 2);
  post(pool, [&] { meeting.meet(); });
  source.complete(meeting);
  meeting.meet();
  occupy(pool, 2);
}

SCENARIO(polling, a_worker_in_a_handler_is_relieved, 1) {
  countdown meeting(3);
  work_stealing_pool pool(with_threads(2));
  meeting_poller source(pool);
  source.complete(meeting);
  source.complete(meeting);
  meeting.meet();
}

SCENARIO(polling, completions_are_served_beside_a_guests_fork, 1) {
  registry().configure(compute, with_threads(1));
  {
    countdown first(2);
    countdown second(2);
    meeting_poller source(registry().get(compute));
    join(
        [&] {
          for (countdown* handled : {&first, &second}) {
            source.complete(*handled);
            handled->meet();
            await_stillness();
          }
        },
        [] {});
  }
  registry().shutdown();
}

}  // namespace
}  // namespace tine::model
