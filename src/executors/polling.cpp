#include <tine/detail/poller.hpp>
#include <tine/errors.hpp>
#include <tine/managed_block.hpp>

#include "executors/executor_access.hpp"

namespace tine::detail {

void attach_poller(executor& target, poller& source) {
  scheduler& engine = executor_access::scheduler_of(target);
  if (engine.is_left_in_parent()) {
    throw rejected_execution("tine: an executor from before a fork() cannot have a poller");
  }
  engine.threads.attach_poller(source);
}

void detach_poller(executor& target) noexcept {
  scheduler& engine = executor_access::scheduler_of(target);
  if (!engine.is_left_in_parent()) {
    const blocking_scope blocked;
    engine.threads.detach_poller();
  }
}

bool resume_as_worker_of(const executor& target) noexcept {
  worker* self = executor_access::scheduler_of(target).own_worker();
  if (self == nullptr) {
    return false;
  }
  self->owner.threads.resume_from_poller(*self);
  return true;
}

}  // namespace tine::detail
