#pragma once

/// @file
/// tine::compat::BlockingQueue, the interface of queues whose operations can wait.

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

/// A thread-safe queue whose put() waits for room and whose take() waits for an item. It is the
/// base of LinkedBlockingQueue, ArrayBlockingQueue and SynchronousQueue.
///
/// A queue may be an ordinary object, such as a local variable, or come from make(). Its waits can
/// be interrupted. When a fork/join worker waits, its pool may start another thread in its place.
///
/// Items may be move-only, and an item that offer() refuses is left as it was. A null pointer, Ref
/// or std::function is not a valid item. Where Java would return null, the result is an empty
/// std::optional, which also equals `nullptr` if the items are pointers, Refs, functions or
/// strings.
template <class T>
class BlockingQueue : public detail::shareable {
 public:
  // Adding.

  /// Adds `item` at the tail, waiting for room for as long as it takes. Throws InterruptedException
  /// if the calling thread is interrupted, and NullPointerException for a null item.
  void put(T item) { insert(checked(item), detail::patience::endless()); }

  /// Adds `item` at the tail without waiting, and returns true. Throws IllegalStateException if the
  /// queue is full, and NullPointerException for a null item.
  bool add(T item) {
    if (!offer(std::move(item))) {
      detail::throw_queue_full();
    }
    return true;
  }

  /// Adds a copy of each element of the range `items`, and returns whether there was any. Throws
  /// IllegalStateException at the first that does not fit, and the earlier ones stay in the queue.
  template <class Items>
  bool addAll(const Items& items) {
    bool has_added = false;
    for (const auto& item : items) {
      has_added = add(item);
    }
    return has_added;
  }

  /// Moves `item` to the tail if there is room now. Otherwise it returns false and leaves `item` as
  /// it was. Throws NullPointerException for a null item.
  virtual bool offer(T&& item) { return insert(checked(item), detail::patience::none()); }

  /// Moves `item` to the tail, waiting up to `timeout` for room. If none comes, it returns false
  /// and leaves `item` as it was. Throws InterruptedException if the calling thread is interrupted.
  bool offer(T&& item, Duration timeout) {
    return insert(checked(item), detail::patience::of(timeout));
  }

  /// Moves `item` to the tail, waiting up to `timeout` (counted in `unit`) for room. If none comes,
  /// it returns false and leaves `item` as it was. Throws InterruptedException if the calling
  /// thread is interrupted.
  bool offer(T&& item, std::int64_t timeout, TimeUnit unit) {
    return offer(std::move(item), unit.toDuration(timeout));
  }

  /// Adds a copy of `item` at the tail if there is room now, and returns whether it did. Throws
  /// NullPointerException for a null item.
  bool offer(const T& item) { return offer(T(item)); }

  /// Adds a copy of `item` at the tail, waiting up to `timeout` for room, and returns whether it
  /// did. Throws InterruptedException if the calling thread is interrupted.
  bool offer(const T& item, Duration timeout) { return offer(T(item), timeout); }

  /// Adds a copy of `item` at the tail, waiting up to `timeout` (counted in `unit`) for room, and
  /// returns whether it did. Throws InterruptedException if the calling thread is interrupted.
  bool offer(const T& item, std::int64_t timeout, TimeUnit unit) {
    return offer(T(item), timeout, unit);
  }

  // Taking.

  /// Takes the oldest item out, waiting for one for as long as it takes. Throws
  /// InterruptedException if the calling thread is interrupted.
  T take() { return *extract(detail::patience::endless()); }

  /// Takes the oldest item out without waiting. The result is a std::optional, which is empty if
  /// the queue is.
  detail::maybe<T> poll() { return extract(detail::patience::none()); }

  /// Takes the oldest item out, waiting up to `timeout` for one. The result is a std::optional,
  /// which is empty if none came. Throws InterruptedException if the calling thread is interrupted.
  detail::maybe<T> poll(Duration timeout) { return extract(detail::patience::of(timeout)); }

  /// Takes the oldest item out, waiting up to `timeout` (counted in `unit`) for one. The result is
  /// a std::optional, which is empty if none came. Throws InterruptedException if the calling
  /// thread is interrupted.
  detail::maybe<T> poll(std::int64_t timeout, TimeUnit unit) {
    return poll(unit.toDuration(timeout));
  }

  /// Takes the oldest item out without waiting. Throws NoSuchElementException if the queue is
  /// empty.
  T remove() { return present(poll()); }

  /// Moves up to `maxElements` of the oldest items to the end of `items` without waiting, and
  /// returns how many it moved. `items` is any container that has `insert(position, item)`.
  template <class Container>
  int drainTo(Container& items, int maxElements = INT_MAX) {
    return drain(maxElements, [&](T& item) { items.insert(items.end(), std::move(item)); });
  }

  /// Discards every item that is in the queue.
  void clear() {
    removeIf([](const T& /*item*/) { return true; });
  }

  /// Discards the oldest item that compares equal to `item`, and returns whether there was one.
  bool remove(const T& item) {
    return erase(1, [&](const T& queued) { return queued == item; }) > 0;
  }

  /// Discards every item for which `filter` returns true, and returns whether there was any. The
  /// queue is locked while `filter` runs, so `filter` must not use the queue.
  bool removeIf(const std::function<bool(const T&)>& filter) { return erase(INT_MAX, filter) > 0; }

  // Looking.

  /// Returns how many items are in the queue now.
  [[nodiscard]] virtual int size() const = 0;

  /// Returns how many more items the queue has room for now.
  [[nodiscard]] virtual int remainingCapacity() const = 0;

  /// Returns whether the queue holds no item now.
  [[nodiscard]] bool isEmpty() const { return size() == 0; }

  /// Returns a copy of the oldest item and leaves it in the queue. The result is a std::optional,
  /// which is empty if the queue is.
  [[nodiscard]] detail::maybe<T> peek() const {
    std::optional<T> first;
    find([&](const T& queued) { return first.emplace(queued), true; });
    return first;
  }

  /// Returns a copy of the oldest item and leaves it in the queue. Throws NoSuchElementException if
  /// the queue is empty.
  [[nodiscard]] T element() const { return present(peek()); }

  /// Returns whether any item in the queue compares equal to `item`.
  [[nodiscard]] bool contains(const T& item) const {
    return find([&](const T& queued) { return queued == item; });
  }

  /// Returns a copy of the items, oldest first. A queue has no iterators, so loop over this vector
  /// where Java loops over the queue.
  [[nodiscard]] TINE_BY_CONTAINER_MODE std::vector<T> toArray() const {
    std::vector<T> items;
    find([&](const T& queued) { return items.push_back(queued), false; });
    return items;
  }

 protected:
  /// Constructs the base of one of tine's three queues.
  BlockingQueue() noexcept = default;

  /// A test of one item, which a subclass is given when items are searched for or removed.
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
