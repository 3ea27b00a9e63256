#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>

#include <absl/functional/function_ref.h>

#include <tine/detail/pool_extension.hpp>

#include "access.hpp"

namespace tine::compat::detail {

/// The tasks given to a pool from outside, oldest first.
///
/// They wait here, and not in the pool's own queue, because Java code may count them, take them
/// back and queue one twice. The pool is sent a summons for each, and whichever worker gets a
/// summons runs the oldest task. One that is taken back leaves its summons to the next submission,
/// so there are never more summonses than the list has had entries at once.
class submission_list {
 public:
  explicit submission_list(core::pool_handle pool) : pool_(pool) {}

  struct terms {
    bool despite_closing = false;  ///< It was accepted earlier, as a delayed task.
    bool has_thread = true;        ///< If not, the summons is put off until one can be had.
  };

  /// False, with nothing queued, if the list is closed or the pool refuses.
  bool add(any_task& task, terms offered);
  void close() noexcept;
  [[nodiscard]] bool is_closed() const noexcept;

  /// Sends the summonses that were put off, unless the pool refuses them.
  void summon_for_all();
  [[nodiscard]] bool lacks_summonses() const noexcept;

  /// The oldest task, for a summons. Null if the list is empty.
  task_ref redeem_summons() noexcept;

  /// The newest task, if there is no summons for it.
  task_ref take_unsummoned() noexcept;

  task_ref take_oldest() noexcept;

  /// Takes `task` from wherever it is. With a `submitter`, only if that thread put it there.
  task_ref take(const any_task& task, const Thread* submitter) noexcept;

  // These see only what the calling thread has submitted. `wanted` must take no lock.
  task_ref take_own_newest_if(absl::FunctionRef<bool(any_task&)> wanted);
  [[nodiscard]] task_ref peek_own_newest() const;
  [[nodiscard]] int count_own() const;

  [[nodiscard]] int size() const noexcept;

  /// How many tasks workers have taken.
  [[nodiscard]] std::int64_t redeemed() const noexcept;

 private:
  struct entry {
    task_ref task;
    const Thread* submitter;  // Compared, never followed.
  };

  bool summon_locked();
  task_ref remove(std::size_t index) noexcept;
  [[nodiscard]] std::size_t find_own_newest() const noexcept;

  const core::pool_handle pool_;
  mutable std::mutex mutex_;
  std::deque<entry> entries_;
  std::size_t summonses_ = 0;
  std::int64_t redeemed_ = 0;
  bool is_closed_ = false;
};

}  // namespace tine::compat::detail
