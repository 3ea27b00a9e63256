#pragma once

/// @file
/// tine::parallel_invoke, which calls any number of callables in parallel.

#include <cstddef>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

#include <tine/detail/first_failure.hpp>
#include <tine/detail/parallelism.hpp>

namespace tine {
namespace detail {

template <std::size_t From, std::size_t To, class Callables>
void invoke_between(Callables& callables, algorithm_forks forks, first_failure& failure) {
  if constexpr (To - From == 1) {
    failure.attempt([&] { static_cast<void>(std::invoke(std::get<From>(std::move(callables)))); });
  } else if constexpr (To > From) {
    constexpr std::size_t middle = (From + To) / 2;
    forks.join([&] { invoke_between<From, middle>(callables, forks, failure); },
               [&] { invoke_between<middle, To>(callables, forks, failure); });
  }
}

}  // namespace detail

/// Calls each of `callables`, in parallel where workers are free, and returns when all have ended.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. One thread may make every call, so the callables must not
/// wait for each other. Their results are dropped; use join to get results. After an exception, the
/// calls that have not started are skipped, and the first exception reaches the caller.
template <class... Callables>
void parallel_invoke(Callables&&... callables) {
  constexpr bool fits = (std::is_invocable_v<Callables> && ...);
  static_assert(
      fits,
      "tine: parallel_invoke takes callables that need no arguments. Capture those in lambdas.");
  if constexpr (fits) {
    auto all = std::forward_as_tuple(std::forward<Callables>(callables)...);
    const detail::algorithm_scope scope;
    detail::first_failure failure;
    failure.attempt([&] { detail::invoke_between<0, sizeof...(Callables)>(all, {}, failure); });
    failure.rethrow();
  }
}

}  // namespace tine
