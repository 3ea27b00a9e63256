#pragma once

#include <cstddef>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include <tine/compat/Object.hpp>
#include <tine/compat/detail/spare_blocks.hpp>
#include <tine/compat/exceptions.hpp>
#include <tine/detail/block_pool.hpp>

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

template <class T>
T* non_null(T* pointer, const char* what) {
  if (TINE_UNLIKELY(pointer == nullptr)) {
    throw_null(what);
  }
  return pointer;
}

// is_released_inline() asks whether made<T> is abstract, and Clang warns if it is.
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wabstract-final-class"
#endif

/// The one concrete subclass of T.
template <class T>
class made final : public T {
 public:
  template <class... Args>
  explicit made(std::in_place_t /*tag*/, Args&&... args) : T(std::forward<Args>(args)...) {}

  // As one function, it need not set the virtual tables of each base in turn.
  [[gnu::flatten]] ~made() override = default;

  static void* operator new(std::size_t size) {
    return allocate_object<core::block_kind_of<made>>(size);
  }
  static void operator delete(void* block) noexcept {
    free_object<core::block_kind_of<made>>(block);
  }

  /// Drops a reference without a call, if this is the object's class. False if it is not.
  TINE_ALWAYS_INLINE static bool try_release([[maybe_unused]] T& object) noexcept {
#ifdef __cpp_rtti
    // Comparing names would be slow, and a copy of the type_info in another library does no harm.
    if (TINE_UNLIKELY(&typeid(object) != &typeid(made))) {
      return false;
    }
    auto* held = static_cast<made*>(&object);
    is_last_reference(held) ? destroy(held) : held->Object::release_reference();
    return true;
#else
    return false;
#endif
  }

 private:
  // Inlined, either of these would cost its caller's other paths more than the call does.
  [[gnu::noinline]] void release_reference() noexcept override {
    if (is_last_reference(this)) {
      create_this_object_with_tine_compat_make();
    } else {
      this->Object::release_reference();  // NOLINT(*-parent-virtual-call): Future's only forwards
    }
  }
  [[gnu::flatten, gnu::noinline]] void create_this_object_with_tine_compat_make() noexcept
      override {
    destroy(this);
  }

  TINE_ALWAYS_INLINE static bool is_last_reference(const made* held) noexcept {
    return held->Object::read_status() < status::kept;
  }

  TINE_ALWAYS_INLINE static void destroy(made* doomed) noexcept {
    if (TINE_UNLIKELY(destruction_depth >= deepest_destruction)) {
      doomed->Object::destroy_without_nesting();
    } else if (TINE_UNLIKELY(doomed->holds_error())) {
      destruct_out_of_line(doomed);
    } else {
      destruct(doomed);
    }
  }

  TINE_ALWAYS_INLINE static void destruct(made* doomed) noexcept {
    ++destruction_depth;
    doomed->~made();
    --destruction_depth;
    operator delete(doomed);
  }

  // With this case apart, a task that has only plain fields is left with no destructor to run.
  TINE_COLD static void destruct_out_of_line(made* doomed) noexcept { destruct(doomed); }
};

#ifdef __clang__
#pragma clang diagnostic pop
#endif

/// Whether a Ref<T> tries made<T>::try_release(). That took 15% off a fork and join of a task with
/// a few fields. For larger classes it measured no faster, and the code grows.
template <class T>
constexpr bool is_released_inline() noexcept {
  constexpr std::size_t largest = 80;
  if constexpr (std::is_final_v<T> || sizeof(T) > largest) {
    return false;
  } else {
    return !std::is_abstract_v<made<T>>;
  }
}

}  // namespace detail

// NOLINTBEGIN(google-explicit-constructor): these are the conversions that Java makes silently

/// A Java reference: it may be null, converts to any base, and keeps its object alive.
///
/// As with std::shared_ptr, objects that hold Refs to each other are never freed (see Link), and
/// one Ref must not be assigned while another thread reads it. It has no get(), so that a ported
/// `future.get()` cannot compile without becoming `future->get()`.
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
                "make() is for tasks, futures, threads and factories");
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

}  // namespace tine::compat
