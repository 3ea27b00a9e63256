#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <tine/simulation.hpp>

#include "simulation/simulated_pool.hpp"
#include "simulation/sleep_watchdog.hpp"
#include "simulation/task_stack.hpp"
#include "sync/simulator.hpp"

namespace tine::detail {

/// What is behind a tine::simulation: the loop that chooses each step, and the virtual time.
///
/// The loop runs on the thread's own stack, inside the wait that the test is in. Each task and each
/// timer's callback runs on a task_stack, so any of them can wait, and go on in any order.
class simulated_world final : public simulator {
 public:
  explicit simulated_world(std::uint64_t seed);
  ~simulated_world() = default;
  simulated_world(const simulated_world&) = delete;
  simulated_world& operator=(const simulated_world&) = delete;

  /// Call before the destructor. Afterwards no task is left.
  void finish() noexcept;

  [[nodiscard]] std::uint64_t seed() const noexcept { return seed_; }
  [[nodiscard]] std::chrono::nanoseconds elapsed() const noexcept { return now() - start_; }
  void advance(std::chrono::nanoseconds time);

  scheduler& twin_of(scheduler& real) override;
  void close_twin_of(const scheduler& real) noexcept override;
  bool wait_until(clock::time_point deadline, if_stuck rule,
                  absl::FunctionRef<bool()> is_over) override;
  [[nodiscard]] bool is_at_max_threads(const scheduler& twin) noexcept override;
  void offer_forks(worker& forker) noexcept override;
  std::size_t draw_below(std::size_t bound) noexcept override { return random_() % bound; }

 private:
  struct pending_wait {
    clock::time_point deadline;
    if_stuck rule;
    absl::FunctionRef<bool()> is_over;
    task_stack* stack;                    // Null for the test's own wait.
    std::optional<bool> is_in_time = {};  // Set when it ends.
    std::exception_ptr failure = nullptr;
  };

  /// Relaxed: only this thread writes it.
  static clock::time_point now() noexcept { return simulated_time.load(std::memory_order_relaxed); }

  void drive(pending_wait& own) noexcept;
  bool try_a_step();
  bool try_a_timeout();
  bool try_to_pass_time() noexcept;
  void give_up(pending_wait& own, bool is_endless);
  [[nodiscard]] simulation_stuck stuck_because(const std::string& cause) const;
  void end(pending_wait& ended, bool is_in_time);

  void start(task_stack::step step);
  void resume(task_stack& stack);
  simulated_pool* find_pool(const scheduler& real_or_twin) noexcept;

  const std::uint64_t seed_;
  std::mt19937_64 random_{seed_};  // The standard fixes its numbers, unlike a distribution's.
  // Fixed, so that a run can be repeated, and later than the real clock of any machine.
  const clock::time_point start_{std::chrono::days(3650)};
  const clock::time_point horizon_ =
      start_ + longest_timeout;  // What is due from then on never is.
  const int exceptions_at_birth_ = std::uncaught_exceptions();
  bool is_ending_ = false;
  std::uint64_t fruitless_polls_ = 0;  // Timed waits in a row that nothing could have ended.

  std::deque<simulated_pool> pools_;
  std::deque<task_stack> stacks_;
  std::vector<task_stack*> free_stacks_;
  task_stack* running_ = nullptr;
  std::vector<pending_wait*> waits_;  // Oldest first.

  // What could happen next. They are members only to keep their memory.
  std::vector<simulated_pool::source> sources_;
  std::vector<pending_wait*> finished_waits_;

  sleep_watchdog watchdog_{seed_};
};

}  // namespace tine::detail
