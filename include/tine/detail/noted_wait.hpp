#pragma once

// What a waiting coroutine or thread leaves for dump_tasks(). The GDB script reads it too.

#include <atomic>
#include <cstdint>

#include <tine/detail/compiler.hpp>
#include <tine/detail/future_state.hpp>
#include <tine/detail/timeout.hpp>

namespace tine::detail {

struct work_marks;

struct source_line {
  /// As a default argument of await_suspend, it gives the line of the co_await.
  static constexpr source_line here(const char* file = __builtin_FILE(),
                                    const char* function = __builtin_FUNCTION(),
                                    int number = __builtin_LINE()) noexcept {
    return {file, function, number};
  }

  const char* file;
  const char* function;
  int number;
};

/// A coroutine's place in a chain of awaits. It means something only while the coroutine waits.
struct await_site {
  await_site() noexcept {}  // NOLINT(*-member-init, *-equals-default): an await fills in the line

  const await_site* outer = nullptr;  ///< Null in the outermost tine::task.
  source_line line;
};

/// It is constant while it is listed, and so is everything that it points to. Most awaits never
/// list one, so it is filled in only then.
struct noted_wait {
  noted_wait() noexcept {}  // NOLINT(*-member-init, *-equals-default)

  const task* awaited;        ///< Null if it waits only for a worker.
  const future_base* result;  ///< The future of a coroutine's outermost task, or null.
  const await_site* site;     ///< Null for a thread, and for another library's coroutine.
  work_marks* marks;          ///< May be null.
  executor_id place;          ///< Where it will go on.
  bool is_thread;             ///< Whether it is part of a blocked_thread.

  // list_wait() sets these.
  std::uint16_t simulation;  ///< The number of the one in whose time `since` is, or zero.
  clock::time_point since;
  std::atomic<std::uintptr_t>* slot;  ///< Null if there was no memory to list it.
};

/// Where the GDB script starts. It is exported, so that a stripped library still has it.
TINE_API extern const struct debugger_roots for_debuggers;

}  // namespace tine::detail
