#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <type_traits>

#include <tine/detail/compiler.hpp>
#include <tine/detail/completion.hpp>
#include <tine/detail/fp_mode.hpp>
#include <tine/detail/manual_lifetime.hpp>
#include <tine/detail/observable_atomic.hpp>
#include <tine/detail/runnable.hpp>
#include <tine/detail/sanitizer.hpp>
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

/// A fork: the right side of a join, or a child of a task_group, which destroys itself once run.
class job : public runnable {
 public:
  /// Null for the side of a join, which so has one field less to fill in.
  [[nodiscard]] virtual task_group* group() const noexcept { return nullptr; }

  job* older;  ///< The next in fork_context::hidden.

 protected:
  job() noexcept {}  // NOLINT(*-member-init, *-equals-default): forking fills in what is needed
  ~job() = default;
};

/// The right side of a join. It lives on the joiner's stack.
class join_job : public job {
 public:
  /// What only a thief needs. It is filled in when the job is shown to thieves.
  struct for_thief {
    const frame* parent;  ///< The frame that holds the join.
    completion state;
  };
  manual_lifetime<for_thief> shown;

  TINE_ALWAYS_INLINE void prepare_for_thief(const frame* parent) noexcept {
    shown.construct();
    shown.get().parent = parent;
  }

 protected:
  join_job() noexcept {}  // NOLINT(*-equals-default): as job's
  ~join_job() = default;
};

/// Whether a worker keeps its new forks to itself. docs/architecture.md has the protocol.
enum class fork_mode : std::uint8_t {
  hiding,  ///< They stay in fork_context::hidden.
  asked,   ///< A thief wants those. The worker shows them at its next fork or join.
  forced,  ///< It did not answer, so the thief has shown them. The worker has yet to notice.
  showing  ///< Each goes straight to the deque.
};

struct fork_context;

/// Finds a worker for the entry that this thread has just queued.
TINE_API TINE_COLD void announce_work(fork_context& context) noexcept;

/// A worker may start hiding when it has shown this many forks in one task, and waited for no
/// thief. So the oldest and largest forks are always in the deque, as are all those of coarse work,
/// and a heavy fence is paid at most once for this many. Controlled scheduling lowers it.
#ifndef TINE_FORKS_BEFORE_HIDING
#define TINE_FORKS_BEFORE_HIDING 256
#endif

/// The last this many of those are timed.
inline constexpr std::uint32_t timed_forks = (TINE_FORKS_BEFORE_HIDING + 1) / 2;

/// Call after every timed_forks that are shown. Once there are enough, it has the worker hide its
/// next forks, if it may and no thief is about.
TINE_API TINE_COLD void consider_hiding(fork_context& context) noexcept;

/// For a fork that neither try_show() nor try_hide() could place. Throws std::bad_alloc, having
/// forgotten the fork, if the deque cannot grow.
TINE_API TINE_COLD void show_new_fork(fork_context& context, job& forked);

/// Moves the hidden forks to the deque, and leaves the worker showing. Without the memory for
/// that they stay in the list, where only this thread can take them.
TINE_API TINE_COLD void show_forks(fork_context& context) noexcept;

/// Called when a join's job is not the newest fork. Returns true if it got the job back
/// unstarted, and false once a thief has finished it.
TINE_API TINE_COLD bool reclaim_or_await(fork_context& context, join_job& awaited);

/// As fork_context::reclaim(), for a thread that is ending and so must run nothing more.
TINE_API TINE_COLD bool reclaim_without_helping(fork_context& context, join_job& awaited) noexcept;

/// The part of a worker that forking needs inline.
struct fork_context {
  TINE_ALWAYS_INLINE void fork(join_job& forked) {
    if (!try_show(forked) && TINE_UNLIKELY(!try_hide(forked))) {
      show_new_fork(*this, forked);
    }
  }

  /// Pushes the fork if the worker is showing, as it always is where there is no heavy fence. If
  /// false, call try_hide().
  template <class Job>
  TINE_ALWAYS_INLINE bool try_show(Job& forked) noexcept {
    // Relaxed: only this thread enters or leaves that mode.
    if (TINE_LIKELY(mode.load(std::memory_order_relaxed) != fork_mode::showing) ||
        TINE_UNLIKELY(newest_hidden() != nullptr || !forks.has_room())) {
      return false;
    }
    if constexpr (std::is_same_v<Job, join_job>) {
      forked.prepare_for_thief(current_frame());
    }
    forks.push_into_room(&forked);
    signal_work();
    count_fork();
    if (TINE_UNLIKELY(++forks_shown % timed_forks == 0)) {
      consider_hiding(*this);
    }
    return true;
  }

