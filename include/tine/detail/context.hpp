#pragma once

// How work carries its maker's context. With no hook set, each step is one predictable branch.

#include <atomic>
#include <memory>

#include <tine/detail/compiler.hpp>
#include <tine/detail/observable_atomic.hpp>

namespace tine::detail {

class context_hook;

/// A value that a hook captured.
class saved_context {
 public:
  virtual ~saved_context() = default;
  virtual void install() const = 0;

  const context_hook& hook;

 protected:
  explicit saved_context(const context_hook& made_by) noexcept : hook(made_by) {}
};

class context_hook {
 public:
  virtual ~context_hook() = default;
  [[nodiscard]] virtual std::unique_ptr<saved_context> capture() const = 0;

  const context_hook* older = nullptr;  ///< Hooks are kept for ever, since tasks point to them.
};

TINE_API extern observable_atomic<const context_hook*> current_context_hook;

/// Relaxed: whoever goes on to use the hook loads it again.
inline bool has_context_hook() noexcept {
  return current_context_hook.load(std::memory_order_relaxed) != nullptr;
}

/// The context of the thread that constructed it, if a hook was set then.
class TINE_API context_snapshot {
 public:
  context_snapshot() noexcept : saved_(TINE_UNLIKELY(has_context_hook()) ? capture() : nullptr) {}

 private:
  friend class context_scope;

  static saved_context* capture() noexcept;

  std::unique_ptr<saved_context> saved_;
};

/// Installs a snapshot on this thread while it lives, and then puts back what was there.
class TINE_API context_scope {
 public:
  explicit context_scope(const context_snapshot& entered) noexcept
      : previous_(TINE_UNLIKELY(entered.saved_ != nullptr) ? enter(*entered.saved_) : nullptr) {}
  ~context_scope() {
    if (TINE_UNLIKELY(previous_ != nullptr)) {
      leave(previous_);
    }
  }
  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;

 private:
  static saved_context* enter(const saved_context& entered) noexcept;
  static void leave(saved_context* previous) noexcept;

  saved_context* previous_;  // Owned, and deleted out of line.
};

}  // namespace tine::detail
