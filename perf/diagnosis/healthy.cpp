// Workloads that should raise no finding.

#include <algorithm>
#include <future>
#include <mutex>
#include <random>
#include <thread>

#include "diagnosis/workload.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;
using std::size_t;

void recursive_joins(trial& run) {
  tine::post(run.pool, [&] {
    join_halves(0, run.size(), 4,
                [&](size_t first, size_t last) { run.do_items(first, last, 0.5); });
  });
}

void post_work(trial& run, double micros) {
  post_each(run, run.pool, [&run, micros](size_t index) { run.do_item(index, micros); });
}

void light_traffic(trial& run) {
  for (size_t index = 0; index < run.size(); ++index) {
    tine::post(run.pool, [&run, index] { run.do_item(index, 300); });
    std::this_thread::sleep_for(1ms);
  }
}

void announced_blocking(trial& run) {
  post_each(run, run.pool, [&](size_t index) {
    tine::managed_block([] { std::this_thread::sleep_for(1ms); });
    run.do_item(index, 300);
  });
}

void lone_sleeper(trial& run) {
  tine::post(run.pool, [] { std::this_thread::sleep_for(60ms); });
}

void posted_tree(trial& run) {
  tine::post(run.pool, post_halves, std::ref(run), 0, run.size(), 1, 50);
}

void future_tree(trial& run) {
  tine::post(run.pool, await_halves, std::ref(run), 0, run.size(), 1, 50);
}

/// Every other item is stolen, but a plain loop over them is no faster.
void dispatcher_keeps_up(trial& run) {
  tine::post(run.pool, [&] {
    for (size_t first = 0; first < run.size(); first += 2) {
      run.do_item(first, 1.5);
      tine::post(run.pool, [&run, first] { run.do_item(first + 1, 1.5); });
    }
  });
}

void service_loop(trial& run) {
  std::promise<void> stop;
  const auto loop = tine::async([stopped = stop.get_future()] {
    while (stopped.wait_for(10ms) == std::future_status::timeout) {
    }
  });
  std::vector<tine::future<void>> requests;
  requests.reserve(run.size());
  for (size_t index = 0; index < run.size(); ++index) {
    requests.push_back(tine::submit([&run, index] { run.do_item(index, 200); }));
  }
  for (tine::future<void>& request : requests) {
    request.get();
  }
  stop.set_value();
}

void listener_posts_requests(trial& run) {
  tine::async([&] {
    for (size_t index = 0; index < run.size(); ++index) {
      std::this_thread::sleep_for(2ms);
      tine::post([&run, index] { run.do_item(index, 400); });
    }
  }).get();
}

void sort_from_main(trial& /*run*/) {
  std::vector<std::uint32_t> values(1'000'000);
  std::generate(values.begin(), values.end(), std::mt19937());
  tine::parallel_sort(values);
}

void brief_locks(trial& run) {
  std::mutex mutex;
  post_each(run, run.pool, [&](size_t index) {
    trial::compute(50);
    const std::lock_guard lock(mutex);
    run.do_item(index, 1);
  });
}

void bursts(trial& run) {
  for (size_t index = 0; index < run.size(); ++index) {
    tine::post(run.pool, [&run, index] { run.do_item(index, 15); });
    if (index % 200 == 199) {
      std::this_thread::sleep_for(5ms);
    }
  }
}

void read_then_compute(trial& run) {
  post_each(run, tine::registry().get(tine::io), [&](size_t index) {
    std::this_thread::sleep_for(2ms);
    tine::post(run.pool, [&run, index] { run.do_item(index, 400); });
  });
}

void requests_that_fan_out(trial& run) {
  for (size_t first = 0; first < run.size(); first += 50) {
    tine::post(run.pool, [&run, first] {
      for (size_t index = first; index < first + 50; ++index) {
        tine::post(run.pool, [&run, index] { run.do_item(index, 30); });
      }
    });
  }
}

void one_batch_from_a_task(trial& run) {
  tine::post(run.pool, [&] {
    for (size_t index = 0; index < run.size(); ++index) {
      tine::post(run.pool, [&run, index] { run.do_item(index, 40); });
    }
  });
}

