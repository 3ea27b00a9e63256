#pragma once

#include <chrono>
#include <new>

#include "platform/cpu_quota.hpp"
#include "threads/thread_set.hpp"

namespace tine::detail {

/// The monitor's look at the CPU quota, for an executor that has the default size. The monitor is
/// awake only while there is work, so an idle executor does not wake for this.
class quota_watch {
 public:
  explicit quota_watch(thread_set& watched) noexcept : threads_(watched) {}

  /// Does nothing if it looked less than a second ago.
  void look() noexcept try {
    const clock::time_point now = clock::now();
    if (threads_.config().follows_quota && now >= next_look_) {
      next_look_ = now + interval;
      // Out of descriptors, or after a chroot, the quota is unknown and not gone.
      if (const platform::quota_reading quota = platform::read_cpu_quota(); quota.is_complete) {
        threads_.size.follow_quota(threads_.config().follows_quota->fit(quota.cpus));
      }
    }
  } catch (const std::bad_alloc&) {
    return;  // The next look tries again.
  }

 private:
  static constexpr std::chrono::seconds interval{1};  // A guess. A look reads several files.

  thread_set& threads_;
  clock::time_point next_look_ = clock::now() + interval;
};

}  // namespace tine::detail
