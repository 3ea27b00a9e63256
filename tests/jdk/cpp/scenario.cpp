#include "scenario.hpp"

#include <chrono>
#include <cstdlib>
#include <future>
#include <iostream>
#include <map>
#include <thread>
#include <typeinfo>
#include <utility>

#include <cxxabi.h>

namespace tine::compat::scenarios {
namespace {

std::map<std::string, void (*)()>& all_scenarios() {
  static std::map<std::string, void (*)()> all;
  return all;
}

std::string& label_prefix() {
  static std::string prefix;
  return prefix;
}

std::string class_name(const std::exception& error) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(typeid(error).name(), nullptr, nullptr, nullptr), &std::free);
  const std::string name = demangled.get();
  const std::string prefix = "tine::compat::";
  return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

/// ThreadSanitizer cannot see libstdc++ count an exception's references. It would report a race
/// whenever a worker drops a task, and so frees its exception, after another thread has read that.
void keep_until_exit(const Throwable& error) {
  static std::mutex mutex;
  static std::vector<Throwable> kept;
  const std::lock_guard lock(mutex);
  kept.push_back(error);
}

class blocks_once final : public ManagedBlocker {
 public:
  explicit blocks_once(Runnable body) : body_(std::move(body)) {}

  bool isReleasable() override { return false; }
  bool block() override {
    body_();
    return true;
  }

 private:
  Runnable body_;
};

template <class V>
std::string held_by(CompletableFuture<V>& done) {
  std::string text;
  done.handle(
      [&](const V& value, const Throwable& error) { text = error ? show(error) : show(value); });
  return text;
}

}  // namespace

bool add_scenario(const char* name, void (*run)()) {
  return all_scenarios().emplace(name, run).second;
}

Throwable boom_named(const std::string& name) {
  return std::make_exception_ptr(planted("Boom " + name));
}

int boom(const std::string& name) { std::rethrow_exception(boom_named(name)); }

std::string show(const std::string& text) { return text; }

std::string show(std::nullptr_t /*null*/) { return "null"; }

std::string show(const Throwable& error) {
  if (!error) {
    return "null";
  }
  keep_until_exit(error);
  try {
    std::rethrow_exception(error);
  } catch (const planted& ours) {
    return ours.what();
  } catch (const Exception& java) {
    return class_name(java) + (java.getCause() ? "(" + show(java.getCause()) + ")" : "");
  } catch (const std::exception& other) {
    return class_name(other);
  }
}

std::string show(state value) {
  switch (value) {
    case state::RUNNING:
      return "RUNNING";
    case state::SUCCESS:
      return "SUCCESS";
    case state::FAILED:
      return "FAILED";
    case state::CANCELLED:
      return "CANCELLED";
  }
  return "no state";
}

std::string show(ForkJoinTask<>* task) {
  return task == nullptr ? "null" : dynamic_cast<named&>(*task).name;
}

std::string show(const std::optional<int>& item) { return item ? show(*item) : "null"; }

std::string show(const std::vector<int>& items) {
  event_log list;
  for (const int item : items) {
    list.add(show(item));
  }
  return list.take();
}

std::string outcome(const Ref<Future<int>>& future) {
  switch (const state now = future->state()) {
    case state::SUCCESS:
      return "SUCCESS " + show(future->resultNow());
    case state::FAILED:
      return "FAILED " + show(future->exceptionNow());
    default:
      return show(now);
  }
}

void about(const std::string& subject) { label_prefix() = subject + ", "; }

void print(const std::string& label, const std::string& value) {
  std::cout << label_prefix() + label + ": " + value + "\n" << std::flush;
}

void pause(int millis) { std::this_thread::sleep_for(std::chrono::milliseconds(millis)); }

bool eventually(const std::function<bool()>& condition) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > end) {
      return false;
    }
    pause(1);
  }
  return true;
}

void interrupt_self() { Thread::currentThread()->interrupt(); }

void sleep_until_interrupted() {
  try {
    Thread::sleep(3'600'000);
  } catch (const InterruptedException&) {
    return;
  }
}

void gate::open() {
  const std::lock_guard lock(mutex_);
  is_open_ = true;
  opened_.notify_all();
}

void gate::pass() {
  std::unique_lock lock(mutex_);
  opened_.wait(lock, [this] { return is_open_; });
}

int stop_point::stay() {
  reached.open();
  released.pass();
  return 1;
}

int stop_point::stay_until_interrupted() {
  reached.open();
  sleep_until_interrupted();
  return 1;
}

int event_log::add(const std::string& entry) {
  const std::lock_guard lock(mutex_);
  text_ += entries_ == 0 ? entry : ", " + entry;
  return ++entries_;
}

