#pragma once

/// @file
/// tine::compat::SynchronousQueue, a queue that hands each item straight from one thread to
/// another.

#include <functional>
#include <optional>
#include <utility>

#include <tine/compat/BlockingQueue.hpp>
#include <tine/detail/intrusive_list.hpp>
#include <tine/detail/unwinding.hpp>

namespace tine::compat {

/// A BlockingQueue that stores nothing: each item goes straight from a thread that puts it to a
/// thread that takes it, and whichever comes first waits for the other.
template <class T>
class SynchronousQueue : public BlockingQueue<T> {
 public:
  /// Creates a queue that serves first the thread that began to wait last.
  SynchronousQueue() noexcept = default;

  /// Creates a queue that serves waiting threads in their order of arrival if it is `fair`, and
  /// otherwise the latest first.
  explicit SynchronousQueue(bool fair) noexcept : is_fair_(fair) {}

  /// Returns 0, because the queue stores nothing, even while a thread waits in put().
  [[nodiscard]] int size() const final { return 0; }

  /// Returns 0, because the queue has no room to store an item.
  [[nodiscard]] int remainingCapacity() const final { return 0; }

 private:
  using typename BlockingQueue<T>::filter_type;

  /// A waiting thread, with the item that it gives or the place for the one that it takes.
  template <class Slot>
  struct party : detail::core::list_node<> {
    explicit party(Slot& own) noexcept : slot(own) {}

    Slot& slot;
    bool is_served = false;
    detail::wait_line line;
  };
  template <class Slot>
  using parties = detail::core::intrusive_list<party<Slot>>;

  /// Calls `hand_over` with the slot of one of `waiting`, and lets that go. False if there is none.
  template <class Slot, class HandOver>
  bool serve(detail::wait_guard& guard, parties<Slot>& waiting, const HandOver& hand_over) {
    if (waiting.empty()) {
      return false;
    }
    party<Slot>& other = is_fair_ ? waiting.front() : waiting.back();
    hand_over(other.slot);
    other.is_served = true;
    other.unlink();
    guard.notify(other.line);
    return true;
  }

  /// Once served, a thread succeeds even if it has been interrupted meanwhile.
  template <class Slot>
  static bool await_service(detail::wait_guard& guard, parties<Slot>& waiting, Slot& slot) {
    party<Slot> self(slot);
    waiting.push_back(self);
    const detail::core::scope_exit leave([&] { self.unlink(); });
    const detail::wait_end end = guard.wait(self.line, false, [&] { return self.is_served; });
    if (end == detail::wait_end::interrupted && !self.is_served) {
      detail::throw_if_interrupted();
    }
    return self.is_served;
  }

  bool insert(T& item, detail::patience allowed) final {
    detail::wait_guard guard(lock_, allowed);
    return serve(guard, takers_,
                 [&](std::optional<T>& place) { place.emplace(std::move(item)); }) ||
           await_service(guard, givers_, item);
  }

  std::optional<T> extract(detail::patience allowed) final {
    std::optional<T> place;
    detail::wait_guard guard(lock_, allowed);
    if (!serve(guard, givers_, [&](T& item) { place.emplace(std::move(item)); })) {
      await_service(guard, takers_, place);
    }
    return place;
  }

  int drain(int most, const std::function<void(T&)>& receive) final {
    detail::wait_guard guard(lock_);
    int drained = 0;
    while (drained < most && serve(guard, givers_, receive)) {
      ++drained;
    }
    return drained;
  }

  int erase(int /*most*/, const filter_type& /*filter*/) final { return 0; }
  bool find(const filter_type& /*filter*/) const final { return false; }

  detail::wait_lock lock_;
  parties<T> givers_;
  parties<std::optional<T>> takers_;
  const bool is_fair_ = false;
};

}  // namespace tine::compat
