// Conversions between CompletableFuture and tine::future.

#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include <tine/compat/detail/typed_completable.hpp>
#include <tine/future.hpp>
#include <tine/promise.hpp>

namespace tine::compat {
namespace detail {

/// A native future's exception as a completable one is to have it, and the other way round.
TINE_API Throwable error_from_native(const Throwable& error);
TINE_API Throwable error_for_native(const Throwable& error);

/// The continuation that completes a future from a native one. If it is dropped without having run,
/// as at a shutdown, it cancels that future.
template <class T>
class native_reader {
 public:
  using future_type = CompletableFuture<void_as_null<T>>;

  explicit native_reader(Ref<future_type> target) noexcept : target_(std::move(target)) {}
  native_reader(native_reader&&) noexcept = default;
  native_reader& operator=(native_reader&&) = delete;
  ~native_reader() {
    if (target_) {
      target_->cancel(false);
    }
  }

  void operator()(future<T> ready) {
    const Ref<future_type> target = std::move(target_);
    const auto get = [&]() -> T { return ready.get(); };
    TINE_TRY { target->complete(detail::call_for_value(get)); }
    TINE_CATCH_ALL { target->completeExceptionally(error_from_native(std::current_exception())); }
  }

 private:
  Ref<future_type> target_;
};

}  // namespace detail

template <class T>
Ref<CompletableFuture<detail::void_as_null<T>>> CompletableFuture<>::from(future<T> source) {
  auto made = make<CompletableFuture<detail::void_as_null<T>>>();
  detail::native_reader<T> reader(made);
  if (source.is_ready()) {
    reader(std::move(source));
    return made;
  }
  detail::stage_maker::make_stage<Void>(
      detail::acts_on::either, detail::placement::here(),
      [reading = source.then(compute, std::move(reader))](detail::stage& self) mutable {
        if (self.decisive().isCancelled()) {
          reading.cancel();
        }
        return nullptr;
      },
      made.raw());
  return made;
}

template <class V>
auto CompletableFuture<V>::toFuture() {
  promise<std::conditional_t<std::is_null_pointer_v<V>, void, V>> native;
  auto result = native.get_future();
  maker::make_stage<Void>(
      detail::acts_on::either, detail::placement::here(),
      [native = std::move(native)](detail::stage& self) mutable {
        if (!maker::has_value(self.decisive())) {
          native.set_exception(detail::error_for_native(maker::error_of(self.decisive())));
        } else if constexpr (std::is_null_pointer_v<V>) {
          native.set_value();
        } else {
          native.set_value(maker::value_of<V>(self.decisive()));
        }
        return nullptr;
      },
      this);
  return result;
}

}  // namespace tine::compat
