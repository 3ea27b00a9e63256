// Workloads that are each built to have one fault, and the same with its remedy.

#include <algorithm>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

#include "diagnosis/workload.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;
using std::size_t;

void short_sleeps(trial& run) {
  post_each(run, run.is_remedied ? tine::registry().get(tine::io) : run.pool, [&](size_t index) {
    std::this_thread::sleep_for(100us);
    run.do_item(index, 2);
  });
}

void lock_convoy(trial& run) {
  std::mutex mutex;
  post_each(run, run.pool, [&](size_t index) {
    trial::compute(run.is_remedied ? 200 : 0);
    const std::lock_guard lock(mutex);
    run.do_item(index, run.is_remedied ? 1 : 201);
  });
}

void foreign_futures(trial& run) {
  post_each(run, run.pool, [&](size_t index) {
    auto reply = std::async(std::launch::async, [] { std::this_thread::sleep_for(3ms); });
    run.is_remedied ? tine::managed_block([&] { reply.get(); }) : reply.get();
    run.do_item(index, 50);
  });
}

void no_spares(trial& run) {
  post_each(run, run.pool, [&](size_t index) {
    tine::managed_block([] { std::this_thread::sleep_for(2ms); });
    run.do_item(index, 20);
  });
}

void sleeping_loop(trial& run) {
  const auto item = [&](size_t index) {
    std::this_thread::sleep_for(200us);
    run.do_item(index, 5);
  };
  run.is_remedied ? post_each(run, tine::registry().get(tine::io), item)
                  : tine::parallel_for(0, run.size(), item);
}

void writes_under_a_lock(trial& run) {
  std::mutex mutex;
  post_each(run, run.pool, [&](size_t index) {
    const auto write = [] { std::this_thread::sleep_for(100us); };
    run.do_item(index, 50);
    std::unique_lock lock(mutex);
    if (run.is_remedied) {
      lock.unlock();
    }
    run.is_remedied ? tine::managed_block(write) : write();
  });
}

void post_per_item(trial& run) {
  const size_t batch = run.is_remedied ? 5000 : 1;
  for (size_t first = 0; first < run.size(); first += batch) {
    tine::post(run.pool, [&run, first, batch] { run.do_items(first, first + batch, 0.02); });
  }
}

void tree_to_the_leaves(trial& run) {
  tine::post(run.pool, [&] { post_halves(run, 0, run.size(), run.is_remedied ? 5000 : 1, 0.02); });
}

void future_per_item(trial& run) {
  tine::post(run.pool, [&] {
    run.is_remedied ? loop_over(run, 0.05) : await_halves(run, 0, run.size(), 1, 0.05);
  });
}

void call_per_item(trial& run) {
  const size_t batch = run.is_remedied ? 2000 : 1;
  std::vector<std::future<void>> calls;
  for (size_t first = 0; first < run.size(); first += batch) {
    calls.push_back(tine::async([&run, first, batch] { run.do_items(first, first + batch, 0.1); }));
  }
}

void step_on(trial& run, size_t first, size_t last) {
  const size_t next = first + (run.is_remedied ? 500 : 1);
  run.do_items(first, next, 0.05);
  if (next < last) {
    tine::post(run.pool, step_on, std::ref(run), next, last);
  }
}

void task_per_step(trial& run) {
  constexpr size_t per_chain = 400'000;
  for (size_t first = 0; first < run.size(); first += per_chain) {
    tine::post(run.pool, step_on, std::ref(run), first, first + per_chain);
  }
}

void one_long_task(trial& run) {
  tine::post(run.pool,
             [&] { run.is_remedied ? loop_over(run, 20) : run.do_items(0, run.size(), 20); });
}

void grain_hides_skew(trial& run) {
  tine::parallel_for(
      0, run.size(), [&](size_t index) { run.do_item(index, index < run.size() / 4 ? 100 : 2); },
      run.is_remedied ? tine::grain() : tine::grain(run.size() / 2));
}

