#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include <tine/detail/compiler.hpp>
#include <tine/future.hpp>

namespace tine {
namespace detail {

class semaphore_state;

}  // namespace detail

/// One of a semaphore's permits, or the lock of an async_mutex, which it gives back when it is
/// destroyed. It is move-only, may go to any thread, and may outlive where it came from.
class TINE_API permit {
 public:
  /// Holds nothing.
  permit() noexcept = default;
  permit(permit&& other) noexcept : from_(std::exchange(other.from_, nullptr)) {}
  permit& operator=(permit&& other) noexcept {
    permit replaced(std::move(other));
    std::swap(from_, replaced.from_);
    return *this;
  }
  ~permit() { release(); }

  /// Gives it back now. Does nothing if it holds nothing.
  void release() noexcept {
    if (from_ != nullptr) {
      give_back(*std::exchange(from_, nullptr));
    }
  }

  /// False after release(), after a move, and for a default-constructed permit.
  explicit operator bool() const noexcept { return from_ != nullptr; }

 private:
  friend class detail::semaphore_state;

  explicit permit(detail::semaphore_state& from) noexcept : from_(&from) {}
  static void give_back(detail::semaphore_state& from) noexcept;

  detail::semaphore_state* from_ = nullptr;
};

/// Limits how many callers do something at once. Waiters hold no thread, and are served in the
/// order of their arrival. Every member is thread-safe.
///
///   tine::permit held = co_await connections.acquire();
class TINE_API semaphore {
 public:
  /// Throws std::invalid_argument unless `permits` is at least 1.
  explicit semaphore(std::ptrdiff_t permits);
  semaphore(const semaphore&) = delete;
  semaphore& operator=(const semaphore&) = delete;

  /// Does not wait. The futures that still wait throw std::future_error (broken_promise).
  ~semaphore();

  /// A future of a permit. Cancelling or dropping the future loses no permit.
  [[nodiscard]] future<permit> acquire();

  /// A permit if one is free now, which none is while anybody waits.
  [[nodiscard]] std::optional<permit> try_acquire() noexcept;

  /// How many permits are free at this moment.
  [[nodiscard]] std::size_t available() const noexcept;

 private:
  friend class async_mutex;

  struct as_mutex {};
  explicit semaphore(as_mutex tag);

  std::shared_ptr<detail::semaphore_state> state_;
};

/// A mutex that may be held across a suspension, and unlocked on any thread: a semaphore with one
/// permit. It is not recursive, so a holder that locks it again waits for ever.
///
///   tine::permit locked = co_await mutex.lock();
class async_mutex {
 public:
  /// A future of the lock. Callers get it in the order of their arrival, and hold no thread
  /// meanwhile. Cancelling or dropping the future never leaves the mutex locked.
  [[nodiscard]] future<permit> lock() { return only_.acquire(); }

  /// The lock, if nobody holds it now.
  [[nodiscard]] std::optional<permit> try_lock() noexcept { return only_.try_acquire(); }

 private:
  semaphore only_{semaphore::as_mutex{}};
};

}  // namespace tine
