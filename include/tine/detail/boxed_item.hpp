#pragma once

#include <memory>
#include <utility>

#include <tine/detail/block_pool.hpp>

namespace tine::detail {

/// An item of a walk or a pipeline, as the library holds it.
struct any_item {
  any_item() = default;
  any_item(const any_item&) = delete;
  any_item& operator=(const any_item&) = delete;
  virtual ~any_item() = default;
};

using item_ptr = std::unique_ptr<any_item>;

template <class T>
struct boxed_item final : any_item, pooled<boxed_item<T>> {
  template <class Make>
  boxed_item(std::in_place_t /*tag*/, Make&& make) : value(make()) {}

  T value;
};

/// Boxes what `make` returns, without moving it.
template <class T, class Make>
item_ptr box(Make&& make) {
  return std::make_unique<boxed_item<T>>(std::in_place, make);
}

template <class T>
T& unboxed(any_item& item) noexcept {
  return static_cast<boxed_item<T>&>(item).value;
}

}  // namespace tine::detail
