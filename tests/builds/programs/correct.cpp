// A correct program that uses each part of tine that crosses the binary boundary. It hands plain
// data from thread to thread, so a sanitizer reports any hand-over that tine does not show it.

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include <sched.h>

#include <tine/compat/all.hpp>
#include <tine/tine.hpp>

#include "meeting.hpp"
#include "require.hpp"

namespace {

using namespace std::chrono_literals;
namespace java = tine::compat;

// Too long for a string's own buffer.
const std::string text(100, 'x');
std::string copy_text() { return text; }

void use_options_and_stats() {
  const int cpu = sched_getcpu();
  int started = 0;
  tine::executor_options options;
  options.name = "pinned";
  options.threads = 1;
  options.max_threads = 1;
  options.cpus = {cpu};
  options.on_thread_start = [&started] { ++started; };
  tine::work_stealing_pool pool(options);
  auto allowed = tine::submit(pool, [] {
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    return set;
  });
  const cpu_set_t set = allowed.get();
  require(CPU_COUNT(&set) == 1 && CPU_ISSET(static_cast<std::size_t>(cpu), &set), "cpus");
  require(started == 1, "on_thread_start");

  int posted = 0;
  tine::post(pool, [&posted] { posted = 1; });
  pool.wait_idle();
  require(posted == 1, "wait_idle");
  const tine::executor_stats before = pool.stats();
  require(before.name == "pinned" && before.completed == 2, "stats");
  require(before.workers.at(0).completed == 2, "a worker's stats");

  tine::executor_stats after = before;
  after.taken_at += 1s;
  after.time.busy += 1s;
  after.completed += 50'000'000;
  const tine::finding found = tine::diagnose(before, after).at(0);
  require(found.kind == tine::finding_kind::tasks_too_fine && found.executor == "pinned" &&
              !found.figures.at(0).name.empty() && !found.remedy.empty(),
          "diagnose");
}

void use_the_registry() {
  tine::executor_options options;
  options.threads = 2;
  tine::registry().configure(tine::compute, options);
  options.threads = 3;
  const tine::tag mine("mine");
  tine::registry().add(mine, std::make_shared<tine::fifo_executor>(options));
  require(tine::registry().tags().at(3) == mine, "tags");
  const std::vector<tine::executor_stats> all = tine::registry().stats();
  require(all.at(0).parallelism == 2 && all.at(3).parallelism == 3, "the registry's stats");

  std::string written;
  {
    tine::blocking_executor own(options);
    tine::post(own, [&written] { written = text; });
  }
  require(written == text, "an executor's destructor");
}

void use_futures() {
  auto doubled = tine::submit(tine::io, copy_text).then([](const std::string& s) { return s + s; });
  require(doubled.get() == text + text, "then");

  const auto start_three = [] {
    std::vector<tine::future<std::string>> started;
    for (const tine::tag& target : {tine::compute, tine::io, tine::latency}) {
      started.push_back(tine::submit(target, copy_text));
    }
    return started;
  };
  require(tine::when_all(start_three()).get() == std::vector(3, text), "when_all");
  auto first = tine::when_any(start_three()).get();
  require(first.futures.at(first.index).get() == text, "when_any");

  tine::promise<std::string> promised;
  auto kept = promised.get_future();
  tine::post(tine::io, [given = std::move(promised)]() mutable { given.set_value(text); });
  require(kept.get() == text, "promise");

  meeting started;
  auto stoppable = tine::submit([&started](const tine::cancel_token& token) {
    started.attend();
    while (!token.is_cancelled()) {
      std::this_thread::yield();
    }
    return text;
  });
  started.attend();
  require(!stoppable.cancel() && stoppable.get() == text, "cancel_token");
}

void use_async() {
  for (int round = 0; round < 20; ++round) {
    const std::vector<int> input(8, round);
    require(tine::async(std::launch::async, [&] { return input[3]; }).get() == round, "async");
  }
  // Reachable at exit, but only through a block of tine's.
  static const auto* const volatile kept = new auto(tine::async(copy_text).share());
  require(kept->get() == text, "a shared future");
}

void use_timers() {
  require(tine::submit_after(tine::compute, 1ms, copy_text).get() == text, "submit_after");
  tine::promise<std::string> third_run;
  auto seen = third_run.get_future();
  tine::timer repeating = tine::post_every(
      tine::io, 1ms, [runs = std::string(), result = std::move(third_run)]() mutable {
        runs += text;
        if (runs.size() == 3 * text.size()) {
          result.set_value(runs);
        }
      });
  require(seen.get() == text + text + text && repeating.cancel(), "post_every");
}

void use_services() {
  const tine::task_queue queue(tine::compute);
  const tine::keyed_queue<std::string> keys(queue);
  tine::channel<std::string> texts(1);
  tine::async_mutex mutex;
  std::string under_key;
  std::string under_mutex;
  tine::scope children;
  for (int child = 0; child < 3; ++child) {
    children.spawn(keys[text], [&] { under_key += text; });
    children.spawn(tine::io, [&] {
      texts.send(text).get();
      const tine::permit locked = mutex.lock().get();
      under_mutex += text;
    });
  }
  for (int child = 0; child < 3; ++child) {
    require(tine::with_timeout(1h, texts.receive()).get() == text, "a channel");
  }
  children.join().get();
  require(under_key == text + text + text && under_mutex == under_key, "a key and a mutex");

  const auto shared = tine::retry({}, [] { return tine::submit(copy_text); }).share();
  std::vector<tine::future<std::string>> racers;
  racers.push_back(tine::sleep_for(1h).then(copy_text));
  racers.push_back(shared.to_future());
  const auto [first, second] = tine::when_all_succeed(tine::when_any_succeeds(std::move(racers)),
                                                      tine::uncancellable(shared))
                                   .get();
  require(first == text && second == text, "the combinators");
}

thread_local std::string request;

void use_context() {
  tine::set_context_hook([] { return request; }, [](const std::string& id) { request = id; });
  request = text;
  require(tine::submit(tine::io, [] { return request; }).get() == text, "context");
  tine::clear_context_hook();
}

void use_fork_join() {
  meeting sides;
  const auto side = [&sides] {
    sides.attend();
    return tine::managed_block(copy_text);
  };
  require(tine::join(side, side) == std::pair(text, text), "join");

  meeting children;
  std::vector<std::string> written(2);
  tine::task_group group;
  for (std::string& place : written) {
    group.fork([&] {
      children.attend();
      place = text;
    });
  }
  group.join();
  require(written == std::vector(2, text), "task_group");
}

void use_algorithms() {
  constexpr int count = 20'000;
  std::vector<int> storage(count);
  int* const cells = storage.data();  // A debug iterator takes a lock, which would order the tasks.
  const tine::grain cut{100};
  const auto fill = [cells](int at) { cells[at] = count - at; };
  tine::parallel_for(0, count, fill, cut);
  tine::parallel_sort(cells, cells + count);
  require(std::is_sorted(cells, cells + count), "parallel_sort");
  const int sum = tine::parallel_reduce(storage, 0, std::plus{}, cut);
  require(sum == count / 2 * (count + 1), "parallel_reduce");
  tine::parallel_scan(cells, cells + count, cells, 0, std::plus{}, cut);
  require(storage.back() == sum, "parallel_scan");
}

void use_a_recording() {
  tine::recording recording({"trace.json", "report.html"});
  use_fork_join();
  const auto one_join = [] { tine::parallel_invoke([] {}, [] {}); };
  require(tine::profile_parallelism("one join", one_join).forks == 1, "profile_parallelism");
  require(recording.stop().events > 0, "a trace");
  require(std::filesystem::file_size("report.html") > 0, "a report");
}

class fibonacci : public java::RecursiveTask<int> {
 public:
  explicit fibonacci(int n) : n_(n) {}

