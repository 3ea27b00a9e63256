#pragma once

#include <memory>
#include <type_traits>

#include <tine/detail/requirements.hpp>

namespace tine::detail {

/// Refers to a callable that takes nothing, for the length of a call into the library.
class function_view {
 public:
  template <class Fn, class = std::enable_if_t<!std::is_same_v<std::decay_t<Fn>, function_view>>>
  // NOLINTNEXTLINE(google-explicit-constructor,bugprone-forwarding-reference-overload)
  function_view(Fn&& viewed) noexcept
      : viewed_(const_cast<std::decay_t<Fn>*>(std::addressof(viewed))),
        call_([](void* erased) { (*static_cast<std::remove_reference_t<Fn>*>(erased))(); }) {}

  void operator()() const { call_(viewed_); }

 private:
  void* viewed_;
  void (*call_)(void*);
};

}  // namespace tine::detail
