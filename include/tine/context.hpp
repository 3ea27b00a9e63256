#pragma once

/// @file
/// The hook that carries a thread-local value from the code that makes work to the thread that runs
/// it.

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include <tine/detail/block_pool.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/context.hpp>

namespace tine {
namespace detail {

template <class Capture, class Install>
class context_hook_of final : public context_hook {
 public:
  context_hook_of(Capture reader, Install writer)
      : capture_(std::move(reader)), install_(std::move(writer)) {}

  [[nodiscard]] std::unique_ptr<saved_context> capture() const override {
    return std::make_unique<saved>(*this);
  }

 private:
  class saved final : public saved_context, public pooled<saved> {
   public:
    explicit saved(const context_hook_of& made_by)
        : saved_context(made_by), value_(std::invoke(made_by.capture_)) {}

    void install() const override {
      std::invoke(static_cast<const context_hook_of&>(hook).install_, value_);
    }

   private:
    std::decay_t<std::invoke_result_t<const Capture&>> value_;
  };

  Capture capture_;
  Install install_;
};

TINE_API void publish_context_hook(std::unique_ptr<context_hook> hook) noexcept;

}  // namespace detail

/// Makes work inherit a thread-local value, such as a request id or a trace span, from its maker.
///
/// `capture()` returns the calling thread's value, and `install(value)` sets it. tine captures when
/// a task, a fork, a continuation or a timer is made, and when a coroutine suspends. It installs
/// that value around the work, and then the thread's previous one, even after an exception.
///
/// Both are called on any thread, and on several at once. An exception from either goes to the
/// exception handler, and the work still runs. The process has one hook; work keeps the one it was
/// made under, so the two callables are never destroyed.
///
///   tine::set_context_hook([] { return request_id; }, [](int id) { request_id = id; });
template <class Capture, class Install>
void set_context_hook(Capture capture, Install install) {
  detail::publish_context_hook(std::make_unique<detail::context_hook_of<Capture, Install>>(
      std::move(capture), std::move(install)));
}

/// Removes the hook of set_context_hook, so that work made from now on carries no context. Work
/// that was made earlier keeps the hook that it was made under.
TINE_API void clear_context_hook() noexcept;

}  // namespace tine
