#pragma once

// What a waiting coroutine or thread leaves for dump_tasks(). The GDB script reads it too.

#include <atomic>
#include <cstdint>

#include <tine/detail/compiler.hpp>
#include <tine/detail/future_state.hpp>
#include <tine/detail/timeout.hpp>

namespace tine::detail {

struct scoped_label;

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

/// It is constant while it is listed, and so is everything that it points to.
struct noted_wait {
  const task* awaited = nullptr;        ///< Null if it waits only for a worker.
  const future_base* result = nullptr;  ///< The future of a coroutine's outermost task.
  const await_site* site = nullptr;     ///< Null for a thread, and another library's coroutine.
  scoped_label* label = nullptr;
  std::uint64_t lock_holder = 0;  ///< Its work's number, if that has ever asked for an async_mutex.
  clock::time_point since;
  std::atomic<std::uintptr_t>* slot = nullptr;  ///< Null unless it is listed.
  executor_id place = executor_id::none;        ///< Where it will go on.
  bool is_thread = false;                       ///< Whether it is part of a blocked_thread.
  std::uint16_t simulation = 0;  ///< The number of the one in whose time `since` is, if any.
};

/// Where the GDB script starts. It is exported, so that a stripped library still has it.
TINE_API extern const struct debugger_roots for_debuggers;

}  // namespace tine::detail
