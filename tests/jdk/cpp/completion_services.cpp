// ExecutorCompletionService.

#include "scenario.hpp"

namespace tine::compat::scenarios::completion_services {

SCENARIO(completion_services, futures_come_in_the_order_of_their_ends) {
  event_log log;
  manual_executor manual;
  CompletionService<int> service(manual);
  const auto first = service.submit(giving(1));
  service.submit(throwing("a"));
  service.submit(noting(log, "cancelled"), 3)->cancel(true);
  service.submit(noting(log, "last"), 4);
  see("none has run", service.poll() == nullptr);
  manual.tasks.back()();
  manual.tasks.pop_back();
  manual.run_all();
  see("poll", outcome(service.poll()));
  see("the future that submit gave", service.take() == first);
  see("timed poll", outcome(service.poll(1, TimeUnit::HOURS)));
  see("take", outcome(service.take()));
  see("no more", service.poll(1, TimeUnit::MILLISECONDS) == nullptr);
  see("ran", log.take());
}

SCENARIO(completion_services, on_pools) {
  for (const auto& pool : std::initializer_list<Ref<ExecutorService>>{
           Executors::newFixedThreadPool(1), make<ForkJoinPool>(1)}) {
    about(instanceOf<ForkJoinPool>(pool) ? "fork/join" : "thread pool");
    stop_point stop;
    const auto queue = make<LinkedBlockingQueue<Ref<Future<int>>>>();
    ExecutorCompletionService<int> service(pool, queue);
    service.submit(throwing("a"));
    see("a failure", outcome(queue->take()));
    const auto running = service.submit(staying_until_interrupted(stop), 1);
    stop.reached.pass();
    attempt_interrupted("take", [&] { service.take(); });
    attempt_interrupted("timed poll", [&] { service.poll(1, TimeUnit::HOURS); });
    running->cancel(true);
    see("cancelled while running", outcome(service.take()));
    pool->close();
    attempt_void("shut down", [&] { service.submit(giving(1)); });
  }
}

SCENARIO(completion_services, null_arguments) {
  manual_executor manual;
  attempt_void("executor", [] { const ExecutorCompletionService<int> refused(nullptr); });
  attempt_void("queue", [&] { const ExecutorCompletionService<int> refused(manual, nullptr); });
  attempt_void("task", [&] { ExecutorCompletionService<int>(manual).submit(Callable<int>()); });
}

}  // namespace tine::compat::scenarios::completion_services
