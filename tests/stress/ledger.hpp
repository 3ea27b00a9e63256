// What became of each piece of work in one program.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <vector>

namespace tine::test {

using work_id = int;

/// The only exception that a program's own work throws.
struct planted_error : std::exception {};

/// Summed over programs.
struct totals {
  std::int64_t tasks_run = 0;   ///< Callables that were handed over.
  std::int64_t pieces_run = 0;  ///< Leaves of fork trees and items of loops.
  std::int64_t not_run = 0;
  std::int64_t refused_threads = 0;
};

/// Its atomics are relaxed, so only tine orders the plain fields and ThreadSanitizer checks that.
class ledger {
 public:
  explicit ledger(int capacity) : entries_(static_cast<std::size_t>(capacity)) {}

  /// Opens `count` entries in a row, and returns the first.
  work_id open(int count = 1);

  /// Fails if the work has run before, or has been struck off.
  void run(work_id work);

  /// tine has said that the work will never run. Fails if it has.
  void strike_off(work_id first, int count = 1);

  /// The work may run or not, for a reason that the program gave it.
  void waive(work_id first, int count = 1);

  /// Its executor may cancel it, and must then count it. `executor_number` is from 1.
  void allow_cancellation_by(work_id work, int executor_number);

  /// tine has said that the work is over. Fails unless it has run.
  void expect_done(work_id first, int count = 1);

  /// A callable for the work was made, or destroyed. Each may happen once.
  void capture(work_id work);
  void release(work_id work);

  /// Once all is quiet: fails unless every entry is accounted for. `cancelled` has each executor's
  /// count, by its number.
  void audit(std::vector<std::uint64_t> cancelled, totals& sum);

 private:
  enum mark : std::uint8_t { ran = 1, struck_off = 2, waived = 4, released = 8 };

  struct entry {
    std::atomic<std::uint8_t> marks{0};
    std::uint8_t cancellable_by = 0;
    bool is_captured = false;
    bool has_input = false;   // Written by whoever opens it, and read by the work.
    bool has_output = false;  // Written by the work, and read by whoever waits for it.
  };

  entry& at(work_id work) { return entries_[static_cast<std::size_t>(work)]; }

  /// Returns the earlier marks.
  unsigned add_mark(work_id work, mark added) {
    return at(work).marks.fetch_or(added, std::memory_order_relaxed);
  }

  std::vector<entry> entries_;
  std::atomic<work_id> opened_{0};
};

}  // namespace tine::test
