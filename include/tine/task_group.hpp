#pragma once

/// @file
/// tine::task_group, which forks any number of tasks and joins them together.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <new>
#include <type_traits>
#include <utility>

#include <tine/cancel_token.hpp>
#include <tine/detail/adaptive_mutex.hpp>
#include <tine/detail/block_pool.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/context.hpp>
#include <tine/detail/fork_context.hpp>
#include <tine/detail/misuse.hpp>
#include <tine/detail/observable_atomic.hpp>
#include <tine/detail/outcome.hpp>
#include <tine/detail/process_generation.hpp>
#include <tine/detail/unwinding.hpp>

namespace tine {
namespace detail {

class listed_fork;
class scheduler;
struct group_access;

/// What a group's constructor learns the slow way once per thread, to stay inline afterwards.
struct thread_notes {
  const unsigned* uncaught_exceptions;  ///< Null until the notes are taken.
  std::uintptr_t stack_bottom;
  std::size_t stack_size;
};

TINE_API extern __thread thread_notes this_threads_notes TINE_FAST_TLS;

/// A child of a task_group.
class group_job : public job {
 public:
  /// Destroys a child that will not run.
  virtual void destroy() noexcept = 0;

  [[nodiscard]] task_group* group() const noexcept final { return group_; }

 protected:
  explicit group_job(task_group& member_of) noexcept : group_(&member_of) {}
  ~group_job() = default;

 private:
  task_group* group_;
};

}  // namespace detail

/// Any number of forked tasks, its children, that are joined together.
///
/// Children run on the work_stealing_pool that fork() is called on, and on `compute` from anywhere
/// else. Any thread may fork, children included. A group is fastest as a local variable of the task
/// that forks into it. That task must not fork while another thread joins.
///
///   tine::task_group group;
///   for (auto& shard : shards) group.fork([&shard] { shard.compact(); });
///   group.join();
class TINE_API task_group {
 public:
  /// Makes a group with no children.
  // NOLINTNEXTLINE(*-member-init): room_ is raw storage
  TINE_ALWAYS_INLINE task_group() noexcept {
    const auto address = reinterpret_cast<std::uintptr_t>(this);
    const detail::thread_notes& notes = detail::this_threads_notes;
    if (TINE_UNLIKELY(notes.uncaught_exceptions == nullptr)) {
      take_notes();
    }
    exceptions_at_birth_ = *notes.uncaught_exceptions;
    if (const detail::fork_context* context = detail::this_fork_context) {
      const detail::frame* current = context->current_frame();
      if (TINE_LIKELY(address - notes.stack_bottom < notes.stack_size &&
                      address < reinterpret_cast<std::uintptr_t>(current->stack_top))) {
        home_ = current;
      }
    }
  }

  /// Waits for the children, after cancelling them if an exception is unwinding the group's scope.
  ///
  /// A child's exception that join() has not thrown goes to the exception handler (see
  /// set_exception_handler). If a child destroys its own group, this waits only for the others.
  TINE_ALWAYS_INLINE ~task_group() {
    if (TINE_UNLIKELY(!is_as_new())) {
      finish_unjoined();
    }
  }

  /// A task_group cannot be copied or moved.
  task_group(const task_group&) = delete;

  /// A task_group cannot be assigned to.
  task_group& operator=(const task_group&) = delete;

  /// Queues a copy of `fn` as a child of this group. `fn` takes nothing, a cancel_token or a
  /// std::stop_token.
  ///
  /// Any thread may call it. The child runs on the caller's work_stealing_pool, or on `compute` if
  /// the caller has none. A fork is never refused: if `compute` has shut down or can get no thread,
  /// the child runs inside this call. A bad `TINE_` variable for `compute` throws
  /// std::invalid_argument.
  template <class Fn>
  TINE_ALWAYS_INLINE void fork(Fn&& fn) {
    constexpr bool fits = std::is_invocable_v<std::decay_t<Fn>> || detail::takes_token<Fn>;
    static_assert(fits,
                  "tine: a group's child is called with no arguments, or with a token. Capture "
                  "its arguments in a lambda.");
    detail::check_kept<Fn>();
    if constexpr (fits && detail::can_keep<Fn>) {
      fork_child(std::forward<Fn>(fn));
    }
  }

