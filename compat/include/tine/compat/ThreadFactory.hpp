#pragma once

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

/// Makes the Thread objects of a ThreadPoolExecutor. A lambda converts to a Ref of one:
///
///   Ref<ThreadFactory> named = [](Runnable body) { return make<Thread>(body, "fetcher"); };
///
/// The thread that needs a worker calls it, and receives what it throws. The Thread's run() must
/// call `body` on its own thread.
class TINE_API ThreadFactory : public Object {
 public:
  static Ref<ThreadFactory> of(std::function<Ref<Thread>(Runnable)> newThread);

  virtual Ref<Thread> newThread(Runnable body) = 0;
};

template <class Fn, class>
Ref<ThreadFactory> detail::ref_conversion<ThreadFactory>::from(Fn newThread) {
  return ThreadFactory::of(std::move(newThread));
}

}  // namespace tine::compat
