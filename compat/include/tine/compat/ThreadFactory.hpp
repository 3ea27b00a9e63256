#pragma once

/// @file
/// tine::compat::ThreadFactory, which makes the threads of a pool.

#include <functional>
#include <type_traits>
#include <utility>

#include <tine/compat/Thread.hpp>

namespace tine::compat {

class ThreadFactory;

namespace detail {

template <>
struct ref_conversion<ThreadFactory> {
  template <class Fn, class = std::enable_if_t<std::is_invocable_r_v<Ref<Thread>, Fn&, Runnable>>>
  static Ref<ThreadFactory> from(Fn newThread);
};

}  // namespace detail

/// Creates the Thread objects of a ThreadPoolExecutor, for example to name them. A lambda converts
/// to a Ref of a factory:
///
///     Ref<ThreadFactory> named = [](Runnable body) { return make<Thread>(body, "fetcher"); };
class TINE_API ThreadFactory : public Object {
 public:
  /// Returns a factory that calls the lambda `newThread`, or null if that function is empty.
  static Ref<ThreadFactory> of(std::function<Ref<Thread>(Runnable)> newThread);

  /// Override it to return an unstarted Thread whose `run()` calls `body` on its own thread, or
  /// null to refuse a thread. The thread that needs a worker calls it, and receives what it throws.
  virtual Ref<Thread> newThread(Runnable body) = 0;
};

template <class Fn, class>
Ref<ThreadFactory> detail::ref_conversion<ThreadFactory>::from(Fn newThread) {
  return ThreadFactory::of(std::move(newThread));
}

}  // namespace tine::compat
