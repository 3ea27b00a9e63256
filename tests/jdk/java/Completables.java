import static java.util.concurrent.CompletableFuture.*;
import static java.util.concurrent.TimeUnit.*;

import java.util.List;
import java.util.concurrent.*;

/** A CompletableFuture by itself: making, completing, reading and timing it, allOf and anyOf. */
final class Completables extends Topic {
  static void seeEveryReading(String subject, CompletableFuture<Integer> future) {
    about(subject);
    see("holds", held(future));
    see("state", future.state() + " " + future.isDone() + " " + future.isCancelled() + " "
        + future.isCompletedExceptionally());
    attempt("getNow", () -> future.getNow(7));
    attempt("timed get", () -> future.get(1, MILLISECONDS));
    attempt("resultNow", () -> future.resultNow());
    attempt("exceptionNow", () -> future.exceptionNow());
    if (future.isDone()) {
      attempt("get", () -> future.get());
      attempt("join", () -> future.join());
    }
  }

  @Scenario
  static void howEachOutcomeIsRead() {
    var cancelled = pending();
    cancelled.cancel(false);
    seeEveryReading("pending", pending());
    seeEveryReading("value", completed(1));
    seeEveryReading("failure", failed(new Boom("a")));
    seeEveryReading("cancelled", cancelled);
    seeEveryReading("copy of cancelled", cancelled.copy());
  }

  @Scenario
  static void whichExceptionsAreWrapped() {
    var wrapped = new CompletionException(new Boom("a"));
    seeEveryReading("wrapped", failed(wrapped));
    seeEveryReading("wrapped twice", failed(new CompletionException(wrapped)));
    seeEveryReading("no cause", failed(new CompletionException("alone", null)));
    seeEveryReading("execution", failed(new ExecutionException(new Boom("a"))));
    seeEveryReading("cancellation", failed(new CancellationException()));
    about("thrown by a stage");
    for (var error : List.of(new Boom("a"), wrapped, new CancellationException())) {
      var source = failed(error);
      see("join of " + show(error), held(completed(1).thenApply(value -> source.join())));
      see("compose with " + show(error), held(completed(1).thenCompose(value -> source)));
    }
    see("compose with null", held(completed(1).thenCompose(value -> null)));
  }

  @Scenario
  static void theFirstCompletionStays() {
    for (String first : List.of("complete", "fail", "cancel")) {
      about(first);
      var future = pending();
      see("first", switch (first) {
        case "complete" -> future.complete(1);
        case "fail" -> future.completeExceptionally(new Boom("a"));
        default -> future.cancel(true);
      });
      see("complete", future.complete(2));
      see("fail", future.completeExceptionally(new Boom("b")));
      see("cancel", future.cancel(true));
      attempt("fail with null", () -> future.completeExceptionally(null));
      see("holds", held(future));
    }
  }

  @Scenario
  static void asyncSources() {
    var log = new Log();
    var manual = new ManualExecutor();
    see("supplyAsync", awaited(supplyAsync(() -> ForkJoinTask.inForkJoinPool() ? 1 : 0)));
    see("runAsync", awaited(runAsync(noting(log, "common"))));
    see("completeAsync", awaited(pending().completeAsync(() -> 2)));
    see("defaultExecutor", pending().defaultExecutor() == ForkJoinPool.commonPool());
    var failing = supplyAsync(() -> boom("a"), manual);
    var failingLater = pending().completeAsync(() -> boom("b"), manual);
    runAsync(noting(log, "cancelled"), manual).cancel(false);
    runAsync(noting(log, "given"), manual);
    var overtaken = pending().completeAsync(() -> log.add("overtaken"), manual);
    overtaken.complete(3);
    see("tasks", manual.runAll());
    see("ran", log.take());
    see("a supplier throws", held(failing));
    see("completeAsync throws", held(failingLater));
    see("overtaken", held(overtaken));
    attemptVoid("supplyAsync rejected", () -> supplyAsync(() -> 1, rejectingExecutor()));
    attemptVoid("completeAsync rejected",
        () -> pending().completeAsync(() -> 1, rejectingExecutor()));
    attemptVoid("null supplier", () -> supplyAsync(null));
    attemptVoid("null executor", () -> runAsync(noting(log, "never"), null));
    attemptVoid("null failure", () -> failed(null));
  }

  @Scenario
  static void cancellingInterruptsNothingAndSparesTheSource() {
    var stop = new Stop();
    try (var pool = Executors.newSingleThreadExecutor()) {
      var running = runAsync(() -> {
        stop.stay();
        see("interrupted", Thread.interrupted());
      }, pool);
      stop.reached.pass();
      see("cancel a copy", running.thenRun(() -> {}).cancel(true));
      see("the source", held(running));
      see("cancel", running.cancel(true));
      stop.released.open();
    }
  }

  @Scenario
  static void aStoppedPoolLeavesItsStagesPending() {
    var stop = new Stop();
    var pool = Executors.newSingleThreadExecutor();
    var running = runAsync(stayingUntilInterrupted(stop), pool);
    var queued = supplyAsync(() -> 1, pool);
    var later = running.thenRunAsync(() -> {}, pool);
    stop.reached.pass();
    var unstarted = pool.shutdownNow();
    pool.close();
    see("running", held(running));
    see("queued", held(queued));
    see("later", held(later));
    unstarted.forEach(Runnable::run);
    see("queued, run by hand", held(queued));
  }