 protected:
  int compute() override {
    if (n_ < 2) {
      return n_;
    }
    auto left = java::make<fibonacci>(n_ - 1);
    left->fork();
    return java::make<fibonacci>(n_ - 2)->compute() + left->join();
  }

 private:
  int n_;
};

class fill_both : public java::CountedCompleter<java::Void> {
 public:
  fill_both(fill_both* parent, std::string* places, meeting& both)
      : CountedCompleter(parent), places_(places), both_(both) {}

  void compute() override {
    if (getCompleter() == nullptr) {
      addToPendingCount(1);
      java::make<fill_both>(this, places_ + 1, both_)->fork();
    }
    both_.attend();
    *places_ = text;
    tryComplete();
  }

 private:
  std::string* places_;
  meeting& both_;
};

class own_worker : public java::ForkJoinWorkerThread {
 public:
  explicit own_worker(java::ForkJoinPool& pool) : ForkJoinWorkerThread(pool) { setName(text); }
};

class own_factory : public java::ForkJoinWorkerThreadFactory {
 public:
  java::Ref<java::ForkJoinWorkerThread> newThread(java::ForkJoinPool& pool) override {
    return java::make<own_worker>(pool);
  }
};

void use_compat() {
  java::ForkJoinPool pool(2, java::make<own_factory>(), nullptr, false);
  require(pool.invoke(java::make<fibonacci>(16)) == 987, "RecursiveTask");
  meeting both;
  std::vector<std::string> written(2);
  pool.invoke(java::make<fill_both>(nullptr, written.data(), both));
  require(written == std::vector(2, text), "CountedCompleter");

  const std::vector<java::Callable<std::string>> calls(3, copy_text);
  require(pool.invokeAll(calls).at(2)->get() == text, "invokeAll");
  require(pool.invokeAny(calls) == text, "invokeAny");
  const auto own_name = [] { return java::Thread::currentThread()->getName(); };
  require(pool.schedule(java::Callable<std::string>(own_name), 1ms)->get() == text, "schedule");
  require(pool.shutdownNow().empty() && pool.awaitTermination(1h), "shutdownNow");
}

#ifdef __cpp_impl_coroutine
tine::task<std::string> cross_executors() {
  std::string result = text;
  co_await tine::resume_on(tine::io);
  result += co_await tine::submit(copy_text);
  co_return result;
}
#endif

#ifdef __cpp_exceptions
void use_exceptions() {
  const auto fail = []() -> std::string { throw std::runtime_error(text); };
  std::string caught;
  try {
    tine::submit(fail).get();
  } catch (const std::runtime_error& error) {
    caught = error.what();
  }
  require(caught == text, "a task's exception");

  tine::promise<void> handled;
  auto reported = handled.get_future();
  const auto shared = std::make_shared<tine::promise<void>>(std::move(handled));
  tine::set_exception_handler([shared](const std::exception_ptr&) { shared->set_value(); });
  tine::post(fail);
  reported.get();
  tine::set_exception_handler(nullptr);
}
#endif

}  // namespace

int main() {
  use_the_registry();
  use_options_and_stats();
  use_futures();
  use_async();
  use_timers();
  use_services();
  use_context();
  use_fork_join();
  use_algorithms();
  use_a_recording();
  use_compat();
#ifdef __cpp_impl_coroutine
  require(tine::spawn(cross_executors()).get() == text + text, "a coroutine");
#endif
#ifdef __cpp_exceptions
  use_exceptions();
#endif
}
