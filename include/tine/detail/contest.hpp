#pragma once

// What with_timeout, when_all_succeed, when_any_succeeds and uncancellable are made of. A contest
// watches futures until one of them, a timer or a cancellation decides it, and then stops the rest.

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <tine/detail/awaitable_input.hpp>
#include <tine/detail/boundary.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/gathering.hpp>
#include <tine/detail/promised.hpp>
#include <tine/future.hpp>

namespace tine::detail {

struct contest_rules {
  enum class goal : std::uint8_t { all_succeed, one_succeeds };

  goal until = goal::all_succeed;
  std::optional<std::chrono::nanoseconds> timeout = std::nullopt;
  bool can_be_cancelled = true;
};

/// The inputs of a contest, with their types erased.
class contestants {
 public:
  virtual ~contestants() = default;

  [[nodiscard]] virtual array_view<future_base*> sources() const noexcept = 0;

  /// Starts those that are tasks.
  virtual void start() noexcept = 0;

  /// Gives `result` its value. With `one_succeeds`, `winner` is the index of the input that has it.
  virtual void deliver(future_base& result, std::size_t winner) noexcept = 0;
};

/// Has a contest end `result`, a new state with no producer. Nothing has started if this throws.
TINE_API void start_contest(const contest_rules& rules, std::unique_ptr<contestants> inputs,
                            future_base& result);

/// The futures of a tuple or a vector of inputs, and their states.
template <class Inputs>
struct prepared_inputs;

template <class... Inputs>
struct prepared_inputs<std::tuple<Inputs...>> {
  explicit prepared_inputs(std::tuple<Inputs...>& inputs)
      : futures(std::apply(
            [](Inputs&... input) {
              return futures_type{awaitable_input<Inputs>::prepare(input)...};
            },
            inputs)),
        states(std::apply(
            [](auto&... each) { return states_type{future_access::handle_of(each).get()...}; },
            futures)) {}

  static void start(std::tuple<Inputs...>& inputs) noexcept {
    std::apply([](Inputs&... input) { (awaitable_input<Inputs>::start(input), ...); }, inputs);
  }

  using futures_type = std::tuple<future<value_of_input<Inputs>>...>;
  using states_type = std::array<future_base*, sizeof...(Inputs)>;

  futures_type futures;
  states_type states;
};

template <class Input>
struct prepared_inputs<std::vector<Input>> {
  explicit prepared_inputs(std::vector<Input>& inputs) {
    futures.reserve(inputs.size());
    states.reserve(inputs.size());
    for (Input& input : inputs) {
      futures.push_back(awaitable_input<Input>::prepare(input));
      states.push_back(future_access::handle_of(futures.back()).get());
    }
  }

  static void start(std::vector<Input>& inputs) noexcept {
    for (Input& input : inputs) {
      awaitable_input<Input>::start(input);
    }
  }

  using futures_type = std::vector<future<value_of_input<Input>>>;

  futures_type futures;
  std::vector<future_base*> states;
};

/// `Deliver` makes the value from the inputs' futures and the winner's index.
template <class Inputs, class Deliver>
class TINE_BY_CONTAINER_MODE contestants_of final : public contestants,
                                                    public pooled<contestants_of<Inputs, Deliver>> {
  using prepared = prepared_inputs<Inputs>;

 public:
  using result_type = std::invoke_result_t<Deliver&, typename prepared::futures_type&, std::size_t>;

  contestants_of(Inputs inputs, Deliver deliver)
      : inputs_(std::move(inputs)), prepared_(inputs_), deliver_(std::move(deliver)) {}

  [[nodiscard]] array_view<future_base*> sources() const noexcept override {
    return {prepared_.states.data(), prepared_.states.size()};
  }

  void start() noexcept override { prepared::start(inputs_); }

  void deliver(future_base& result, std::size_t winner) noexcept override {
    static_cast<future_state<result_type>&>(result).result().capture(
        [&]() -> result_type { return deliver_(prepared_.futures, winner); });
  }

 private:
  Inputs inputs_;
  prepared prepared_;
  Deliver deliver_;
};

template <class Inputs, class Deliver>
auto hold_contest(const contest_rules& rules, Inputs inputs, Deliver deliver) {
  using typed = contestants_of<Inputs, Deliver>;
  using result = typename typed::result_type;
  future_handle<result> made(new promised_state<result>());
  start_contest(rules, std::make_unique<typed>(std::move(inputs), std::move(deliver)), *made);
  return future<result>(std::move(made));
}

struct deliver_all {
  template <class Futures>
  auto operator()(Futures& futures, std::size_t /*winner*/) const {
    return values_of(futures);
  }
};

struct deliver_winner {
  template <class T>
  T operator()(std::vector<future<T>>& futures, std::size_t winner) const {
    return futures[winner].get();
  }

  template <class T, class... Others>
  T operator()(std::tuple<future<T>, Others...>& futures, std::size_t winner) const {
    return std::apply([winner](auto&... each) -> T { return std::array{&each...}[winner]->get(); },
                      futures);
  }
};

/// A contest with one input, whose value it passes on.
template <class Input>
future<value_of_input<Input>> hold_contest_of_one(const contest_rules& rules, Input input) {
  return hold_contest(rules, std::tuple<Input>(std::move(input)), deliver_winner());
}

}  // namespace tine::detail
