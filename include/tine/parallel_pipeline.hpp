#pragma once

/// @file
/// tine::parallel_pipeline, and the functions that make its stages.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

#include <tine/detail/boxed_item.hpp>
#include <tine/registry.hpp>

namespace tine {
namespace detail {

enum class stage_order : std::uint8_t { in_order, serial, parallel };

/// A stage, as the library sees it.
struct stage_view {
  stage_order order;
  destination target;
  void* function;
  /// The first stage is given null, and returns null at the end of its items.
  item_ptr (*call)(void* function, any_item* input);
};

TINE_API void run_pipeline(std::size_t most_in_flight, const stage_view* stages, std::size_t count);

}  // namespace detail

/// One stage of a parallel_pipeline. Make one with in_order_stage, serial_stage or parallel_stage.
template <detail::stage_order Order, class Fn>
struct pipeline_stage {
  /// The executor or queue that runs this stage, or none if it runs on the pipeline's own pool.
  detail::kept_destination target;

  /// The callable that this stage calls for each item.
  Fn function;
};

/// Makes a stage of a parallel_pipeline that calls `function` for one item at a time, in the order
/// in which the first stage made the items. The calls run on the pipeline's own pool, so `function`
/// should wrap a call that blocks in managed_block.
template <class Fn>
pipeline_stage<detail::stage_order::in_order, Fn> in_order_stage(Fn function) {
  return {detail::kept_destination({}), std::move(function)};
}

/// Makes a stage of a parallel_pipeline that calls `function` for one item at a time, in the order
/// in which the first stage made the items. The calls run as tasks of `target`, which is a tag, an
/// executor or a task_queue. Throws std::invalid_argument for an unknown tag.
template <class Target, class Fn, class = detail::if_target<Target>>
pipeline_stage<detail::stage_order::in_order, Fn> in_order_stage(Target&& target, Fn function) {
  return {detail::kept_destination(detail::resolve(target)), std::move(function)};
}

/// Makes a stage of a parallel_pipeline that calls `function` for one item at a time, in whatever
/// order the items arrive. The calls run on the pipeline's own pool, so `function` should wrap a
/// call that blocks in managed_block.
template <class Fn>
pipeline_stage<detail::stage_order::serial, Fn> serial_stage(Fn function) {
  return {detail::kept_destination({}), std::move(function)};
}

/// Makes a stage of a parallel_pipeline that calls `function` for one item at a time, in whatever
/// order the items arrive. The calls run as tasks of `target`, which is a tag, an executor or a
/// task_queue. Throws std::invalid_argument for an unknown tag.
template <class Target, class Fn, class = detail::if_target<Target>>
pipeline_stage<detail::stage_order::serial, Fn> serial_stage(Target&& target, Fn function) {
  return {detail::kept_destination(detail::resolve(target)), std::move(function)};
}

/// Makes a stage of a parallel_pipeline that calls `function` for several items at once. It cannot
/// be the first stage. The calls run on the pipeline's own pool, so `function` should wrap a call
/// that blocks in managed_block.
template <class Fn>
pipeline_stage<detail::stage_order::parallel, Fn> parallel_stage(Fn function) {
  return {detail::kept_destination({}), std::move(function)};
}

/// Makes a stage of a parallel_pipeline that calls `function` for several items at once. It cannot
/// be the first stage. The calls run as tasks of `target`, which is a tag, an executor or a
/// task_queue. Throws std::invalid_argument for an unknown tag.
template <class Target, class Fn, class = detail::if_target<Target>>
pipeline_stage<detail::stage_order::parallel, Fn> parallel_stage(Target&& target, Fn function) {
  return {detail::kept_destination(detail::resolve(target)), std::move(function)};
}

namespace detail {

template <class Input, class Fn>
decltype(auto) call_stage(Fn& function, any_item& input) {
  if constexpr (std::is_invocable_v<Fn&, Input>) {
    return std::invoke(function, std::move(unboxed<Input>(input)));
  } else {
    static_assert(std::is_invocable_v<Fn&, Input&>,
                  "tine: a pipeline's stage must take what the stage before it returns.");
    return std::invoke(function, unboxed<Input>(input));
  }
}

/// Fills in the views of the stages after the first. `Input` is what the stage before returns.
template <class Input, stage_order Order, class Fn, class... Later>
void view_stages(stage_view* view, pipeline_stage<Order, Fn>& stage, Later&... later) {
  static_assert(!std::is_void_v<Input>, "tine: only a pipeline's last stage may return nothing.");
  using output =
      std::decay_t<decltype(call_stage<Input>(stage.function, std::declval<any_item&>()))>;
  *view = {Order, stage.target.get(), &stage.function,
           [](void* erased, any_item* input) -> item_ptr {
             Fn& function = *static_cast<Fn*>(erased);
             if constexpr (sizeof...(Later) == 0) {
               return static_cast<void>(call_stage<Input>(function, *input)), nullptr;
             } else {
               return detail::box<output>(
                   [&]() -> output { return call_stage<Input>(function, *input); });
             }
           }};
  if constexpr (sizeof...(Later) > 0) {
    detail::view_stages<output>(view + 1, later...);
  }
}

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

}  // namespace detail

/// Passes items through two or more stages, with different items in different stages at once, and
/// returns when the last item has left.
///
/// The first stage takes nothing and returns a std::optional, which is empty when there are no more
/// items. Each later stage takes what the one before it returns, and items need only be movable. At
/// most `most_in_flight` items exist at a time, counting the one being made; 0 throws
/// std::invalid_argument.
///
/// A stage with no target runs on the calling thread and on the work_stealing_pool that this thread
/// belongs to, or on `compute` if it belongs to none. After an exception no further call starts,
/// the items in flight are destroyed, and the first exception reaches the caller. If a stage's
/// target refuses a call, the pipeline throws rejected_execution.
///
///   tine::parallel_pipeline(16, tine::in_order_stage(tine::io, read_line),
///                           tine::parallel_stage(parse), tine::in_order_stage(write));
template <detail::stage_order Order, class Source, class Second, class... Later>
void parallel_pipeline(std::size_t most_in_flight, pipeline_stage<Order, Source> first,
                       Second second, Later... later) {
  static_assert(
      Order != detail::stage_order::parallel,
      "tine: a pipeline's first stage gives the items their order, so it cannot be parallel.");
  using made = std::invoke_result_t<Source&>;
  static_assert(
      detail::is_optional<made>,
      "tine: a pipeline's first stage must return a std::optional, empty after the last item.");
  using item = typename made::value_type;
  std::array<detail::stage_view, 2 + sizeof...(Later)> views{};
  views[0] = {Order, first.target.get(), &first.function,
              [](void* source, detail::any_item* /*none*/) -> detail::item_ptr {
                made next = std::invoke(*static_cast<Source*>(source));
                return next ? detail::box<item>([&]() -> item&& { return std::move(*next); })
                            : nullptr;
              }};
  detail::view_stages<item>(&views[1], second, later...);
  detail::run_pipeline(most_in_flight, views.data(), views.size());
}

}  // namespace tine
