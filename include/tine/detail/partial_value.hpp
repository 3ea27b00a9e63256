#pragma once

#include <memory>
#include <optional>
#include <type_traits>

#include <tine/detail/requirements.hpp>

namespace tine::detail {

/// A larger value stays off the stack, where each level of a recursion would hold several. A guess.
template <class T>
inline constexpr bool is_bulky = sizeof(T) > 256;

/// The value of part of a range, or nothing yet.
template <class T>
using partial_value = std::conditional_t<is_bulky<T>, std::unique_ptr<T>, std::optional<T>>;

template <class T, class Make>
void fill(std::optional<T>& empty, Make make) {
  empty.emplace(make());
}

template <class T, class Make>
void fill(std::unique_ptr<T>& empty, Make make) {
  empty.reset(new T(make()));  // NOLINT(modernize-make-unique): that would pass by the stack
}

/// Calls `fn`. For a bulky `T` that takes a frame of its own, so that its temporaries are not part
/// of a recursive caller's.
template <class T, class Fn>
std::enable_if_t<!is_bulky<T>> call_as_leaf(Fn fn) {
  fn();
}
template <class T, class Fn>
__attribute__((noinline)) std::enable_if_t<is_bulky<T>> call_as_leaf(Fn fn) {
  fn();
}

}  // namespace tine::detail
