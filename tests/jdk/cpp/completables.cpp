// A CompletableFuture by itself: making, completing, reading and timing it, allOf and anyOf.

#include <chrono>

#include "scenario.hpp"

namespace tine::compat::scenarios::completables {

using statics = CompletableFuture<>;
using promises = std::vector<promise>;
using function = std::function<int(int)>;
using composer = std::function<promise(int)>;

Throwable cancellation() { return std::make_exception_ptr(CancellationException()); }

Throwable wrapping(const Throwable& cause) {
  return std::make_exception_ptr(CompletionException(cause));
}

int on_a_worker() { return ForkJoinTask<>::inForkJoinPool() ? 1 : 0; }

void see_every_reading(const std::string& subject, const promise& future) {
  about(subject);
  see("holds", held(future));
  see("state", show(future->state()) + " " + show(future->isDone()) + " " +
                   show(future->isCancelled()) + " " + show(future->isCompletedExceptionally()));
  attempt("getNow", [&] { return future->getNow(7); });
  attempt("timed get", [&] { return future->get(1, TimeUnit::MILLISECONDS); });
  attempt("resultNow", [&] { return future->resultNow(); });
  attempt("exceptionNow", [&] { return future->exceptionNow(); });
  if (future->isDone()) {
    attempt("get", [&] { return future->get(); });
    attempt("join", [&] { return future->join(); });
  }
}

SCENARIO(completables, how_each_outcome_is_read) {
  const promise cancelled = pending();
  cancelled->cancel(false);
  see_every_reading("pending", pending());
  see_every_reading("value", completed(1));
  see_every_reading("failure", failed(boom_named("a")));
  see_every_reading("cancelled", cancelled);
  see_every_reading("copy of cancelled", cancelled->copy());
}

SCENARIO(completables, which_exceptions_are_wrapped) {
  const Throwable wrapped = wrapping(boom_named("a"));
  see_every_reading("wrapped", failed(wrapped));
  see_every_reading("wrapped twice", failed(wrapping(wrapped)));
  see_every_reading("no cause", failed(std::make_exception_ptr(CompletionException("alone"))));
  see_every_reading("execution",
                    failed(std::make_exception_ptr(ExecutionException(boom_named("a")))));
  see_every_reading("cancellation", failed(cancellation()));
  about("thrown by a stage");
  for (const Throwable& error : {boom_named("a"), wrapped, cancellation()}) {
    promise source = failed(error);
    const function join = [&](int /*value*/) { return source->join(); };
    const composer give = [&](int /*value*/) { return source; };
    see("join of " + show(error), held(completed(1)->thenApply(join)));
    see("compose with " + show(error), held(completed(1)->thenCompose(give)));
  }
  const composer give_null = [](int /*value*/) { return nullptr; };
  see("compose with null", held(completed(1)->thenCompose(give_null)));
}

SCENARIO(completables, the_first_completion_stays) {
  for (const std::string first : {"complete", "fail", "cancel"}) {
    about(first);
    const promise future = pending();
    see("first", first == "complete" ? future->complete(1)
                 : first == "fail"   ? future->completeExceptionally(boom_named("a"))
                                     : future->cancel(true));
    see("complete", future->complete(2));
    see("fail", future->completeExceptionally(boom_named("b")));
    see("cancel", future->cancel(true));
    attempt("fail with null", [&] { return future->completeExceptionally(nullptr); });
    see("holds", held(future));
  }
}

SCENARIO(completables, async_sources) {
  event_log log;
  manual_executor manual;
  see("supplyAsync", awaited(statics::supplyAsync(Callable<int>(on_a_worker))));
  see("runAsync", awaited(statics::runAsync(noting(log, "common"))));
  see("completeAsync", awaited(pending()->completeAsync(giving(2))));
  see("defaultExecutor", statics::defaultExecutor() == &ForkJoinPool::commonPool());
  const promise failing = statics::supplyAsync(throwing("a"), manual);
  const promise failing_later = pending()->completeAsync(throwing("b"), manual);
  statics::runAsync(noting(log, "cancelled"), manual)->cancel(false);
  statics::runAsync(noting(log, "given"), manual);
  const promise overtaken =
      pending()->completeAsync(Callable<int>([&] { return log.add("overtaken"); }), manual);
  overtaken->complete(3);
  see("tasks", manual.run_all());
  see("ran", log.take());
  see("a supplier throws", held(failing));
  see("completeAsync throws", held(failing_later));
  see("overtaken", held(overtaken));
  attempt_void("supplyAsync rejected",
               [] { statics::supplyAsync(giving(1), rejecting_executor()); });
  attempt_void("completeAsync rejected",
               [] { pending()->completeAsync(giving(1), rejecting_executor()); });
  attempt_void("null supplier", [] { statics::supplyAsync(Callable<int>()); });
  attempt_void("null executor", [&] { statics::runAsync(noting(log, "never"), nullptr); });
  attempt_void("null failure", [] { failed(nullptr); });
}

SCENARIO(completables, cancelling_interrupts_nothing_and_spares_the_source) {
  stop_point stop;
  event_log log;
  const auto pool = Executors::newSingleThreadExecutor();
  const auto running = statics::runAsync(Runnable([&] {
                                           stop.stay();
                                           see("interrupted", Thread::interrupted());
                                         }),
                                         pool);
  stop.reached.pass();
  see("cancel a copy", running->thenRun(noting(log, "never"))->cancel(true));
  see("the source", held(running));
  see("cancel", running->cancel(true));
  stop.released.open();
  pool->close();  // The stage holds a Ref too, so dropping this one would not wait.
}

SCENARIO(completables, a_stopped_pool_leaves_its_stages_pending) {
  stop_point stop;
  event_log log;
  const auto pool = Executors::newSingleThreadExecutor();
  const auto running = statics::runAsync(staying_until_interrupted(stop), pool);
  const promise queued = statics::supplyAsync(giving(1), pool);
  const auto later = running->thenRunAsync(noting(log, "never"), pool);
  stop.reached.pass();
  const std::vector<Runnable> unstarted = pool->shutdownNow();
  pool->close();
  see("running", held(running));
  see("queued", held(queued));
  see("later", held(later));
  for (const Runnable& task : unstarted) {
    task();
  }
  see("queued, run by hand", held(queued));
}

SCENARIO(completables, interrupted_waits) {
  const promise future = pending();
  attempt_interrupted("get", [&] { future->get(); });
  attempt_interrupted("timed get", [&] { future->get(1, TimeUnit::HOURS); });
  attempt_interrupted("get with no time", [&] { future->get(0, TimeUnit::HOURS); });
  attempt_interrupted("get of a value", [] { completed(1)->get(); });
  const auto getter =
      started([&] { attempt("get, by another thread", [&] { return future->get(); }); });
  getter->interrupt();
  getter->join();
  const auto joiner = started([&] { attempt_interrupted("join", [&] { future->join(); }); });
  joiner->interrupt();
  future->complete(1);
  joiner->join();
}

SCENARIO(completables, a_worker_that_joins_is_replaced) {
  const promise future = pending();
  ForkJoinPool pool(1);
  const promise joiner = statics::supplyAsync(Callable<int>([&] { return future->join(); }), pool);
  future->completeAsync(giving(1), pool);
  see("joined", awaited(joiner));
}

SCENARIO(completables, time_limits) {
  const auto timers_become = [](int count) {
    return eventually(
        [count] { return ForkJoinPool::commonPool().getDelayedTaskCount() == count; });
  };
  see("orTimeout", awaited(pending()->orTimeout(1, TimeUnit::MILLISECONDS)));
  see("a negative time", awaited(pending()->orTimeout(-1, TimeUnit::DAYS)));
  see("a later stage", awaited(pending()->orTimeout(1, TimeUnit::MILLISECONDS)->copy()));
  see("completeOnTimeout", awaited(pending()->completeOnTimeout(7, 1, TimeUnit::MILLISECONDS)));
  see("complete already",
      held(completed(1)->orTimeout(0, TimeUnit::DAYS)->completeOnTimeout(7, 0, TimeUnit::DAYS)));
  const promise future = pending();
  see("the same future",
      future->orTimeout(1, TimeUnit::HOURS)->completeOnTimeout(7, 1, TimeUnit::HOURS) == future);
  see("timers", timers_become(2));
  future->complete(1);
  see("dropped", timers_become(0));
  const promise late = pending();
  const promise where = late->thenApply(function([](int /*value*/) { return on_a_worker(); }));
  late->completeOnTimeout(7, 1, TimeUnit::MILLISECONDS);
  see("its stages run on a worker", awaited(where));
}

SCENARIO(completables, delayed_executors) {
  const auto start = std::chrono::steady_clock::now();
  see("common", awaited(statics::supplyAsync(
                    giving(1), statics::delayedExecutor(20, TimeUnit::MILLISECONDS))));
  see("not early", std::chrono::steady_clock::now() - start >= std::chrono::milliseconds(20));
  const auto pool = Executors::newSingleThreadExecutor();
  awaited(statics::runAsync(Runnable([] { see("given", thread_name()); }),
                            statics::delayedExecutor(1, TimeUnit::MILLISECONDS, pool)));
  pool->close();
  see("not due",
      held(statics::supplyAsync(giving(1), statics::delayedExecutor(1, TimeUnit::HOURS))));
  attempt_void("null executor", [] { statics::delayedExecutor(1, TimeUnit::HOURS, nullptr); });
}

SCENARIO(completables, minimal_stages) {
  const promise source = pending();
  const promise stage = source->minimalCompletionStage();
  attempt("isDone", [&] { return stage->isDone(); });
  attempt("state", [&] { return stage->state(); });
  attempt("getNow", [&] { return stage->getNow(1); });
  attempt("get", [&] { return stage->get(); });
  attempt("join", [&] { return stage->join(); });
  attempt("resultNow", [&] { return stage->resultNow(); });
  attempt("complete", [&] { return stage->complete(1); });
  attempt("cancel", [&] { return stage->cancel(true); });
  attempt_void("orTimeout", [&] { stage->orTimeout(1, TimeUnit::HOURS); });
  attempt("a stage of it",
          [&] { return stage->thenApply(function([](int /*value*/) { return 1; }))->isDone(); });
  see("completing its full copy", stage->toCompletableFuture()->complete(2));
  see("the source", held(source));
  see("a full future is its own", source->toCompletableFuture() == source);
  source->completeExceptionally(boom_named("a"));
  see("relayed", held(stage->toCompletableFuture()));
  see("completedStage", held(statics::completedStage(1)->toCompletableFuture()));
  see("failedStage", held(statics::failedStage<int>(boom_named("a"))->toCompletableFuture()));
}

SCENARIO(completables, all_of_waits_for_every_input) {
  const promises inputs{pending(), pending(), pending()};
  const auto all = statics::allOf(inputs);
  inputs[2]->completeExceptionally(boom_named("third"));
  inputs[0]->complete(1);
  see("one is pending", held(all));
  inputs[1]->completeExceptionally(boom_named("second"));
  see("two have failed", held(all));
  see("none", held(statics::allOf()));
  see("values", held(statics::allOf(completed(1), completed(2), completed(3))));
  see("a cancellation", held(statics::allOf(failed(cancellation()))));
  const promise spared = pending();
  statics::allOf(spared)->cancel(true);
  see("cancelling spares the inputs", held(spared));
  attempt_void("null", [&] { statics::allOf(spared, promise()); });
}

SCENARIO(completables, any_of_takes_the_first_outcome) {
  const promise first = pending();
  const promise second = pending();
  const promise any = statics::anyOf(first, second);
  see("pending", held(any));
  second->complete(2);
  see("the loser", held(first));
  first->completeExceptionally(boom_named("first"));
  see("the earliest", held(any));
  see("the leftmost", held(statics::anyOf(promises{pending(), first, second})));
  see("none", held(statics::anyOf(promises())));
  see("a cancellation", held(statics::anyOf(failed(cancellation()))));
  attempt_void("null", [] { statics::anyOf(pending(), promise()); });
}

}  // namespace tine::compat::scenarios::completables
