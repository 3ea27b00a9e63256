#pragma once

#include <cstdint>
#include <utility>

#include <tine/detail/compiler.hpp>
#include <tine/detail/task.hpp>

namespace tine::detail {

/// Accepted work that is in no executor's queue and on no thread.
enum class held_work : std::uint8_t {
  follow_up,  ///< A suspended coroutine, a continuation or a delayed task.
  backlog,    ///< A task that waits in a task_queue.
  none,
};

/// While it lives, the registry's drain waits for a piece of held work. Whoever queues that work
/// drops the ticket afterwards, so that the work is never uncounted.
class TINE_API work_ticket {
 public:
  work_ticket() noexcept = default;

  /// Empty unless `runs_on` is in the registry and would take a new task from this thread.
  work_ticket(held_work kind, const scheduler& runs_on) noexcept;
  work_ticket(held_work kind, executor_id runs_on) noexcept;

  work_ticket(work_ticket&& other) noexcept
      : kind_(std::exchange(other.kind_, held_work::none)),
        generation_(other.generation_),
        simulation_(other.simulation_) {}
  work_ticket& operator=(work_ticket&& other) noexcept {
    work_ticket replaced(std::move(other));
    std::swap(kind_, replaced.kind_);
    std::swap(generation_, replaced.generation_);
    std::swap(simulation_, replaced.simulation_);
    return *this;
  }
  ~work_ticket() {
    if (*this) {
      end();
    }
  }

  explicit operator bool() const noexcept { return kind_ != held_work::none; }

 private:
  void end() noexcept;

  held_work kind_ = held_work::none;
  std::uint8_t generation_ = 0;
  std::uint16_t simulation_ = 0;  // The number of the one that it was made in, if any.
};

}  // namespace tine::detail
