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

struct deliver_all {
  template <class Futures>
  auto operator()(Futures& futures, std::size_t /*winner*/) const {
    return values_of(futures);
  }
};

struct deliver_winner {
  template <class T>
  static future<T>& find(std::vector<future<T>>& futures, std::size_t winner) noexcept {
    return futures[winner];
  }

  template <class T, class... Others>
  static future<T>& find(std::tuple<future<T>, Others...>& futures, std::size_t winner) noexcept {
    return *std::apply([winner](auto&... each) { return std::array{&each...}[winner]; }, futures);
  }

  template <class Futures>
  auto operator()(Futures& futures, std::size_t winner) const -> decltype(find(futures, 0).get()) {
    return find(futures, winner).get();
  }
};

/// A result that may be a channel's item. If it is not wanted, it goes back to the future that it
/// came from, and so to the channel.
template <class T>
class returnable_state final : public unqueued_state<T>, public pooled<returnable_state<T>> {
 public:
  returnable_state() noexcept : unqueued_state<T>(block_kind_of<returnable_state>) {}

  void borrow_from(future<T>& origin) noexcept {
    origin_ = std::move(future_access::handle_of(origin));
    this->result().capture([this] { return origin_->result().take(); });
  }

  void discard_result() noexcept override {
    if (this->is_unwanted() && this->result().peek() != nullptr) {
      origin_->result().capture([this] { return this->result().take(); });
      origin_->mark_unwanted();
    }
    origin_.reset();
    future_state<T>::discard_result();
  }

 private:
  future_handle<T> origin_;  // Null by the time the last reference goes.
};

template <class Deliver, class T>
inline constexpr bool is_returnable = false;

template <class Item>
inline constexpr bool is_returnable<deliver_winner, std::optional<Item>> = true;

/// `Deliver` makes the value from the inputs' futures and the winner's index.
template <class Inputs, class Deliver>
class TINE_BY_CONTAINER_MODE contestants_of final : public contestants,
                                                    public pooled<contestants_of<Inputs, Deliver>> {
  using prepared = prepared_inputs<Inputs>;

 public:
  using result_type = std::invoke_result_t<Deliver&, typename prepared::futures_type&, std::size_t>;

  using state_type = std::conditional_t<is_returnable<Deliver, result_type>,
                                        returnable_state<result_type>, promised_state<result_type>>;

  contestants_of(Inputs inputs, Deliver deliver)
      : inputs_(std::move(inputs)), prepared_(inputs_), deliver_(std::move(deliver)) {}

  [[nodiscard]] array_view<future_base*> sources() const noexcept override {
    return {prepared_.states.data(), prepared_.states.size()};
  }

  void start() noexcept override { prepared::start(inputs_); }

  void deliver(future_base& result, std::size_t winner) noexcept override {
    auto& typed = static_cast<state_type&>(result);
    if constexpr (is_returnable<Deliver, result_type>) {
      typed.borrow_from(Deliver::find(prepared_.futures, winner));
    } else {
      typed.result().capture([&]() -> result_type { return deliver_(prepared_.futures, winner); });
    }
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
  future_handle<result> made(new typename typed::state_type());
  start_contest(rules, std::make_unique<typed>(std::move(inputs), std::move(deliver)), *made);
  return future<result>(std::move(made));
}

/// A contest with one input, whose value it passes on.
template <class Input>
future<value_of_input<Input>> hold_contest_of_one(const contest_rules& rules, Input input) {
  return hold_contest(rules, std::tuple<Input>(std::move(input)), deliver_winner());
}

}  // namespace tine::detail
