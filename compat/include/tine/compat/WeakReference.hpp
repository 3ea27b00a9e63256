#pragma once

/// @file
/// tine::compat::WeakReference, a reference that does not keep its object alive.

#include <cstddef>
#include <memory>

#include <tine/compat/Ref.hpp>

namespace tine::compat {
namespace detail {

/// What all the weak references to one object share.
class weak_cell;

TINE_API std::shared_ptr<weak_cell> weak_cell_of(Object& referent);

/// Null once the object's last Ref has gone.
TINE_API Ref<Object> lock_referent(weak_cell& cell) noexcept;

}  // namespace detail

/// Refers to an object from make() without keeping it alive, so that it forms no cycle of Refs. Use
/// it for a task's field that names a sibling or a parent. It is a plain value that can be copied,
/// as a std::weak_ptr is.
///
///     if (Ref<Search> other = sibling.get()) { other->cancel(false); }
template <class T>
class WeakReference {
 public:
  // NOLINTBEGIN(google-explicit-constructor): it stands in for a plain field of Java's
  /// Creates a reference to nothing, whose get() returns null.
  WeakReference() noexcept = default;

  /// Creates a reference to nothing from `nullptr`.
  WeakReference(std::nullptr_t /*null*/) noexcept {}

  /// Refers to the object behind a Ref, or behind a pointer such as `this`, without keeping it
  /// alive.
  template <class Handle, class = detail::if_points_to<Handle, T>>
  WeakReference(const Handle& referent)
      : referent_(detail::pointer_in(referent)),
        cell_(referent_ != nullptr ? detail::weak_cell_of(*referent_) : nullptr) {}
  // NOLINTEND(google-explicit-constructor)

  /// Returns a Ref to the object, or null if it has gone. Unlike in Java, that happens as soon as
  /// the object's last Ref goes.
  [[nodiscard]] Ref<T> get() const noexcept {
    const Ref<Object> alive = cell_ != nullptr ? detail::lock_referent(*cell_) : nullptr;
    return alive ? referent_ : nullptr;
  }

  /// Forgets the object, so that get() returns null from now on.
  void clear() noexcept { cell_ = nullptr; }

 private:
  T* referent_ = nullptr;
  std::shared_ptr<detail::weak_cell> cell_;
};

}  // namespace tine::compat