  /// If false, call show_new_fork().
  TINE_ALWAYS_INLINE bool try_hide(job& forked) noexcept {
    forked.older = newest_hidden();
    sanitizer::release(&hidden);
    return set_newest_hidden(&forked);
  }

  /// Takes `forked` back. False if it was stolen, in which case it has finished.
  TINE_ALWAYS_INLINE bool reclaim(join_job& forked) {
    return TINE_LIKELY(newest_hidden() == &forked && try_unhide(forked)) ||
           (newest_hidden() == nullptr && forks.pop_if_newest(&forked)) ||
           reclaim_or_await(*this, forked);
  }

  /// Takes back the newest fork if it is `wanted`, which may use only its address.
  template <class Predicate>
  TINE_ALWAYS_INLINE job* take_newest_if(Predicate wanted) noexcept {
    job* newest = newest_hidden();
    if (newest == nullptr) {
      return forks.pop_if(wanted);
    }
    return wanted(newest) && TINE_LIKELY(try_unhide(*newest)) ? newest : nullptr;
  }

  /// Call when a task ends or waits. Afterwards the thread may use its deque.
  TINE_ALWAYS_INLINE void stop_hiding() noexcept {
    forks_shown = 0;
    // Relaxed: only this thread enters or leaves that mode.
    if (TINE_UNLIKELY(mode.load(std::memory_order_relaxed) != fork_mode::showing)) {
      show_forks(*this);
    }
  }

  /// Call after queueing anything. Sequentially consistent, against a worker that gives up
  /// searching and then checks every queue: it sees the entry, or this sees that it has gone.
  TINE_ALWAYS_INLINE void signal_work() noexcept {
    if (TINE_UNLIKELY(wake_signal.load(std::memory_order_seq_cst)->load(std::memory_order_seq_cst) <
                      0)) {
      announce_work(*this);
    }
  }

  /// Relaxed, as is the load in scheduler::stats(): only this thread writes the count, and it
  /// publishes nothing.
  TINE_ALWAYS_INLINE void count_fork() noexcept {
    forks_made.store(forks_made.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }

  /// Whether thieves have taken every fork. Relaxed: it is only a hint.
  [[nodiscard]] bool has_no_forks_left() const noexcept {
    return forks.empty() && (newest_hidden() == nullptr ||
                             mode.load(std::memory_order_relaxed) == fork_mode::forced);
  }

  /// Relaxed: only this thread writes these.
  [[nodiscard]] TINE_ALWAYS_INLINE const frame* current_frame() const noexcept {
    return innermost_frame.load(std::memory_order_relaxed);
  }
  [[nodiscard]] TINE_ALWAYS_INLINE job* newest_hidden() const noexcept {
    return hidden.load(std::memory_order_relaxed);
  }

  /// Its thread uses the owner's end only while `hidden` is null or the mode is `showing`.
  work_deque<job> forks;
  /// Points to a word that is negative when new work must be announced.
  std::atomic<const std::atomic<std::int64_t>*> wake_signal{nullptr};
  std::atomic<const frame*> innermost_frame{nullptr};
  std::atomic<fork_mode> mode{fork_mode::showing};

  /// The forks that are in no deque, newest first. All belong to the innermost frame.
  alignas(cache_line) observable_atomic<job*> hidden{nullptr};
  std::uint32_t forks_shown = 0;             ///< Since stop_hiding(). Only this thread touches it.
  std::atomic<std::uint64_t> forks_made{0};  ///< Without those that were hidden.

 private:
  /// If false, the list is as it was.
  TINE_ALWAYS_INLINE bool try_unhide(job& newest) noexcept {
    if (TINE_LIKELY(set_newest_hidden(newest.older))) {
      return true;
    }
    set_newest_hidden(&newest);
    return false;
  }

  /// False if a thief may have missed the change.
  TINE_ALWAYS_INLINE bool set_newest_hidden(job* newest) noexcept {
    hidden.store(newest, std::memory_order_release);  // Pairs with force_forks().
    // The other half of this fence is the heavy one in force_forks().
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return mode.load(std::memory_order_relaxed) == fork_mode::hiding;
  }
};

/// Null unless this thread works for a stealing pool, or is a guest of one. `__thread` promises
/// constant initialisation, so that a read is one instruction even from another library.
TINE_API extern __thread fork_context* this_fork_context TINE_FAST_TLS;

/// Makes the rest of the calling function a frame of this thread, which runs in `mode`.
class TINE_API frame_scope {
 public:
  frame_scope(fork_context& context, const frame* parent, const void* scope, fp_mode mode) noexcept;
  ~frame_scope();
  frame_scope(const frame_scope&) = delete;
  frame_scope& operator=(const frame_scope&) = delete;

 private:
  fork_context& context_;
  job* outer_forks_;  // Those that could not be shown, for want of memory.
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
