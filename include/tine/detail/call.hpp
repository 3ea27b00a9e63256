#pragma once

#include <cstdint>
#include <future>

#include <tine/detail/compiler.hpp>
#include <tine/detail/destination.hpp>
#include <tine/detail/task.hpp>

namespace tine::detail {

/// The task behind a tine::async call. Its alignment leaves room for a count in a pointer to it.
class TINE_API __attribute__((aligned(block_alignment))) call : public task {
 public:
  enum class launch_state : std::uint8_t {
    unlaunched,
    launched,
    deferred,  ///< No thread could be had, so its first waiter runs it.
  };

  call* next_in_list = nullptr;
  launch_state launched_as = launch_state::unlaunched;
  bool may_run_on_waiter = false;    ///< If the system refuses it a thread after it was queued.
  bool was_denied_a_thread = false;  ///< At its launch. Its waiter then runs it at max_threads too.

 protected:
  using task::task;
  ~call() = default;
};

/// Whether TINE_ASYNC gives every untagged call a new thread. Throws std::invalid_argument if the
/// variable has a bad value.
TINE_API bool untagged_calls_use_std();

/// Starts a new call on `target`, or as an untagged call if there is none. The caller keeps its
/// reference. If this throws, the call stays unlaunched.
TINE_API void launch(destination target, std::launch policy, call& work);

/// Returns once no other thread touches the call, running it first if it is deferred.
TINE_API void complete(call& work);

/// As complete(), for the last future of a call that is not deferred. It throws nothing, and
/// returns false at once if fork() left the call unfinished in the parent.
TINE_API bool await_launched(call& work) noexcept;

/// Called before each timed wait for an unfinished call.
TINE_API void expect_timed_wait(const task& awaited) noexcept;

/// As launch(), for a call whose future's waits tell tine nothing. False if the call may never
/// start unless a waiter calls complete().
TINE_API bool launch_for_silent_waits(destination target, std::launch policy, call& work);

}  // namespace tine::detail
