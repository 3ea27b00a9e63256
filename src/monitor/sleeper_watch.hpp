#pragma once

#include <cstddef>
#include <vector>

#include "monitor/convoy_watch.hpp"
#include "monitor/replacement_watch.hpp"
#include "scheduler/scheduler.hpp"

namespace tine::detail {

/// The monitor's look for workers that sleep without announcing it. It has them replaced, within
/// the limits of replacement_watch and convoy_watch.
class sleeper_watch {
 public:
  explicit sleeper_watch(scheduler& watched) noexcept
      : queues_(watched.queues),
        threads_(watched.threads),
        convoys_(threads_),
        replacements_(threads_) {}

  /// Call at each tick while work is queued. True if workers are falling asleep, so that the next
  /// look should come soon.
  bool look() noexcept;

  /// As look(), for an executor that does not steal and has been given a call whose waits tell
  /// nothing. It replaces only the workers that could be waiting for a std::future.
  bool look_for_silent_waits() noexcept;

  /// Call at a tick when no work is queued.
  void pause() noexcept {
    streak_ticks_left_ = 0;
    convoys_.forget();
  }

  /// Call when the monitor goes to sleep.
  void forget() noexcept { replacements_.forget(); }

 private:
  enum class replacement {
    none,
    alone,          ///< Further threads would not help the tasks that are queued.
    first_of_many,  ///< They probably would.
  };

  replacement replace(worker& sleeper) noexcept;
  bool rescue(worker& sleeper) noexcept;
  void remember(worker& rescued) noexcept;
  void recheck_rescued() noexcept;

  work_queues& queues_;
  thread_set& threads_;
  convoy_watch convoys_;
  replacement_watch replacements_;
  int streak_ticks_left_ = 0;
  int pace_ = 0;  // How many threads to have running after a tick of the streak.
  std::vector<worker*> records_;
  std::vector<worker*> rescued_;
  std::size_t next_recheck_ = 0;
};

}  // namespace tine::detail
