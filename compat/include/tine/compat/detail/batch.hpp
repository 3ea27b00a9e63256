#pragma once

#include <iterator>
#include <utility>
#include <vector>

#include <tine/compat/detail/adapter.hpp>
#include <tine/detail/boundary.hpp>

namespace tine::compat::detail {

/// The V of the tasks made from a range of callables.
template <class Callables>
using result_in = result_of<decltype(*std::begin(std::declval<Callables&>()))>;

using adapters = core::array_view<adapter*>;

/// A task for each of a range of callables, and null for a null one.
template <class V>
class TINE_BY_CONTAINER_MODE batch {
 public:
  template <class Callables>
  batch(adapter_kind kind, Callables& callables) {
    for (auto&& callable : callables) {
      tasks_.push_back(detail::is_null_callable(callable) ? nullptr
                                                          : detail::make_adapter(kind, callable));
    }
  }

  [[nodiscard]] std::vector<adapter*> untyped() const { return {tasks_.begin(), tasks_.end()}; }
  [[nodiscard]] std::vector<Ref<Future<V>>> futures() const {
    return {tasks_.begin(), tasks_.end()};
  }

 private:
  std::vector<Ref<adapted<V>>> tasks_;
};

}  // namespace tine::compat::detail
