#pragma once

/// @file
/// tine::semaphore and tine::async_mutex, whose waiters hold no thread, and the tine::permit that
/// they hand out.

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
  /// Makes a permit that holds nothing.
  permit() noexcept = default;

  /// Takes over what `other` holds, and leaves `other` holding nothing.
  permit(permit&& other) noexcept : from_(std::exchange(other.from_, nullptr)) {}

  /// Gives back what this permit holds, and takes over what `other` holds.
  permit& operator=(permit&& other) noexcept {
    permit replaced(std::move(other));
    std::swap(from_, replaced.from_);
    return *this;
  }

  /// Gives the permit back to its semaphore or unlocks its mutex, unless it holds nothing.
  ~permit() { release(); }

  /// Gives the permit back to its semaphore, or unlocks its mutex, now. It does nothing if this
  /// object holds nothing.
  void release() noexcept {
    if (from_ != nullptr) {
      give_back(*std::exchange(from_, nullptr));
    }
  }

  /// Returns whether this object holds a permit or a lock. It holds none after release(), after a
  /// move, or if it was default-constructed.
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
  /// Makes a semaphore with `permits` free permits. Throws std::invalid_argument if that is below
  /// 1.
  explicit semaphore(std::ptrdiff_t permits);

  /// A semaphore cannot be copied or moved.
  semaphore(const semaphore&) = delete;

  /// A semaphore cannot be assigned to.
  semaphore& operator=(const semaphore&) = delete;

  /// Destroys the semaphore without waiting. The futures that still wait for a permit throw
  /// std::future_error (`broken_promise`), and the permits that are out stay safe to destroy.
  ~semaphore();

  /// Returns a future that is ready with a permit once it is this caller's turn. The call itself
  /// does not wait. Cancelling or dropping the future loses no permit.
  [[nodiscard]] future<permit> acquire();

  /// Takes a permit if one is free now, and otherwise returns an empty optional. It never overtakes
  /// a caller that waits.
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
  /// Returns a future of a permit that holds the lock until it is destroyed or released.
  ///
  /// Callers get the lock in the order of their arrival, and hold no thread meanwhile. Cancelling
  /// or dropping the future never leaves the mutex locked.
  [[nodiscard]] future<permit> lock() { return only_.acquire(); }

  /// Locks the mutex and returns its permit if nobody holds it now, and otherwise returns an empty
  /// optional.
  [[nodiscard]] std::optional<permit> try_lock() noexcept { return only_.try_acquire(); }

 private:
  semaphore only_{semaphore::as_mutex{}};
};

}  // namespace tine
