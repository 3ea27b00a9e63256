// Workloads that bring an executor more than it can do, and healthy ones that make it queue too.

#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>
#include <semaphore>
#include <thread>
#include <vector>

#include "diagnosis/workload.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;
using std::size_t;

/// Gaps as between independent clients.
auto at_random(double mean_micros) {
  return
      [mean_micros](size_t index) { return -mean_micros * std::log(1 - random_fraction(index)); };
}

/// `size` items at once, as often as makes up the mean gap.
auto in_waves(size_t size, double mean_micros) {
  return
      [=](size_t index) { return index % size == 0 ? static_cast<double>(size) * mean_micros : 0; };
}

/// What a task costs that is to be twice too much for gaps of 200 us, or else half.
double twice_too_much(const trial& run) { return run.is_remedied ? 100 : 400; }

void short_queue(tine::executor_options& options, bool /*is_remedied*/) {
  options.queue_capacity = 32 * *options.threads;
}

void short_queue_if_remedied(tine::executor_options& options, bool is_remedied) {
  if (is_remedied) {
    short_queue(options, is_remedied);
  }
}

void as_it_is(tine::executor_options& /*options*/, bool /*is_remedied*/) {}

void steady_excess(trial& run) { serve(run, run.pool, every(200), twice_too_much(run)); }

void excess_seen_midway(trial& run) {
  steady_excess(run);
  run.take_last_snapshot();
}

void random_excess(trial& run) { serve(run, run.pool, at_random(200), 300); }

void waves_pile_up(trial& run) {
  serve(run, run.pool, in_waves(run.size() / 12, 200), twice_too_much(run));
}

void excess_from_a_listener(trial& run) {
  tine::async(run.pool, [&] { tine::managed_block([&] { steady_excess(run); }); }).get();
}

void serve_with_deadlines(trial& run, auto& target) {
  run.waits.resize(run.size());
  std::vector<tine::future<void>> replies;
  by_timetable(run, every(200), [&](size_t index) {
    const auto since = std::chrono::steady_clock::now();
    run.done[index] = 1;
    replies.push_back(tine::submit_with_deadline(target, since + 10ms, [&run, index, since] {
      run.waits[index] = std::chrono::steady_clock::now() - since;
      trial::occupy(twice_too_much(run));
    }));
  });
  for (tine::future<void>& reply : replies) {
    try {
      reply.get();
    } catch (const tine::deadline_exceeded&) {  // The excess.
    }
  }
}

void deadlines_pass(trial& run) { serve_with_deadlines(run, run.pool); }

void deadlines_pass_in_a_queue(trial& run) {
  const tine::task_queue queue(run.pool);
  serve_with_deadlines(run, queue);
}

void sleepers_fall_behind(trial& run) {
  run.waits.resize(run.size());
  const double gap = run.is_remedied ? 8000 : 1000;  // The same rate, for eight times the threads.
  by_timetable(run, every(gap), [&](size_t index) {
    offer(run, run.pool, index, [] { std::this_thread::sleep_for(2ms); });
  });
}

/// A queue that lets half of the pool's threads work, or else all of them.
void serve_through_a_limit(trial& run, std::optional<std::int64_t> capacity) {
  const int threads = run.pool.stats().parallelism;
  tine::queue_options options;
  options.limit = run.is_remedied ? threads : threads / 2;
  options.capacity = capacity;
  const tine::task_queue queue(run.pool, options);
  serve(run, queue, every(200), 150);
}

void excess_behind_a_queue(trial& run) {
  const tine::task_queue queue(run.pool);
  serve(run, queue, every(200), twice_too_much(run));
}

void post_batch(trial& run, auto& target, double micros) {
  for (size_t index = 0; index < run.size(); ++index) {
    tine::post(target, [&run, index, micros] { run.do_item(index, micros); });
  }
}

void batch_seen_midway(trial& run) {
  post_batch(run, run.pool, 200);
  std::this_thread::sleep_for(200ms);
  run.take_last_snapshot();
}

void batch_in_a_queue(trial& run) {
  const tine::task_queue queue(run.pool);
  post_batch(run, queue, 200);
}

void burst_amid_traffic(trial& run) {
  const auto gap = [&](size_t index) { return index / (run.size() / 4) == 2 ? 0 : 200; };
  serve(run, run.pool, gap, 120);
  run.take_last_snapshot();
}

/// A standing queue: each client sends its next request when it has its answer.
void clients_wait_for_answers(trial& run) {
  std::counting_semaphore<> clients(static_cast<std::ptrdiff_t>(run.size() / 10));
  for (size_t index = 0; index < run.size(); ++index) {
    clients.acquire();
    tine::post(run.pool, [&, index] {
      run.do_item(index, 200);
      clients.release();
    });
  }
  run.take_last_snapshot();
  run.pool.wait_idle();
}

