#include <tine/detail/poller.hpp>
#include <tine/managed_block.hpp>

#include "scheduler/executor_access.hpp"

namespace tine::detail {

void attach_poller(executor& target, poller& source) {
  refuse_in_simulation("an asio_poller, or any other source of real I/O,");
  executor_access::real_scheduler_of(target).threads.polling.attach(source);
}

void detach_poller(executor& target, const poller& source) noexcept {
  const blocking_scope blocked;
  executor_access::real_scheduler_of(target).threads.polling.detach(source);
}

bool resume_as_worker_of(const executor& target) noexcept {
  worker* self = executor_access::scheduler_of(target).own_worker();
  if (self == nullptr) {
    return false;
  }
  self->scheduler.threads.polling.resume(*self);
  return true;
}

}  // namespace tine::detail
