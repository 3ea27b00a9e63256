// Every member of CompletionStage, in each of its three forms, on each outcome of its inputs.

#include <array>
#include <set>
#include <string_view>

#include "scenario.hpp"

namespace tine::compat::scenarios::stages {

using any_stage = Ref<CompletionStage<>>;

enum class form { plain, async, given };
constexpr std::array forms{form::plain, form::async, form::given};

/// One use of a member: its inputs, and functions that note their arguments and their thread.
struct trial {
  promise source = pending();
  promise other = pending();
  form chosen = form::given;
  Ref<Executor> executor = [](const Runnable& task) { task(); };
  bool fails = false;
  std::string call = "no call";
  std::string thread = "none";

  int called(const std::string& arguments) {
    call = "f(" + arguments + ")";
    thread = ForkJoinTask<>::getPool() == &ForkJoinPool::commonPool() ? "common" : thread_name();
    return fails ? boom("f") : 9;
  }

  Runnable run = [this] { called(""); };
  std::function<int(int)> apply = [this](int value) { return called(show(value)); };
  std::function<promise(int)> compose = [this](int value) { return completed(apply(value)); };
  std::function<int(int, int)> combine = [this](int left, int right) {
    return called(show(left) + ", " + show(right));
  };
  std::function<int(std::optional<int>, Throwable)> handle = [this](std::optional<int> value,
                                                                    Throwable error) {
    return called(show(value) + ", " + show(error));
  };
  std::function<int(Throwable)> recover = [this](Throwable error) { return called(show(error)); };
  std::function<promise(Throwable)> retry = [this](Throwable error) {
    return completed(recover(error));
  };

  void drop_functions() {
    run = nullptr;
    apply = nullptr;
    compose = nullptr;
    combine = nullptr;
    handle = nullptr;
    recover = nullptr;
    retry = nullptr;
  }
};

enum class inputs { one, both, either };

struct member {
  const char* name;
  inputs reads;
  any_stage (*attach)(trial& t);

