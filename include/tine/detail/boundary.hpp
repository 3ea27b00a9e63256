#pragma once

// _GLIBCXX_DEBUG changes the layout of the standard containers, and the program may differ from the
// library in it. So no exported function takes or returns a container, or a record that holds one.
// An inline function passes a view, and the other side copies from that.

#include <cstddef>
#include <functional>
#include <vector>

#include <tine/detail/compiler.hpp>

/// For a record that holds a container, and an inline function that returns one. Their code gets
/// another name in each mode, so that the linker does not take the one for the other.
#ifdef _GLIBCXX_DEBUG
#define TINE_BY_CONTAINER_MODE __attribute__((abi_tag("debug")))
#else
#define TINE_BY_CONTAINER_MODE
#endif

namespace tine::detail {

/// The elements of a vector or an array, which must outlive it.
template <class T>
class array_view {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): it stands in for the vector
  array_view(const std::vector<T>& viewed) noexcept : data_(viewed.data()), size_(viewed.size()) {}
  array_view(const T* first, std::size_t count) noexcept : data_(first), size_(count) {}

  [[nodiscard]] const T* begin() const noexcept { return data_; }
  [[nodiscard]] const T* end() const noexcept { return data_ + size_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

 private:
  const T* data_;
  std::size_t size_;
};

/// How the library returns a view, which lasts as long as the call.
template <class View>
using receiver = std::function<void(const View&)>;

/// The addresses of a record's members. Both sides list the same members, in the same order.
template <std::size_t Count>
class member_list {
 public:
  template <class... Members>
  explicit member_list(const Members&... members) noexcept : addresses_{&members...} {
    static_assert(sizeof...(Members) == Count);
  }

  template <class... Members>
  void copy_to(Members&... members) const {
    const void* const* next = addresses_;
    ((members = *static_cast<const Members*>(*next++)), ...);
  }

 private:
  const void* addresses_[Count];
};

}  // namespace tine::detail
