#pragma once

#include <exception>

#include <tine/detail/future_state.hpp>
#include <tine/detail/work_ticket.hpp>

#include "admission/queue_tree.hpp"

namespace tine::detail {

/// A task while it waits in a queue. It is a future so that a cancellation can reach it: whoever
/// claims it gets the task, and whoever unlinks it drops the line's reference to it.
class queue_tree::entry final : public future_base, public queue_member, public pooled<entry> {
 public:
  entry(queue_node& in, task& work, queue_place* keeper, work_ticket ticket) noexcept;

  void run_scheduled() override { std::terminate(); }  // A turn runs its task instead.

  /// Leaves the line, and cancels the task.
  void cancel(std::exception_ptr reason) noexcept override;

  /// Leaves the line, and lets go of all but the task.
  void give_up() noexcept;

  /// For its claimer. Whether the task has a deadline that has passed.
  [[nodiscard]] bool has_expired() const noexcept {
    return TINE_UNLIKELY(work_->has_deadline) && work_->is_overdue();
  }

  // The rest are for the claimer of an entry that is out of the line, and consume its reference.

  /// Runs the task. Its place is then in `place`, unless it has a keeper.
  void run(queue_place& place);

  /// Ends the task unrun: as refused, or as stopped by shutdown_now if `refusal` is null.
  void fail(const std::exception_ptr& refusal) noexcept;

 private:
  task* const work_;
  queue_place* const keeper_;
  work_ticket ticket_;
};

}  // namespace tine::detail
