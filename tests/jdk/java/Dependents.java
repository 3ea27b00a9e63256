import static java.util.concurrent.CompletableFuture.*;

import java.util.concurrent.*;

/** The order in which the stages of a CompletableFuture run, and how it counts them. */
final class Dependents extends Topic {
  static final Log LOG = new Log();

  static CompletableFuture<?> then(CompletableFuture<?> source, String name) {
    return source.thenRun(noting(LOG, name));
  }

  /** Gives each future three stages, down to {@code depth}, and names each by its path. */
  static void grow(CompletableFuture<?> source, String path, int depth) {
    for (int child = 1; depth > 0 && child <= 3; child++) {
      grow(then(source, path + child), path + child, depth - 1);
    }
  }

  @Scenario
  static void treesOfStages() {
    for (int depth = 1; depth <= 3; depth++) {
      var root = pending();
      grow(root, "", depth);
      root.complete(1);
      see("depth " + depth, LOG.take());
    }
    grow(completed(1), "", 2);
    see("complete already", LOG.take());
  }

  @Scenario
  static void belowEachKindOfLink() {
    var root = pending();
    var inner = pending();
    grow(root.copy(), "copy ", 1);
    grow(root.thenCompose(value -> completed(1)), "compose ", 1);
    grow(root.thenCompose(value -> inner), "inner ", 1);
    grow(root.runAfterBoth(completed(1), noting(LOG, "both")), "both ", 1);
    grow(pending().runAfterEither(root, noting(LOG, "either")), "either ", 1);
    grow(allOf(root, completed(1)), "all ", 1);
    grow(anyOf(root, pending()), "any ", 1);
    root.complete(1);
    see("root", LOG.take());
    inner.complete(1);
    see("inner", LOG.take());
  }

  @Scenario
  static void aDiamond() {
    var root = pending();
    var left = then(root, "left");
    var right = then(root, "right");
    then(left, "before");
    then(left.runAfterBoth(right, noting(LOG, "both")), "below both");
    then(left.runAfterEither(right, noting(LOG, "either")), "below either");
    then(right, "after");
    root.complete(1);
    see("order", LOG.take());
  }

  @Scenario
  static void aFailureOnItsWayDown() {
    var root = pending();
    for (int branch = 1; branch <= 2; branch++) {
      var skipped = root.copy();
      for (int leaf = 1; leaf <= 2; leaf++) {
        String name = branch + "" + leaf;
        skipped.exceptionally(error -> LOG.add(name));
      }
    }
    root.cancel(false);
    see("order", LOG.take());
  }

  @Scenario
  static void asyncStages() {
    var manual = new ManualExecutor();
    var root = pending();
    grow(root.thenRunAsync(noting(LOG, "a"), manual), "a", 1);
    then(root, "plain");
    grow(root.thenRunAsync(noting(LOG, "b"), manual), "b", 1);
    root.complete(1);
    see("on completion", LOG.take());
    see("tasks", manual.runAll());
    see("on the executor", LOG.take());
  }

  @Scenario
  static void aStageThatCompletesOrExtendsAFuture() {
    var root = pending();
    var other = pending();
    grow(other, "other ", 1);
    then(root, "oldest");
    root.thenRun(() -> {
      other.complete(1);
      then(root, "added");
      LOG.add("newest");
    });
    root.complete(1);
    see("order", LOG.take());
  }

  @Scenario
  static void aLongChain() {
    var root = pending();
    var last = root;
    for (int link = 0; link < 20_000; link++) {
      last = last.thenApply(value -> value + 1);
    }
    root.complete(0);
    see("last", held(last));
  }

  @Scenario
  static void theirNumber() {
    var root = pending();
    see("none", root.getNumberOfDependents());
    var first = then(root, "first");
    then(first, "below");
    then(root, "second");
    see("two", root.getNumberOfDependents());
    var rival = pending();
    anyOf(root, rival);
    see("with anyOf", root.getNumberOfDependents());
    rival.complete(1);
    see("anyOf is decided", root.getNumberOfDependents());
    first.cancel(false);
    see("one is cancelled", root.getNumberOfDependents());
    root.complete(1);
    see("complete", root.getNumberOfDependents());
    see("ran", LOG.take());
  }
}
