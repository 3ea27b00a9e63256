#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include <tine/detail/compiler.hpp>
#include <tine/detail/completion.hpp>
#include <tine/detail/fp_mode.hpp>
#include <tine/detail/work_deque.hpp>

namespace tine {
class task_group;
}

namespace tine::detail {

/// A stretch of a thread's stack that runs one stolen job or one task.
///
/// Every fork at or above `base` in the thread's deque was made for a join or a group that lives in
/// this frame, so the frame cannot end before that fork has. A frame's parent therefore outlives
/// it, and following parents tells whose descendant a fork is without reading the fork.
struct frame {
  const frame* parent = nullptr;  ///< Where the job was forked. Null for a task.
  const void* scope = nullptr;    ///< The join_job or task_group that awaits it. Null for a task.
  std::int64_t base = 0;
  const void* stack_top = nullptr;  ///< Objects below this address live in the frame.
  fp_mode mode{};                   ///< What it started in, and what a thief runs its forks in.
};

/// A fork: the right side of a join, or a child of a task_group.
class job {
 public:
  job(const job&) = delete;
  job& operator=(const job&) = delete;

  /// Runs the work and keeps its outcome. A group's child also destroys itself. Only the thread's
  /// end unwinds through it, and the outcome is then a broken promise.
  virtual void execute() = 0;

  /// Null for the side of a join, which so has one field less to fill in.
  [[nodiscard]] virtual task_group* group() const noexcept { return nullptr; }

  const frame* const parent;  ///< The frame that holds the join or the group, if one does.

 protected:
  explicit job(const frame* forked_in) noexcept : parent(forked_in) {}
  ~job() = default;
};

/// The right side of a join. It lives on the joiner's stack.
class join_job : public job {
 public:
  completion state;

 protected:
  explicit join_job(const frame* forked_in) noexcept : job(forked_in) {}
  ~join_job() = default;
};

struct fork_context;

/// Finds a worker for the entry that this thread has just queued.
TINE_API TINE_COLD void announce_work(fork_context& context) noexcept;

/// Called when a join's job is not the newest fork. Returns true if it got the job back unstarted,
/// and false once a thief has finished it.
TINE_API TINE_COLD bool reclaim_or_await(fork_context& context, join_job& awaited);

/// As fork_context::reclaim(), for a thread that is ending and so must run nothing more.
TINE_API TINE_COLD bool reclaim_without_helping(fork_context& context, join_job& awaited) noexcept;

/// The part of a worker that forking needs inline.
struct fork_context {
  TINE_ALWAYS_INLINE void fork(job& forked) {
    forks.push(&forked);
    signal_work();
  }

  /// Call after queueing anything. Sequentially consistent, against a worker that gives up
  /// searching and then checks every queue: it sees the entry, or this sees that it has gone.
  TINE_ALWAYS_INLINE void signal_work() noexcept {
    if (TINE_UNLIKELY(wake_signal.load(std::memory_order_seq_cst)->load(std::memory_order_seq_cst) <
                      0)) {
      announce_work(*this);
    }
  }

  /// Takes `forked` back. False if it was stolen, in which case it has finished.
  TINE_ALWAYS_INLINE bool reclaim(join_job& forked) {
    // Joins nest and thieves take the oldest, so only a group's child can lie above this job.
    const bool is_back =
        TINE_LIKELY(!has_forked_child) ? forks.take_back() : forks.pop_if_newest(&forked);
    return TINE_LIKELY(is_back) || reclaim_or_await(*this, forked);
  }

  /// Relaxed: only this thread writes it.
  [[nodiscard]] const frame* current_frame() const noexcept {
    return innermost_frame.load(std::memory_order_relaxed);
  }

  work_deque<job> forks;
  /// Points to a word that is negative when new work must be announced.
  std::atomic<const std::atomic<std::int64_t>*> wake_signal{nullptr};
  std::atomic<const frame*> innermost_frame{nullptr};
  /// Set before a group's child is pushed, and cleared between tasks. Only this thread touches it.
  alignas(cache_line) bool has_forked_child = false;
};

/// Null unless this thread works for a stealing pool, or is a guest of one. `__thread` promises
/// constant initialisation, so that a read is one instruction even from another library.
TINE_API extern __thread fork_context* this_fork_context __attribute__((tls_model("initial-exec")));

/// Makes the rest of the calling function a frame of this thread, which runs in `mode`.
class TINE_API frame_scope {
 public:
  frame_scope(fork_context& context, const frame* parent, const void* scope, fp_mode mode) noexcept;
  ~frame_scope();
  frame_scope(const frame_scope&) = delete;
  frame_scope& operator=(const frame_scope&) = delete;

 private:
  fork_context& context_;
  const frame* outer_;
  const fp_mode outer_mode_;
  frame frame_;
};

/// Has the forks of an algorithm run in the floating-point mode that it was called in. That takes
/// a frame of its own if the task has changed its mode.
class TINE_API algorithm_scope {
 public:
  algorithm_scope() noexcept;

 private:
  std::optional<frame_scope> own_frame_;
};

/// Makes a thread outside any stealing pool a guest of `compute`: it gets a deque that the pool's
/// workers steal from, and runs nothing but its own work.
class TINE_API guest_scope {
 public:
  guest_scope();
  ~guest_scope();
  guest_scope(const guest_scope&) = delete;
  guest_scope& operator=(const guest_scope&) = delete;

 private:
  fork_context* context_;
};

}  // namespace tine::detail
