// Workloads that no rule has been adjusted on. One that leads to a change moves to the other files.

#include <functional>
#include <future>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <utility>

#include "diagnosis/workload.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;
using std::size_t;

void lookups_by_call(trial& run) {
  std::vector<std::future<void>> calls;
  tine::executor& target = run.is_remedied ? tine::registry().get(tine::io) : run.pool;
  calls.reserve(run.size());
  for (size_t index = 0; index < run.size(); ++index) {
    calls.push_back(tine::async(target, [&run, index] {
      std::this_thread::sleep_for(std::chrono::microseconds(mix(index) % 100));
      run.do_item(index, 5);
    }));
  }
}

void loop_under_a_lock(trial& run) {
  std::mutex mutex;
  tine::post(run.pool, [&] {
    tine::parallel_for(0, run.size(), [&](size_t index) {
      trial::compute(run.is_remedied ? 80 : 10);
      const std::lock_guard lock(mutex);
      run.do_item(index, run.is_remedied ? 1 : 71);
    });
  });
  run.pool.wait_idle();
}

void readers_lock_each_other_out(trial& run) {
  std::shared_mutex table;
  post_each(run, run.pool, [&](size_t index) {
    std::shared_lock reading(table, std::defer_lock);
    std::unique_lock writing(table, std::defer_lock);
    run.is_remedied ? reading.lock() : writing.lock();
    run.do_item(index, 150);
  });
}

void future_for_each_cell(trial& run) {
  if (run.is_remedied) {
    tine::post(run.pool, [&] { loop_over(run, 0.1); });
    return;
  }
  std::vector<tine::future<void>> cells;
  cells.reserve(run.size());
  for (size_t index = 0; index < run.size(); ++index) {
    cells.push_back(tine::submit(run.pool, [&run, index] { run.do_item(index, 0.1); }));
  }
}

void rows_post_their_cells(trial& run) {
  constexpr size_t width = 1000;
  for (size_t row = 0; row < run.size(); row += width) {
    tine::post(run.pool, [&run, row] {
      const size_t batch = run.is_remedied ? width : 1;
      for (size_t first = row; first < row + width; first += batch) {
        tine::post(run.pool, [&run, first, batch] { run.do_items(first, first + batch, 0.05); });
      }
    });
  }
}

void lopsided_join(trial& run) {
  const size_t split = run.size() / 10;
  const auto item = [&](size_t index) { run.do_item(index, 20); };
  tine::join([&] { run.do_items(0, split, 20); },
             [&] {
               run.is_remedied ? tine::parallel_for(split, run.size(), item)
                               : run.do_items(split, run.size(), 20);
             });
}

void long_continuations(trial& run) {
  const size_t per_stage = run.size() / 3;
  tine::future<void> chain = tine::submit(run.pool, [] {});
  for (size_t first = 0; first < run.size(); first += per_stage) {
    chain = std::move(chain).then([&run, first, last = first + per_stage] {
      const auto item = [&](size_t index) { run.do_item(index, 30); };
      run.is_remedied ? tine::parallel_for(first, last, item) : run.do_items(first, last, 30);
    });
  }
  chain.get();
}

void invoke_per_triple(trial& run) {
  by_rows(run, 3, 0.6, [&](size_t first) {
    const auto item = [&](size_t index) { return [&run, index] { run.do_item(index, 0.6); }; };
    tine::parallel_invoke(item(first), item(first + 1), item(first + 2));
  });
}

void reduce_per_row(trial& run) {
  by_rows(run, 32, 0.1, [&](size_t first) {
    const auto cell = [&](size_t index) {
      run.do_item(index, 0.1);
      return 1;
    };
    static_cast<void>(
        tine::parallel_reduce(first, first + 32, 0, cell, std::plus<>(), tine::grain(4)));
  });
}

/// Passes a token on for `hops` more items.
void relay(trial& run, size_t index, size_t hops) {
  const auto pass_on = [&run, index, hops] {
    if (hops > 0) {
      relay(run, index + 1, hops - 1);
    }
  };
  request(run, run.pool, index, pass_on, 8);
}

void tokens_in_rings(trial& run) {
  constexpr size_t per_token = 40;
  run.waits.resize(run.size());
  tine::post(run.pool, [&] {
    for (size_t first = 0; first < run.size(); first += per_token) {
      relay(run, first, per_token - 1);
    }
  });
}

/// A stream whose every hundredth message also starts a short exchange.
void stream(trial& run, size_t index, size_t last) {
  constexpr size_t exchange = 5;
  if (index % 100 == 0 && index < last) {
    relay(run, index, exchange - 1);
    index += exchange;
  }
  if (index < last) {
    request(run, run.pool, index, [&run, index, last] { stream(run, index + 1, last); });
  }
}

void streams_delay_exchanges(trial& run) {
  constexpr size_t per_stream = 1000;
  run.waits.resize(run.size());
  tine::post(run.pool, [&] {
    for (size_t first = 0; first < run.size(); first += per_stream) {
      stream(run, first, first + per_stream);
    }
  });
}

void mixed_sizes(trial& run) {
  post_each(run, run.pool, [&](size_t index) { run.do_item(index, index % 50 == 0 ? 2000 : 20); });
}

void time_steps(trial& run) {
  constexpr size_t cells = 200;
  for (size_t first = 0; first < run.size(); first += cells) {
    tine::parallel_for(first, first + cells, [&](size_t index) { run.do_item(index, 3); });
  }
}

void rare_sleeps(trial& run) {
  post_each(run, run.pool, [&](size_t index) {
    std::this_thread::sleep_for(index % 200 == 0 ? 2ms : 0ms);
    run.do_item(index, 60);
  });
}

