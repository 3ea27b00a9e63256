// Compiled and never run: it instantiates the templates of <tine/compat/...> as C++17. With
// MISUSE defined it must fail, with messages that say what is wrong. With TRAPS it must warn.

#include <chrono>
#include <string>
#include <vector>

#ifdef TRAPS
#include <unistd.h>  // Without it the mistake does not compile at all.
#endif

#include <tine/compat/all.hpp>

#ifndef TRAPS
static_assert(__cplusplus == 201703L);
#endif

namespace tine::compat::cxx17 {

struct leaf : RecursiveTask<int> {
  int compute() override { return 1; }
};

struct branch : CountedCompleter<std::string> {
  void compute() override { invokeAll(make<leaf>(), other); }
  Link<branch> other;
};

int use_services(const Ref<Executor>& executor) {
  LinkedBlockingQueue<std::string> queue;
  queue.put("item");
  ExecutorCompletionService<int> service(Executors::newFixedThreadPool(1));
  service.submit([] { return 1; });
  const auto two = CompletableFuture<>::supplyAsync([] { return 2; }, executor);
  CompletableFuture<>::anyOf(two, CompletableFuture<>::allOf(two, two));
  return two->thenCompose([=](int /*two*/) { return CompletableFuture<>::from(two->toFuture()); })
      ->handle([](int value, const Throwable& /*error*/) { return value; })
      ->join();
}

#ifdef TRAPS
template <class T>
struct generic : RecursiveTask<T> {
  T compute() override {
    fork();
    return T();
  }
};

void copy_a_runnable(ForkJoinPool& pool) {
  auto counter = [runs = 0]() mutable { ++runs; };
  pool.submit(counter);
  make<generic<int>>();
}
#endif

int use(ForkJoinPool& pool, const std::vector<Callable<int>>& callables) {
  using namespace std::chrono_literals;
#ifdef MISUSE
  leaf local;
  delete make<leaf>().raw();
#endif
  make<branch>()->fork()->join();
  pool.submit([] {}, 1)->get(1, TimeUnit::SECONDS);
  pool.schedule([] {}, 1s)->join();
  pool.submitWithTimeout([] {}, 1s, nullptr);
  return pool.invoke(make<leaf>()) + pool.invokeAny(callables) +
         pool.invokeAll(callables, 1s)[0]->get();
}

}  // namespace tine::compat::cxx17