void sleepers_in_turn(trial& run) {
  for (size_t index = 0; index < run.size(); ++index) {
    tine::submit(run.pool, [&run, index] {
      std::this_thread::sleep_for(5ms);
      run.do_item(index, 10);
    }).get();
  }
}

void tiny_tasks_in_batches(trial& run) {
  constexpr size_t batch = 500;
  for (size_t first = 0; first < run.size(); first += batch) {
    tine::post(run.pool, [&run, first] { run.do_items(first, first + batch, 0.02); });
  }
}

void tiny_tasks_now_and_then(trial& run) {
  by_timetable(run, every(400), [&](size_t index) {
    tine::post(run.pool, [&run, index] { run.do_item(index, 0.02); });
  });
}

void long_tasks_now_and_then(trial& run) {
  for (size_t index = 0; index < 2; ++index) {
    tine::submit(run.pool, [] { trial::compute(25'000); }).get();
    std::this_thread::sleep_for(40ms);
  }
}

void long_task_that_divides(trial& run) {
  tine::post(run.pool, [&] { loop_over(run, 20); });
}

void wide_inner_loops(trial& run) {
  constexpr size_t width = 2000;
  by_rows(run, width, 0.5, [&](size_t first) {
    tine::parallel_for(first, first + width, [&](size_t index) { run.do_item(index, 0.5); });
  });
}

void large_joins_in_turn(trial& run) {
  by_rows(run, 2, 200, [&](size_t first) {
    tine::join([&] { run.do_item(first, 200); }, [&] { run.do_item(first + 1, 200); });
  });
}

}  // namespace

std::vector<workload> healthy_workloads() {
  return {
      {"idle", {}, "", 0, [](trial&) { std::this_thread::sleep_for(30ms); }},
      {"loop_from_main", {}, "", 80'000, [](trial& run) { loop_over(run, 1); }, nullptr},
      {"recursive_joins", {}, "", 160'000, recursive_joins},
      {"backlog", {}, "", 1600, [](trial& run) { post_work(run, 50); }},
      {"long_task_each", {}, "", 1, [](trial& run) { post_work(run, 80'000); }},
      {"light_traffic", {}, "", 30, light_traffic},
      {"announced_blocking", {}, "", 200, announced_blocking},
      {"lone_sleeper", {}, "", 0, lone_sleeper},
      {"posted_tree", {}, "", 1600, posted_tree},
      {"future_tree", {}, "", 1600, future_tree},
      {"dispatcher_keeps_up", {}, "", 20'000, dispatcher_keeps_up},
      {"service_loop", {}, "", 300, service_loop, nullptr},
      {"listener_posts_requests", {}, "", 20, listener_posts_requests, nullptr},
      {"sort_from_main", {}, "", 0, sort_from_main, nullptr},
      {"brief_locks", {}, "", 1000, brief_locks},
      {"bursts", {}, "", 1000, bursts},
      {"read_then_compute", {}, "", 100, read_then_compute},
      {"requests_that_fan_out", {}, "", 1500, requests_that_fan_out},
      {"one_batch_from_a_task", {}, "", 1200, one_batch_from_a_task},
      {"sleepers_in_turn", {}, "", 5, sleepers_in_turn},
      {"small_tasks", {}, "", 20'000, [](trial& run) { post_work(run, 4); }},
      {"tiny_tasks_in_batches", {}, "", 6'000'000, tiny_tasks_in_batches},
      {"tiny_tasks_now_and_then", {}, "", 200, tiny_tasks_now_and_then},
      {"long_tasks_now_and_then", {}, "", 0, long_tasks_now_and_then},
      {"long_task_that_divides", {}, "", 3000, long_task_that_divides},
      {"wide_inner_loops", {}, "", 120'000, wide_inner_loops},
      {"large_joins_in_turn", {}, "", 300, large_joins_in_turn},
      {"actors_in_order",
       {},
       "",
       4000,
       busy_actors,
       [](tine::executor_options& options, bool) { in_order_if_remedied(options, true); }},
  };
}

}  // namespace bench
