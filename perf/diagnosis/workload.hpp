#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <thread>
#include <vector>

#include <tine/tine.hpp>

#include "works/kernels.hpp"

namespace bench {

/// One run of a workload, which must do each of its items exactly once.
struct trial {
  /// Computes for about `micros` microseconds.
  static void compute(double micros) {
    constexpr double mixes_per_micro = 400;
    const volatile std::uint64_t kept =
        mix_repeatedly(1, static_cast<unsigned>(micros * mixes_per_micro));
    static_cast<void>(kept);
  }

  /// Keeps its thread busy for `micros` microseconds by the clock, however fast the CPU is.
  static void occupy(double micros) {
    const auto end =
        std::chrono::steady_clock::now() + std::chrono::duration<double, std::micro>(micros);
    while (std::chrono::steady_clock::now() < end) {
    }
  }

  void do_item(std::size_t index, double micros) {
    compute(micros);
    ++done[index];
  }

  void do_items(std::size_t first, std::size_t last, double micros) {
    for (std::size_t index = first; index < last; ++index) {
      do_item(index, micros);
    }
  }

  [[nodiscard]] std::size_t size() const { return done.size(); }

  /// Ends the interval that is diagnosed now, and not when the pool is idle.
  void take_last_snapshot() { last_snapshot = pool.stats(); }

  tine::executor& pool;
  const bool is_remedied;
  std::vector<std::uint8_t> done;
  /// For each item, if waits and not the total time are what the remedy is to shorten.
  std::vector<std::chrono::duration<double>> waits{};
  std::optional<tine::executor_stats> last_snapshot{};
};

struct workload {
  const char* name;
  std::optional<tine::finding_kind> fault;
  const char* remedy;
  std::size_t items_per_thread;
  void (*run)(trial&);  ///< The pool is then awaited.
  /// Null to run on `compute`, which the main thread's joins use.
  void (*configure)(tine::executor_options&, bool is_remedied) = [](auto&, bool) {};
  tine::executor_kind kind = tine::executor_kind::stealing;
};

std::vector<workload> faulty_workloads();
std::vector<workload> healthy_workloads();
std::vector<workload> fork_workloads();
std::vector<workload> load_workloads();
std::vector<workload> held_out_workloads();

/// Posts halves of the range down to `cutoff` items.
inline void post_halves(trial& run, std::size_t first, std::size_t last, std::size_t cutoff,
                        double micros) {
  if (last - first <= cutoff) {
    run.do_items(first, last, micros);
    return;
  }
  const std::size_t middle = (first + last) / 2;
  tine::post(run.pool, post_halves, std::ref(run), first, middle, cutoff, micros);
  tine::post(run.pool, post_halves, std::ref(run), middle, last, cutoff, micros);
}

/// The same with a future for one half.
inline void await_halves(trial& run, std::size_t first, std::size_t last, std::size_t cutoff,
                         double micros) {
  if (last - first <= cutoff) {
    run.do_items(first, last, micros);
    return;
  }
  const std::size_t middle = (first + last) / 2;
  auto upper = tine::submit(run.pool, await_halves, std::ref(run), middle, last, cutoff, micros);
  await_halves(run, first, middle, cutoff, micros);
  upper.get();
}

/// Joins halves of the range down to `cutoff` items, and calls `leaf(first, last)` for those.
inline void join_halves(std::size_t first, std::size_t last, std::size_t cutoff, const auto& leaf) {
  if (last - first <= cutoff) {
    leaf(first, last);
    return;
  }
  const std::size_t middle = (first + last) / 2;
  tine::join([&] { join_halves(first, middle, cutoff, leaf); },
             [&] { join_halves(middle, last, cutoff, leaf); });
}

/// Calls `arrive(index)` for every item, by a timetable that does not wait for the pool. The items
/// are `gap(index)` microseconds apart for each of the pool's threads.
inline void by_timetable(trial& run, auto gap, auto arrive) {
  const double threads = run.pool.stats().parallelism;
  const auto start = std::chrono::steady_clock::now();
  std::chrono::duration<double, std::micro> due{};
  for (std::size_t index = 0; index < run.size(); ++index) {
    due += std::chrono::duration<double, std::micro>(gap(index) / threads);
    std::this_thread::sleep_until(start + due);
    arrive(index);
  }
}

inline auto every(double micros) {
  return [micros](std::size_t /*index*/) { return micros; };
}

/// Posts `work()` as item `index`, and notes how long it waits. A refusal also settles the item.
inline void offer(trial& run, auto& target, std::size_t index, auto work) try {
  tine::post(target, [&run, index, work, since = std::chrono::steady_clock::now()] {
    run.waits[index] = std::chrono::steady_clock::now() - since;
    work();
    ++run.done[index];
  });
} catch (const tine::rejected_execution&) {
  ++run.done[index];
}

/// Offers every item by a timetable. Each takes `micros` microseconds.
inline void serve(trial& run, auto& target, auto gap, double micros) {
  run.waits.resize(run.size());
  by_timetable(run, gap, [&](std::size_t index) {
    offer(run, target, index, [micros] { trial::occupy(micros); });
  });
}

/// Posts `item(index)` for every item, from this thread.
inline void post_each(trial& run, tine::executor& target, auto item) {
  for (std::size_t index = 0; index < run.size(); ++index) {
    tine::post(target, item, index);
  }
  target.wait_idle();
}

inline void loop_over(trial& run, double micros, tine::grain cut = {}) {
  tine::parallel_for(
      0, run.size(), [&](std::size_t index) { run.do_item(index, micros); }, cut);
}

/// Calls `row(first)` for one row of `width` items after another, or else shares out whole rows.
inline void by_rows(trial& run, std::size_t width, double micros, auto row) {
  tine::post(run.pool, [&run, width, micros, row] {
    if (run.is_remedied) {
      loop_over(run, micros);
      return;
    }
    for (std::size_t first = 0; first < run.size(); first += width) {
      row(first);
    }
  });
}

/// Posts item `index`, notes how long it waits, and then calls `next`.
inline void request(trial& run, tine::executor& target, std::size_t index, auto next,
                    double micros = 20) {
  tine::post(target, [&run, index, next, micros, since = std::chrono::steady_clock::now()] {
    run.waits[index] = std::chrono::steady_clock::now() - since;
    run.do_item(index, micros);
    next();
  });
}

/// Posts the items `index`, `index + stride` and so on, each when the one before ends.
inline void converse(trial& run, std::size_t index, std::size_t stride) {
  if (index < run.size()) {
    request(run, run.pool, index, [&run, index, stride] { converse(run, index + stride, stride); });
  }
}

inline void busy_actors(trial& run) {
  run.waits.resize(run.size());
  tine::post(run.pool, [&] {
    const std::size_t actors = run.size() / 250;
    for (std::size_t actor = 0; actor < actors; ++actor) {
      converse(run, actor, actors);
    }
  });
}

inline void in_order_if_remedied(tine::executor_options& options, bool is_remedied) {
  if (is_remedied) {
    options.local_order = tine::local_order::oldest_first;
  }
}

}  // namespace bench