  /// Blocks until every child has ended, and then throws the first exception that a child threw, if
  /// any.
  ///
  /// Meanwhile the caller runs only children and their forks. An exception does not stop the other
  /// children, and later ones go to the exception handler (see set_exception_handler). The group
  /// can be used again afterwards. A call from one of the group's own children throws
  /// std::system_error.
  TINE_ALWAYS_INLINE void join() {
    detail::fork_context* context = detail::this_fork_context;
    if (TINE_LIKELY(is_home(context))) {
      if (room_used_ != 0) {
        run_newest_in_room(*context);
      }
      if (TINE_LIKELY(is_as_new())) {
        room_used_ = 0;
        return;
      }
    }
    join_children();
  }

  /// Skips the children that have not started, and those that are forked before the next join()
  /// returns. Running children see it through their tokens. It does not wait for them.
  void cancel() noexcept;

  /// Returns whether cancel() has been called since the last join(). A running child can poll it to
  /// stop early. Seeing true does not make the cancelling thread's other writes visible.
  [[nodiscard]] TINE_ALWAYS_INLINE bool is_cancelled() const noexcept {
    return (marks_.load(std::memory_order_relaxed) & cancelled) != 0;
  }

 private:
  friend class detail::listed_fork;
  friend struct detail::group_access;

  /// A child in the group's own room.
  template <class Fn>
  class child : public detail::group_job {
   public:
    template <class Source>
    TINE_ALWAYS_INLINE child(task_group& member_of, Source&& fn) : group_job(member_of) {
      fn_.construct(std::forward<Source>(fn));
    }

    // Not inlined, or pooled_child would hold a second copy of the user's code.
    __attribute__((noinline)) void run_scheduled() override {
      const detail::scope_exit destroy([this] { fn_.destroy(); });
      TINE_TRY {
        if (TINE_LIKELY(!group()->is_cancelled())) {
          if constexpr (detail::takes_token<Fn>) {
            static_cast<void>(std::invoke(std::move(fn_.get()), group()->token()));
          } else {
            static_cast<void>(std::invoke(std::move(fn_.get())));
          }
        }
      }
      TINE_CATCH_ALL { group()->record_failure(); }
    }

    void destroy() noexcept override { fn_.destroy(); }

   private:
    detail::manual_lifetime<Fn> fn_;
  };

  /// A child that does not fit there, is forked away from home, or has a context to carry.
  template <class Fn>
  class pooled_child final : public child<Fn>, public detail::pooled<pooled_child<Fn>> {
   public:
    using child<Fn>::child;

    void run_scheduled() override {
      const detail::scope_exit free([this] { delete this; });
      const detail::context_scope scope(context_);
      child<Fn>::run_scheduled();
    }

    void destroy() noexcept override {
      child<Fn>::destroy();
      delete this;
    }

   private:
    detail::context_snapshot context_;
  };

  // pending_ counts in twos. Its lowest bit says that a joiner may be asleep on it.
  static constexpr std::uint32_t sleeper = 1;
  static constexpr std::uint32_t one_child = 2;

  // The bits of marks_.
  static constexpr std::uint8_t cancelled = 1;
  static constexpr std::uint8_t failed = 2;
  static constexpr std::uint8_t has_token = 4;

  template <class Fn>
  TINE_ALWAYS_INLINE void fork_child(Fn&& fn) {
    using made = child<std::decay_t<Fn>>;
    detail::fork_context* context = detail::this_fork_context;
    const bool is_plain = is_home(context) && !detail::has_context_hook();
    void* room = TINE_LIKELY(is_plain) ? take_room<made>() : nullptr;
    if (TINE_UNLIKELY(room == nullptr)) {
      adopt(*new pooled_child<std::decay_t<Fn>>(*this, std::forward<Fn>(fn)));
      return;
    }
    made& forked = *::new (room) made(*this, std::forward<Fn>(fn));
    add_local(1, std::memory_order_relaxed);  // The fork publishes it.
    if (!context->try_show(forked) && TINE_UNLIKELY(!context->try_hide(forked))) {
      show_child(forked);
    }
  }

  [[nodiscard]] TINE_ALWAYS_INLINE bool is_home(
      const detail::fork_context* context) const noexcept {
    return context != nullptr && context->current_frame() == home_;
  }

  /// Home frame only. Null if the group's own storage is used up.
  template <class Child>
  TINE_ALWAYS_INLINE void* take_room() noexcept {
    constexpr std::size_t alignment = alignof(Child);
    // Every size is a multiple of a job's alignment already.
    const std::size_t start = alignment == alignof(detail::job)
                                  ? room_used_
                                  : (room_used_ + alignment - 1) / alignment * alignment;
    if (alignment > detail::block_alignment || start + sizeof(Child) > room_.size()) {
      return nullptr;
    }
    room_used_ = static_cast<std::uint32_t>(start + sizeof(Child));
    return room_.data() + start;
  }

