import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

/** Every member of CompletionStage, in each of its three forms, on each outcome of its inputs. */
final class Stages extends Topic {
  enum Form { PLAIN, ASYNC, GIVEN }

  /** One use of a member: its inputs, and functions that note their arguments and their thread. */
  static final class Trial {
    final CompletableFuture<Integer> source = pending();
    CompletableFuture<Integer> other = pending();
    Form form = Form.GIVEN;
    Executor executor = Runnable::run;
    boolean fails;
    String call = "no call";
    String thread = "none";

    int called(String arguments) {
      call = "f(" + arguments + ")";
      thread = ForkJoinTask.getPool() == ForkJoinPool.commonPool() ? "common" : threadName();
      return fails ? boom("f") : 9;
    }

    Runnable run = () -> called("");
    Function<Integer, Integer> apply = value -> called(show(value));
    Consumer<Integer> accept = apply::apply;
    Function<Integer, CompletionStage<Integer>> compose = value -> completed(apply.apply(value));
    BiFunction<Integer, Integer, Integer> combine = (left, right) -> called(left + ", " + right);
    BiConsumer<Integer, Integer> acceptBoth = combine::apply;
    BiFunction<Integer, Throwable, Integer> handle =
        (value, error) -> called(show(value) + ", " + show(error));
    BiConsumer<Integer, Throwable> watch = handle::apply;
    Function<Throwable, Integer> recover = error -> called(show(error));
    Function<Throwable, CompletionStage<Integer>> retry = error -> completed(recover.apply(error));

    void dropFunctions() {
      run = null;
      apply = null;
      accept = null;
      compose = null;
      combine = null;
      acceptBoth = null;
      handle = null;
      watch = null;
      recover = null;
      retry = null;
    }
  }

  enum Inputs { ONE, BOTH, EITHER }

  interface Attach extends BiFunction<CompletionStage<Integer>, Trial, CompletionStage<?>> {}

  record Member(String name, Inputs inputs, Attach plain, Attach async, Attach given) {
    CompletableFuture<?> attach(Trial t) {
      var chosen = List.of(plain, async, given).get(t.form.ordinal());
      return chosen.apply(t.source, t).toCompletableFuture();
    }

    boolean isForFailure() {
      return name.startsWith("exceptionally");
    }
  }

  static final List<Member> MEMBERS = List.of(
      new Member("thenApply", Inputs.ONE, (s, t) -> s.thenApply(t.apply),
          (s, t) -> s.thenApplyAsync(t.apply), (s, t) -> s.thenApplyAsync(t.apply, t.executor)),
      new Member("thenAccept", Inputs.ONE, (s, t) -> s.thenAccept(t.accept),
          (s, t) -> s.thenAcceptAsync(t.accept),
          (s, t) -> s.thenAcceptAsync(t.accept, t.executor)),
      new Member("thenRun", Inputs.ONE, (s, t) -> s.thenRun(t.run),
          (s, t) -> s.thenRunAsync(t.run), (s, t) -> s.thenRunAsync(t.run, t.executor)),
      new Member("thenCompose", Inputs.ONE, (s, t) -> s.thenCompose(t.compose),
          (s, t) -> s.thenComposeAsync(t.compose),
          (s, t) -> s.thenComposeAsync(t.compose, t.executor)),
      new Member("thenCombine", Inputs.BOTH, (s, t) -> s.thenCombine(t.other, t.combine),
          (s, t) -> s.thenCombineAsync(t.other, t.combine),
          (s, t) -> s.thenCombineAsync(t.other, t.combine, t.executor)),
      new Member("thenAcceptBoth", Inputs.BOTH, (s, t) -> s.thenAcceptBoth(t.other, t.acceptBoth),
          (s, t) -> s.thenAcceptBothAsync(t.other, t.acceptBoth),
          (s, t) -> s.thenAcceptBothAsync(t.other, t.acceptBoth, t.executor)),
      new Member("runAfterBoth", Inputs.BOTH, (s, t) -> s.runAfterBoth(t.other, t.run),
          (s, t) -> s.runAfterBothAsync(t.other, t.run),
          (s, t) -> s.runAfterBothAsync(t.other, t.run, t.executor)),
      new Member("applyToEither", Inputs.EITHER, (s, t) -> s.applyToEither(t.other, t.apply),
          (s, t) -> s.applyToEitherAsync(t.other, t.apply),
          (s, t) -> s.applyToEitherAsync(t.other, t.apply, t.executor)),
      new Member("acceptEither", Inputs.EITHER, (s, t) -> s.acceptEither(t.other, t.accept),
          (s, t) -> s.acceptEitherAsync(t.other, t.accept),
          (s, t) -> s.acceptEitherAsync(t.other, t.accept, t.executor)),
      new Member("runAfterEither", Inputs.EITHER, (s, t) -> s.runAfterEither(t.other, t.run),
          (s, t) -> s.runAfterEitherAsync(t.other, t.run),
          (s, t) -> s.runAfterEitherAsync(t.other, t.run, t.executor)),
      new Member("handle", Inputs.ONE, (s, t) -> s.handle(t.handle),
          (s, t) -> s.handleAsync(t.handle), (s, t) -> s.handleAsync(t.handle, t.executor)),
      new Member("whenComplete", Inputs.ONE, (s, t) -> s.whenComplete(t.watch),
          (s, t) -> s.whenCompleteAsync(t.watch),
          (s, t) -> s.whenCompleteAsync(t.watch, t.executor)),
      new Member("exceptionally", Inputs.ONE, (s, t) -> s.exceptionally(t.recover),
          (s, t) -> s.exceptionallyAsync(t.recover),
          (s, t) -> s.exceptionallyAsync(t.recover, t.executor)),
      new Member("exceptionallyCompose", Inputs.ONE, (s, t) -> s.exceptionallyCompose(t.retry),
          (s, t) -> s.exceptionallyComposeAsync(t.retry),
          (s, t) -> s.exceptionallyComposeAsync(t.retry, t.executor)));

