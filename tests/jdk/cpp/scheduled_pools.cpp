// What ScheduledThreadPoolExecutor has beyond its interfaces.

#include "scenario.hpp"

namespace tine::compat::scenarios::scheduled_pools {

SCENARIO(scheduled_pools, constructors) {
  const Ref<ThreadFactory> factory = Executors::defaultThreadFactory();
  const Ref<RejectedExecutionHandler> handler = make<ThreadPoolExecutor::DiscardPolicy>();
  const ScheduledThreadPoolExecutor pool(2, factory);
  see("sizes", show(pool.getCorePoolSize()) + " " + show(pool.getMaximumPoolSize()));
  see("keep alive", pool.getKeepAliveTime(TimeUnit::MILLISECONDS));
  see("factory", pool.getThreadFactory() == factory);
  see("handler", ScheduledThreadPoolExecutor(1, handler).getRejectedExecutionHandler() == handler);
  attempt_void("negative", [] { const ScheduledThreadPoolExecutor refused(-1); });
  attempt_void("null handler",
               [&] { const ScheduledThreadPoolExecutor refused(1, factory, nullptr); });
}

SCENARIO(scheduled_pools, its_threads) {
  see("with no core thread",
      ScheduledThreadPoolExecutor(0).schedule(giving(1), 1, TimeUnit::MILLISECONDS)->get());
  ScheduledThreadPoolExecutor pool(2);
  for (int task = 1; task <= 3; ++task) {
    pool.schedule(giving(1), 1, TimeUnit::HOURS);
    see("after task " + show(task), pool.getPoolSize());
  }
  pool.shutdownNow();
}

SCENARIO(scheduled_pools, execute_keeps_a_failure_to_itself) {
  ScheduledThreadPoolExecutor pool(1);
  pool.execute(throwing("lost"));
  pool.submit(Runnable([] { see("the next task's thread", thread_name()); }))->get();
}

SCENARIO(scheduled_pools, due_tasks_run_in_order) {
  event_log log;
  stop_point stop;
  ScheduledThreadPoolExecutor pool(1);
  pool.execute(staying(stop));
  pool.schedule(noting(log, "a"), 0, TimeUnit::SECONDS);
  pool.submit(noting(log, "b"));
  pool.execute(noting(log, "c"));
  pool.schedule(noting(log, "d"), 1, TimeUnit::MILLISECONDS);
  pool.schedule(noting(log, "e"), 20, TimeUnit::MILLISECONDS);
  stop.released.open();
  pool.close();
  see("order", log.take());
}

SCENARIO(scheduled_pools, tasks_that_are_not_due) {
  ScheduledThreadPoolExecutor pool(1);
  const auto first = pool.schedule(giving(1), 1, TimeUnit::HOURS);
  const auto second = pool.schedule(giving(2), 1, TimeUnit::HOURS);
  eventually([&] { return pool.getActiveCount() == 0; });
  see("tasks", pool.getTaskCount());
  see("in the queue", pool.getQueue().size());
  pool.setRemoveOnCancelPolicy(true);
  first->cancel(false);
  see("tasks after a removal", pool.getTaskCount());
  pool.setRemoveOnCancelPolicy(false);
  second->cancel(false);
  see("tasks with the policy off", pool.getTaskCount());
}

SCENARIO(scheduled_pools, the_policy_for_delayed_tasks) {
  for (const std::string when : {"before", "after"}) {
    about("set " + when + " shutdown");
    stop_point stop;
    ScheduledThreadPoolExecutor pool(1);
    pool.execute(staying(stop));
    const auto due = pool.schedule(giving(1), 0, TimeUnit::HOURS);
    const auto delayed = pool.schedule(giving(2), 1, TimeUnit::HOURS);
    pool.setExecuteExistingDelayedTasksAfterShutdownPolicy(when == "after");
    pool.shutdown();
    see("at shutdown", outcome(delayed));
    pool.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    stop.released.open();
    see("terminates", pool.awaitTermination(1, TimeUnit::HOURS));
    see("due", outcome(due));
    see("delayed", outcome(delayed));
  }
}

SCENARIO(scheduled_pools, cancelling_the_last_delayed_task_after_shutdown) {
  ScheduledThreadPoolExecutor pool(1);
  pool.setRemoveOnCancelPolicy(true);
  const auto delayed = pool.schedule(giving(1), 1, TimeUnit::HOURS);
  pool.shutdown();
  see("terminating", pool.isTerminating());
  delayed->cancel(false);
  see("terminates", pool.awaitTermination(1, TimeUnit::HOURS));
}

SCENARIO(scheduled_pools, a_handler_gets_the_rejected_future) {
  ScheduledThreadPoolExecutor pool(1, [](const Runnable& task, ThreadPoolExecutor& /*executor*/) {
    see("cancelled by the handler", cast<Future<>>(task)->cancel(false));
  });
  pool.shutdown();
  see("outcome", outcome(pool.schedule(giving(1), 1, TimeUnit::HOURS)));
}

}  // namespace tine::compat::scenarios::scheduled_pools
