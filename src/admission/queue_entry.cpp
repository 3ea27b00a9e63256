#include "admission/queue_entry.hpp"

#include <mutex>
#include <optional>
#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/detail/fork_context.hpp>

#include "platform/fp_mode.hpp"

namespace tine::detail {
namespace {

enum class ending { cancelled, refused };

/// Takes over one reference. A future's cancel() may have ended the task already.
void end_unrun(task& work, std::exception_ptr reason, ending how) noexcept {
  const task_ref reference(&work);
  if (work.kind == task_kind::posted) {
    work.cancel(how == ending::refused ? reason : nullptr);
  } else if (work.state.try_claim()) {
    work.cancel(std::move(reason));
    if (how == ending::refused) {
      work.state.word.fetch_and(~completion::cancelled);  // So it is reported if nobody takes it.
    }
    settle(work);
  }
}

void run_in_own_mode(task& work) {
  std::optional<frame_scope> own_frame;
  if (TINE_UNLIKELY(work.mode() != platform::read_fp_mode())) {
    if (this_fork_context == nullptr) {
      platform::exchange_fp_mode(work.mode());  // The worker sets the mode for its next turn.
    } else {
      own_frame.emplace(*this_fork_context, nullptr, nullptr, work.mode());
    }
  }
  work.run_scheduled();
}

}  // namespace

queue_tree::entry::entry(queue_node& in, task& work, queue_place* keeper,
                         work_ticket ticket) noexcept
    : future_base(task_kind::promised, block_kind_of<entry>),
      work_(&work),
      keeper_(keeper),
      ticket_(std::move(ticket)) {
  queue = queue_ref(&in);
  generation = process_generation;
}

void queue_tree::entry::cancel(std::exception_ptr reason) noexcept {
  const work_ticket counted = std::move(ticket_);
  give_up();
  end_unrun(*work_, std::move(reason), ending::cancelled);
}

void queue_tree::entry::give_up() noexcept {
  const work_ticket counted = std::move(ticket_);
  queue_tree& tree = queue.get()->tree;
  std::unique_lock lock(tree.mutex_);
  const bool was_in_line = queue.get()->remove(*this);
  tree.dropped_ += was_in_line && has_expired() ? 1 : 0;
  lock.unlock();
  queue = {};  // Not sooner: a turn reads it while this is in the line.
  if (was_in_line) {
    release();
  }
}

void queue_tree::entry::run(queue_place& place) {
  task& work = *work_;
  queue_place* const keeper = keeper_;
  place = queue_place(std::move(queue));
  ticket_ = {};  // The turn is counted as a task.
  release();
  if (TINE_UNLIKELY(work.has_deadline) && work.is_overdue()) {
    end_unrun(work, scheduler::reason_for(scheduler::withdrawal::expired), ending::cancelled);
    return;
  }
  const task_ref reference(&work);
  if (work.kind == task_kind::posted) {
    run_in_own_mode(work);
  } else if (work.state.try_claim()) {
    if (keeper != nullptr) {  // Not before the claim: a cancelled task's keeper may be gone.
      *keeper = std::move(place);
    }
    const absl::Cleanup end = [&work] { settle(work); };  // Also if the task ends the thread.
    run_in_own_mode(work);
  }
}

void queue_tree::entry::fail(const std::exception_ptr& refusal) noexcept {
  const task_ref reference(this);
  const work_ticket counted = std::move(ticket_);
  queue = {};
  if (refusal != nullptr) {
    end_unrun(*work_, refusal, ending::refused);
  } else {
    end_unrun(*work_, scheduler::reason_for(scheduler::withdrawal::stopped), ending::cancelled);
  }
}

}  // namespace tine::detail
