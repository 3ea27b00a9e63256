#pragma once

#include <tine/detail/compiler.hpp>

namespace tine::detail {

/// Calls `function(argument)` on this thread without growing the stack beyond a bound. Once such
/// calls are nested deeply, it returns first, and one of the enclosing calls makes this one.
TINE_API void call_shallowly(void (*function)(void*) noexcept, void* argument) noexcept;

/// Makes the calls that this thread has put off. A wait may be for one of them, so it does this
/// first.
TINE_API void make_postponed_calls() noexcept;

}  // namespace tine::detail
