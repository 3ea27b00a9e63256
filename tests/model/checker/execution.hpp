#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <ucontext.h>

#include "checker/arena.hpp"
#include "checker/model.hpp"
#include "checker/race_detector.hpp"
#include "checker/schedule.hpp"
#include "checker/subject_image.hpp"
#include "checker/vector_clock.hpp"
#include "checker/weak_memory.hpp"

namespace tine::model {

/// Runs a scenario under a schedule, with a user-level context for each of its threads. The same
/// schedule always gives the same execution. model.hpp says what the scenario's calls do.
class execution {
 public:
  explicit execution(const subject_image& subject);

  /// Null unless the code under test is running.
  static execution* active() noexcept { return under_way; }

  /// Returns what went wrong, if anything. The threads of a failed run are just abandoned.
  std::optional<std::string> run(void (*body)(), schedule& choices, bool is_traced);

  [[noreturn]] void fail(std::string_view message) noexcept;

  // Threads.

  thread_id start_thread(std::string_view name, void (*body)(void*), void* argument);
  void join_thread(thread_id joined);
  void allow_switch(bool yields = false);
  bool sleep_on(const void* word, time_point deadline);
  void wake(const void* word, bool only_one);
  void await_stillness();
  void allow_timeouts(int count) noexcept { timeouts_allowed_ = count; }
  time_point now() noexcept;

  [[nodiscard]] observer& current() noexcept { return threads_[current_]; }
  [[nodiscard]] bool is_asleep(thread_id asked) const { return (asleep_ & only(asked)) != 0; }
  [[nodiscard]] std::uint64_t steps_of(thread_id asked) const { return threads_[asked].steps; }

  // Memory.

  /// Fails on a race or a use after free.
  void check(const memory_access& access);
  void* allocate(std::size_t size, std::size_t alignment, bool is_loan);
  void release(const void* block, const void* caller);

  void start_access_log(std::span<logged_access> room) noexcept { log_ = {current_, room, 0}; }
  std::size_t end_access_log() noexcept { return std::exchange(log_, {}).used; }

  /// Prints a step, if the run is traced.
  void trace(const char* action, const void* address, std::uint64_t value, const void* caller) {
    threads_[current_].last_caller = caller;
    if (is_traced_) {
      print_step(action, address, value, caller);
    }
  }

  [[nodiscard]] schedule& choices() const noexcept { return *choices_; }

  const subject_image& image;
  arena memory;
  weak_memory atomics;

 private:
  struct model_thread : observer {
    ucontext_t context{};
    subject_image::thread_state state;
    std::string name;
    void (*body)(void*) = nullptr;
    void* argument = nullptr;
    const void* sleeps_on = nullptr;
    time_point deadline;
    bool has_timed_out = false;
    std::uint64_t steps = 0;
    const void* last_caller = nullptr;
  };

  struct access_log {
    std::optional<thread_id> of;
    std::span<logged_access> room;
    std::size_t used = 0;
  };

  static void thread_main() noexcept;
  void pass_on();
  void break_stillness();
  [[noreturn]] void finish() noexcept;
  void make_runnable(thread_id sleeper);
  void time_out(thread_id sleeper);
  [[nodiscard]] thread_id next_in_turn() const;
  void run_next(thread_id by_default);
  void switch_to(thread_id next);
  void print_step(const char* action, const void* address, std::uint64_t value,
                  const void* caller) const;

  static inline execution* under_way = nullptr;

  race_detector races_;
  schedule* choices_ = nullptr;
  bool is_traced_ = false;
  std::optional<std::string> failure_;

  model_thread driver_;
  std::array<model_thread, max_threads> threads_;
  std::size_t started_ = 0;
  thread_id current_ = 0;
  thread_set runnable_ = 0;
  thread_set asleep_ = 0;
  thread_set timed_ = 0;  // A part of asleep_.
  std::optional<thread_id> awaits_stillness_;

  time_point now_;
  int timeouts_allowed_ = 0;
  access_log log_;
  std::uint64_t accesses_ = 0;
  std::uint64_t steps_in_turn_ = 0;
};

}  // namespace tine::model
