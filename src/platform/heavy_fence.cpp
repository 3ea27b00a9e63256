#include "platform/heavy_fence.hpp"

#include <atomic>
#include <chrono>

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "platform/futex.hpp"
#include "platform/optional_call.hpp"

namespace tine::detail::platform {
namespace {

constinit optional_call membarrier_call;

/// Relaxed: a thread that misses it meets the same failure.
constinit std::atomic<bool> has_membarrier_failed{false};

bool try_membarrier(membarrier_cmd command) noexcept {
  return syscall(SYS_membarrier, command, 0U, 0) == 0;
}

}  // namespace

bool prepare_heavy_fence(bool is_asked_for) noexcept {
  return membarrier_call.may_be_made(is_asked_for) &&
         try_membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

bool may_use_heavy_fence() noexcept {
  return !has_membarrier_failed.load(std::memory_order_relaxed) &&
         membarrier_call.may_be_made(false);
}

void heavy_fence() noexcept {
  if (may_use_heavy_fence() && try_membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) {
    return;
  }
  // A filter has come while a worker was relying on the fence, and none will from now on. A store
  // leaves its processor's buffer within microseconds, so time does the same work this once.
  has_membarrier_failed.store(true, std::memory_order_relaxed);
  const std::atomic<std::uint32_t> never_woken{0};
  const clock::time_point drained = clock::now() + std::chrono::milliseconds(10);
  while (futex_wait(never_woken, 0, drained)) {
  }
}

}  // namespace tine::detail::platform
