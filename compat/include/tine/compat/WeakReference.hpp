#pragma once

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

/// Refers to an object from make() without keeping it alive, so that it forms no cycle. Use it for
/// a task's field that names a sibling or a parent. It is a value, as std::weak_ptr is.
///
///   if (Ref<Search> other = sibling.get()) { other->cancel(false); }
template <class T>
class WeakReference {
 public:
  // NOLINTBEGIN(google-explicit-constructor): it stands in for a plain field of Java's
  WeakReference() noexcept = default;
  WeakReference(std::nullptr_t /*null*/) noexcept {}

  /// From a Ref, or a pointer such as `this`.
  template <class Handle, class = detail::if_points_to<Handle, T>>
  WeakReference(const Handle& referent)
      : referent_(detail::pointer_in(referent)),
        cell_(referent_ != nullptr ? detail::weak_cell_of(*referent_) : nullptr) {}
  // NOLINTEND(google-explicit-constructor)

  /// Null as soon as the last Ref to the object has gone.
  [[nodiscard]] Ref<T> get() const noexcept {
    const Ref<Object> alive = cell_ != nullptr ? detail::lock_referent(*cell_) : nullptr;
    return alive ? referent_ : nullptr;
  }

  void clear() noexcept { cell_ = nullptr; }

 private:
  T* referent_ = nullptr;
  std::shared_ptr<detail::weak_cell> cell_;
};

}  // namespace tine::compat
