#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "scheduler/scheduler.hpp"

namespace tine::detail {

/// Acts as the workers of one twin. It knows which of the queued work real workers could start
/// next, and leaves the choice among that to the seed.
class simulated_pool {
 public:
  /// A queue from which some work may start.
  struct source {
    enum class queue : std::uint8_t { submissions, own_tasks, forks, calls };

    simulated_pool* pool;
    queue from;
    worker* holder = nullptr;  ///< Of the own tasks or the forks.
  };

  /// While it lives, a task takes virtual time, and keeps its worker from other tasks.
  class busy_worker {
   public:
    explicit busy_worker(simulated_pool& pool) noexcept : pool_(pool) { ++pool_.busy_; }
    ~busy_worker() { --pool_.busy_; }
    busy_worker(const busy_worker&) = delete;
    busy_worker& operator=(const busy_worker&) = delete;

   private:
    simulated_pool& pool_;
  };

  explicit simulated_pool(scheduler& real) : twin_(real.make_twin()) {}

  [[nodiscard]] scheduler& twin() const noexcept { return *twin_; }

  /// Each piece of work that has started and not ended counts as a thread.
  [[nodiscard]] bool is_at_max_threads() const noexcept {
    return started_ >= twin_->config().max_threads;
  }

  /// How many other workers could steal from one that is running.
  [[nodiscard]] int free_thieves() const noexcept {
    return std::min(twin_->config().max_threads - started_,
                    twin_->threads.count.parallelism() - busy_ - 1);
  }

  void list_sources(std::vector<source>& into);

  // Call these on a task_stack.
  void run_from(const source& chosen);
  void run_stolen(job& fork);

 private:
  class turn;

  worker& take_record();
  task* take_submission();
  task* take_own_task(worker& holder) const;

  const std::shared_ptr<scheduler> twin_;
  worker* dealer_ = nullptr;  // Its deque has the oldest submissions, which may start in any order.
  int started_ = 0;
  int busy_ = 0;
};

}  // namespace tine::detail
