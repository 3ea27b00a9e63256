#include "platform/scheduling.hpp"

#include <algorithm>
#include <cerrno>

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "platform/optional_call.hpp"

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
  static constinit optional_call setting_attributes;
  static constinit optional_call setting_priority;
  // Without reset-on-fork, which would keep the slice from a task's children: a thread that has it
  // needs privilege for any later sched_setscheduler.
  scheduling_attributes wanted{.policy = policy_,
                               .nice = nice,
                               .priority = real_time_priority_,
                               .runtime = static_cast<std::uint64_t>(slice.count())};
  const bool may_set_all = setting_attributes.may_be_made(is_slice_asked_for);
  if (may_set_all && set_for_this_thread(wanted)) {
    return {};
  }
  // That call is all or nothing. On Linux these act on one thread.
  const bool is_refused =
      setting_priority.may_be_made(is_nice_asked_for) && setpriority(PRIO_PROCESS, 0, nice) != 0;
  const std::error_code refusal(is_refused ? errno : 0, std::generic_category());
  if (may_set_all) {
    wanted.nice = getpriority(PRIO_PROCESS, 0);
    set_for_this_thread(wanted);
  }
  return refusal;
}

}  // namespace tine::detail::platform
