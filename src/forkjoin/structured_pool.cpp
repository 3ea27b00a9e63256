#include "forkjoin/structured_pool.hpp"

#include <tine/detail/fork_context.hpp>
#include <tine/registry.hpp>

#include "platform/fp_mode.hpp"
#include "scheduler/executor_access.hpp"

namespace tine::detail {

scheduler& structured_pool() {
  return this_fork_context != nullptr ? static_cast<worker*>(this_fork_context)->scheduler
                                      : executor_access::scheduler_of(registry().get(compute));
}

guest_scope::guest_scope() {
  worker& guest = structured_pool().threads.guests.admit();
  guest.root_frame.stack_top = __builtin_frame_address(0);
  guest.root_frame.mode = platform::read_fp_mode();
  this_fork_context = context_ = &guest;
  guest.meter.emit(worker_event::task_begin);
}

guest_scope::~guest_scope() {
  auto& guest = static_cast<worker&>(*context_);
  this_fork_context = nullptr;
  if (!guest.scheduler.is_left_in_parent()) {
    guest.stop_hiding();
    guest.meter.emit(worker_event::task_end);
    guest.scheduler.threads.guests.dismiss(guest);
  }
}

}  // namespace tine::detail
