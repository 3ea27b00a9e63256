#pragma once

/// @file
/// tine::simulation and tine::try_seeds, which test concurrent code on one thread, in virtual time.

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#include <tine/detail/compiler.hpp>
#include <tine/detail/timeout.hpp>
#include <tine/timer_clock.hpp>

namespace tine {
namespace detail {
class simulated_world;
}

/// Thrown by a wait in a simulation that nothing could end. Its text includes dump_tasks().
class TINE_API simulation_stuck : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// While it lives, the work that this thread gives to any executor runs on this thread, in virtual
/// time, and in an order that the seed decides.
///
/// Work runs only while the thread is in one of tine's waits, or in a member of this class. When
/// nothing can run, time jumps to the next timer. If there is none, the wait throws
/// simulation_stuck. Use it only on the thread that made it.
///
///   tine::simulation world{seed};
///   tine::spawn(nap_for_a_day()).get();
///   assert(world.elapsed() == 24h);
class TINE_API simulation {
 public:
  /// Starts a simulation on the calling thread, in which `seed` decides the order of the work.
  /// Throws std::logic_error if another simulation lives, or if this is an executor's thread.
  explicit simulation(std::uint64_t seed = 0);

  /// A simulation cannot be copied or moved.
  simulation(const simulation&) = delete;

  /// A simulation cannot be assigned to.
  simulation& operator=(const simulation&) = delete;

  /// Ends the simulation. It first runs everything that can run now, unless an exception is
  /// unwinding its scope, and then cancels the timers and whatever else is left. The real executors
  /// are as they were before.
  ~simulation();

  /// Returns the seed that this simulation was made with.
  [[nodiscard]] std::uint64_t seed() const noexcept;

  /// Returns how much virtual time has passed since this simulation was made.
  [[nodiscard]] std::chrono::nanoseconds elapsed() const noexcept;

  /// Runs everything that can run now on the calling thread, and lets no virtual time pass.
  ///
  /// Throws simulation_stuck for a wait that nothing could end, and std::logic_error on any thread
  /// but the one that made the simulation.
  void run_until_idle() { advance_by(std::chrono::nanoseconds::zero()); }

  /// Lets exactly `time` of virtual time pass, and runs everything that is due by then, each at its
  /// own time.
  ///
  /// A task that calls it keeps its worker busy for that long, while the others go on. Throws
  /// simulation_stuck for a wait that nothing could end, and std::logic_error on any thread but the
  /// one that made the simulation.
  template <class Rep, class Period>
  void advance(std::chrono::duration<Rep, Period> time) {
    advance_by(detail::clamp_timeout(time));
  }

 private:
  void advance_by(std::chrono::nanoseconds time);

  std::unique_ptr<detail::simulated_world> world_;
};

/// Thrown by try_seeds when the test fails with some seed. Its text has the seed, the cause, and
/// how to replay the failure.
class TINE_API seed_failure : public std::runtime_error {
 public:
  /// Makes the exception for a test that failed with `seed`. `what()` returns `message`.
  seed_failure(std::uint64_t seed, const std::string& message)
      : std::runtime_error(message), seed_(seed) {}

  /// The seed with which the test failed.
  [[nodiscard]] std::uint64_t seed() const noexcept { return seed_; }

 private:
  std::uint64_t seed_;
};

namespace detail {
TINE_API void try_each_seed(std::uint64_t count, const std::function<bool(simulation&)>& test);
}

/// Calls `test` in a new simulation for each seed from 1 to `count`, and throws seed_failure for
/// the first with which it throws or returns false.
///
/// `test` runs on the calling thread. It takes a `simulation&` or nothing, and returns bool or
/// void. If the variable `TINE_SEED` is set, only that seed is tried. Throws std::invalid_argument
/// if `count` is 0 or the variable is bad.
///
///   tine::try_seeds(1000, [] { return deposit_twice() == 2; });
template <class Test>
void try_seeds(std::uint64_t count, Test&& test) {
  detail::try_each_seed(count, [&test]([[maybe_unused]] simulation& world) {
    const auto run = [&] {
      if constexpr (std::is_invocable_v<Test&, simulation&>) {
        return test(world);
      } else {
        return test();
      }
    };
    using result = decltype(run());
    static_assert(std::is_void_v<result> || std::is_same_v<result, bool>,
                  "tine: the test of try_seeds must return bool or nothing");
    if constexpr (std::is_void_v<result>) {
      run();
      return true;
    } else {
      return run();
    }
  });
}

}  // namespace tine
