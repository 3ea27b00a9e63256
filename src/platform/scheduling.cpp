#include "platform/scheduling.hpp"

#include <algorithm>
#include <cerrno>

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tine::detail::platform {
namespace {

/// The first version of struct sched_attr, which glibc declares only from 2.41.
struct scheduling_attributes {
  std::uint32_t size = sizeof(scheduling_attributes);
  std::uint32_t policy = SCHED_OTHER;
  std::uint64_t flags = 0;
  std::int32_t nice = 0;
  std::uint32_t priority = 0;
  std::uint64_t runtime = 0;
  std::uint64_t deadline = 0;
  std::uint64_t period = 0;
};

constexpr std::uint64_t reset_on_fork = 1;

bool set_for_this_thread(const scheduling_attributes& attributes) noexcept {
  return syscall(SYS_sched_setattr, 0, &attributes, 0) == 0;
}

}  // namespace

scheduling scheduling::of_process() noexcept {
  scheduling found;
  found.nice = getpriority(PRIO_PROCESS, static_cast<id_t>(getpid()));
  scheduling_attributes main;
  if (syscall(SYS_sched_getattr, getpid(), &main, sizeof(main), 0) != 0) {
    return found;
  }
  // What the main thread keeps from its children is not the process's.
  if ((main.flags & reset_on_fork) != 0) {
    if (main.policy == SCHED_FIFO || main.policy == SCHED_RR || main.policy == SCHED_DEADLINE) {
      return {};
    }
    found.nice = std::max(found.nice, 0);
  }
  found.policy_ = main.policy;
  found.real_time_priority_ = main.priority;
  return found;
}

std::error_code scheduling::apply_to_this_thread() const noexcept {
  // The flag keeps the slice from the threads and processes that a task starts. It would also take
  // a negative nice value or a real-time policy from them, which they might not get back.
  const bool keeps_slice_private = slice.count() > 0 && nice >= 0 && real_time_priority_ == 0;
  scheduling_attributes wanted{.policy = policy_,
                               .flags = keeps_slice_private ? reset_on_fork : 0,
                               .nice = nice,
                               .priority = real_time_priority_,
                               .runtime = static_cast<std::uint64_t>(slice.count())};
  if (set_for_this_thread(wanted)) {
    return {};
  }
  // That call is all or nothing, and some sandboxes forbid it. On Linux these act on one thread.
  const int refusal = setpriority(PRIO_PROCESS, 0, nice) == 0 ? 0 : errno;
  wanted.nice = getpriority(PRIO_PROCESS, 0);
  set_for_this_thread(wanted);
  return {refusal, std::generic_category()};
}

}  // namespace tine::detail::platform