  @Scenario
  static void interruptedWaits() throws Exception {
    var future = pending();
    attemptInterrupted("get", () -> future.get());
    attemptInterrupted("timed get", () -> future.get(1, HOURS));
    attemptInterrupted("get with no time", () -> future.get(0, HOURS));
    attemptInterrupted("get of a value", () -> completed(1).get());
    var getter = started(() -> attempt("get, by another thread", () -> future.get()));
    getter.interrupt();
    getter.join();
    var joiner = started(() -> attemptInterrupted("join", () -> future.join()));
    joiner.interrupt();
    future.complete(1);
    joiner.join();
  }

  @Scenario
  static void aWorkerThatJoinsIsReplaced() {
    var future = pending();
    try (var pool = new ForkJoinPool(1)) {
      var joiner = supplyAsync(future::join, pool);
      future.completeAsync(() -> 1, pool);
      see("joined", awaited(joiner));
    }
  }

  @Scenario
  static void timeLimits() {
    see("orTimeout", awaited(pending().orTimeout(1, MILLISECONDS)));
    see("a negative time", awaited(pending().orTimeout(-1, DAYS)));
    see("a later stage", awaited(pending().orTimeout(1, MILLISECONDS).copy()));
    see("completeOnTimeout", awaited(pending().completeOnTimeout(7, 1, MILLISECONDS)));
    see("complete already", held(completed(1).orTimeout(0, DAYS).completeOnTimeout(7, 0, DAYS)));
    var future = pending();
    see("the same future", future.orTimeout(1, HOURS).completeOnTimeout(7, 1, HOURS) == future);
    see("timers", eventually(() -> ForkJoinPool.commonPool().getDelayedTaskCount() == 2));
    future.complete(1);
    see("dropped", eventually(() -> ForkJoinPool.commonPool().getDelayedTaskCount() == 0));
    var late = pending();
    var where = late.thenApply(value -> ForkJoinTask.inForkJoinPool() ? 1 : 0);
    late.completeOnTimeout(7, 1, MILLISECONDS);
    see("its stages run on a worker", awaited(where));
  }

  @Scenario
  static void delayedExecutors() {
    long start = System.nanoTime();
    see("common", awaited(supplyAsync(() -> 1, delayedExecutor(20, MILLISECONDS))));
    see("not early", System.nanoTime() - start >= MILLISECONDS.toNanos(20));
    try (var pool = Executors.newSingleThreadExecutor()) {
      awaited(runAsync(() -> see("given", threadName()), delayedExecutor(1, MILLISECONDS, pool)));
    }
    see("not due", held(supplyAsync(() -> 1, delayedExecutor(1, HOURS))));
    attemptVoid("null executor", () -> delayedExecutor(1, HOURS, null));
  }

  @Scenario
  static void minimalStages() {
    var source = pending();
    var stage = (CompletableFuture<Integer>) source.minimalCompletionStage();
    attempt("isDone", () -> stage.isDone());
    attempt("state", () -> stage.state());
    attempt("getNow", () -> stage.getNow(1));
    attempt("get", () -> stage.get());
    attempt("join", () -> stage.join());
    attempt("resultNow", () -> stage.resultNow());
    attempt("complete", () -> stage.complete(1));
    attempt("cancel", () -> stage.cancel(true));
    attemptVoid("orTimeout", () -> stage.orTimeout(1, HOURS));
    attempt("a stage of it", () -> stage.thenApply(value -> 1).isDone());
    see("completing its full copy", stage.toCompletableFuture().complete(2));
    see("the source", held(source));
    see("a full future is its own", source.toCompletableFuture() == source);
    source.completeExceptionally(new Boom("a"));
    see("relayed", held(stage.toCompletableFuture()));
    see("completedStage", held(completedStage(1).toCompletableFuture()));
    see("failedStage", held(failedStage(new Boom("a")).toCompletableFuture()));
  }

  @Scenario
  static void allOfWaitsForEveryInput() {
    var inputs = List.of(pending(), pending(), pending());
    var all = allOf(inputs.get(0), inputs.get(1), inputs.get(2));
    inputs.get(2).completeExceptionally(new Boom("third"));
    inputs.get(0).complete(1);
    see("one is pending", held(all));
    inputs.get(1).completeExceptionally(new Boom("second"));
    see("two have failed", held(all));
    see("none", held(allOf()));
    see("values", held(allOf(completed(1), completed(2), completed(3))));
    see("a cancellation", held(allOf(failed(new CancellationException()))));
    var spared = pending();
    allOf(spared).cancel(true);
    see("cancelling spares the inputs", held(spared));
    attemptVoid("null", () -> allOf(spared, null));
  }

  @Scenario
  static void anyOfTakesTheFirstOutcome() {
    var first = pending();
    var second = pending();
    var any = anyOf(first, second);
    see("pending", held(any));
    second.complete(2);
    see("the loser", held(first));
    first.completeExceptionally(new Boom("first"));
    see("the earliest", held(any));
    see("the leftmost", held(anyOf(pending(), first, second)));
    see("none", held(anyOf()));
    see("a cancellation", held(anyOf(failed(new CancellationException()))));
    attemptVoid("null", () -> anyOf(pending(), null));
  }
}
