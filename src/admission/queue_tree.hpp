#pragma once

// Runs the tasks of the task_queues in front of one executor.
//
// The executor is not given those tasks. It gets one *turn* for each that could start, and a turn
// chooses its task only when a worker runs it. That is how a quiet queue overtakes a flooded one.
//
// Invariant: turns_ >= root_.startable() whenever the mutex is free. Whoever raises turns_ queues
// that many turns, or else fails a task for each. Without it a task could wait for ever. A surplus
// turn finds nothing, and ends.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <utility>

#include <tine/detail/adaptive_mutex.hpp>
#include <tine/detail/destination.hpp>
#include <tine/detail/future_state.hpp>
#include <tine/detail/task_ref.hpp>

#include "admission/queue_node.hpp"
#include "scheduler/scheduler.hpp"

namespace tine::detail {

/// One of the places that a queue's limit counts, or none. Destroying it lets the next task start.
class queue_place {
 public:
  queue_place() noexcept = default;
  explicit queue_place(queue_ref in) noexcept : queue_(std::move(in)) {}
  queue_place(queue_place&&) noexcept = default;
  queue_place& operator=(queue_place&& other) noexcept {
    queue_place replaced(std::move(other));
    std::swap(queue_, replaced.queue_);
    return *this;
  }
  ~queue_place();

  [[nodiscard]] queue_node* queue() const noexcept { return queue_.get(); }

 private:
  friend class queue_tree;

  queue_ref queue_;
};

/// On what terms a task enters a queue.
enum class entering {
  as_new,        ///< Held to the capacity, and refused as the executor would refuse it.
  as_follow_up,  ///< Only the latter.
  as_accepted,   ///< It has waited under a timer or a work_ticket, so only shutdown_now refuses it.
};

class queue_tree : public std::enable_shared_from_this<queue_tree> {
 public:
  /// The one tree of that scheduler. A twin has its own, so that no real work gets into it.
  static std::shared_ptr<queue_tree> of(scheduler& runs_on);

  /// Cancels the tasks that wait in the scheduler's queues, and returns how many.
  static std::size_t cancel_backlog_of(const scheduler& stopped) noexcept;

  /// How many of the scheduler's queued tasks are turns, which a user does not count as tasks.
  static std::size_t count_turns_of(const scheduler& runs_on) noexcept;

  /// How many tasks wait in the scheduler's queues.
  static std::size_t count_backlog_of(const scheduler& runs_on) noexcept;

  explicit queue_tree(scheduler& runs_on);

  /// Throws rejected_execution in the child of a fork() that found the queues in use.
  scheduler& runs_on() {
    // Acquire: pairs with move_to_this_process().
    if (TINE_UNLIKELY(generation_.load(std::memory_order_acquire) != process_generation)) {
      move_to_this_process();
    }
    return present_scheduler();
  }

  /// The real scheduler or its twin, whichever was last given a task through this tree.
  [[nodiscard]] executor_id serves() {
    const std::lock_guard lock(mutex_);
    return serves_;
  }

  queue_node& root() noexcept { return root_; }

  /// Takes over one reference to `work`, unless it throws. If `keeper` is given, the task's place
  /// is put there when it starts, and otherwise it lasts until the task returns.
  ///
  /// Unless the task is a posted one, the result is a future whose cancellation withdraws it. So
  /// does that of `dependent`, which is linked to it before the task can start.
  task_ref admit(queue_node& queue, task& work, entering terms, queue_place* keeper = nullptr,
                 future_base* dependent = nullptr);

  struct occupancy {
    std::int64_t waiting = 0;
    std::int64_t running = 0;
  };
  occupancy read(const queue_node& queue);

 private:
  friend class queue_place;
  class entry;
  class turn;

  [[nodiscard]] bool is_left_in_parent() const noexcept {
    return generation_.load(std::memory_order_acquire) != process_generation;  // As in runs_on().
  }
  /// In a simulation that is a twin, which runs_on() has made.
  scheduler& present_scheduler() {
    return is_simulating() ? this_simulator->twin_of(*scheduler_) : *scheduler_;
  }
  TINE_COLD void move_to_this_process();

  void serve();
  entry* go_on_after(queue_ref ended, bool is_in_stream) noexcept;
  void free_place(queue_node& queue) noexcept;
  std::size_t cancel_backlog() noexcept;

  [[noreturn]] void refuse(entry& refused, const queue_node* full);
  void queue_first_turn(std::unique_lock<patient_mutex> lock, entry& added);
  void queue_turns(std::int64_t count) noexcept;
  void queue_turn();
  [[nodiscard]] std::int64_t forfeit_turn(const std::exception_ptr& refusal) noexcept;

  // These need the mutex held.
  void note_arrival(scheduler& target, bool is_refused) noexcept;
  entry* start_next() noexcept;
  std::int64_t take_missing_turns() noexcept;

  std::shared_ptr<scheduler> scheduler_;
  const bool is_made_in_simulation_;
  std::atomic<std::uint8_t> generation_ = process_generation;

  alignas(cache_line) patient_mutex mutex_;  // Never held while the user's code runs.
  executor_id serves_ = executor_id::none;
  std::int64_t turns_ = 0;  // Queued or about to be, and yet to choose a task.
  queue_node root_;

  // For the scheduler's overload_meter.
  std::uint32_t arrivals_ = 0;
  bool was_idle_ = false;  // Since the last look.
  std::int64_t started_ = 0;
  std::int64_t dropped_ = 0;  // Refused or expired.
};

/// The scheduler that runs what is sent to `target`.
scheduler& scheduler_of(destination target);

}  // namespace tine::detail