void stragglers(trial& run) {
  constexpr size_t phases = 4;
  const size_t per_phase = run.size() / phases;
  for (size_t first = 0; first < run.size(); first += per_phase) {
    tine::post(run.pool, [&run, first] {
      const auto slice = [](int /*index*/) { trial::compute(250); };
      run.is_remedied ? tine::parallel_for(0, 100, slice) : trial::compute(100 * 250);
      run.do_item(first, 0);
    });
    for (size_t index = first + 1; index < first + per_phase; ++index) {
      tine::post(run.pool, [&run, index] { run.do_item(index, 100); });
    }
    run.pool.wait_idle();
  }
}

void serial_first_stage(trial& run) {
  tine::post(run.pool, [&] {
    const size_t split = run.size() * 4 / 5;
    const auto item = [&](size_t index) { run.do_item(index, 25); };
    run.is_remedied ? tine::parallel_for(0, split, item) : run.do_items(0, split, 25);
    tine::parallel_for(split, run.size(), item);
  });
}

void one_large_file(trial& run) {
  const size_t large = run.size() * 9 / 10;
  const size_t piece = run.is_remedied ? 20 : large;
  std::vector<std::future<void>> calls;
  for (size_t first = 0; first < run.size(); first += first < large ? piece : 2) {
    const size_t last = first + (first < large ? piece : 2);
    calls.push_back(tine::async([&run, first, last] { run.do_items(first, last, 30); }));
  }
}

void tiny_joins(trial& run) {
  by_rows(run, 2, 1, [&](size_t first) {
    tine::join([&] { run.do_item(first, 1); }, [&] { run.do_item(first + 1, 1); });
  });
}

void parallel_inner_loop(trial& run) {
  by_rows(run, 16, 0.25, [&](size_t first) {
    tine::parallel_for(
        first, first + 16, [&](size_t index) { run.do_item(index, 0.25); }, tine::grain(2));
  });
}

void one_dispatcher(trial& run) {
  constexpr size_t width = 1000;
  by_rows(run, width, 0.4, [&](size_t first) {
    tine::task_group helpers;
    for (size_t index = first; index < first + width; index += 2) {
      run.do_item(index, 0.4);
      helpers.fork([&run, index] { run.do_item(index + 1, 0.4); });
    }
    helpers.join();
  });
}

void group_per_step(trial& run) {
  by_rows(run, 4, 0.5, [&](size_t first) {
    tine::task_group group;
    for (size_t index = first; index < first + 4; ++index) {
      group.fork([&run, index] { run.do_item(index, 0.5); });
    }
    group.join();
  });
}

void future_per_pair(trial& run) {
  by_rows(run, 2, 0.8, [&](size_t first) {
    tine::future<void> second = tine::submit(run.pool, [&] { run.do_item(first + 1, 0.8); });
    run.do_item(first, 0.8);
    second.get();
  });
}

void small_loops_from_main(trial& run) {
  const size_t width = run.is_remedied ? run.size() : 8;
  for (size_t first = 0; first < run.size(); first += width) {
    tine::parallel_for(
        first, first + width, [&](size_t index) { run.do_item(index, 0.5); },
        run.is_remedied ? tine::grain() : tine::grain(1));
  }
}

/// A pump that posts itself again, and a side request at every fourth turn.
void pump(trial& run, size_t first, size_t last) {
  const size_t own = first + (first % 5 == 0 ? 1 : 0);
  if (own != first) {
    request(run, run.pool, first, [] {});
  }
  request(run, run.pool, own, [&run, own, last] {
    if (own + 1 < last) {
      pump(run, own + 1, last);
    }
  });
}

void pumps_starve_requests(trial& run) {
  constexpr size_t per_pump = 4000;
  run.waits.resize(run.size());
  for (size_t first = 0; first < run.size(); first += per_pump) {
    tine::post(run.pool, pump, std::ref(run), first, first + per_pump);
  }
}

/// Each request brings in the next, and one in twenty brings in two.
void admit(trial& run, tine::executor& target, std::atomic<size_t>& arrived) {
  if (const size_t index = arrived++; index < run.size()) {
    request(run, target, index, [&, index] {
      for (int left = mix(index) % 20 == 0 ? 2 : 1; left > 0; --left) {
        admit(run, target, arrived);
      }
    });
  }
}

