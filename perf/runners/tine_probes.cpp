// Measurements of tine alone. They have a program of their own because it counts allocations.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <latch>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "harness/process.hpp"
#include "runners/tine_peer.hpp"
#include "works/fork_join.hpp"
#include "works/submissions.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

std::atomic<std::uint64_t> allocations{0};

[[gnu::noinline]] void* counted_allocation(std::size_t size, std::size_t alignment) {
  ++allocations;
  void* memory = std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
  if (memory == nullptr) {
    throw std::bad_alloc();
  }
  return memory;
}

/// False if `holds` stayed false for `patience`.
bool await_condition(clock::duration patience, const auto& holds) {
  for (const auto deadline = clock::now() + patience; !holds(); std::this_thread::sleep_for(5ms)) {
    if (clock::now() > deadline) {
      return false;
    }
  }
  return true;
}

/// The control for the claim that a fork writes no shared cache line: these forks write one.
struct line_sharing_peer : tine_peer {
  using tine_peer::tine_peer;

  static std::uint64_t add_both(const auto& left, const auto& right) {
    ++forks;
    return tine_peer::add_both(left, right);
  }

  alignas(128) static inline std::atomic<std::uint64_t> forks{0};
};

sample idle_blocks(settings given) {
  const std::uint64_t started = tine_peer::enter([] { return tine_peer::stats().started_threads; });
  sample result = tine_peer::enter([&] {
    return timed_per_unit(given.size, [&] {
      std::uint64_t sum = 0;
      for (std::size_t index = 0; index < given.size; ++index) {
        sum += tine::managed_block([index] { return index; });
      }
      return sum;
    })();
  });
  result.metrics["started_threads"] =
      static_cast<double>(tine_peer::stats().started_threads - started);
  return result;
}

/// Counts over a whole fib(size), after a first one has started the threads.
sample join_allocations(settings given) {
  return tine_peer::enter([&] {
    fib<tine_peer>(given.size);
    const std::uint64_t before_control = allocations;
    ::operator delete(::operator new(1));
    if (allocations == before_control) {
      throw std::runtime_error("allocations are not being counted");
    }
    const double resident_before = resident_bytes();
    const std::uint64_t before = allocations;
    const std::uint64_t result = fib<tine_peer>(given.size);
    const auto made = static_cast<double>(allocations - before);
    const double growth = resident_bytes() - resident_before;
    return sample{result, {{"allocations", made}, {"growth_bytes", growth}}};
  });
}

/// Holds `count` of a pool's threads in managed_block for as long as it lives.
class blocked_threads {
 public:
  blocked_threads(tine::executor& pool, std::ptrdiff_t count) : pool_(pool), arrived_(count) {
    for (std::ptrdiff_t posted = 0; posted < count; ++posted) {
      tine::post(pool, [this] {
        tine::managed_block([this] {
          arrived_.count_down();
          released_.wait();
        });
      });
    }
    arrived_.wait();
  }

  blocked_threads(const blocked_threads&) = delete;
  blocked_threads& operator=(const blocked_threads&) = delete;

  ~blocked_threads() {
    released_.count_down();
    pool_.wait_idle();
  }

 private:
  tine::executor& pool_;
  std::latch arrived_;
  std::latch released_{1};
};

/// Queues tasks of one word behind blocked workers, then lets them run. What the process still
/// holds is read once it is under 1% of the burst, or after 3 s.
sample queue_memory(settings given) {
  tine::work_stealing_pool pool(capped_at(given.threads));
  double before = 0;
  double burst = 0;
  {
    const blocked_threads workers(pool, given.threads);
    before = resident_bytes();
    for (std::size_t index = 0; index < given.size; ++index) {
      tine::post(pool, [index] { tally::record(index); });
    }
    burst = resident_bytes() - before;
  }
  const auto kept_share = [&] { return (resident_bytes() - before) / burst; };
  await_condition(3s, [&] { return kept_share() < 0.01; });
  return {tally::await(given.size),
          {{"task_bytes", burst / static_cast<double>(given.size)}, {"kept_share", kept_share()}}};
}

/// Returns `value` by way of a fork that another worker has to find and steal.
std::uint64_t through_a_thief(std::uint64_t value) {
  std::atomic<bool> stolen{false};
  const auto await_thief = [&] {
    while (!stolen) {
      std::this_thread::yield();
    }
  };
  const auto steal = [&] {
    stolen = true;
    return value;
  };
  return tine::join(await_thief, steal).second;
}

template <std::ptrdiff_t Spares>
sampler searches(settings given) {
  const tine_peer peer(std::max(given.threads, 2));
  const auto spares =
      std::make_shared<blocked_threads>(tine::registry().get(tine::compute), Spares);
  return timed({[spares, steals = given.size] {
    return tine_peer::enter([steals] {
      std::uint64_t sum = 0;
      for (std::size_t index = 0; index < steals; ++index) {
        sum += through_a_thief(index);
      }
      return sum;
    });
  }});
}

/// Each of the threads arms and cancels `size` timers on one executor, so the time stays the same
/// unless they get in each other's way.
sampler cancelled_timers(settings given) {
  const tine_peer peer(given.threads);
  const auto arm_and_cancel = [timers = given.size] {
    std::uint64_t sum = 0;
    for (std::size_t index = 0; index < timers; ++index) {
      sum += tine::post_after(tine::compute, 1h, [] {}).cancel() ? index : 0;
    }
    return sum;
  };
  return timed({[arm_and_cancel, threads = static_cast<std::size_t>(given.threads)] {
    std::vector<std::uint64_t> sums(threads);
    std::vector<std::jthread> users;
    users.reserve(threads);
    for (std::uint64_t& sum : sums) {
      users.emplace_back([&] { sum = arm_and_cancel(); });
    }
    users.clear();
    return std::ranges::min(sums);
  }});
}

/// Watches for longer than the keep-alive, so that a wake-up with that period would be seen.
sample idle_wakeups(settings given) {
  tine_peer peer(given.threads);
  const std::uint64_t sum = call_then_get(peer, 0, given.size, sleep_100_ms);
  if (!await_condition(10s, [&] { return tine_peer::stats().threads <= given.threads; })) {
    throw std::runtime_error("the spare threads did not retire within 10 s");
  }
  std::this_thread::sleep_for(500ms);
  const std::int64_t before = switches_of_other_threads();
  std::this_thread::sleep_for(3s);
  return {sum, {{"wakeups", static_cast<double>(switches_of_other_threads() - before)}}};
}

template <sample (*Probe)(settings)>
sampler probing(settings given) {
  const tine_peer peer(given.threads);
  return [given] { return Probe(given); };
}

}  // namespace

catalog runner_catalog() {
  return {
      {"fib_sharing_a_line", rooted<line_sharing_peer>(fib<line_sharing_peer>)},
      {"managed_block", probing<idle_blocks>},
      {"join_allocations", probing<join_allocations>},
      {"queue_memory", probing<queue_memory>},
      {"idle_wakeups", probing<idle_wakeups>},
      {"cancelled_timers", cancelled_timers},
      {"search_without_spares", searches<0>},
      {"search_beside_spares", searches<4'000>},
  };
}

std::string runner_version() { return BENCH_TINE; }

}  // namespace bench

void* operator new(std::size_t size) {
  return bench::counted_allocation(size, alignof(std::max_align_t));
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  return bench::counted_allocation(size, static_cast<std::size_t>(alignment));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