  /// Home frame only, once it has used the room. A job's address tells whose it is before it is
  /// claimed, when it may not yet be read.
  TINE_ALWAYS_INLINE void run_newest_in_room(detail::fork_context& context) {
    const auto is_in_room = [this](const detail::job* entry) {
      return reinterpret_cast<std::uintptr_t>(entry) -
                 reinterpret_cast<std::uintptr_t>(room_.data()) <
             room_.size();
    };
    int ran = 0;
    const bool was_running = std::exchange(is_home_running_children_, true);
    const detail::scope_exit leave([&] { is_home_running_children_ = was_running; });
    TINE_TRY {
      for (; detail::job* newest = context.take_newest_if(is_in_room); ++ran) {
        newest->run_scheduled();
      }
    }
    TINE_CATCH_ALL {  // A child has ended the thread.
      count_run_at_home(ran + 1);
      TINE_RETHROW;
    }
    count_run_at_home(ran);
  }

  /// Home frame only. Sequentially consistent: it hands the children's work to has_finished(), and
  /// another joiner sets the sleeper bit and then reads local_.
  TINE_ALWAYS_INLINE void count_run_at_home(int children) noexcept {
    add_local(-children, std::memory_order_seq_cst);
    if (TINE_UNLIKELY((pending_.load() & sleeper) != 0)) {
      wake_joiners();
    }
  }

  /// Home frame only, so it needs no read-modify-write.
  TINE_ALWAYS_INLINE void add_local(int children, std::memory_order order) noexcept {
    local_.store(
        local_.load(std::memory_order_relaxed) + static_cast<std::uint32_t>(children) * one_child,
        order);
  }

  /// Exact when no other thread forks or joins. Acquire: pairs with finish_child().
  [[nodiscard]] TINE_ALWAYS_INLINE std::uint32_t unfinished() const noexcept {
    return (pending_.load(std::memory_order_acquire) + local_.load(std::memory_order_relaxed)) /
           one_child;
  }

  /// Relaxed: finish_child() publishes a child's marks.
  [[nodiscard]] TINE_ALWAYS_INLINE bool is_as_new() const noexcept {
    return unfinished() == 0 && marks_.load(std::memory_order_relaxed) == 0;
  }

  static void take_notes() noexcept;
  cancel_token token();
  TINE_COLD void forget_cancellation() noexcept;
  void join_children();
  void adopt(detail::group_job& forked);
  void show_child(detail::group_job& forked);
  void adopt_listed(detail::group_job& forked, detail::scheduler* chosen = nullptr);
  void finish_child() noexcept;
  TINE_COLD void record_failure();  // In a handler. It rethrows only the thread's end.
  std::exception_ptr take_failure() noexcept;
  TINE_COLD void finish_unjoined() noexcept;
  void await_children();
  void run_own_forks(detail::fork_context& context);
  TINE_COLD void dig_for_own_forks(detail::fork_context& context, detail::job& stranger);
  TINE_COLD void await_others();
  [[nodiscard]] bool has_finished() const noexcept;
  [[nodiscard]] bool is_called_by_child() const noexcept;
  bool run_listed_fork();
  bool has_listed_fork() noexcept;
  void sleep_until_news() noexcept;
  TINE_COLD void wake_joiners() noexcept;

  const detail::frame* home_ = nullptr;  // The frame whose stack holds this group, if one does.
  // The two add up to the unfinished children. What the home frame forks and runs itself is counted
  // in local_, without the cost of an atomic addition; everything else is counted in pending_.
  detail::observable_atomic<std::uint32_t> local_{0};
  detail::observable_atomic<std::uint32_t> pending_{0};
  std::atomic<std::uint8_t> marks_{0};
  std::uint8_t generation_ = detail::process_generation;
  bool is_home_running_children_ = false;  // Only the home frame's thread touches this.
  unsigned exceptions_at_birth_;
  detail::adaptive_mutex mutex_;  // Guards listed_, token_, error_ and changes to marks_.
  detail::listed_fork* listed_ = nullptr;
  cancel_token* token_ = nullptr;  // Owned, and deleted out of line. Made when a child needs it.
  std::exception_ptr error_;
  // The first children that the home frame forks live here: ten small ones.
  std::uint32_t room_used_ = 0;
  alignas(detail::block_alignment) std::array<std::byte, 512> room_;
};

}  // namespace tine
