#pragma once

#include <cstdint>
#include <memory>

#include <tine/compat/ForkJoinPool.hpp>
#include <tine/executor.hpp>
#include <tine/work_stealing_pool.hpp>

#include "stress/dice.hpp"

namespace tine::test {

/// The most tasks of one program that take steps, and so the most that can wait at once.
inline constexpr int most_actors = 200;

enum class ending { none, shutdown, shutdown_now };

/// An executor, and what a program may expect of it.
struct venue {
  /// One of any kind, with random options. Throws std::bad_alloc.
  static venue make(dice& random);
  static venue of_compute();

  void stop() const;

  /// Shuts down, waits, and checks the final counts. Returns how many tasks were cancelled.
  [[nodiscard]] std::uint64_t close() const;

  /// Resizes it, or checks counts that must hold at any moment. Throws std::bad_alloc.
  void disturb(dice& random) const;

  [[nodiscard]] bool may_refuse() const { return end != ending::none || is_bounded; }

  std::unique_ptr<executor> owned;
  executor* target = nullptr;
  work_stealing_pool* pool = nullptr;        ///< Null unless it steals.
  compat::ForkJoinPool* jdk_pool = nullptr;  ///< Null unless it is one.
  int number = 0;                            ///< From 1, within its program.
  int most_threads = 64;
  bool is_capped = false;  ///< It may have no spare, so its tasks must not wait for other tasks.
  bool is_bounded = false;
  bool blocks_when_full = false;
  bool survives_sleepers = false;  ///< Its queue moves on while tasks wait unannounced.
  ending end = ending::none;
  int ends_at_actor = 0;  ///< The actor that starts in this place stops the executor.
};

}  // namespace tine::test
