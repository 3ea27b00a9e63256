#pragma once

#include <climits>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <tine/compat/detail/callables.hpp>
#include <tine/compat/detail/wait_lock.hpp>
#include <tine/detail/boundary.hpp>

namespace tine::compat {
namespace detail {

[[noreturn]] TINE_API TINE_COLD void throw_queue_full();
[[noreturn]] TINE_API TINE_COLD void throw_queue_empty();

/// An optional for items that compare with nullptr. So that Java's test for an empty queue keeps
/// its meaning, this equals nullptr when it is empty.
template <class T>
struct nullable_item : std::optional<T> {
  // NOLINTNEXTLINE(google-explicit-constructor): it stands in for its base
  nullable_item(std::optional<T>&& item) : std::optional<T>(std::move(item)) {}

  friend bool operator==(const nullable_item& item, std::nullptr_t /*null*/) { return !item; }
  friend bool operator==(std::nullptr_t /*null*/, const nullable_item& item) { return !item; }
  friend bool operator!=(const nullable_item& item, std::nullptr_t /*null*/) {
    return item.has_value();
  }
  friend bool operator!=(std::nullptr_t /*null*/, const nullable_item& item) {
    return item.has_value();
  }
};

template <class T>
using maybe = std::conditional_t<can_be_null<T> || std::is_same_v<T, std::string>, nullable_item<T>,
                                 std::optional<T>>;

}  // namespace detail

/// What LinkedBlockingQueue, ArrayBlockingQueue and SynchronousQueue have in common. A queue is an
/// ordinary object, or one from make(). Its waits are interruptible, and a worker that waits is
/// replaced.
///
/// Items may be move-only, and one that is refused is left as it was. Where Java would return null,
/// the result is an empty std::optional. A null pointer, Ref or std::function is not a valid item.
template <class T>
class BlockingQueue : public detail::shareable {
 public:
  // Adding.

  void put(T item) { insert(checked(item), detail::patience::endless()); }
  bool add(T item) {
    if (!offer(std::move(item))) {
      detail::throw_queue_full();
    }
    return true;
  }
  template <class Items>
  bool addAll(const Items& items) {
    bool has_added = false;
    for (const auto& item : items) {
      has_added = add(item);
    }
    return has_added;
  }

  virtual bool offer(T&& item) { return insert(checked(item), detail::patience::none()); }
  bool offer(T&& item, Duration timeout) {
    return insert(checked(item), detail::patience::of(timeout));
  }
  bool offer(T&& item, std::int64_t timeout, TimeUnit unit) {
    return offer(std::move(item), unit.toDuration(timeout));
  }
  bool offer(const T& item) { return offer(T(item)); }
  bool offer(const T& item, Duration timeout) { return offer(T(item), timeout); }
  bool offer(const T& item, std::int64_t timeout, TimeUnit unit) {
    return offer(T(item), timeout, unit);
  }

  // Taking.

  T take() { return *extract(detail::patience::endless()); }
  detail::maybe<T> poll() { return extract(detail::patience::none()); }
  detail::maybe<T> poll(Duration timeout) { return extract(detail::patience::of(timeout)); }
  detail::maybe<T> poll(std::int64_t timeout, TimeUnit unit) {
    return poll(unit.toDuration(timeout));
  }
  T remove() { return present(poll()); }

  /// Appends to any container that has insert(position, item), and returns how many it moved.
  template <class Container>
  int drainTo(Container& items, int maxElements = INT_MAX) {
    return drain(maxElements, [&](T& item) { items.insert(items.end(), std::move(item)); });
  }
  void clear() {
    removeIf([](const T& /*item*/) { return true; });
  }

  bool remove(const T& item) {
    return erase(1, [&](const T& queued) { return queued == item; }) > 0;
  }
  /// The queue is locked while `filter` runs, so that must not use it.
  bool removeIf(const std::function<bool(const T&)>& filter) { return erase(INT_MAX, filter) > 0; }

  // Looking.

  [[nodiscard]] virtual int size() const = 0;
  [[nodiscard]] virtual int remainingCapacity() const = 0;
  [[nodiscard]] bool isEmpty() const { return size() == 0; }

  [[nodiscard]] detail::maybe<T> peek() const {
    std::optional<T> first;
    find([&](const T& queued) { return first.emplace(queued), true; });
    return first;
  }
  [[nodiscard]] T element() const { return present(peek()); }
  [[nodiscard]] bool contains(const T& item) const {
    return find([&](const T& queued) { return queued == item; });
  }

  /// A copy of the items, oldest first. Loop over it where Java loops over the queue.
  [[nodiscard]] TINE_BY_CONTAINER_MODE std::vector<T> toArray() const {
    std::vector<T> items;
    find([&](const T& queued) { return items.push_back(queued), false; });
    return items;
  }

 protected:
  BlockingQueue() noexcept = default;

  using filter_type = std::function<bool(const T&)>;

 private:
  /// Moves from `item` only if it returns true.
  virtual bool insert(T& item, detail::patience allowed) = 0;
  virtual std::optional<T> extract(detail::patience allowed) = 0;

  /// Removes the oldest `most` items, each once `receive` has moved from it.
  virtual int drain(int most, const std::function<void(T&)>& receive) = 0;

  /// Removes the oldest `most` items that pass `filter`.
  virtual int erase(int most, const filter_type& filter) = 0;

  /// Whether an item passes `filter`, which sees the oldest first.
  virtual bool find(const filter_type& filter) const = 0;

  static T& checked(T& item) {
    if (detail::is_null(item)) {
      detail::throw_null("the item");
    }
    return item;
  }

  static T present(std::optional<T> item) {
    if (!item) {
      detail::throw_queue_empty();
    }
    return std::move(*item);
  }
};

}  // namespace tine::compat
