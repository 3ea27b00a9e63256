// What each handler of a ThreadPoolExecutor does when the pool is full, or has been shut down.

#include "scenario.hpp"

namespace tine::compat::scenarios::rejection {

void overfill(const Ref<RejectedExecutionHandler>& handler) {
  event_log log;
  stop_point stop;
  ThreadPoolExecutor pool(1, 1, 0, TimeUnit::SECONDS, make<ArrayBlockingQueue<Runnable>>(2),
                          handler);
  pool.execute(staying(stop));
  const auto oldest = pool.submit(noting(log, "oldest"), 1);
  pool.execute(noting(log, "newer"));
  attempt("full", [&] { return outcome(pool.submit(noting(log, "extra"), 2)); });
  see("ran at once", log.take());
  pool.shutdown();
  attempt("shut down", [&] { return outcome(pool.submit(noting(log, "late"), 3)); });
  attempt_void("called directly", [&] { handler->rejectedExecution(noting(log, "direct"), pool); });
  stop.released.open();
  pool.close();
  see("ran later", log.take());
  see("oldest", outcome(oldest));
}

SCENARIO(rejection, abort) {
  overfill(make<ThreadPoolExecutor::AbortPolicy>());
  const ThreadPoolExecutor pool(1, 1, 0, TimeUnit::SECONDS, make<SynchronousQueue<Runnable>>());
  see("it is the default",
      instanceOf<ThreadPoolExecutor::AbortPolicy>(pool.getRejectedExecutionHandler()));
}

SCENARIO(rejection, caller_runs) { overfill(make<ThreadPoolExecutor::CallerRunsPolicy>()); }

SCENARIO(rejection, discard) { overfill(make<ThreadPoolExecutor::DiscardPolicy>()); }

SCENARIO(rejection, discard_oldest) { overfill(make<ThreadPoolExecutor::DiscardOldestPolicy>()); }

SCENARIO(rejection, a_handler_that_throws) {
  overfill([](const Runnable& /*task*/, ThreadPoolExecutor& pool) {
    boom(pool.isShutdown() ? "shut down" : "full");
  });
}

SCENARIO(rejection, with_no_room_in_the_queue) {
  stop_point stop;
  ThreadPoolExecutor pool(1, 1, 0, TimeUnit::SECONDS, make<SynchronousQueue<Runnable>>());
  pool.execute(staying(stop));
  pool.setRejectedExecutionHandler(make<ThreadPoolExecutor::CallerRunsPolicy>());
  attempt_void("the caller runs a failure", [&] { pool.execute(throwing("a")); });
  pool.setRejectedExecutionHandler(make<ThreadPoolExecutor::DiscardOldestPolicy>());
  attempt("there is no oldest", [&] { return outcome(pool.submit(giving(1))); });
  stop.released.open();
}

}  // namespace tine::compat::scenarios::rejection
