#pragma once

#include <cstdint>

#include <tine/detail/compiler.hpp>

namespace tine::detail {

/// A thread's floating-point controls: rounding, flush-to-zero and which exceptions trap. Work runs
/// with those of its maker, as a new thread would. It takes at most 20 bits.
enum class fp_mode : std::uint32_t {};

TINE_API fp_mode this_threads_fp_mode() noexcept;

}  // namespace tine::detail
