// The order in which the stages of a CompletableFuture run, and how it counts them.

#include "scenario.hpp"

namespace tine::compat::scenarios::dependents {

using any_stage = Ref<CompletableFuture<>>;
using composer = std::function<promise(int)>;

event_log log;

any_stage then(const any_stage& source, const std::string& name) {
  return source->thenRun(noting(log, name));
}

/// Gives each future three stages, down to `depth`, and names each by its path.
void grow(const any_stage& source, const std::string& path, int depth) {
  for (int child = 1; depth > 0 && child <= 3; ++child) {
    grow(then(source, path + show(child)), path + show(child), depth - 1);
  }
}

SCENARIO(dependents, trees_of_stages) {
  for (int depth = 1; depth <= 3; ++depth) {
    const promise root = pending();
    grow(root, "", depth);
    root->complete(1);
    see("depth " + show(depth), log.take());
  }
  grow(completed(1), "", 2);
  see("complete already", log.take());
}

SCENARIO(dependents, below_each_kind_of_link) {
  const promise root = pending();
  promise inner = pending();
  grow(root->copy(), "copy ", 1);
  grow(root->thenCompose(composer(completed)), "compose ", 1);
  grow(root->thenCompose(composer([&](int /*value*/) { return inner; })), "inner ", 1);
  grow(root->runAfterBoth(completed(1), noting(log, "both")), "both ", 1);
  grow(pending()->runAfterEither(root, noting(log, "either")), "either ", 1);
  grow(CompletableFuture<>::allOf(root, completed(1)), "all ", 1);
  grow(CompletableFuture<>::anyOf(root, pending()), "any ", 1);
  root->complete(1);
  see("root", log.take());
  inner->complete(1);
  see("inner", log.take());
}

SCENARIO(dependents, a_diamond) {
  const promise root = pending();
  const any_stage left = then(root, "left");
  const any_stage right = then(root, "right");
  then(left, "before");
  then(left->runAfterBoth(right, noting(log, "both")), "below both");
  then(left->runAfterEither(right, noting(log, "either")), "below either");
  then(right, "after");
  root->complete(1);
  see("order", log.take());
}

SCENARIO(dependents, a_failure_on_its_way_down) {
  const promise root = pending();
  for (int branch = 1; branch <= 2; ++branch) {
    const promise skipped = root->copy();
    for (int leaf = 1; leaf <= 2; ++leaf) {
      const std::function<int(Throwable)> note =
          [name = show(branch) + show(leaf)](Throwable /*error*/) { return log.add(name); };
      skipped->exceptionally(note);
    }
  }
  root->cancel(false);
  see("order", log.take());
}

SCENARIO(dependents, async_stages) {
  manual_executor manual;
  const promise root = pending();
  grow(root->thenRunAsync(noting(log, "a"), manual), "a", 1);
  then(root, "plain");
  grow(root->thenRunAsync(noting(log, "b"), manual), "b", 1);
  root->complete(1);
  see("on completion", log.take());
  see("tasks", manual.run_all());
  see("on the executor", log.take());
}

SCENARIO(dependents, a_stage_that_completes_or_extends_a_future) {
  const promise root = pending();
  const promise other = pending();
  grow(other, "other ", 1);
  then(root, "oldest");
  root->thenRun(Runnable([&] {
    other->complete(1);
    then(root, "added");
    log.add("newest");
  }));
  root->complete(1);
  see("order", log.take());
}

SCENARIO(dependents, a_long_chain) {
  const std::function<int(int)> increment = [](int value) { return value + 1; };
  const promise root = pending();
  promise last = root;
  for (int link = 0; link < 20'000; ++link) {
    last = last->thenApply(increment);
  }
  root->complete(0);
  see("last", held(last));
}

SCENARIO(dependents, their_number) {
  const promise root = pending();
  see("none", root->getNumberOfDependents());
  const any_stage first = then(root, "first");
  then(first, "below");
  then(root, "second");
  see("two", root->getNumberOfDependents());
  const promise rival = pending();
  CompletableFuture<>::anyOf(root, rival);
  see("with anyOf", root->getNumberOfDependents());
  rival->complete(1);
  see("anyOf is decided", root->getNumberOfDependents());
  first->cancel(false);
  see("one is cancelled", root->getNumberOfDependents());
  root->complete(1);
  see("complete", root->getNumberOfDependents());
  see("ran", log.take());
}

}  // namespace tine::compat::scenarios::dependents
