#pragma once

/// @file
/// tine::compat::Object, the base of every class that a Ref can share.

#include <atomic>
#include <cstddef>
#include <exception>
#include <new>

#include <tine/compat/detail/status.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/observable_atomic.hpp>

/// Java's executors, futures, blocking queues and fork/join classes under their Java names, so that
/// code can be ported line by line.
///
/// Include `<tine/compat/all.hpp>`, or the header named after a class, and link the library
/// `tine::compat`. Members act and throw as JDK 25 documents, except for the differences that their
/// comments and the manual's page "Porting from Java" give. Start with make() and Ref, which
/// replace Java's `new` and its references.
namespace tine::compat {

class Object;
template <class T>
class Ref;

/// Java's `?` as a template argument. It is the default argument, so `ForkJoinTask<?>` is written
/// `ForkJoinTask<>`. Such a class is a base of the typed ones, and its `get()` and `join()` return
/// nothing.
struct TINE_API Wildcard;

template <class V = Wildcard>
class Future;
template <class V = Wildcard>
class ForkJoinTask;
template <class V = Wildcard>
class CountedCompleter;
template <class V = Wildcard>
class CompletableFuture;

namespace detail {
namespace core = tine::detail;
struct access;
template <class T>
class made;
class stage;

/// How many objects' destructors are under way on this thread. They nest only so deep, so that
/// dropping a long chain of tasks cannot overflow the stack.
TINE_API extern __thread int destruction_depth TINE_FAST_TLS;
inline constexpr int deepest_destruction = 32;

}  // namespace detail

/// The base of everything that Java's garbage collector would own: tasks, futures, threads and
/// thread factories. Derive from it to hold a class of your own in a Ref.
///
/// Only make() can create one: a local variable, `new`, `delete` and std::make_shared all fail to
/// compile. The object is destroyed when its last Ref goes, on whichever thread that happens.
/// Executors, queues, latches and semaphores are the exception, and may also be ordinary objects.
class TINE_API Object {
 public:
  /// An Object cannot be copied. Copy its Ref to share it.
  Object(const Object&) = delete;

  /// An Object cannot be assigned. Assign its Ref instead.
  Object& operator=(const Object&) = delete;

 protected:
  /// Constructs the base of a subclass that make() is creating.
  constexpr Object() noexcept = default;

  /// Runs when the last Ref to the object goes, on the thread that dropped that Ref.
  virtual ~Object() = default;

  /// Frees an object's memory. It is protected so that `delete` on an Object does not compile.
  static void operator delete(void* block) noexcept { ::operator delete(block); }

 private:
  template <class T>
  friend class Ref;
  template <class T>
  friend class detail::made;
  template <class V>
  friend class Future;
  friend class ForkJoinTask<>;
  friend class CountedCompleter<>;
  friend class detail::stage;
  friend struct detail::access;

  /// Destroys and frees the object. Only make() overrides it, so every other subclass is abstract,
  /// and the compiler's message about that gives this name. The word must show one reference, so
  /// that a destructor may make and drop another.
  virtual void create_this_object_with_tine_compat_make() noexcept = 0;

  [[nodiscard]] virtual bool was_created_with_tine_compat_make() const noexcept { return false; }

  /// It is virtual for make()'s override, which knows where the word is. This one serves while a
  /// constructor or a destructor runs.
  virtual void release_reference() noexcept {
    if (TINE_UNLIKELY(drop_reference())) {
      released_last();
    }
  }

  /// Takes the object as its most derived known type, which may spare a virtual base's look-up.
  template <class Self>
  TINE_ALWAYS_INLINE static void release(Self& self) noexcept {
    self.release_reference();
  }

  /// A kept object holds a reference to its keeper only while it has references itself. Only a
  /// class that overrides this is ever kept.
  virtual Object* keeper() noexcept { std::terminate(); }

  /// A task hides this.
  static constexpr bool holds_error() noexcept { return false; }

  // Acquire: pairs with the releases that end a task and that drop a reference.
  [[nodiscard]] detail::status::word read_status() const noexcept {
    return word_.load(std::memory_order_acquire);
  }
  [[nodiscard]] bool has(detail::status::word bits) const noexcept {
    return (read_status() & bits) != 0;
  }

  /// For an object that has a reference already. Relaxed: the caller can reach the object, so this
  /// publishes nothing.
  TINE_ALWAYS_INLINE detail::status::word add_reference() noexcept {
    return word_.fetch_add(detail::status::reference, std::memory_order_relaxed);
  }

  /// True if it was the last. Acquire and release: every holder's accesses come before the last
  /// holder destroys the object.
  TINE_ALWAYS_INLINE bool drop_reference() noexcept {
    constexpr detail::status::word one = detail::status::reference;
    return word_.fetch_sub(one, std::memory_order_acq_rel) < one;
  }

  TINE_ALWAYS_INLINE void retain() noexcept {
    if (TINE_UNLIKELY(add_reference() < 0)) {
      retain_keepers();
    }
  }

  void retain_keepers() noexcept;
  void released_last() noexcept;
  void destroy_unreferenced() noexcept;
  void destroy() noexcept { create_this_object_with_tine_compat_make(); }

  /// Sees that the object is destroyed before the outermost destructor returns.
  TINE_COLD void destroy_without_nesting() noexcept;

  tine::detail::observable_atomic<detail::status::word> word_{0};
};

namespace detail {

/// Called by make()'s subclass before its destructors, for a class that overloads it.
inline void before_destruction(const Object* /*doomed*/) noexcept {}

/// The base of what may be an ordinary object as well as one from make(): executors, queues,
/// latches and semaphores. A Ref to an ordinary one does not keep it alive, and must go before it
/// does.
class TINE_API shareable : public Object {
 public:
  /// Destroys the object. It is public so that the object may be a local variable or a field.
  ~shareable() override = default;

  // Always inline, or GCC at -O0 warns that they do not match the global operator new.
  /// Frees the memory of an object that was created with `new`.
  TINE_ALWAYS_INLINE static void operator delete(void* block) noexcept { ::operator delete(block); }

  /// Frees the memory of an over-aligned object that was created with `new`.
  TINE_ALWAYS_INLINE static void operator delete(void* block, std::align_val_t alignment) noexcept {
    ::operator delete(block, alignment);
  }

 protected:
  /// Constructs the base of an executor, a queue, a latch or a semaphore.
  shareable() noexcept = default;

 private:
  // Never called: an ordinary object's first reference is never dropped.
  void create_this_object_with_tine_compat_make() noexcept override {}
};

}  // namespace detail

}  // namespace tine::compat
