// The subclass that make() creates, which knows how to free itself.

#pragma once

#include <cstddef>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include <tine/compat/Object.hpp>
#include <tine/compat/detail/spare_blocks.hpp>
#include <tine/detail/block_pool.hpp>

namespace tine::compat::detail {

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
  [[nodiscard]] bool was_created_with_tine_compat_make() const noexcept override { return true; }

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
    before_destruction(doomed);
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

}  // namespace tine::compat::detail
