#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>

#include <tine/detail/block_pool.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/completion.hpp>
#include <tine/detail/fp_mode.hpp>
#include <tine/detail/observable_atomic.hpp>
#include <tine/detail/runnable.hpp>
#include <tine/detail/unwinding.hpp>

namespace tine::detail {

class scheduler;
struct coroutine_holdings;

/// Names an executor. No two live ones share one, and it comes round again only after 2^31 others,
/// so it stays safe to use after its executor has gone.
enum class executor_id : std::uint32_t { none };

enum class task_kind : std::uint8_t {
  posted,         ///< Nobody can wait for it, so whoever dequeues it has claimed it.
  submitted,      ///< Behind a tine::future. Its waiter may claim it and run it.
  tagged_call,    ///< A tine::async call with a target. It is owed a thread.
  untagged_call,  ///< The same without one. Default limits do not bind it.
  listed_fork,    ///< A task_group's child that was forked away from the group's own frame.
  promised,       ///< Behind a tine::future, but never queued itself nor run by its waiter.
};

/// What a promised future stands for, as a dump says it.
enum class wait_subject : std::uint32_t {
  future,
  coroutine,
  continuation,
  delayed_task,
  timer,
  several_futures,
  any_future,
  timeout,
  shared_future,
  scope_child,
  scope_end,
  permit,
  mutex,
  channel_item,
  channel_room,
  queue_place,
};

/// Work that does not live on a forker's stack. It is the first base of a pooled block.
///
/// A task can be claimed while it is still queued. Its entry then stays behind, to be dropped by
/// whoever dequeues it, so references keep the memory alive. They keep nothing else: no destructor
/// runs when the last one goes, because by then the code that made the task may be unloaded.
class TINE_API task : public runnable {
 public:
  /// Only the claimer calls run_scheduled() or this, once.
  virtual void cancel(std::exception_ptr reason) noexcept = 0;

  /// Destroys what run_scheduled() or cancel() left for a future.
  virtual void discard_result() noexcept {}

  /// Asked before a task that has_deadline is run.
  [[nodiscard]] virtual bool is_overdue() const noexcept { return false; }

  /// Adds a reference. Relaxed: the caller's own reference keeps the block.
  void retain() noexcept { references_.fetch_add(1, std::memory_order_relaxed); }

  /// Adds a reference. Only for the task's maker, before any other thread can see it.
  void retain_unshared() noexcept {
    const int references = references_.load(std::memory_order_relaxed);
    references_.store(static_cast<std::uint8_t>(references + 1), std::memory_order_relaxed);
  }

  TINE_ALWAYS_INLINE void release() noexcept {
    // Acquire and release: every holder's accesses come before the last holder frees the block.
    if (references_.load(std::memory_order_acquire) == 1 ||
        references_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      free_block(this, block_);
    }
  }

  /// The mode to run in. It shares the state's word, which keeps this header at half a cache line.
  /// Relaxed: it is constant once the task is shared.
  [[nodiscard]] fp_mode mode() const noexcept {
    return fp_mode{state.word.load(std::memory_order_relaxed) >> completion::flag_bits};
  }

  /// Only for the task's maker, before any other thread can see the task.
  void set_mode(fp_mode wanted) noexcept {
    constexpr std::uint32_t flags = (1U << completion::flag_bits) - 1;
    state.word.store((state.word.load(std::memory_order_relaxed) & flags) |
                         static_cast<std::uint32_t>(wanted) << completion::flag_bits,
                     std::memory_order_relaxed);
  }

  /// Only for the maker of a promised future, before any other thread can see it.
  void describe(wait_subject stands_for, const void* source = nullptr) noexcept {
    subject = stands_for;
    fed_by = source;
  }

  [[nodiscard]] bool is_call() const noexcept {
    return kind == task_kind::tagged_call || kind == task_kind::untagged_call;
  }

  union {
    task* next = nullptr;  ///< Its link in a submission queue.
    /// Only in the state of a coroutine's future, which is never queued. Owned, and usually null.
    coroutine_holdings* holdings;
    /// In any other promised future: the watcher that is to pass it a result, if one is. For a
    /// mutex, the atomic that names its holder. A dump finds cycles by these addresses.
    const void* fed_by;
  };
  executor_id scheduler_id = executor_id::none;
  union {
    std::uint32_t queued_at = 0;  ///< Set if sampling_level is.
    wait_subject subject;         ///< Only in a promised future.
  };
  completion state;
  const task_kind kind : 4;
  // NOLINTBEGIN(modernize-use-default-member-init): a bit-field can have none in C++17
  std::uint8_t sampling_level : 2;  ///< Zero unless its wait in the queue is being timed.
  bool has_deadline : 1;
  bool holds_queue_slot : 1;  ///< Counted against queue_capacity until it is claimed.
  // NOLINTEND(modernize-use-default-member-init)
  std::uint8_t generation = 0;  ///< The process generation that accepted it.

 protected:
  task(task_kind made_as, block_kind block) noexcept
      : kind(made_as),
        sampling_level(0),
        has_deadline(false),
        holds_queue_slot(false),
        block_(block) {}
  ~task() = default;

 private:
  const block_kind block_;
  observable_atomic<std::uint8_t> references_{1};
};

/// Ends a task that has been run or cancelled, and tells whoever waits for it. The caller must hold
/// a reference.
TINE_API void settle(task& ended) noexcept;

/// Returns once `awaited` has ended. Throws std::future_error if fork() left it in the parent.
TINE_API void wait(task& awaited);

/// As wait(), but runs nothing and gives up after `timeout`. True if the task has ended.
TINE_API bool wait_for(task& awaited, std::chrono::nanoseconds timeout);

/// True if the task was accepted before a fork() of which this process is the child.
bool is_left_in_parent(const task& accepted) noexcept;

}  // namespace tine::detail
