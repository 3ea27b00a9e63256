#pragma once

// What inline code needs to know of a tine::simulation.

#include <cstddef>

#include <tine/detail/compiler.hpp>

namespace tine::detail {

class simulator;

/// Null unless a simulation lives on this thread.
TINE_API extern __thread simulator* this_simulator TINE_FAST_TLS;

TINE_ALWAYS_INLINE bool is_simulating() noexcept {
  return TINE_UNLIKELY(this_simulator != nullptr);
}

/// Only in a simulation: a number below `bound` that its seed decides.
TINE_API std::size_t draw_below(std::size_t bound) noexcept;

/// In a simulation, throws a std::logic_error which says that `what` cannot be simulated.
TINE_API void refuse_in_simulation(const char* what);

}  // namespace tine::detail
