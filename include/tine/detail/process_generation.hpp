#pragma once

#include <cstdint>

#include <tine/detail/compiler.hpp>

namespace tine::detail {

/// How many fork() calls lie between this process and the one that loaded tine. It changes only
/// in a new child, while that has one thread.
TINE_API extern std::uint8_t process_generation;

/// Whether the main thread has ended, or exit() has begun to run its handlers.
TINE_API bool is_process_ending() noexcept;

}  // namespace tine::detail
