#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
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

  tine::executor& pool;
  const bool is_remedied;
  std::vector<std::uint8_t> done;
  /// For each item, if waits and not the total time are what the remedy is to shorten.
  std::vector<std::chrono::duration<double>> waits{};
};

struct workload {
  const char* name;
  std::optional<tine::finding_kind> fault;
  const char* remedy;
  std::size_t items_per_thread;
  void (*run)(trial&);  ///< The pool is then awaited.
  /// Null to run on `compute`, which the main thread's joins use.
  void (*configure)(tine::executor_options&, bool is_remedied) = [](auto&, bool) {};
};

std::vector<workload> faulty_workloads();
std::vector<workload> healthy_workloads();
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

inline void in_order_if_remedied(tine::executor_options& options, bool is_remedied) {
  if (is_remedied) {
    options.local_order = tine::local_order::oldest_first;
  }
}

}  // namespace bench
