#pragma once

// What when_all and when_any are made of.

#include <atomic>
#include <cstddef>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <tine/detail/boundary.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/observable_atomic.hpp>
#include <tine/detail/promised.hpp>
#include <tine/future.hpp>

namespace tine {

template <class Futures>
struct when_any_result;

namespace detail {

/// Watches several futures. Once started it owns itself.
class TINE_API gathering : public watcher {
 public:
  enum class until { all_end, one_ends };

  /// Throws std::invalid_argument if one is to end, and there is none. The subclass must keep
  /// the `sources`.
  gathering(until awaited, array_view<future_base*> sources);
  virtual ~gathering() = default;

  [[nodiscard]] executor_id home() const noexcept;

  /// Takes over one reference to `gathered`.
  void start(future_base& gathered) noexcept;

  void notify(future_base& source) noexcept final;

 private:
  /// Gives `gathered` its result. No source is being watched by then.
  virtual void deliver(future_base& gathered, std::size_t first) noexcept = 0;

  void stop_watching_if_second() noexcept;
  void count_down() noexcept;

  const until awaited_;
  const array_view<future_base*> sources_;
  future_base* gathered_ = nullptr;
  observable_atomic<std::size_t> unheard_;  // The notifications to come, and the end of start().
  std::atomic<future_base*> first_{nullptr};
  observable_atomic<bool> half_decided_{false};
};

template <class T, class Visit>
void for_each_future(std::vector<future<T>>& inputs, Visit visit) {
  for (future<T>& input : inputs) {
    visit(input);
  }
}

template <class... Ts, class Visit>
void for_each_future(std::tuple<future<Ts>...>& inputs, Visit visit) {
  std::apply([&](auto&... input) { (visit(input), ...); }, inputs);
}

template <class T>
auto values_of(std::vector<future<T>>& inputs) {
  static_assert(!std::is_reference_v<T>, "a vector cannot hold references");
  if constexpr (!std::is_void_v<T>) {
    std::vector<T> values;
    values.reserve(inputs.size());
    for (future<T>& input : inputs) {
      values.push_back(input.get());
    }
    return values;
  }
}

template <class... Ts>
auto values_of(std::tuple<future<Ts>...>& inputs) {
  if constexpr (!(std::is_void_v<Ts> && ...)) {
    return std::apply(
        [](auto&... input) {
          return std::tuple<value_of<Ts>...>{future_access::handle_of(input)->result().take()...};
        },
        inputs);
  }
}

template <gathering::until Awaited, class Inputs, class Result>
class TINE_BY_CONTAINER_MODE gathering_of final : public gathering {
 public:
  static future<Result> over(Inputs inputs) {
    std::vector<future_base*> sources;
    for_each_future(
        inputs, [&](auto& input) { sources.push_back(&future_access::watchable_state(input)); });
    auto made = std::make_unique<gathering_of>(std::move(sources), std::move(inputs));
    future_handle<Result> gathered = make_relay<Result>(made->home());
    made.release()->start(*gathered);
    return future<Result>(std::move(gathered));
  }

  gathering_of(std::vector<future_base*> sources, Inputs inputs)
      : gathering(Awaited, sources),
        kept_sources_(std::move(sources)),
        inputs_(std::move(inputs)) {}

 private:
  void deliver(future_base& gathered, [[maybe_unused]] std::size_t first) noexcept override {
    auto& typed = static_cast<future_state<Result>&>(gathered);
    if constexpr (Awaited == until::one_ends) {
      typed.result().capture([&] { return Result{first, std::move(inputs_)}; });
    } else {
      bool has_failed = false;
      for_each_future(inputs_, [&](auto& input) {
        has_failed = has_failed || pass_failure(*future_access::handle_of(input), typed);
      });
      if (!has_failed) {
        typed.result().capture([&] { return values_of(inputs_); });
      }
    }
  }

  std::vector<future_base*> kept_sources_;  // Moving it here did not move its elements.
  Inputs inputs_;
};

template <class Inputs>
auto gather_all(Inputs inputs) {
  using result = decltype(values_of(inputs));
  return gathering_of<gathering::until::all_end, Inputs, result>::over(std::move(inputs));
}

template <class Inputs>
auto gather_any(Inputs inputs) {
  return gathering_of<gathering::until::one_ends, Inputs, when_any_result<Inputs>>::over(
      std::move(inputs));
}

}  // namespace detail
}  // namespace tine
