#include <tine/detail/poller.hpp>
#include <tine/errors.hpp>
#include <tine/managed_block.hpp>

#include "scheduler/executor_access.hpp"

namespace tine::detail {

void attach_poller(executor& target, poller& source) {
  scheduler& scheduler = executor_access::scheduler_of(target);
  if (scheduler.is_left_in_parent()) {
    throw rejected_execution("tine: an executor from before a fork() cannot have a poller");
  }
  scheduler.threads.attach_poller(source);
}

void detach_poller(executor& target) noexcept {
  scheduler& scheduler = executor_access::scheduler_of(target);
  if (!scheduler.is_left_in_parent()) {
    const blocking_scope blocked;
    scheduler.threads.detach_poller();
  }
}

bool resume_as_worker_of(const executor& target) noexcept {
  worker* self = executor_access::scheduler_of(target).own_worker();
  if (self == nullptr) {
    return false;
  }
  self->scheduler.threads.resume_from_poller(*self);
  return true;
}

}  // namespace tine::detail