void slight_overload(trial& run) {
  run.waits.resize(run.size());
  tine::executor& target = run.is_remedied ? tine::registry().get(tine::latency) : run.pool;
  std::atomic<size_t> arrived{0};
  admit(run, target, arrived);
  target.wait_idle();
}

/// Each session has its own length and its own size of message.
void session(trial& run, size_t index, size_t last) {
  if (index < last) {
    request(
        run, run.pool, index, [&run, index, last] { session(run, index + 1, last); },
        10 + static_cast<double>(mix(last) % 60));
  }
}

void uneven_sessions(trial& run) {
  run.waits.resize(run.size());
  tine::post(run.pool, [&] {
    for (size_t first = 0; first < run.size();) {
      const size_t last = std::min(first + 20 + mix(first) % 80, run.size());
      session(run, std::exchange(first, last), last);
    }
  });
}

}  // namespace

std::vector<workload> faulty_workloads() {
  using enum tine::finding_kind;
  return {
      {"short_sleeps", blocked_workers, "`tine::io`", 1000, short_sleeps},
      {"lock_convoy", blocked_workers, "a shorter hold", 200, lock_convoy},
      {"foreign_futures", blocked_workers, "`managed_block`", 25, foreign_futures,
       [](tine::executor_options& options, bool) { options.rescue_blocked = false; }},
      {"no_spares", blocked_workers, "`max_threads`", 40, no_spares,
       [](tine::executor_options& options, bool is_remedied) {
         options.max_threads = *options.threads * (is_remedied ? 32 : 1);
       }},
      {"sleeping_loop", blocked_workers, "`tine::io`", 2000, sleeping_loop, nullptr},
      {"writes_under_a_lock", blocked_workers, "a shorter hold", 200, writes_under_a_lock},
      {"post_per_item", tasks_too_fine, "batches", 500'000, post_per_item},
      {"tree_to_the_leaves", tasks_too_fine, "a cutoff", 500'000, tree_to_the_leaves},
      {"future_per_item", tasks_too_fine, "`parallel_for`", 500'000, future_per_item},
      {"call_per_item", tasks_too_fine, "batches", 100'000, call_per_item, nullptr},
      {"task_per_step", tasks_too_fine, "batches", 400'000, task_per_step},
      {"one_long_task", tasks_too_coarse, "`parallel_for`", 2000, one_long_task},
      {"grain_hides_skew", tasks_too_coarse, "no `grain`", 1600, grain_hides_skew, nullptr},
      {"stragglers", tasks_too_coarse, "dividing the long task", 40, stragglers},
      {"serial_first_stage", tasks_too_coarse, "`parallel_for`", 1500, serial_first_stage},
      {"one_large_file", tasks_too_coarse, "dividing the long task", 1000, one_large_file, nullptr},
      {"tiny_joins", steal_contention, "the outer loop", 40'000, tiny_joins},
      {"parallel_inner_loop", steal_contention, "the outer loop", 160'000, parallel_inner_loop},
      {"one_dispatcher", steal_contention, "`parallel_for`", 100'000, one_dispatcher},
      {"group_per_step", steal_contention, "the outer loop", 60'000, group_per_step},
      {"future_per_pair", steal_contention, "the outer loop", 30'000, future_per_pair},
      {"small_loops_from_main", steal_contention, "the outer loop", 40'000, small_loops_from_main,
       nullptr},
      {"busy_actors", unfair_waits, "`oldest_first`", 4000, busy_actors, in_order_if_remedied},
      {"pumps_starve_requests", unfair_waits, "`oldest_first`", 4000, pumps_starve_requests,
       in_order_if_remedied},
      {"slight_overload", unfair_waits, "`tine::latency`", 4000, slight_overload},
      {"uneven_sessions", unfair_waits, "`oldest_first`", 1500, uneven_sessions,
       in_order_if_remedied},
  };
}

}  // namespace bench
