// Runs random programs, one after another, and checks that each leaves nothing behind.
//
//   TINE_STRESS_SECONDS  for how long; 5 by default
//   TINE_STRESS_FROM     the first program's seed, 1 by default; each later one adds 1
//   TINE_STRESS_SEED     runs only this program, again and again

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <thread>

#include <absl/strings/numbers.h>
#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "faults/allocator.hpp"
#include "stress/program.hpp"
#include "stress/verdict.hpp"
#include "support/capture.hpp"
#include "support/process.hpp"
#include "support/toolchain.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

// `compute` keeps the record of each thread or guest that it has had at once, with its deques.
constexpr std::int64_t allocations_per_record = 16;
// The block pool keeps two empty slabs of each size, and those in which a thread has spare blocks.
constexpr std::int64_t most_mapped_bytes = 16 << 20;

std::optional<std::uint64_t> setting(const char* variable) {
  const char* text = std::getenv(variable);
  std::uint64_t value = 0;
  if (text != nullptr && !absl::SimpleAtoi(text, &value)) {
    fail(variable, " is not a whole number");
  }
  return text != nullptr ? std::optional(value) : std::nullopt;
}

/// Starts the threads that last as long as the process: the timer thread and compute's monitor.
void start_lasting_threads() {
  executor_options options;
  options.min_threads = 0;
  options.keep_alive = std::chrono::microseconds(500);
  registry().configure(compute, options);
  submit_after(compute, std::chrono::milliseconds(1), nothing).get();
  async(nothing).get();
  async(compute, nothing).get();
  compat::ForkJoinPool::commonPool().submit(nothing)->join();
  set_exception_handler([](const std::exception_ptr& /*late*/) {});
}

class leak_check {
 public:
  /// Waits until threads and memory are back where they were.
  void after_program(bool used_compute) {
    now_waiting_for("the threads to end");
    wait_until([&] { return process_threads() <= threads_; });
    if (used_compute) {
      async(nothing).get();  // The pool lets go of its ended calls when the next one comes.
      async(compute, nothing).get();
      wait_until([&] { return process_threads() <= threads_; });
      const auto records = std::ssize(registry().get(compute).stats().workers);
      most_allocations_ = first_allocations_ + allocations_per_record * records;
    }
    now_waiting_for("memory to be freed");
    wait_until([&] { return count_memory().live_allocations <= most_allocations_; });
    require(count_memory().mapped_bytes <= most_mapped_bytes, "the block pool keeps growing");
  }

  void before_program() {
    most_allocations_ = count_memory().live_allocations + timer_allocations + thread_local_records;
  }

 private:
  // The timer thread gets its cache of the block pool when it first frees a block.
  static constexpr std::int64_t timer_allocations = 1;
  // Without glibc, a thread_local's destructor is listed by operator new. compat/ has two.
  static constexpr std::int64_t thread_local_records = has_glibc ? 0 : 2;

  const int threads_ = process_threads();
  const std::int64_t first_allocations_ = count_memory().live_allocations;
  std::int64_t most_allocations_ = 0;
};

TEST(stress, random_programs_account_for_all_their_work) {
  arm_watchdog(std::chrono::seconds(0));  // Turns it off: it would not survive a pause.
  const std::jthread watchdog = watch_progress();
  const auto end = std::chrono::steady_clock::now() +
                   std::chrono::seconds(setting("TINE_STRESS_SECONDS").value_or(5));
  const std::optional<std::uint64_t> only_seed = setting("TINE_STRESS_SEED");
  const std::uint64_t first_seed = only_seed.value_or(setting("TINE_STRESS_FROM").value_or(1));
  silence_log();
  const int threads_before = process_threads();
  start_lasting_threads();
  now_waiting_for("the first threads to end");
  wait_until([&] { return process_threads() == threads_before + 2; });

  leak_check leaks;
  totals sum;
  std::uint64_t programs = 0;
  do {
    const std::uint64_t seed = only_seed.value_or(first_seed + programs);
    blame_seed(seed);
    leaks.before_program();
    program::run(seed, sum);
    leaks.after_program(program::uses_compute_with(seed));
    ++programs;
  } while (std::chrono::steady_clock::now() < end);

  const memory_counts memory = count_memory();
  std::cout << "stress: " << programs << " programs from seed " << first_seed << " passed\n"
            << "  tasks and group children run: " << sum.tasks_run << '\n'
            << "  leaves of joins, loops and ported tasks run: " << sum.pieces_run << '\n'
            << "  refused, cancelled or skipped: " << sum.not_run << '\n'
            << "  allocations refused: " << memory.refused_allocations << '\n'
            << "  mappings refused: " << memory.refused_mappings << '\n'
            << "  threads refused: " << sum.refused_threads << '\n';
}

}  // namespace
}  // namespace tine::test
