#pragma once

/// @file
/// tine::managed_block, with which a task tells its executor that it is about to block.

#include <functional>
#include <type_traits>
#include <utility>

#include <tine/detail/compiler.hpp>
#include <tine/detail/misuse.hpp>

namespace tine {
namespace detail {

struct worker;

/// Gives up this thread's place among its executor's running threads, while it lives.
class TINE_API blocking_scope {
 public:
  blocking_scope() noexcept;
  ~blocking_scope();
  blocking_scope(const blocking_scope&) = delete;
  blocking_scope& operator=(const blocking_scope&) = delete;

 private:
  worker* blocked_;  // Null outside an executor, and inside another scope.
};

}  // namespace detail

/// Calls `fn` on this thread, telling the thread's executor that it may block.
///
/// If tasks are queued, or arrive before `fn` returns, a spare thread runs them. With nothing
/// queued no thread starts, and at `max_threads` none can. Calls may nest. Outside an executor
/// this is a plain call. The result or exception of `fn` reaches the caller.
///
///   Row row = tine::managed_block([&] { return db.fetch(id); });
template <class Fn>
std::invoke_result_t<Fn> managed_block(Fn&& fn) {
  const detail::blocking_scope scope;
  return std::invoke(std::forward<Fn>(fn));
}

/// @private
/// Not for calling. It catches a call that fits no other overload, so that the compiler prints one
/// message that says what to change.
template <class Later = void>
detail::any_result managed_block(TINE_ANY_OTHER_CALL) {
  static_assert(
      detail::is_never<Later>,
      "tine: managed_block takes one callable that needs no arguments. Capture those in a lambda.");
  return {};
}

}  // namespace tine
