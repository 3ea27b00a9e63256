#include <exception>

#include <tine/context.hpp>
#include <tine/detail/task.hpp>

namespace tine {
namespace detail {
namespace {

constinit std::atomic<const context_hook*> newest_hook{nullptr};

saved_context* try_capture(const context_hook& hook) noexcept try {
  return hook.capture().release();
} catch (...) {
  report_lost_exception(std::current_exception());
  return nullptr;
}

void try_install(const saved_context& installed) noexcept try { installed.install(); } catch (...) {
  report_lost_exception(std::current_exception());
}

}  // namespace

constinit observable_atomic<const context_hook*> current_context_hook{nullptr};

void publish_context_hook(std::unique_ptr<context_hook> hook) noexcept {
  hook->older = newest_hook.exchange(hook.get());
  current_context_hook.store(hook.release());
}

saved_context* context_snapshot::capture() noexcept {
  const context_hook* hook = current_context_hook.load();
  return hook != nullptr ? try_capture(*hook) : nullptr;
}

saved_context* context_scope::enter(const saved_context& entered) noexcept {
  saved_context* previous = try_capture(entered.hook);
  if (previous != nullptr) {  // Or the context would stay on this thread for good.
    try_install(entered);
  }
  return previous;
}

void context_scope::leave(saved_context* previous) noexcept {
  try_install(*std::unique_ptr<saved_context>(previous));
}

}  // namespace detail

void clear_context_hook() noexcept { detail::current_context_hook.store(nullptr); }

}  // namespace tine
