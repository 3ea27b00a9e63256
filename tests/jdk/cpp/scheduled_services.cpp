// The ScheduledExecutorService interface, on both implementations. Every pool has one thread.

#include <chrono>

#include "scenario.hpp"

namespace tine::compat::scenarios::scheduled_services {

void on_each(void (*check)(ScheduledExecutorService& pool, stop_point& stop, event_log& log)) {
  const auto on = [&](const std::string& kind, const Ref<ScheduledExecutorService>& pool) {
    about(kind);
    stop_point stop;
    event_log log;
    check(*pool, stop, log);
    pool->close();
  };
  on("thread pool", make<ScheduledThreadPoolExecutor>(1));
  on("fork/join", make<ForkJoinPool>(1));
}

SCENARIO(scheduled_services, delayed_tasks) {
  on_each([](ScheduledExecutorService& pool, stop_point& /*stop*/, event_log& log) {
    const auto start = std::chrono::steady_clock::now();
    see("callable", pool.schedule(giving(1), 20, TimeUnit::MILLISECONDS)->get());
    see("not early", std::chrono::steady_clock::now() - start >= std::chrono::milliseconds(20));
    see("runnable", pool.schedule(noting(log, "a"), -1, TimeUnit::DAYS)->get());
    attempt("failure",
            [&] { return pool.schedule(throwing("a"), 1, TimeUnit::MILLISECONDS)->get(); });
    const auto sooner = pool.schedule(giving(1), 90, TimeUnit::MINUTES);
    const auto later = pool.schedule(giving(2), 1, TimeUnit::DAYS);
    see("getDelay", sooner->getDelay(TimeUnit::HOURS));
    see("compareTo", show(sooner->compareTo(later)) + " " + show(later->compareTo(sooner)));
    see("cancel", sooner->cancel(false) && later->cancel(true));
    see("outcome", outcome(later));
    attempt_void("null", [&] { pool.schedule(Runnable(), 1, TimeUnit::DAYS); });
    attempt_void("no period",
                 [&] { pool.scheduleAtFixedRate(noting(log, "b"), 1, 0, TimeUnit::DAYS); });
    attempt_void("no delay",
                 [&] { pool.scheduleWithFixedDelay(noting(log, "c"), 1, -1, TimeUnit::DAYS); });
  });
}

SCENARIO(scheduled_services, a_periodic_task_ends_at_its_first_failure) {
  on_each([](ScheduledExecutorService& pool, stop_point& /*stop*/, event_log& log) {
    const Runnable body = [&] {
      if (log.add("run") == 3) {
        boom("third");
      }
    };
    attempt("fixed rate",
            [&] { return pool.scheduleAtFixedRate(body, 0, 1, TimeUnit::MILLISECONDS)->get(); });
    see("runs at a fixed rate", log.take());
    attempt("fixed delay",
            [&] { return pool.scheduleWithFixedDelay(body, 1, 1, TimeUnit::MILLISECONDS)->get(); });
    see("runs with a fixed delay", log.take());
  });
}

SCENARIO(scheduled_services, cancelling_interrupts_a_periodic_task) {
  on_each([](ScheduledExecutorService& pool, stop_point& stop, event_log& /*log*/) {
    const auto task =
        pool.scheduleAtFixedRate(staying_until_interrupted(stop), 0, 1, TimeUnit::MILLISECONDS);
    stop.reached.pass();
    see("cancel", task->cancel(true));
    pool.close();
    see("state", task->state());
  });
}

SCENARIO(scheduled_services, shutdown_keeps_delayed_tasks_and_cancels_periodic_ones) {
  on_each([](ScheduledExecutorService& pool, stop_point& stop, event_log& log) {
    pool.execute(staying(stop));
    stop.reached.pass();
    const auto delayed = pool.schedule(giving(1), 20, TimeUnit::MILLISECONDS);
    const auto periodic = pool.scheduleWithFixedDelay(noting(log, "never"), 1, 1, TimeUnit::HOURS);
    pool.shutdown();
    attempt_void("schedule", [&] { pool.schedule(giving(1), 1, TimeUnit::HOURS); });
    stop.released.open();
    see("terminates", pool.awaitTermination(1, TimeUnit::HOURS));
    see("delayed", outcome(delayed));
    see("periodic", periodic->state());
  });
}

SCENARIO(scheduled_services, shutdown_now_and_a_delayed_task) {
  on_each([](ScheduledExecutorService& pool, stop_point& /*stop*/, event_log& /*log*/) {
    const auto delayed = pool.schedule(giving(1), 1, TimeUnit::HOURS);
    see("handed back", pool.shutdownNow().size());
    see("terminates", pool.awaitTermination(1, TimeUnit::HOURS));
    see("delayed", outcome(delayed));
  });
}

}  // namespace tine::compat::scenarios::scheduled_services
