#pragma once

#include <atomic>
#include <climits>
#include <csignal>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include <pthread.h>

#include <absl/functional/any_invocable.h>

#include "platform/cpus.hpp"
#include "platform/scheduling.hpp"

namespace tine::detail::platform {

class signal_mask {
 public:
  static signal_mask of_this_thread() noexcept;

  /// Every signal but those that a fault raises, which kill the process if they are blocked.
  static signal_mask all_asynchronous() noexcept;

  void apply_to_this_thread() const noexcept;

 private:
  sigset_t signals_{};
};

class thread_starter;

/// What a new thread gets, in place of what it would inherit from whoever starts it.
struct thread_traits {
  std::optional<std::size_t> stack_size;
  signal_mask signals;
  cpu_mask cpus = cpu_mask::of_process();
  scheduling share = scheduling::of_process();
  /// If set, it starts the threads that such a thread asks for.
  std::shared_ptr<thread_starter> starter;
  /// If set, the new thread calls it with each trait that the system would not give it.
  std::function<void(const char* trait, std::error_code cause)> on_refusal;
};

/// "<base>-<suffix>", with the base cut so that it fits in a thread's name.
std::string thread_name(std::string_view base, std::string_view suffix);

/// A thread that is joined when its handle goes, unless the handle goes on that very thread.
class thread {
 public:
  thread() = default;

  /// `traits` must outlive the call of `body`. `epilogue` is called, and destroyed, after the
  /// thread's thread_local objects and the values of its keys are. Throws std::system_error.
  thread(std::string name, const thread_traits& traits, absl::AnyInvocable<void()> body,
         absl::AnyInvocable<void()> epilogue = nullptr);

  thread(thread&& other) noexcept;
  thread& operator=(thread&& other) noexcept;
  ~thread();

  explicit operator bool() const noexcept { return id_.has_value(); }

 private:
  std::optional<pthread_t> id_;
};

/// Whether the calling thread was started as a platform::thread.
bool is_tines_thread() noexcept;

/// While it lives, this thread's timed sleeps end on time, and not up to 50 microseconds late.
class punctual_scope {
 public:
  punctual_scope() noexcept;
  ~punctual_scope();
  punctual_scope(const punctual_scope&) = delete;
  punctual_scope& operator=(const punctual_scope&) = delete;
};

/// The stack of the fiber that this thread is in, if it is in one.
inline constinit thread_local std::span<const std::byte> borrowed_stack;

/// That stack, or else the thread's own, whichever it is running on. Empty if the system cannot
/// tell.
std::span<const std::byte> this_threads_stack() noexcept;

/// Whether enough of this thread's stack is left to run somebody else's code on top.
bool stack_has_room() noexcept;

/// Calls `cleanup(value)` when a thread ends, after its thread_local destructors.
class thread_exit_hook {
 public:
  /// Constant, so that a static one needs no guard, which a fork() could strand.
  constexpr explicit thread_exit_hook(void (*cleanup)(void*)) noexcept : cleanup_(cleanup) {}

  /// False if the system has no room for it.
  bool arm(void* value) noexcept;

 private:
  static constexpr pthread_key_t no_key = PTHREAD_KEYS_MAX;

  void (*cleanup_)(void*);
  std::atomic<pthread_key_t> key_{no_key};
};

}  // namespace tine::detail::platform
