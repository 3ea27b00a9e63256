#include <atomic>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>

#include <absl/cleanup/cleanup.h>

#include <tine/simulation.hpp>

#include "core/environment.hpp"
#include "simulation/simulated_world.hpp"
#include "text/formatted.hpp"

namespace tine {
namespace {

constexpr int no_simulation = -1;

/// The process generation in which a simulation lives. Sequentially consistent: it hands the
/// simulated timers and counts from one simulation's thread to the next's.
constinit std::atomic<int> simulating_generation{no_simulation};

/// Why `test` failed, if it did.
std::optional<std::string> try_seed(std::uint64_t seed,
                                    const std::function<bool(simulation&)>& test) {
  std::optional<simulation> world(seed);
  try {
    const absl::Cleanup end = [&] { world.reset(); };  // While an exception still unwinds.
    if (!test(*world)) {
      throw std::runtime_error("it returned false");  // So that no task starts on its dead locals.
    }
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    detail::rethrow_if_thread_is_ending();
    return "it threw something that is no std::exception";
  }
}

}  // namespace

simulation::simulation(std::uint64_t seed) {
  if (detail::is_simulating()) {
    throw std::logic_error("tine: a simulation lives on this thread already");
  }
  if (detail::this_worker != nullptr || detail::this_fork_context != nullptr) {
    throw std::logic_error("tine: a simulation cannot start in a task or a join");
  }
  if (simulating_generation.exchange(detail::process_generation) == detail::process_generation) {
    throw std::logic_error(
        "tine: a simulation lives on another thread, and a process has only one");
  }
  absl::Cleanup undo = [] { simulating_generation = no_simulation; };
  world_ = std::make_unique<detail::simulated_world>(seed);
  std::move(undo).Cancel();
  detail::this_simulator = world_.get();
}

simulation::~simulation() {
  if (detail::this_simulator != world_.get()) {
    static_cast<void>(world_.release());  // The process is exiting, or is the child of a fork().
    return;
  }
  world_->finish();
  detail::this_simulator = nullptr;
  world_.reset();
  simulating_generation = no_simulation;
}

std::uint64_t simulation::seed() const noexcept { return world_->seed(); }

std::chrono::nanoseconds simulation::elapsed() const noexcept { return world_->elapsed(); }

void simulation::advance_by(std::chrono::nanoseconds time) {
  if (detail::this_simulator != world_.get()) {
    throw std::logic_error("tine: only the thread that made a simulation can run it");
  }
  world_->advance(time);
}

void detail::try_each_seed(std::uint64_t count, const std::function<bool(simulation&)>& test) {
  if (count == 0) {
    throw std::invalid_argument("tine: try_seeds needs at least 1 seed");
  }
  const std::optional<std::uint64_t> replayed = read_seed();
  for (std::uint64_t tried = 0; tried < (replayed ? 1 : count); ++tried) {
    const std::uint64_t seed = replayed.value_or(tried + 1);
    if (const std::optional<std::string> cause = try_seed(seed, test)) {
      throw seed_failure(seed, formatted("tine: the test failed with seed %d; set TINE_SEED=%d to "
                                         "replay it. The cause: %s",
                                         seed, seed, *cause));
    }
  }
}

}  // namespace tine
