#pragma once

#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

#include <tine/compat/FutureTask.hpp>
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
  batch(adapter_kind kind, Callables&& callables) {
    for (auto&& callable : callables) {
      using Element = std::decay_t<decltype(callable)>;
      if constexpr (std::is_lvalue_reference_v<Callables>) {
        detail::warn_if_copied<decltype(*std::begin(callables))>();
      }
      tasks_.push_back(detail::is_null(callable)
                           ? nullptr
                           : make<FutureTask<V>>(kind, detail::body_of(Element(callable))));
    }
  }

  [[nodiscard]] std::vector<adapter*> untyped() const { return {tasks_.begin(), tasks_.end()}; }
  [[nodiscard]] std::vector<Ref<Future<V>>> futures() const {
    return {tasks_.begin(), tasks_.end()};
  }

 private:
  std::vector<Ref<FutureTask<V>>> tasks_;
};

}  // namespace tine::compat::detail
