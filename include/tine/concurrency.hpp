#pragma once

/// @file
/// Functions that choose the pool on which the algorithms run, and how many threads they use.

#include <functional>
#include <type_traits>
#include <utility>

#include <tine/detail/function_view.hpp>
#include <tine/detail/outcome.hpp>
#include <tine/registry.hpp>

namespace tine {
namespace detail {

TINE_API void call_on(executor& pool, function_view call);
TINE_API void call_capped(int threads, function_view call);

/// What `fn` returns or throws, when `call_somehow` has called it once.
template <class Fn, class CallSomehow>
std::invoke_result_t<Fn> result_by(Fn&& fn, CallSomehow call_somehow) {
  outcome<std::invoke_result_t<Fn>> result;
  call_somehow([&] { result.capture(std::forward<Fn>(fn)); });
  return static_cast<std::invoke_result_t<Fn>>(result.take());
}

}  // namespace detail

/// Returns how many threads an algorithm that is called here may use.
///
/// That is the parallelism of the work_stealing_pool that it would run on, or the limit of
/// with_max_concurrency if that is lower. The call starts no thread. Spare threads come and go, so
/// do not size a per-thread array by the result; use per_thread.
TINE_API int max_concurrency();

/// Calls `fn` on a work_stealing_pool, so that its algorithms and joins run there, and waits for
/// it.
///
/// `pool` is a work_stealing_pool or its tag; any other executor throws std::invalid_argument. The
/// result or exception of `fn` reaches the caller.
///
/// If the caller's algorithms use that pool already, this is a plain call. Otherwise `fn` becomes a
/// task, which the pool may refuse with the exceptions of tine::submit. A full pool refuses it even
/// under when_full::run_in_caller.
///
///   tine::run_on(background, [&] { tine::parallel_sort(rows); });
template <class Pool, class Fn,
          class = std::enable_if_t<std::is_convertible_v<detail::if_target<Pool>, executor&>>>
std::invoke_result_t<Fn> run_on(Pool&& pool, Fn&& fn) {
  return detail::result_by(std::forward<Fn>(fn), [&](detail::function_view call) {
    detail::call_on(detail::resolve(pool), call);
  });
}

/// Calls `fn` on this thread, and has its algorithms use at most `threads` threads at a time.
///
/// The limit is for all of them together, nested ones included, and counts the caller. It need not
/// bind a join, a task_group or a task that `fn` starts itself, nor a pipeline's stage that names a
/// target. Limits may nest, and each then holds. Throws std::invalid_argument if `threads` is
/// below 1.
///
///   tine::with_max_concurrency(2, [&] { tine::parallel_for(files, compress); });
template <class Fn>
std::invoke_result_t<Fn> with_max_concurrency(int threads, Fn&& fn) {
  return detail::result_by(std::forward<Fn>(fn),
                           [&](detail::function_view call) { detail::call_capped(threads, call); });
}

}  // namespace tine
