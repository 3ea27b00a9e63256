#pragma once

#include <cstdint>

#include <tine/detail/compiler.hpp>

namespace tine::compat::detail {

/// An object's one atomic word. A task's state shares it with the count of references, so that a
/// joiner can end the task and drop the queue's reference in one update.
///
///   word = (references - 1) * reference + weakly_held + kept + a task's flags + its tag
///
/// So the word starts at zero, is below `kept` exactly when dropping a reference has only to
/// destroy the object, and is negative once the last has been dropped.
struct status {
  using word = std::int64_t;

  static constexpr word tag = 0xffff;
  static constexpr word done = 1 << 16;
  static constexpr word cancelled = 1 << 17;
  static constexpr word failed = 1 << 18;
  static constexpr word watched = 1 << 19;    ///< Its end must be announced.
  static constexpr word submitted = 1 << 20;  ///< It is among a pool's submissions.
  static constexpr word kept = 1 << 21;  ///< It lives as long as its keeper, references or none.
  static constexpr word weakly_held = 1 << 22;  ///< A WeakReference must hear of its end.
  static constexpr word reference = 1 << 23;

  static constexpr word abnormal = cancelled | failed;
  static constexpr word outcome = done | abnormal;
};

}  // namespace tine::compat::detail
