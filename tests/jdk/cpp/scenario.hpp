// The words that scenarios are written in. java/Topic.java has the same ones.

#pragma once

#include <concepts>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include <tine/compat/all.hpp>

/// Defines and registers the scenario "<topic>.<name>".
#define SCENARIO(topic, name)                                        \
  void name();                                                       \
  const bool name##_is_added = add_scenario(#topic "." #name, name); \
  void name()

namespace tine::compat::scenarios {

bool add_scenario(const char* name, void (*run)());

using state = Future<>::State;

/// An exception that is shown by its message.
struct planted : std::runtime_error {
  using runtime_error::runtime_error;
};

Throwable boom_named(const std::string& name);
int boom(const std::string& name);

/// A task that is shown by its name.
struct named {
  std::string name;
};

std::string show(const std::string& text);
std::string show(std::nullptr_t null);
std::string show(const Throwable& error);
std::string show(state value);
std::string show(ForkJoinTask<>* task);
std::string show(const std::optional<int>& item);
std::string show(const std::vector<int>& items);
std::string show(std::integral auto number) {
  if constexpr (std::is_same_v<decltype(number), bool>) {
    return number ? "true" : "false";
  } else {
    return std::to_string(number);
  }
}

/// A future's state, with its value or its exception. It does not wait.
std::string outcome(const Ref<Future<int>>& future);

/// Starts each later label with `subject`, for a scenario that goes through a table.
void about(const std::string& subject);

void print(const std::string& label, const std::string& value);

/// Prints one observation. Labels are unique within a scenario.
void see(const std::string& label, const auto& value) { print(label, show(value)); }

/// Prints what `call` returns or throws.
void attempt(const std::string& label, const auto& call) {
  try {
    see(label, call());
  } catch (...) {
    print(label, "throws " + show(std::current_exception()));
  }
}

void attempt_void(const std::string& label, const auto& body) {
  attempt(label, [&] {
    body();
    return std::string("returns");
  });
}

/// Gives something that must not happen the time to happen.
void pause(int millis);

/// Whether a state that no latch announces comes about.
bool eventually(const std::function<bool()>& condition);

void interrupt_self();

/// Prints what `body` does on an interrupted thread, and whether the flag stays. Clears the flag.
void attempt_interrupted(const std::string& label, const auto& body) {
  interrupt_self();
  attempt_void(label, body);
  see(label + ", flag", Thread::interrupted());
}

/// Returns with the flag clear.
void sleep_until_interrupted();

/// A latch that pools know nothing of and that interrupts do not open.
class gate {
 public:
  void open();
  void pass();

 private:
  std::mutex mutex_;
  std::condition_variable opened_;
  bool is_open_ = false;
};

/// A place where a body stops until the scenario lets it go on.
struct stop_point {
  int stay();
  int stay_until_interrupted();

  gate reached;
  gate released;
};

/// What happened, in order.
class event_log {
 public:
  int add(const std::string& entry);

  /// Empties the log.
  std::string take();

 private:
  std::mutex mutex_;
  std::string text_;
  int entries_ = 0;
};

/// A task that runs a lambda, and opens the protected statics to scenarios.
class job_task : public RecursiveTask<int>, public named {
 public:
  job_task(std::string shown_as, Callable<int> body);

  using RecursiveTask::peekNextLocalTask;
  using RecursiveTask::pollNextLocalTask;
  using RecursiveTask::pollSubmission;
  using RecursiveTask::pollTask;

 private:
  int compute() override { return body_(); }

  Callable<int> body_;
};

using job_ref = Ref<job_task>;
using jobs = std::vector<job_ref>;

job_ref job(Callable<int> body);
job_ref returning(int value);
job_ref failing(const std::string& name);

/// A task that adds its name to the log.
job_ref logging(event_log& log, const std::string& name);

/// Runs `body` on a worker and waits, without helping.
void on_worker(ForkJoinPool& pool, const Runnable& body);

/// Runs `body` on the only worker of a new pool, then closes the pool.
void on_lone_worker(const Runnable& body);

/// Occupies one worker, unknown to the pool, until the returned stop is released.
std::shared_ptr<stop_point> occupy(ForkJoinPool& pool);

Ref<ForkJoinWorkerThreadFactory> default_factory();
ForkJoinPool pool_with_mode(bool async_mode);

/// A pool of parallelism 1 with the given limits.
ForkJoinPool limited_pool(int maximum, int runnable, std::function<bool(ForkJoinPool&)> saturate);

/// Calls `body` once, as the block() of a ManagedBlocker.
int managed(const Runnable& body);

/// Blocks tasks at `barrier` one by one, and counts those that were not rejected.
int block_until_rejected(ForkJoinPool& pool, gate& barrier, int most);

std::string thread_name();

/// The usable CPUs, as the native pools count them.
int processors();

// Bodies for executors. Sharing their types keeps the build short.
Callable<int> giving(int value);
Callable<int> throwing(const std::string& name);
Runnable noting(event_log& log, const std::string& name);
Runnable staying(stop_point& stop);
Runnable staying_until_interrupted(stop_point& stop);

/// Runs `body` on a new thread.
Ref<Thread> started(const Runnable& body);

/// Keeps its tasks until the scenario runs them.
struct manual_executor : Executor {
  void execute(Runnable command) override { tasks.push_back(std::move(command)); }

  /// Runs them on this thread, oldest first, and counts them.
  int run_all();

  std::deque<Runnable> tasks;
};

Ref<Executor> rejecting_executor();

using promise = Ref<CompletableFuture<int>>;

promise pending();
promise completed(int value);
promise failed(const Throwable& error);

/// The value or the very exception that a future hands to its stages, or "pending".
std::string held(const Ref<CompletableFuture<>>& future);

/// The same, once the future is complete. Unlike join(), the wait runs no stage.
std::string awaited(const Ref<CompletableFuture<>>& future);

}  // namespace tine::compat::scenarios
