#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

#include <tine/compat/Object.hpp>
#include <tine/compat/detail/made.hpp>
#include <tine/compat/exceptions.hpp>

namespace tine::compat {

template <class T>
class Forked;

namespace detail {

template <class T>
const Object* identity_of(const Forked<T>& forked) noexcept;

// What a Ref, a Link or a plain pointer points to.
template <class T>
T* pointer_in(T* pointer) noexcept {
  return pointer;
}
template <class Handle>
auto pointer_in(const Handle& handle) noexcept -> decltype(handle.raw()) {
  return handle.raw();
}

template <class Handle>
using pointee = std::remove_pointer_t<decltype(detail::pointer_in(std::declval<const Handle&>()))>;

template <class Handle, class T>
using if_points_to = std::enable_if_t<std::is_convertible_v<pointee<Handle>*, T*>>;

/// Specialised, with a function `from`, for each T whose Ref can be made from something that is not
/// a pointer, such as a lambda.
template <class T>
struct ref_conversion {};

// What Java calls on a Runnable and on a Callable.
template <class T>
auto run_or_call(T& runnable) -> decltype(static_cast<void>(runnable.run())) {
  runnable.run();
}
template <class T>
auto run_or_call(T& callable) -> decltype(callable.call()) {
  return callable.call();
}

template <class T>
T* non_null(T* pointer, const char* what) {
  if (TINE_UNLIKELY(pointer == nullptr)) {
    throw_null(what);
  }
  return pointer;
}

}  // namespace detail

// NOLINTBEGIN(google-explicit-constructor): these are the conversions that Java makes silently

/// A Java reference: it may be null, converts to any base, and keeps its object alive.
///
/// As with std::shared_ptr, objects that hold Refs to each other are never freed (see
/// WeakReference), and one Ref must not be assigned while another thread reads it (see
/// AtomicReference). It has no get(), so that a ported `future.get()` cannot compile without
/// becoming `future->get()`.
template <class T>
class Ref {
 public:
  constexpr Ref() noexcept = default;
  constexpr Ref(std::nullptr_t /*null*/) noexcept {}

  /// From another Ref, a Link, or a pointer such as `this`.
  template <class Handle, class = detail::if_points_to<Handle, T>>
  Ref(const Handle& handle) noexcept : object_(detail::pointer_in(handle)) {
    if (object_ != nullptr) {
      static_cast<Object*>(object_)->retain();
    }
  }
  Ref(const Ref& other) noexcept : object_(other.object_) {
    if (object_ != nullptr) {
      static_cast<Object*>(object_)->add_reference();
    }
  }

  template <class U, class = detail::if_points_to<U*, T>>
  Ref(Ref<U>&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}

  /// From a lambda, where Java would take one, and for an Executor from a tag or an executor.
  template <class Source, class U = T,
            class = decltype(detail::ref_conversion<U>::from(std::declval<Source>()))>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): it takes only what from() does
  Ref(Source&& source) : Ref(detail::ref_conversion<U>::from(std::forward<Source>(source))) {}

  TINE_ALWAYS_INLINE Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }

  TINE_ALWAYS_INLINE ~Ref() {
    if (object_ == nullptr) {
      return;
    }
    if constexpr (detail::is_released_inline<T>()) {
      if (detail::made<T>::try_release(*object_)) {
        return;
      }
    }
    Object::release(*object_);
  }

  /// These throw NullPointerException.
  T* operator->() const { return detail::non_null(object_, "the reference"); }
  T& operator*() const { return *operator->(); }

  /// Calls the object's run() or call(). So a Ref is a Runnable or a Callable that shares its
  /// object, as in Java.
  template <class U = T>
  auto operator()() const -> decltype(detail::run_or_call(std::declval<U&>())) {
    return detail::run_or_call(**this);
  }

  explicit operator bool() const noexcept { return object_ != nullptr; }

  /// A plain pointer keeps nothing alive, so a temporary Ref does not convert to one.
  template <class U, class = detail::if_points_to<T*, U>>
  operator U*() const& noexcept {
    return object_;
  }
  template <class U, class = detail::if_points_to<T*, U>>
  operator U*() const&& = delete;
  [[nodiscard]] T* raw() const noexcept { return object_; }

 private:
  template <class U>
  friend class Ref;
  template <class U, class... Args>
  friend Ref<U> make(Args&&... args);
  friend class ForkJoinTask<>;
  friend struct detail::access;

  T* object_ = nullptr;
};

