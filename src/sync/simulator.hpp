#pragma once

// What the lower layers ask of a tine::simulation.

#include <atomic>
#include <cstddef>
#include <cstdint>

#include <absl/functional/function_ref.h>

#include <tine/detail/simulating.hpp>
#include <tine/detail/timeout.hpp>

namespace tine::detail {

class scheduler;
struct worker;

/// What a wait does if nothing in the simulation could end it.
enum class if_stuck : std::uint8_t {
  throws,
  stays,  ///< Another wait throws, in the hope that this one can then end.
};

class simulator {
 public:
  /// The scheduler with no threads that stands in for `real`. It is made at the first call.
  virtual scheduler& twin_of(scheduler& real) = 0;

  /// For an executor's destructor: closes its twin, if it has one, and waits for that one's tasks.
  virtual void close_twin_of(const scheduler& real) noexcept = 0;

  /// Lets other work run until `is_over`, which must change nothing. False if the virtual time has
  /// reached `deadline` first, and nothing else can run.
  virtual bool wait_until(clock::time_point deadline, if_stuck rule,
                          absl::FunctionRef<bool()> is_over) = 0;

  /// Whether no more of a twin's tasks may start, since each that has started counts as a thread.
  [[nodiscard]] virtual bool is_at_max_threads(const scheduler& twin) noexcept = 0;

  /// Call after a fork. It may run some of the worker's forks, as thieves would.
  virtual void offer_forks(worker& forker) noexcept = 0;

  virtual std::size_t draw_below(std::size_t bound) noexcept = 0;

 protected:
  ~simulator() = default;
};

/// The virtual time of the process's one simulation. Relaxed: another thread reads it only to tell
/// a wait's age.
inline constinit std::atomic<clock::time_point> simulated_time{};

/// Tells what the newest simulation has left from what an earlier one has. It is never zero once
/// one has started. Sequentially consistent: it carries no data.
inline constinit std::atomic<std::uint16_t> newest_simulation{0};

/// That number on a simulation's thread, and zero on any other.
inline std::uint16_t this_threads_simulation() noexcept {
  return is_simulating() ? newest_simulation.load() : std::uint16_t{0};
}

/// As platform::futex_wait(), for a word that a task changes. A simulation runs its tasks
/// meanwhile.
bool await_change(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
                  clock::time_point deadline = no_deadline) noexcept;

}  // namespace tine::detail
