// Java shares a Runnable or a Callable with whoever runs it, where C++ copies it. That may be
// meant, so it is a warning, and stays one under -Werror.
//
// A compiler hides the warnings of headers that it was given with -isystem, as CMake gives tine's.
// The line marker below ends that, and the system_header pragma lets -Wpedantic accept the marker.

#pragma once
#pragma GCC system_header

#include <type_traits>

namespace tine::compat::detail {

/// Whether passing an `Fn` copies an object that the caller keeps, and whose call changes it.
template <class Fn, class Class = std::decay_t<Fn>>
inline constexpr bool copies_state =
    std::conjunction_v<std::is_lvalue_reference<Fn>, std::negation<std::is_empty<Class>>,
                       std::negation<std::is_invocable<const Class&>>>;

template <class Fn>
[[deprecated(
    "tine: this Runnable or Callable is copied, so its caller will not see its fields change. To "
    "share it, create it with make() or pass std::ref(it); to give it away, pass "
    "std::move(it).")]] void
runnable_is_copied() {}

#pragma GCC diagnostic push
#pragma GCC diagnostic warning "-Wdeprecated-declarations"
# 1 "<tine::compat>"
template <class Fn>
void warn_if_copied() {
  if constexpr (copies_state<Fn>) {
    runnable_is_copied<Fn>();
  }
}
#pragma GCC diagnostic pop

}  // namespace tine::compat::detail