/// What fork() returns. It holds no reference, since it is nearly always dropped, so it can be used
/// only at once: as `task->fork()->join()`, or to make a Ref. One kept in an `auto` is of no use.
template <class T>
class Forked {
 public:
  Forked(const Forked&) = delete;
  Forked& operator=(const Forked&) = delete;

  T* operator->() && noexcept { return task_; }
  T* operator->() const& = delete;  // Declare the variable as Ref<ForkJoinTask<V>>, not as auto.

  template <class U, class = detail::if_points_to<T*, U>>
  operator Ref<U>() && noexcept {
    return task_;
  }

 private:
  friend T;
  friend const Object* detail::identity_of<T>(const Forked& forked) noexcept;

  explicit Forked(T* task) noexcept : task_(task) {}

  T* task_;
};

// NOLINTEND(google-explicit-constructor)

/// Java's `new T(args...)`, and the only way to create an Object.
template <class T, class... Args>
TINE_ALWAYS_INLINE Ref<T> make(Args&&... args) {
  static_assert(std::is_base_of_v<Object, T>,
                "make() is for classes that derive from tine::compat::Object");
  static_assert(!std::is_final_v<T>, "make() derives from the class, so leave out `final`");
  T* made = new detail::made<T>(std::in_place, std::forward<Args>(args)...);
  Ref<T> first;
  first.object_ = made;
  return first;
}

#ifdef __cpp_rtti

/// Java's `object instanceof T`.
template <class T, class Handle, class = detail::pointee<Handle>>
bool instanceOf(const Handle& object) noexcept {
  return dynamic_cast<T*>(detail::pointer_in(object)) != nullptr;
}

/// Java's `(T) object`. Null stays null, and an object of another type throws ClassCastException.
template <class T, class Handle, class = detail::pointee<Handle>>
Ref<T> cast(const Handle& object) {
  T* converted = dynamic_cast<T*>(detail::pointer_in(object));
  if (converted == nullptr && detail::pointer_in(object) != nullptr) {
    detail::throw_class_cast();
  }
  return converted;
}

#endif

namespace detail {

inline const Object* identity_of(std::nullptr_t /*null*/) noexcept { return nullptr; }
template <class T>
const Object* identity_of(const Forked<T>& forked) noexcept {
  return forked.task_;
}
template <class Handle, class = if_points_to<Handle, const Object>>
const Object* identity_of(const Handle& handle) noexcept {
  return detail::pointer_in(handle);
}

}  // namespace detail

/// Identity, between any two of a Ref, a Link, a pointer and nullptr.
template <class Left, class Right>
auto operator==(const Left& left, const Right& right) noexcept
    -> decltype(detail::identity_of(left) == detail::identity_of(right)) {
  return detail::identity_of(left) == detail::identity_of(right);
}
template <class Left, class Right>
auto operator!=(const Left& left, const Right& right) noexcept
    -> decltype(detail::identity_of(left) != detail::identity_of(right)) {
  return detail::identity_of(left) != detail::identity_of(right);
}

/// An arbitrary order by identity, so that a Ref can be the key of a std::map.
template <class Left, class Right>
bool operator<(const Ref<Left>& left, const Ref<Right>& right) noexcept {
  return std::less<>()(detail::identity_of(left), detail::identity_of(right));
}
template <class Left, class Right>
bool operator>(const Ref<Left>& left, const Ref<Right>& right) noexcept {
  return right < left;
}
template <class Left, class Right>
bool operator<=(const Ref<Left>& left, const Ref<Right>& right) noexcept {
  return !(right < left);
}
template <class Left, class Right>
bool operator>=(const Ref<Left>& left, const Ref<Right>& right) noexcept {
  return !(left < right);
}

}  // namespace tine::compat

/// Hashes by identity, so that a Ref can be the key of an unordered container.
template <class T>
struct std::hash<tine::compat::Ref<T>> {
  std::size_t operator()(const tine::compat::Ref<T>& ref) const noexcept {
    return std::hash<const void*>()(tine::compat::detail::identity_of(ref));
  }
};