  [[nodiscard]] bool is_for_failure() const {
    return std::string_view(name).starts_with("exceptionally");
  }
};

#define MEMBER(name, reads, ...)                    \
  member {                                          \
#name, inputs::reads, [](trial& t) -> any_stage { \
    return t.chosen == form::plain ? t.source->name(__VA_ARGS__) \
         : t.chosen == form::async ? t.source->name##Async(__VA_ARGS__) \
         : t.source->name##Async(__VA_ARGS__, t.executor); } \
  }

constexpr std::array members{
    MEMBER(thenApply, one, t.apply),
    MEMBER(thenAccept, one, t.apply),
    MEMBER(thenRun, one, t.run),
    MEMBER(thenCompose, one, t.compose),
    MEMBER(thenCombine, both, t.other, t.combine),
    MEMBER(thenAcceptBoth, both, t.other, t.combine),
    MEMBER(runAfterBoth, both, t.other, t.run),
    MEMBER(applyToEither, either, t.other, t.apply),
    MEMBER(acceptEither, either, t.other, t.apply),
    MEMBER(runAfterEither, either, t.other, t.run),
    MEMBER(handle, one, t.handle),
    MEMBER(whenComplete, one, t.handle),
    MEMBER(exceptionally, one, t.recover),
    MEMBER(exceptionallyCompose, one, t.retry),
};

#undef MEMBER

/// Gives the source 1, or `error`, before or after attaching the member's stage.
any_stage play(const member& each, trial& t, const Throwable& error, bool is_late) {
  if (each.reads == inputs::both) {
    t.other->complete(2);
  }
  const any_stage stage = is_late ? each.attach(t) : nullptr;
  started([&] {
    Thread::currentThread()->setName("completer");
    error ? t.source->completeExceptionally(error) : t.source->complete(1);
  })->join();
  return is_late ? stage : each.attach(t);
}

/// Prints each member's call and outcome, once if all forms and both timings agree.
void see_outcomes(const Throwable& error, bool fails) {
  for (const member& each : members) {
    std::set<std::string> seen;
    for (const form chosen : forms) {
      for (const bool is_late : {false, true}) {
        trial t;
        t.chosen = chosen;
        t.fails = fails;
        const std::string result = awaited(play(each, t, error, is_late));
        seen.insert(t.call + " gives " + result);
      }
    }
    std::string joined;
    for (const std::string& text : seen) {
      joined += joined.empty() ? text : " or " + text;
    }
    see(each.name, joined);
  }
}

SCENARIO(stages, on_a_value) { see_outcomes(nullptr, false); }

SCENARIO(stages, on_a_failure) { see_outcomes(boom_named("source"), false); }

SCENARIO(stages, on_a_wrapped_failure) {
  see_outcomes(std::make_exception_ptr(CompletionException(boom_named("source"))), false);
}

SCENARIO(stages, on_a_cancellation) {
  see_outcomes(std::make_exception_ptr(CancellationException()), false);
}

SCENARIO(stages, the_function_throws_on_a_value) { see_outcomes(nullptr, true); }

SCENARIO(stages, the_function_throws_on_a_failure) { see_outcomes(boom_named("source"), true); }

SCENARIO(stages, which_thread_runs_each_form) {
  Thread::currentThread()->setName("caller");
  const auto given = Executors::newSingleThreadExecutor(
      [](const Runnable& body) { return make<Thread>(body, "given"); });
  for (const member& each : members) {
    event_log threads;
    for (const form chosen : forms) {
      for (const bool is_late : {false, true}) {
        trial t;
        t.chosen = chosen;
        t.executor = given;
        awaited(play(each, t, each.is_for_failure() ? boom_named("source") : nullptr, is_late));
        threads.add(t.thread);
      }
    }
    see(each.name, threads.take());
  }
  given->close();
}

SCENARIO(stages, the_executor_rejects) {
  for (const member& each : members) {
    event_log outcomes;
    for (const bool is_late : {false, true}) {
      trial t;
      t.executor = rejecting_executor();
      outcomes.add(
          held(play(each, t, each.is_for_failure() ? boom_named("source") : nullptr, is_late)));
    }
    see(each.name, outcomes.take());
  }
}

SCENARIO(stages, which_skipped_stages_use_the_executor) {
  for (const bool is_late : {false, true}) {
    event_log users;
    for (const member& each : members) {
      manual_executor manual;
      trial t;
      t.executor = manual;
      play(each, t, each.is_for_failure() ? nullptr : boom_named("source"), is_late);
      if (manual.run_all() > 0 && t.call == "no call") {
        users.add(each.name);
      }
    }
    see(is_late ? "a pending source" : "a complete source", users.take());
  }
}

SCENARIO(stages, a_cancelled_stage_is_not_run) {
  for (const member& each : members) {
    manual_executor manual;
    trial t;
    const Ref<Executor> direct = std::exchange(t.executor, manual);
    const any_stage stage = each.attach(t);
    t.source->completeAsync(each.is_for_failure() ? throwing("source") : giving(1), direct);
    t.other->complete(2);
    stage->cancel(true);
    const int tasks = manual.run_all();
    see(each.name, show(tasks) + " task, " + t.call + ", " + held(stage));
  }
}

SCENARIO(stages, two_inputs_in_each_order) {
  for (const member& each : members) {
    if (each.reads == inputs::one) {
      continue;
    }
    about(each.name);
    for (const bool other_fails : {false, true}) {
      trial t;
      t.chosen = form::plain;
      const any_stage stage = each.attach(t);
      event_log steps;
      t.other->completeAsync(other_fails ? throwing("other") : giving(2), t.executor);
      steps.add(held(stage));
      t.source->completeExceptionally(boom_named("source"));
      steps.add(held(stage));
      steps.add(t.call);
      steps.add(held(each.attach(t)));
      see(other_fails ? "the other fails first" : "the other succeeds first", steps.take());
    }
  }
}

SCENARIO(stages, null_arguments) {
  for (const member& each : members) {
    event_log refused;
    for (const std::string missing : {"function", "executor", "other"}) {
      trial t;
      if (missing == "function") {
        t.drop_functions();
      } else if (missing == "executor") {
        t.executor = nullptr;
      } else {
        t.other = nullptr;
      }
      try {
        each.attach(t);
      } catch (const NullPointerException&) {
        refused.add(missing);
      }
    }
    see(each.name, refused.take());
  }
}

}  // namespace tine::compat::scenarios::stages
