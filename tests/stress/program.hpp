// One random program: a tree of tasks over a few random executors.
//
// An actor is a task that takes random steps, and divides its share of further actors among them. A
// leaf only marks the ledger. No program can deadlock by its own fault, so any hang is tine's:
// - an actor waits only for its own descendants;
// - nothing that descends from a task of a capped executor waits for a task, or for queue room.

#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <utility>
#include <vector>

#include "stress/dice.hpp"
#include "stress/ledger.hpp"
#include "stress/venue.hpp"

namespace tine::test {

class polled_context;
struct program;

/// The callable of every task, fork and continuation. It returns its id, or throws planted_error.
class chore {
 public:
  /// A leaf.
  chore(program& of, work_id id);
  /// An actor, which is one of `actors` in its subtree.
  chore(program& of, dice random, int actors, bool may_wait);

  chore(chore&& other) noexcept;
  chore& operator=(chore&&) = delete;
  ~chore();

  /// Keeps the program from ending while this lives, as every actor does.
  void hold_program();

  work_id operator()() const;
  [[nodiscard]] work_id id() const { return id_; }

 private:
  program* program_;  // Null once moved from.
  dice random_;
  work_id id_;
  std::int16_t actors_ = 0;
  bool may_wait_ = false;
  bool holds_program_ = false;
};

struct program {
  /// Runs the program that `seed` stands for, and checks all that it can.
  static void run(std::uint64_t seed, totals& sum);

  /// Whether that program uses `compute`, which keeps a little memory for each thread it has had.
  static bool uses_compute_with(std::uint64_t seed) { return dice(seed).one_in(2); }

  /// Throws an error that must be heard, once.
  [[noreturn]] void plant_error();

  /// Takes an exception that reached a waiter or the exception handler. Fails unless it is planted,
  /// or one of the faults that this program injects.
  void hear(const std::exception_ptr& error);

  [[nodiscard]] bool has_faults() const { return memory_odds != 0 || refuses_threads; }

  /// The venue whose thread this is, if any.
  [[nodiscard]] const venue* here() const;

  explicit program(std::uint64_t seed);
  ~program();

  const bool uses_compute;
  dice random;
  const int actors;
  const int largest_burst;
  const unsigned memory_odds;  ///< One allocation in this many fails. Zero for none.
  const bool refuses_threads;
  ledger book;
  std::vector<venue> venues;
  std::unique_ptr<polled_context> polled;  ///< Null in most programs.

  /// Each is lowered with release, for the main thread, which then ends the program.
  std::atomic<int> holders{0};
  std::atomic<int> unheard_errors{0};
  std::atomic<int> actors_started{0};  ///< Relaxed: any order will do.
};

}  // namespace tine::test