void split_unevenly(trial& run, size_t first, size_t last) {
  if (last - first <= 8) {
    run.do_items(first, last, 10);
    return;
  }
  const size_t pivot = first + 1 + mix(first ^ last) % (last - first - 1);
  tine::post(run.pool, split_unevenly, std::ref(run), first, pivot);
  tine::post(run.pool, split_unevenly, std::ref(run), pivot, last);
}

void uneven_tree(trial& run) { tine::post(run.pool, split_unevenly, std::ref(run), 0, run.size()); }

void chain_for_each_thread(trial& run) {
  constexpr size_t per_chain = 5000;
  run.waits.resize(run.size());
  for (size_t first = 0; first < run.size(); first += per_chain) {
    relay(run, first, per_chain - 1);
  }
}

void calls_of_a_few_ms(trial& run) {
  std::vector<std::future<void>> calls;
  calls.reserve(run.size());
  for (size_t index = 0; index < run.size(); ++index) {
    calls.push_back(tine::async([&run, index] { run.do_item(index, 3000); }));
  }
}

long fibonacci(int index, int cutoff) {
  if (index < 2) {
    return index;
  }
  const auto one = [=] { return fibonacci(index - 1, cutoff); };
  const auto other = [=] { return fibonacci(index - 2, cutoff); };
  const auto [left, right] = index > cutoff ? tine::join(one, other) : std::pair(one(), other());
  return left + right;
}

void compute_fibonacci(trial& run, int cutoff) {
  post_each(run, run.pool,
            [&](size_t index) { run.do_item(index, fibonacci(30, cutoff) > 0 ? 0 : 1); });
}

void invoke_for_each_pixel(trial& run) {
  tine::parallel_for(0, run.size() / 4, [&](size_t pixel) {
    const auto channel = [&](size_t at) { return [&, at] { run.do_item(4 * pixel + at, 0.02); }; };
    run.is_remedied ? run.do_items(4 * pixel, 4 * pixel + 4, 0.02)
                    : tine::parallel_invoke(channel(0), channel(1), channel(2), channel(3));
  });
}

void one_hot_key(trial& run) {
  const tine::keyed_queue<size_t> accounts(run.pool);
  run.waits.resize(run.size());
  by_timetable(run, every(500), [&](size_t index) {
    const tine::task_queue account = accounts[run.is_remedied || index % 10 == 0 ? index : 0];
    offer(run, account, index, [] { trial::occupy(400); });
  });
}

void traffic_keeps_rising(trial& run) {
  const auto gap = [&](size_t index) {
    return 600 - 500 * static_cast<double>(index) / static_cast<double>(run.size());
  };
  serve(run, run.pool, gap, run.is_remedied ? 90 : 450);
}

void traffic_swells_and_ebbs(trial& run) {
  serve(
      run, run.pool, [](size_t index) { return index / 200 % 2 == 0 ? 200 : 700; }, 300);
}

}  // namespace

std::vector<workload> held_out_workloads() {
  using enum tine::finding_kind;
  return {
      {"lookups_by_call", blocked_workers, "`tine::io`", 1000, lookups_by_call},
      {"loop_under_a_lock", blocked_workers, "a shorter hold", 300, loop_under_a_lock},
      {"readers_lock_each_other_out", blocked_workers, "a shared lock", 150,
       readers_lock_each_other_out},
      {"future_for_each_cell", tasks_too_fine, "`parallel_for`", 150'000, future_for_each_cell},
      {"rows_post_their_cells", tasks_too_fine, "batches", 400'000, rows_post_their_cells},
      {"lopsided_join", tasks_too_coarse, "`parallel_for`", 1500, lopsided_join, nullptr},
      {"long_continuations", tasks_too_coarse, "`parallel_for`", 900, long_continuations},
      {"invoke_per_triple", steal_contention, "the outer loop", 45'000, invoke_per_triple},
      {"reduce_per_row", steal_contention, "the outer loop", 256'000, reduce_per_row},
      {"tokens_in_rings", unfair_waits, "`oldest_first`", 6000, tokens_in_rings,
       in_order_if_remedied},
      {"streams_delay_exchanges", unfair_waits, "`oldest_first`", 3000, streams_delay_exchanges,
       in_order_if_remedied},
      {"fibonacci_by_joins", tasks_too_fine, "a cutoff", 12,
       [](trial& run) { compute_fibonacci(run, run.is_remedied ? 18 : 1); }},
      {"invoke_for_each_pixel", tasks_too_fine, "a cutoff", 4'000'000, invoke_for_each_pixel,
       nullptr},
      {"one_hot_key", overloaded, "more keys", 1000, one_hot_key},
      {"traffic_keeps_rising", overloaded, "cheaper tasks", 1500, traffic_keeps_rising},
      {"fibonacci_with_a_cutoff", {}, "", 24, [](trial& run) { compute_fibonacci(run, 15); }},
      {"traffic_swells_and_ebbs", {}, "", 1200, traffic_swells_and_ebbs},
      {"mixed_sizes", {}, "", 800, mixed_sizes},
      {"time_steps", {}, "", 16'000, time_steps, nullptr},
      {"rare_sleeps", {}, "", 800, rare_sleeps},
      {"uneven_tree", {}, "", 5000, uneven_tree},
      {"chain_for_each_thread", {}, "", 5000, chain_for_each_thread},
      {"calls_of_a_few_ms", {}, "", 15, calls_of_a_few_ms, nullptr},
  };
}

}  // namespace bench