void queue_keeps_up(trial& run) {
  const tine::task_queue queue(run.pool);
  serve(run, queue, at_random(200), 130);
}

void bursts_overflow_a_queue(trial& run) {
  tine::queue_options options;
  options.capacity = 16;
  const tine::task_queue queue(run.pool, options);
  serve(run, queue, in_waves(run.size() / 10, 200), 50);
}

}  // namespace

std::vector<workload> load_workloads() {
  using enum tine::finding_kind;
  using enum tine::executor_kind;
  const char* cheaper = "cheaper tasks";
  return {
      {"steady_excess", overloaded, cheaper, 2000, steady_excess},
      {"excess_seen_midway", overloaded, cheaper, 2000, excess_seen_midway},
      {"excess_on_fifo", overloaded, cheaper, 2000, steady_excess, as_it_is, fifo},
      {"excess_on_blocking", overloaded, cheaper, 2000, steady_excess, as_it_is, blocking},
      {"refusals", overloaded, cheaper, 2000, steady_excess, short_queue},
      {"refusals_on_fifo", overloaded, cheaper, 2000, steady_excess, short_queue, fifo},
      {"refusals_on_blocking", overloaded, cheaper, 2000, steady_excess, short_queue, blocking},
      {"random_excess", overloaded, "`queue_capacity`", 2000, random_excess,
       short_queue_if_remedied},
      {"waves_pile_up", overloaded, cheaper, 2400, waves_pile_up},
      {"excess_from_a_listener", overloaded, cheaper, 2000, excess_from_a_listener, as_it_is, fifo},
      {"deadlines_pass", overloaded, cheaper, 2000, deadlines_pass},
      {"deadlines_pass_in_a_queue", overloaded, cheaper, 2000, deadlines_pass_in_a_queue},
      {"limit_too_low", overloaded, "a higher `limit`", 2000,
       [](trial& run) { serve_through_a_limit(run, std::nullopt); }},
      {"task_queue_refuses", overloaded, "a higher `limit`", 2000,
       [](trial& run) { serve_through_a_limit(run, 64); }},
      {"excess_behind_a_queue", overloaded, cheaper, 2000, excess_behind_a_queue},
      {"sleepers_fall_behind", blocked_workers, "`max_threads`", 400, sleepers_fall_behind,
       [](tine::executor_options& options, bool is_remedied) {
         options.max_threads = *options.threads * (is_remedied ? 8 : 1);
       },
       blocking},
      {"batch_worked_off", {}, "", 2000, [](trial& run) { post_batch(run, run.pool, 200); }},
      {"batch_seen_midway", {}, "", 2000, batch_seen_midway},
      {"batch_on_fifo", {}, "", 2000, batch_seen_midway, as_it_is, fifo},
      {"batch_on_blocking", {}, "", 2000, batch_seen_midway, as_it_is, blocking},
      {"batch_in_a_queue", {}, "", 2000, batch_in_a_queue},
      {"batch_that_takes_long_to_post",
       {},
       "",
       500'000,
       [](trial& run) { post_batch(run, run.pool, 2); }},
      {"batch_held_back",
       {},
       "",
       2000,
       [](trial& run) { post_batch(run, run.pool, 200); },
       [](tine::executor_options& options, bool is_remedied) {
         short_queue(options, is_remedied);
         options.when_full = tine::when_full::block;
       }},
      {"tree_on_fifo",
       {},
       "",
       100'000,
       [](trial& run) { post_halves(run, 0, run.size(), 1, 4); },
       as_it_is,
       fifo},
      {"busy_and_keeping_up",
       {},
       "",
       2000,
       [](trial& run) { serve(run, run.pool, at_random(200), 150); }},
      {"clients_wait_for_answers", {}, "", 2000, clients_wait_for_answers},
      {"burst_amid_traffic", {}, "", 2400, burst_amid_traffic},
      {"waves_worked_off",
       {},
       "",
       2400,
       [](trial& run) { serve(run, run.pool, in_waves(run.size() / 12, 200), 130); }},
      {"bursts_overflow",
       {},
       "",
       2000,
       [](trial& run) { serve(run, run.pool, in_waves(run.size() / 10, 200), 50); },
       short_queue},
      {"queue_keeps_up", {}, "", 2000, queue_keeps_up},
      {"bursts_overflow_a_queue", {}, "", 2000, bursts_overflow_a_queue},
  };
}

}  // namespace bench
