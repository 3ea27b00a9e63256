#include "stage_tasks.hpp"

#include "blocking.hpp"
#include "local_queue.hpp"
#include "pool_state.hpp"
#include "waiting_room.hpp"

namespace tine::compat::detail {
namespace {

class stage_task : public RecursiveAction {
 public:
  explicit stage_task(stage& due) noexcept : due_(&due), alive_(&due.future()) {}

  bool is_run_by_joiner = false;  ///< Its successor may be of no use to that.

 private:
  // Queueing each stage of a chain would have idle workers pass the chain to and fro.
  void compute() override {
    constexpr int most_in_a_row = 64;  // A guess. Then other work gets its turn.
    for (int run = 1; due_ != nullptr; ++run) {
      due_ = due_->run_as_task(run < most_in_a_row && !is_run_by_joiner &&
                               !is_worker_of_stopping_pool());
      alive_ = access::adopt_reference(due_ != nullptr ? &due_->future() : nullptr);
    }
  }
  stage* as_async_stage() noexcept override { return due_; }

  stage* due_;
  Ref<any_future> alive_;
};

}  // namespace

task_ref task_for(stage& due) { return make<stage_task>(due); }

void help_with_stages(const any_future& awaited, absl::FunctionRef<bool()> is_done,
                      clock::time_point deadline) {
  const auto is_any_stage = [](any_task& queued) {
    return access::as_async_stage(queued) != nullptr;
  };
  const auto is_needed_stage = [&](any_task& queued) {
    return is_any_stage(queued) && access::as_async_stage(queued)->leads_to(awaited);
  };
  while (!is_done() && !has_passed(deadline) && !core::this_compat_lane->compat_forks.empty()) {
    task_ref next = deadline == no_deadline ? take_recent_local_if(is_needed_stage) : nullptr;
    if (!next && is_irreplaceable_worker()) {
      next = take_recent_local_if(is_any_stage);
    }
    if (!next) {
      return;
    }
    dynamic_cast<stage_task&>(*next).is_run_by_joiner = true;
    access::execute(*next);
  }
}

}  // namespace tine::compat::detail
