// The ExecutorService interface, on each implementation. Every pool has one thread.

#include "scenario.hpp"

namespace tine::compat::scenarios::services {

using callables = std::vector<Callable<int>>;

/// Has only the abstract members, and gets the rest from its base.
class forwarding : public AbstractExecutorService {
 public:
  void execute(Runnable command) override { target_->execute(std::move(command)); }
  void shutdown() override { target_->shutdown(); }
  [[nodiscard]] bool isShutdown() const override { return target_->isShutdown(); }
  [[nodiscard]] bool isTerminated() const override { return target_->isTerminated(); }
  bool awaitTermination(Duration timeout) override { return target_->awaitTermination(timeout); }

 private:
  void shutdownNowInto(const std::function<void(Runnable)>& unstarted) override {
    for (const Runnable& task : target_->shutdownNow()) {
      unstarted(task);
    }
  }

  const Ref<ExecutorService> target_ = Executors::newFixedThreadPool(1);
};

void on_each(void (*check)(ExecutorService& pool, stop_point& stop, event_log& log)) {
  const auto on = [&](const std::string& kind, const Ref<ExecutorService>& pool) {
    about(kind);
    stop_point stop;
    event_log log;
    check(*pool, stop, log);
    pool->close();
  };
  on("thread pool", Executors::newFixedThreadPool(1));
  on("scheduled", Executors::newScheduledThreadPool(1));
  on("fork/join", make<ForkJoinPool>(1));
  on("subclass", make<forwarding>());
}

void block(Executor& pool, stop_point& stop) {
  pool.execute(staying(stop));
  stop.reached.pass();
}

std::string outcomes(const std::vector<Ref<Future<int>>>& futures) {
  event_log list;
  for (const auto& future : futures) {
    list.add(outcome(future));
  }
  return list.take();
}

SCENARIO(services, results_and_failures) {
  on_each([](ExecutorService& pool, stop_point& /*stop*/, event_log& log) {
    see("callable", pool.submit(giving(1))->get());
    see("runnable", pool.submit(noting(log, "a"))->get());
    see("runnable and result", pool.submit(noting(log, "b"), 2)->get());
    see("ran", log.take());
    const auto failing = pool.submit(throwing("a"));
    attempt("failure", [&] { return failing->get(); });
    see("cancel when done", failing->cancel(true));
    see("outcome", outcome(failing));
    attempt_void("submit null", [&] { pool.submit(Callable<int>()); });
    attempt_void("execute null", [&] { pool.execute(nullptr); });
  });
}

SCENARIO(services, a_queued_task) {
  on_each([](ExecutorService& pool, stop_point& stop, event_log& log) {
    block(pool, stop);
    const auto queued = pool.submit(noting(log, "cancelled"), 1);
    attempt("timed get", [&] { return queued->get(1, TimeUnit::MILLISECONDS); });
    attempt_interrupted("interrupted get", [&] { queued->get(); });
    see("cancel", queued->cancel(false));
    see("cancel again", queued->cancel(true));
    see("outcome", outcome(queued));
    stop.released.open();
    pool.close();
    see("ran", log.take());
  });
}

SCENARIO(services, cancelling_a_running_task) {
  on_each([](ExecutorService& pool, stop_point& /*stop*/, event_log& log) {
    for (const bool may_interrupt : {false, true}) {
      stop_point stop;
      const auto running = pool.submit(Callable<int>([&] {
        stop.stay();
        return log.add("flag " + show(Thread::currentThread()->isInterrupted()));
      }));
      stop.reached.pass();
      log.add("cancel " + show(running->cancel(may_interrupt)));
      log.add(outcome(running));
      stop.released.open();
      pool.submit(
              Callable<int>([&] { return log.add("next flag " + show(Thread::interrupted())); }))
          ->get();
      see("cancel(" + show(may_interrupt) + ")", log.take());
    }
  });
}

SCENARIO(services, invoke_all) {
  on_each([](ExecutorService& pool, stop_point& stop, event_log& log) {
    const callables tasks{giving(1), throwing("a"), giving(3)};
    see("mixed", outcomes(pool.invokeAll(tasks)));
    see("in time", outcomes(pool.invokeAll(tasks, 1, TimeUnit::HOURS)));
    see("none", outcomes(pool.invokeAll(callables())));
    attempt_void("a null task", [&] { pool.invokeAll(callables{giving(1), nullptr}); });
    block(pool, stop);
    const callables late{Executors::callable(noting(log, "late"), 1)};
    see("too late", outcomes(pool.invokeAll(late, 1, TimeUnit::MILLISECONDS)));
    attempt_interrupted("interrupted", [&] { pool.invokeAll(late); });
    stop.released.open();
    pool.close();
    see("ran", log.take());
  });
}

SCENARIO(services, invoke_any) {
  on_each([](ExecutorService& pool, stop_point& stop, event_log& log) {
    see("one succeeds", pool.invokeAny(callables{throwing("a"), giving(2)}));
    attempt("all fail", [&] { return pool.invokeAny(callables{throwing("a"), throwing("a")}); });
    see("in time", pool.invokeAny(callables{giving(1)}, 1, TimeUnit::HOURS));
    attempt("none", [&] { return pool.invokeAny(callables()); });
    block(pool, stop);
    const callables late{Executors::callable(noting(log, "late"), 1)};
    attempt("too late", [&] { return pool.invokeAny(late, 1, TimeUnit::MILLISECONDS); });
    attempt_interrupted("interrupted", [&] { pool.invokeAny(late); });
    stop.released.open();
    pool.close();
    see("ran", log.take());
  });
}

SCENARIO(services, invoke_any_interrupts_the_losers) {
  stop_point stop;
  const callables tasks{[&] { return stop.stay_until_interrupted(); },
                        [&] {
                          stop.reached.pass();
                          return 2;
                        }};
  see("winner", Executors::newFixedThreadPool(2)->invokeAny(tasks));
}

SCENARIO(services, bulk_calls_on_the_callers_thread) {
  event_log log;
  stop_point stop;
  ThreadPoolExecutor pool(1, 1, 0, TimeUnit::SECONDS, make<SynchronousQueue<Runnable>>(),
                          make<ThreadPoolExecutor::CallerRunsPolicy>());
  block(pool, stop);
  const callables tasks{Executors::callable(noting(log, "a"), 1),
                        Executors::callable(noting(log, "b"), 2)};
  see("invokeAny", pool.invokeAny(tasks));
  see("invokeAny ran", log.take());
  see("invokeAll with no time", outcomes(pool.invokeAll(tasks, 0, TimeUnit::SECONDS)));
  see("invokeAll ran", log.take());
  stop.released.open();
}

SCENARIO(services, shutdown_runs_what_is_queued) {
  on_each([](ExecutorService& pool, stop_point& stop, event_log& log) {
    block(pool, stop);
    const auto queued = pool.submit(giving(1));
    see("before", pool.isShutdown());
    pool.shutdown();
    see("shut down, terminated", show(pool.isShutdown()) + ", " + show(pool.isTerminated()));
    attempt_void("execute", [&] { pool.execute(noting(log, "never")); });
    attempt_void("submit", [&] { pool.submit(giving(1)); });
    attempt_void("invokeAll", [&] { pool.invokeAll(callables{giving(1)}); });
    attempt_void("invokeAny", [&] { pool.invokeAny(callables{giving(1)}); });
    see("a short wait", pool.awaitTermination(1, TimeUnit::MILLISECONDS));
    attempt_interrupted("an interrupted wait", [&] { pool.awaitTermination(1, TimeUnit::HOURS); });
    stop.released.open();
    see("a long wait", pool.awaitTermination(1, TimeUnit::HOURS));
    see("queued", outcome(queued));
  });
}

SCENARIO(services, shutdown_now_interrupts_and_hands_back) {
  on_each([](ExecutorService& pool, stop_point& stop, event_log& /*log*/) {
    pool.submit(staying_until_interrupted(stop));
    stop.reached.pass();
    const auto queued = pool.submit(giving(1));
    const std::vector<Runnable> unstarted = pool.shutdownNow();
    see("terminates", pool.awaitTermination(1, TimeUnit::HOURS));
    see("handed back", unstarted.size());
    see("queued", outcome(queued));
    for (const Runnable& task : unstarted) {
      see("it is the future", cast<Future<>>(task) == queued);
      task();
      see("run by hand", outcome(queued));
    }
    see("again", pool.shutdownNow().size());
  });
}

SCENARIO(services, an_interrupted_close_stops_the_pool) {
  on_each([](ExecutorService& pool, stop_point& stop, event_log& log) {
    pool.submit(staying_until_interrupted(stop));
    stop.reached.pass();
    pool.execute(noting(log, "queued"));
    attempt_interrupted("close", [&] { pool.close(); });
    see("terminated", pool.isTerminated());
    see("ran", log.take());
  });
}

}  // namespace tine::compat::scenarios::services
