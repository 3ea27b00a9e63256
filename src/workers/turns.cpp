#include "workers/turns.hpp"

#include <cstddef>

#include "platform/fp_mode.hpp"
#include "scheduler/scheduler.hpp"

namespace tine::detail {
namespace {

/// With more busy workers than this, reading all their queues costs more than queueing a task.
constexpr std::size_t most_queues_to_read = 4;

}  // namespace

bool try_begin_next_turn(executor_id target) noexcept {
  worker* self = own_worker_of(target);
  if (self == nullptr || self->doing != activity::running) {
    return false;
  }
  const scheduler& scheduler = self->scheduler;
  if (scheduler.is_left_in_parent() || scheduler.threads.lifecycle.current_phase() != phase::open ||
      scheduler.threads.count.is_overfull() ||
      scheduler.queues.victims.read().size() > most_queues_to_read || scheduler.queues.has_work() ||
      self->root_frame.mode != platform::read_fp_mode()) {
    return false;
  }
  self->meter.end_task();
  self->stop_hiding();
  self->meter.end_turn();
  // One task ends as another starts, so nobody who waits for the counts needs to hear of it.
  self->counts.submitted.of_tasks().add_unshared();
  self->counts.started.of_tasks().add_unshared();
  self->counts.completed.of_tasks().add_unshared();
  self->meter.begin_turn();
  self->meter.begin_task();
  return true;
}

}  // namespace tine::detail