  /** Gives the source 1, or {@code error}, before or after attaching the member's stage. */
  static CompletableFuture<?> play(Member member, Trial t, Throwable error, boolean isLate)
      throws Exception {
    if (member.inputs == Inputs.BOTH) {
      t.other.complete(2);
    }
    var stage = isLate ? member.attach(t) : null;
    started(() -> {
      Thread.currentThread().setName("completer");
      var unused = error == null ? t.source.complete(1) : t.source.completeExceptionally(error);
    }).join();
    return isLate ? stage : member.attach(t);
  }

  /** Prints each member's call and outcome, once if all forms and both timings agree. */
  static void seeOutcomes(Throwable error, boolean fails) throws Exception {
    for (var member : MEMBERS) {
      var seen = new TreeSet<String>();
      for (var form : Form.values()) {
        for (boolean isLate : List.of(false, true)) {
          var t = new Trial();
          t.form = form;
          t.fails = fails;
          String result = awaited(play(member, t, error, isLate));
          seen.add(t.call + " gives " + result);
        }
      }
      see(member.name, String.join(" or ", seen));
    }
  }

  @Scenario
  static void onAValue() throws Exception {
    seeOutcomes(null, false);
  }

  @Scenario
  static void onAFailure() throws Exception {
    seeOutcomes(new Boom("source"), false);
  }

  @Scenario
  static void onAWrappedFailure() throws Exception {
    seeOutcomes(new CompletionException(new Boom("source")), false);
  }

  @Scenario
  static void onACancellation() throws Exception {
    seeOutcomes(new CancellationException(), false);
  }

  @Scenario
  static void theFunctionThrowsOnAValue() throws Exception {
    seeOutcomes(null, true);
  }

  @Scenario
  static void theFunctionThrowsOnAFailure() throws Exception {
    seeOutcomes(new Boom("source"), true);
  }

  @Scenario
  static void whichThreadRunsEachForm() throws Exception {
    Thread.currentThread().setName("caller");
    try (var given = Executors.newSingleThreadExecutor(body -> new Thread(body, "given"))) {
      for (var member : MEMBERS) {
        var threads = new Log();
        for (var form : Form.values()) {
          for (boolean isLate : List.of(false, true)) {
            var t = new Trial();
            t.form = form;
            t.executor = given;
            awaited(play(member, t, member.isForFailure() ? new Boom("source") : null, isLate));
            threads.add(t.thread);
          }
        }
        see(member.name, threads.take());
      }
    }
  }

  @Scenario
  static void theExecutorRejects() throws Exception {
    for (var member : MEMBERS) {
      var outcomes = new Log();
      for (boolean isLate : List.of(false, true)) {
        var t = new Trial();
        t.executor = rejectingExecutor();
        outcomes.add(
            held(play(member, t, member.isForFailure() ? new Boom("source") : null, isLate)));
      }
      see(member.name, outcomes.take());
    }
  }

  @Scenario
  static void whichSkippedStagesUseTheExecutor() throws Exception {
    for (boolean isLate : List.of(false, true)) {
      var users = new Log();
      for (var member : MEMBERS) {
        var manual = new ManualExecutor();
        var t = new Trial();
        t.executor = manual;
        play(member, t, member.isForFailure() ? null : new Boom("source"), isLate);
        if (manual.runAll() > 0 && t.call.equals("no call")) {
          users.add(member.name);
        }
      }
      see(isLate ? "a pending source" : "a complete source", users.take());
    }
  }

  @Scenario
  static void aCancelledStageIsNotRun() {
    for (var member : MEMBERS) {
      var manual = new ManualExecutor();
      var t = new Trial();
      t.executor = manual;
      var stage = member.attach(t);
      t.source.completeAsync(() -> member.isForFailure() ? boom("source") : 1, Runnable::run);
      t.other.complete(2);
      stage.cancel(true);
      int tasks = manual.runAll();
      see(member.name, tasks + " task, " + t.call + ", " + held(stage));
    }
  }

  @Scenario
  static void twoInputsInEachOrder() {
    for (var member : MEMBERS.stream().filter(each -> each.inputs != Inputs.ONE).toList()) {
      about(member.name);
      for (boolean otherFails : List.of(false, true)) {
        var t = new Trial();
        t.form = Form.PLAIN;
        var stage = member.attach(t);
        var steps = new Log();
        t.other.completeAsync(() -> otherFails ? boom("other") : 2, Runnable::run);
        steps.add(held(stage));
        t.source.completeExceptionally(new Boom("source"));
        steps.add(held(stage));
        steps.add(t.call);
        steps.add(held(member.attach(t)));
        see(otherFails ? "the other fails first" : "the other succeeds first", steps.take());
      }
    }
  }

  @Scenario
  static void nullArguments() {
    for (var member : MEMBERS) {
      var refused = new Log();
      for (String missing : List.of("function", "executor", "other")) {
        var t = new Trial();
        switch (missing) {
          case "function" -> t.dropFunctions();
          case "executor" -> t.executor = null;
          default -> t.other = null;
        }
        try {
          member.attach(t);
        } catch (NullPointerException expected) {
          refused.add(missing);
        }
      }
      see(member.name, refused.take());
    }
  }
}