std::string event_log::take() {
  const std::lock_guard lock(mutex_);
  entries_ = 0;
  return '[' + std::exchange(text_, {}) + ']';
}

job_task::job_task(std::string shown_as, Callable<int> body)
    : named{std::move(shown_as)}, body_(std::move(body)) {}

job_ref job(Callable<int> body) { return make<job_task>("job", std::move(body)); }

job_ref returning(int value) {
  return job([value] { return value; });
}

job_ref failing(const std::string& name) {
  return job([name] { return boom(name); });
}

job_ref logging(event_log& log, const std::string& name) {
  return make<job_task>(name, [&log, name] { return log.add(name); });
}

void on_worker(ForkJoinPool& pool, const Runnable& body) {
  pool.invoke(job([&] {
    body();
    return 0;
  }));
}

void on_lone_worker(const Runnable& body) {
  ForkJoinPool pool(1);
  on_worker(pool, body);
}

std::shared_ptr<stop_point> occupy(ForkJoinPool& pool) {
  auto stop = std::make_shared<stop_point>();
  pool.execute(job([stop] { return stop->stay(); }));
  stop->reached.pass();
  return stop;
}

Ref<ForkJoinWorkerThreadFactory> default_factory() {
  return ForkJoinPool::defaultForkJoinWorkerThreadFactory;
}

ForkJoinPool pool_with_mode(bool async_mode) { return {1, default_factory(), nullptr, async_mode}; }

ForkJoinPool limited_pool(int maximum, int runnable, std::function<bool(ForkJoinPool&)> saturate) {
  return ForkJoinPool(1, default_factory(), nullptr, false, 0, maximum, runnable,
                      std::move(saturate), 60, TimeUnit::SECONDS);
}

int managed(const Runnable& body) {
  blocks_once blocker(body);
  ForkJoinPool::managedBlock(blocker);
  return 1;
}

int block_until_rejected(ForkJoinPool& pool, gate& barrier, int most) {
  for (int blocked = 0; blocked < most; ++blocked) {
    auto rejected = std::make_shared<std::promise<bool>>();
    std::future<bool> answer = rejected->get_future();
    pool.execute(job([rejected, &barrier] {
      try {
        return managed([&] {
          rejected->set_value(false);
          barrier.pass();
        });
      } catch (const RejectedExecutionException&) {
        rejected->set_value(true);
        return 0;
      }
    }));
    if (answer.get()) {
      return blocked;
    }
  }
  return most;
}

std::string thread_name() { return Thread::currentThread()->getName(); }

int processors() { return work_stealing_pool().stats().parallelism; }

Callable<int> giving(int value) {
  return [value] { return value; };
}

Callable<int> throwing(const std::string& name) {
  return [name] { return boom(name); };
}

Runnable noting(event_log& log, const std::string& name) {
  return [&log, name] { log.add(name); };
}

Runnable staying(stop_point& stop) {
  return [&stop] { stop.stay(); };
}

Runnable staying_until_interrupted(stop_point& stop) {
  return [&stop] { stop.stay_until_interrupted(); };
}

Ref<Thread> started(const Runnable& body) {
  auto thread = make<Thread>(body);
  thread->start();
  return thread;
}

int manual_executor::run_all() {
  int count = 0;
  for (; !tasks.empty(); ++count) {
    const Runnable oldest = std::move(tasks.front());
    tasks.pop_front();
    oldest();
  }
  return count;
}

Ref<Executor> rejecting_executor() {
  return [](const Runnable& /*task*/) { throw RejectedExecutionException(); };
}

promise pending() { return make<CompletableFuture<int>>(); }

promise completed(int value) { return CompletableFuture<>::completedFuture(value); }

promise failed(const Throwable& error) { return CompletableFuture<>::failedFuture<int>(error); }

std::string held(const Ref<CompletableFuture<>>& future) {
  if (!future->isDone()) {
    return "pending";
  }
  return instanceOf<CompletableFuture<int>>(future)
             ? held_by(*cast<CompletableFuture<int>>(future))
             : held_by(*cast<CompletableFuture<Void>>(future));
}

std::string awaited(const Ref<CompletableFuture<>>& future) {
  eventually([&] { return future->isDone(); });
  return held(future);
}

}  // namespace tine::compat::scenarios

/// Lists the scenarios, or runs the one named. Each expects a process of its own.
int main(int argc, char** argv) {
  const auto& all = tine::compat::scenarios::all_scenarios();
  if (argc > 1) {
    all.at(argv[1])();
    return 0;
  }
  for (const auto& scenario : all) {
    std::cout << scenario.first << '\n';
  }
}
