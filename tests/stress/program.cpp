#include "stress/program.hpp"

#include <algorithm>
#include <chrono>
#include <latch>
#include <new>
#include <optional>
#include <system_error>
#include <thread>

#include <tine/errors.hpp>

#include "faults/allocator.hpp"
#include "faults/faults.hpp"
#include "stress/actor.hpp"
#include "stress/polled_context.hpp"
#include "stress/verdict.hpp"
#include "support/sanitizers.hpp"
#include "support/waiting.hpp"

namespace tine::test {
namespace {

constexpr int most_drivers = 4;

/// Goes on until the last actor has gone.
void disturb(program& running, totals& sum) {
  dice& random = running.random;
  while (running.holders.load(std::memory_order_acquire) > 0) {
    std::optional<thread_shortage> shortage;
    if (running.refuses_threads && random.one_in(2)) {
      shortage.emplace(random.between(0, 2));
    }
    try {
      const int last = static_cast<int>(running.venues.size()) - 1;
      running.venues[static_cast<std::size_t>(random.between(0, last))].disturb(random);
    } catch (...) {
      running.hear(std::current_exception());
    }
    std::this_thread::sleep_for(std::chrono::microseconds(random.scaled_up_to(2000)));
    sum.refused_threads += shortage ? thread_shortage::refusals() : 0;
  }
}

/// Outside threads run the first actors, while this one injects the faults.
void drive(program& running, totals& sum) {
  const int count = running.random.between(1, most_drivers);
  std::latch go(1);
  std::vector<std::jthread> drivers;
  drivers.reserve(most_drivers);
  for (int driver = 0; driver < count; ++driver) {
    chore first(running, running.random.split(), running.actors / count, true);
    drivers.emplace_back([&, first = std::move(first)] {
      go.wait();
      try {
        first();
      } catch (...) {
        running.hear(std::current_exception());
      }
    });
  }
  const memory_shortage shortage(running.memory_odds);
  go.count_down();
  now_waiting_for("the actors to end");
  disturb(running, sum);
}

}  // namespace

program::program(std::uint64_t seed)
    : uses_compute(uses_compute_with(seed)),
      random(dice(seed).split()),
      actors(random.between(most_drivers, most_actors)),
      largest_burst(
          random.scaled_up_to(has_thread_sanitizer() || has_address_sanitizer() ? 256 : 16384)),
      memory_odds(random.one_in(4) ? random.one_of({3U, 16U, 128U, 1024U}) : 0),
      refuses_threads(random.one_in(4)),
      book(actors * (largest_burst + 1)) {
  for (int left = random.between(1, 3); left > 0; --left) {
    venues.push_back(venue::make(random));
  }
  if (uses_compute) {
    venues.push_back(venue::of_compute());
  }
  int number = 0;
  for (venue& place : venues) {
    place.number = ++number;
    place.ends_at_actor = place.end != ending::none ? random.between(actors / 4 + 1, actors) : 0;
  }
  if (random.one_in(4)) {
    polled = std::make_unique<polled_context>(venues.front(), has_faults());
  }
}

program::~program() = default;

void program::run(std::uint64_t seed, totals& sum) {
  // A thread of tine may still be on its way into the handler when the program is over.
  const auto running = std::make_shared<program>(seed);
  set_exception_handler([running](const std::exception_ptr& error) { running->hear(error); });
  drive(*running, sum);

  now_waiting_for("Asio's handlers");
  running->polled.reset();
  now_waiting_for("the executors to end");
  std::vector<std::uint64_t> cancelled{0};
  for (const venue& place : running->venues) {
    cancelled.push_back(place.close());
  }
  now_waiting_for("an exception to reach its waiter or the handler");
  wait_until([&] { return running->unheard_errors.load(std::memory_order_acquire) == 0; });
  running->venues.clear();
  set_exception_handler([](const std::exception_ptr& /*late*/) {});
  running->book.audit(std::move(cancelled), sum);
}

void program::plant_error() {
  unheard_errors.fetch_add(1, std::memory_order_relaxed);  // Passing it on publishes this.
  throw planted_error();
}

void program::hear(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const planted_error&) {
    require(unheard_errors.fetch_sub(1, std::memory_order_release) > 0, "an error was heard twice");
  } catch (const rejected_execution&) {
    return;  // Whoever submits or waits has checked the cause.
  } catch (const task_cancelled&) {
    return;
  } catch (const std::bad_alloc&) {
    require(memory_odds != 0, "std::bad_alloc was thrown with memory to spare");
  } catch (const std::system_error& refusal) {
    if (!refuses_threads || refusal.code() != std::errc::resource_unavailable_try_again) {
      fail("an unexpected std::system_error: ", refusal.what());
    }
  } catch (const std::exception& other) {
    fail("an unexpected exception: ", other.what());
  }
}

const venue* program::here() const {
  const auto found = std::ranges::find(venues, current_executor(), &venue::target);
  return found != venues.end() ? &*found : nullptr;
}

chore::chore(program& of, work_id id) : program_(&of), id_(id) { of.book.capture(id); }

chore::chore(program& of, dice random, int actors, bool may_wait) : chore(of, of.book.open()) {
  random_ = random;
  actors_ = static_cast<std::int16_t>(actors);
  may_wait_ = may_wait;
  hold_program();
}

void chore::hold_program() {
  if (!std::exchange(holds_program_, true)) {
    program_->holders.fetch_add(1, std::memory_order_relaxed);  // Its maker still holds it too.
  }
}

chore::chore(chore&& other) noexcept
    : program_(std::exchange(other.program_, nullptr)),
      random_(other.random_),
      id_(other.id_),
      actors_(other.actors_),
      may_wait_(other.may_wait_),
      holds_program_(other.holds_program_) {}

chore::~chore() {
  if (program_ == nullptr) {
    return;
  }
  program_->book.release(id_);
  if (holds_program_) {
    program_->holders.fetch_sub(1, std::memory_order_release);
  }
}

work_id chore::operator()() const {
  require(program_ != nullptr, "a moved-from callable was called");
  program_->book.run(id_);
  if (actors_ > 0) {
    actor(*program_, random_, may_wait_).act(actors_ - 1);
  }
  return id_;
}

}  // namespace tine::test
