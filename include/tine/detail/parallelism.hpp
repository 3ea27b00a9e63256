#pragma once

#include <utility>

#include <tine/detail/compiler.hpp>
#include <tine/detail/function_view.hpp>
#include <tine/join.hpp>

namespace tine::detail {

/// The parallelism of the pool that a join on this thread would use, or the cap if that is lower.
TINE_API int structured_parallelism();

/// What with_max_concurrency() counts with.
class concurrency_cap;

/// Null unless the calling code runs under one.
TINE_API concurrency_cap* current_cap() noexcept;

TINE_API void join_under(concurrency_cap& cap, function_view left, function_view right);

/// How an algorithm forks: by join, within the cap under which this object was made.
class algorithm_forks {
 public:
  /// Under a cap, `right` may be skipped if `left` throws.
  template <class Left, class Right>
  TINE_ALWAYS_INLINE void join(Left left, Right right) const {
    if (TINE_UNLIKELY(cap_ != nullptr)) {
      join_under(*cap_, Left(left), Right(right));
    } else {
      tine::join(std::move(left), std::move(right));
    }
  }

 private:
  concurrency_cap* cap_ = current_cap();
};

}  // namespace tine::detail
