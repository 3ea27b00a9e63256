#pragma once

/// @file
/// tine::compat::Ref, the counted pointer that takes the place of a Java reference.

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

/// A counted reference that stands for a Java variable: it may be null, converts to a Ref of any
/// base class, and keeps its object alive. make() creates the object and its first Ref.
///
/// As with std::shared_ptr, objects that hold Refs to each other are never freed (see
/// WeakReference), and one Ref must not be assigned while another thread reads it (see
/// AtomicReference). A Ref has no `get()`, so that a ported `future.get()` cannot compile until it
/// is changed to `future->get()`.
template <class T>
class Ref {
 public:
  /// Creates a null Ref.
  constexpr Ref() noexcept = default;

  /// Creates a null Ref from `nullptr`, which is Java's `null`.
  constexpr Ref(std::nullptr_t /*null*/) noexcept {}

  /// Shares the object behind a Ref of a derived class, a Link, or a pointer such as `this`.
  template <class Handle, class = detail::if_points_to<Handle, T>>
  Ref(const Handle& handle) noexcept : object_(detail::pointer_in(handle)) {
    if (object_ != nullptr) {
      static_cast<Object*>(object_)->retain();
    }
  }

  /// Shares the object of `other`.
  Ref(const Ref& other) noexcept : object_(other.object_) {
    if (object_ != nullptr) {
      static_cast<Object*>(object_)->add_reference();
    }
  }

  /// Takes over the object of a Ref of a derived class, and leaves `other` null.
  template <class U, class = detail::if_points_to<U*, T>>
  Ref(Ref<U>&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}

  /// Takes over the object of `other`, and leaves `other` null.
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}

  /// Wraps a lambda as an Executor, a ThreadFactory or a RejectedExecutionHandler. A
  /// `Ref<Executor>` can also be made from a tag such as tine::io, a task_queue, or a reference to
  /// any executor.
  template <class Source, class U = T,
            class = decltype(detail::ref_conversion<U>::from(std::declval<Source>()))>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): it takes only what from() does
  Ref(Source&& source) : Ref(detail::ref_conversion<U>::from(std::forward<Source>(source))) {}

  /// Refers to the object of `other` from now on. The old object is destroyed if this was its last
  /// Ref.
  TINE_ALWAYS_INLINE Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }

  /// Lets go of the object, and destroys it on this thread if this was its last Ref.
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

  /// Gives access to the object's members. Throws NullPointerException if the Ref is null.
  T* operator->() const { return detail::non_null(object_, "the reference"); }

  /// Returns the object. Throws NullPointerException if the Ref is null.
  T& operator*() const { return *operator->(); }

  /// Calls the object's `run()` or `call()`. This makes a Ref usable as a Runnable or a Callable
  /// that shares its object, as in Java. Throws NullPointerException if the Ref is null.
  template <class U = T>
  auto operator()() const -> decltype(detail::run_or_call(std::declval<U&>())) {
    return detail::run_or_call(**this);
  }

  /// Returns whether the Ref refers to an object, and so is not null.
  explicit operator bool() const noexcept { return object_ != nullptr; }

  /// Converts a named Ref to a plain pointer, which does not keep the object alive.
  template <class U, class = detail::if_points_to<T*, U>>
  operator U*() const& noexcept {
    return object_;
  }

  /// A temporary Ref does not convert to a plain pointer, because the object might be destroyed
  /// with it.
  template <class U, class = detail::if_points_to<T*, U>>
  operator U*() const&& = delete;

  /// Returns the plain pointer, which may be null and does not keep the object alive.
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

/// What a task's `fork()` returns. Use it at once, as in `task->fork()->join()`, or convert it to a
/// Ref. It does not keep the task alive, since nearly every caller drops it, so one that is kept in
/// an `auto` variable cannot be used.
template <class T>
class Forked {
 public:
  /// A Forked cannot be copied. Convert it to a Ref to keep the task.
  Forked(const Forked&) = delete;

  /// A Forked cannot be assigned. Declare the variable as a Ref.
  Forked& operator=(const Forked&) = delete;

  /// Gives access to the task's members, within the expression that called `fork()`.
  T* operator->() && noexcept { return task_; }

  /// A Forked that is kept in a variable cannot be used, because its task may have been destroyed.
  /// Declare the variable as `Ref<ForkJoinTask<V>>`, not as `auto`.
  T* operator->() const& = delete;  // Declare the variable as Ref<ForkJoinTask<V>>, not as auto.

  /// Converts to a Ref that keeps the forked task alive.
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

/// Java's `new T(args...)`: creates an object and returns its first Ref. It is the only way to
/// create a task, a future or a thread. `T` must derive from Object, and must not be `final`,
/// because make() derives from it.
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

/// Java's `object instanceof T`, for a Ref, a Link or a pointer. It is false for null.
template <class T, class Handle, class = detail::pointee<Handle>>
bool instanceOf(const Handle& object) noexcept {
  return dynamic_cast<T*>(detail::pointer_in(object)) != nullptr;
}

/// Java's `(T) object`, for a Ref, a Link or a pointer. Null stays null, and an object of another
/// type throws ClassCastException.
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

/// Returns whether both sides refer to the same object, as Java's `==` does. Each side may be a
/// Ref, a Link, a pointer or `nullptr`.
template <class Left, class Right>
auto operator==(const Left& left, const Right& right) noexcept
    -> decltype(detail::identity_of(left) == detail::identity_of(right)) {
  return detail::identity_of(left) == detail::identity_of(right);
}

/// Returns whether the two sides refer to different objects, as Java's `!=` does. Each side may be
/// a Ref, a Link, a pointer or `nullptr`.
template <class Left, class Right>
auto operator!=(const Left& left, const Right& right) noexcept
    -> decltype(detail::identity_of(left) != detail::identity_of(right)) {
  return detail::identity_of(left) != detail::identity_of(right);
}

/// Returns whether the object of `left` comes before that of `right` in an arbitrary order by
/// address, so that a Ref can be the key of a std::map.
template <class Left, class Right>
bool operator<(const Ref<Left>& left, const Ref<Right>& right) noexcept {
  return std::less<>()(detail::identity_of(left), detail::identity_of(right));
}

/// Returns whether the object of `left` comes after that of `right` in an arbitrary order by
/// address.
template <class Left, class Right>
bool operator>(const Ref<Left>& left, const Ref<Right>& right) noexcept {
  return right < left;
}

/// Returns whether the object of `left` is that of `right`, or comes before it in an arbitrary
/// order by address.
template <class Left, class Right>
bool operator<=(const Ref<Left>& left, const Ref<Right>& right) noexcept {
  return !(right < left);
}

/// Returns whether the object of `left` is that of `right`, or comes after it in an arbitrary order
/// by address.
template <class Left, class Right>
bool operator>=(const Ref<Left>& left, const Ref<Right>& right) noexcept {
  return !(left < right);
}

}  // namespace tine::compat

/// Hashes a Ref by the identity of its object, so that it can be the key of an unordered container.
template <class T>
struct std::hash<tine::compat::Ref<T>> {
  /// Returns a hash of the address of the object that `ref` refers to.
  std::size_t operator()(const tine::compat::Ref<T>& ref) const noexcept {
    return std::hash<const void*>()(tine::compat::detail::identity_of(ref));
  }
};
