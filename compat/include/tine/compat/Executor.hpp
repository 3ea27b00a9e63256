#pragma once

/// @file
/// tine::compat::Executor, the interface of anything that runs tasks.

#include <atomic>
#include <functional>
#include <type_traits>
#include <utility>

#include <tine/compat/detail/callables.hpp>
#include <tine/registry.hpp>

namespace tine::compat {

class Executor;

namespace detail {

class executor_link;

template <class Source, class = void>
inline constexpr bool is_native_target = false;
template <class Source>
inline constexpr bool is_native_target<Source, std::void_t<core::if_target<Source>>> = true;

template <class Source>
inline constexpr bool is_executor_object = std::is_lvalue_reference_v<Source>&&
    std::is_convertible_v<std::remove_reference_t<Source>*, Executor*>;

template <>
struct ref_conversion<Executor> {
  template <class Source,
            class = std::enable_if_t<is_executor_object<Source> || is_native_target<Source> ||
                                     std::is_invocable_v<std::decay_t<Source>&, Runnable>>>
  static Ref<Executor> from(Source&& source);
};

}  // namespace detail

/// Something that runs tasks: the base of every pool in tine::compat. An object of a subclass may
/// be an ordinary object, such as a local variable, or come from make().
///
/// A `Ref<Executor>` can be made from any Executor, from a tag such as tine::io, from a native
/// executor or a task_queue, and from a lambda that takes a Runnable:
///
///     Ref<Executor> blocking = tine::io;
///     Ref<Executor> direct = [](const Runnable& task) { task(); };
///
/// A `Ref<Executor>` that is made from a C++ reference does not keep an ordinary object or a native
/// executor alive. Once that executor has gone, execute() throws RejectedExecutionException.
class TINE_API Executor : public detail::shareable {
 public:
  /// Destroys the executor. A `Ref<Executor>` that was made from a C++ reference to it rejects
  /// tasks from then on.
  ~Executor() override;

  /// Converts `source` to a `Ref<Executor>`. It may be an Executor, a tag such as tine::io, a
  /// native executor, a task_queue, or a lambda that takes a Runnable.
  template <class Source>
  static Ref<Executor> of(Source&& source) {
    return std::forward<Source>(source);
  }

  /// Has `command` run, on a thread and at a time that the subclass chooses. tine's pools throw
  /// RejectedExecutionException if they refuse it, and NullPointerException if it is empty.
  virtual void execute(Runnable command) = 0;

  /// Has any callable run, even a move-only one, by wrapping it in a Runnable. Its result is
  /// discarded. Throws RejectedExecutionException if the executor refuses it.
  template <class Fn, class = detail::result_of<Fn>>
  void execute(Fn&& command) {
    execute(detail::to_runnable(std::forward<Fn>(command)));
  }

 protected:
  /// Constructs the base of a subclass, which must override execute().
  Executor() noexcept = default;

 private:
  friend struct detail::ref_conversion<Executor>;
  friend struct detail::access;

  static Ref<Executor> for_native(const tag& target);
  static Ref<Executor> for_native(detail::core::destination target);
  static Ref<Executor> for_lambda(std::function<void(Runnable)> execute);

  /// A Ref that is safe to keep: to this object if make() created it, and otherwise to its link.
  Ref<Executor> lasting_ref();

  /// Waits for the calls that are coming through the link, and has it refuse later ones.
  void cut_link() noexcept;

  [[nodiscard]] virtual bool waits_when_destroyed() const noexcept { return false; }
  virtual void execute_async_stage(detail::stage& due);

  std::atomic<detail::executor_link*> link_{nullptr};  // Holds a reference.
};

template <class Source, class>
Ref<Executor> detail::ref_conversion<Executor>::from(Source&& source) {
  if constexpr (is_executor_object<Source>) {
    return static_cast<Executor&>(source).lasting_ref();
  } else if constexpr (std::is_same_v<std::decay_t<Source>, tag>) {
    return Executor::for_native(source);
  } else if constexpr (is_native_target<Source>) {
    return Executor::for_native(core::destination(core::resolve(source)));
  } else {
    return Executor::for_lambda(std::forward<Source>(source));
  }
}

}  // namespace tine::compat
