#include "platform/cpus.hpp"

#include <algorithm>
#include <cerrno>

#include <unistd.h>

#include "platform/optional_call.hpp"

namespace tine::detail::platform {

cpu_mask cpu_mask::of(std::span<const int> cpus) noexcept {
  cpu_mask mask;
  for (const int cpu : cpus) {
    CPU_SET_S(static_cast<std::size_t>(cpu), sizeof(mask.sets_), mask.sets_.data());
  }
  return mask;
}

cpu_mask cpu_mask::of_thread(pid_t id) noexcept {
  cpu_mask mask;
  sched_getaffinity(id, sizeof(mask.sets_), mask.sets_.data());
  return mask;
}

cpu_mask cpu_mask::of_process() noexcept {
  cpu_mask mask = of_thread(getpid());
  mask.follows_process_ = true;
  return mask;
}

int cpu_mask::count() const noexcept { return CPU_COUNT_S(sizeof(sets_), sets_.data()); }

int cpu_mask::end() const noexcept {
  std::size_t cpus = capacity;
  while (cpus > 0 && !CPU_ISSET_S(cpus - 1, sizeof(sets_), sets_.data())) {
    --cpus;
  }
  return static_cast<int>(cpus);
}

std::error_code cpu_mask::apply_to_this_thread() const noexcept {
  cpu_mask wanted = *this;
  if (follows_process_) {
    const cpu_mask process = of_process();
    const cpu_mask inherited = of_thread(0);
    CPU_OR_S(sizeof(sets_), wanted.sets_.data(), sets_.data(), process.sets_.data());
    // The kernel remembers a mask that was asked for, and holds the thread to it when its cpuset
    // grows. One that has asked for nothing grows with the cpuset.
    if (CPU_EQUAL_S(sizeof(sets_), wanted.sets_.data(), inherited.sets_.data())) {
      return {};
    }
  }
  static constinit optional_call setting_affinity;
  if (!setting_affinity.may_be_made(!follows_process_)) {
    return {};
  }
  const int refusal = sched_setaffinity(0, sizeof(sets_), wanted.sets_.data()) == 0 ? 0 : errno;
  return {refusal, std::generic_category()};
}

int configured_cpus() noexcept {
  // That is a count, and without /sys only of the CPUs that this thread may use.
  return std::max(static_cast<int>(sysconf(_SC_NPROCESSORS_CONF)), cpu_mask::of_process().end());
}

}  // namespace tine::detail::platform
