// FutureTask, and what a subclass of it can do.

#include "scenario.hpp"

namespace tine::compat::scenarios::future_tasks {

/// Notes the calls of its protected members, and opens them to scenarios.
class watched : public FutureTask<int> {
 public:
  explicit watched(Callable<int> body) : FutureTask(std::move(body)) {}

  void done() override {
    FutureTask::done();
    log.add("done " + outcome(this));
    if (done_throws) {
      boom("done");
    }
  }

  void set(int value) override {
    log.add("set " + show(value));
    FutureTask::set(value);
  }

  void setException(Throwable error) override {
    log.add("setException " + show(error));
    FutureTask::setException(error);
  }

  using FutureTask::runAndReset;

  event_log log;
  bool done_throws = false;
};

Ref<FutureTask<int>> task_of(Callable<int> body) { return make<FutureTask<int>>(std::move(body)); }

void see_every_reading(const std::string& subject, const Ref<FutureTask<int>>& task) {
  about(subject);
  see("state", show(task->state()) + " " + show(task->isDone()) + " " + show(task->isCancelled()));
  attempt("timed get", [&] { return task->get(1, TimeUnit::MILLISECONDS); });
  attempt_interrupted("interrupted get", [&] { task->get(); });
  attempt("resultNow", [&] { return task->resultNow(); });
  attempt("exceptionNow", [&] { return task->exceptionNow(); });
  see("cancel", task->cancel(true));
}

SCENARIO(future_tasks, how_each_outcome_is_read) {
  auto task = task_of(giving(1));
  see_every_reading("new", task);
  task->run();
  see_every_reading("cancelled", task);
  task = task_of(giving(1));
  task->run();
  see_every_reading("value", task);
  task = task_of(throwing("a"));
  task->run();
  see_every_reading("failure", task);
  task = task_of([]() -> int { throw CancellationException(); });
  task->run();
  see_every_reading("it throws a cancellation", task);
}

SCENARIO(future_tasks, it_runs_once) {
  event_log log;
  stop_point stop;
  const auto task = make<FutureTask<int>>(Runnable([&] {
                                            log.add("ran");
                                            stop.stay();
                                          }),
                                          7);
  const auto runner = started(task);
  stop.reached.pass();
  task->run();
  see("a second run meanwhile", outcome(task));
  stop.released.open();
  see("get", task->get());
  runner->join();
  task->run();
  see("runs", log.take());
  attempt_void("null callable", [] { task_of(nullptr); });
  attempt_void("null runnable", [] { make<FutureTask<int>>(Runnable(), 1); });
}

SCENARIO(future_tasks, interrupts) {
  stop_point stop;
  const auto task = make<FutureTask<int>>(staying_until_interrupted(stop), 1);
  const auto runner = started(task);
  const auto waiter = started([&] { attempt("a waiter", [&] { return task->get(); }); });
  stop.reached.pass();
  task->cancel(true);
  runner->join();
  waiter->join();
  attempt_interrupted("run", [] { task_of(giving(1))->run(); });
}

SCENARIO(future_tasks, which_hooks_are_called) {
  auto task = make<watched>(giving(1));
  task->run();
  see("a value", task->log.take());
  task = make<watched>(throwing("a"));
  task->run();
  see("a failure", task->log.take());
  task = make<watched>(giving(1));
  task->cancel(false);
  task->run();
  see("cancelled", task->log.take());
  task = make<watched>(giving(1));
  task->set(2);
  task->set(3);
  task->setException(boom_named("a"));
  task->run();
  see("set by hand", task->log.take());
  see("the first stays", outcome(task));
  task = make<watched>(giving(1));
  task->setException(boom_named("a"));
  task->set(2);
  see("failed by hand", task->log.take());
}

SCENARIO(future_tasks, done_throws) {
  const auto task = make<watched>(giving(1));
  task->done_throws = true;
  attempt_void("run", [&] { task->run(); });
  see("outcome", outcome(task));
}

SCENARIO(future_tasks, run_and_reset) {
  event_log log;
  const auto task =
      make<watched>(Callable<int>([&] { return log.add("run") < 3 ? 1 : boom("third"); }));
  for (int run = 1; run <= 4; ++run) {
    see("run " + show(run), task->runAndReset());
    see("outcome " + show(run), outcome(task));
  }
  see("runs", log.take());
  see("hooks", task->log.take());
}

}  // namespace tine::compat::scenarios::future_tasks
