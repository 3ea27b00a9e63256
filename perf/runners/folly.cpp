#include <chrono>
#include <cstddef>
#include <string>
#include <utility>

#include <folly/Singleton.h>
#include <folly/coro/BlockingWait.h>
#include <folly/coro/Collect.h>
#include <folly/coro/CurrentExecutor.h>
#include <folly/coro/Sleep.h>
#include <folly/coro/Task.h>
#include <folly/executors/CPUThreadPoolExecutor.h>
#include <folly/futures/Future.h>

#include "programs/fan_out.hpp"
#include "works/coroutines.hpp"
#include "works/submissions.hpp"

namespace bench {

/// The pool has no default size. Folly's global one has a thread for each CPU.
class folly_peer {
 public:
  template <class T>
  using task = folly::coro::Task<T>;

  explicit folly_peer(int threads) : pool_(static_cast<std::size_t>(threads)) {
    // What folly::Init does for the singleton that keeps the time.
    folly::SingletonVault::singleton()->registrationComplete();
  }

  void post(auto work) { pool_.add(std::move(work)); }
  auto call(auto work) { return folly::via(&pool_, std::move(work)); }

  auto start(auto work) { return on_pool(std::move(work)).start(); }
  auto run(auto work) { return folly::coro::blockingWait(on_pool(std::move(work))); }
  static auto reschedule() { return folly::coro::co_reschedule_on_current_executor; }
  auto submit(auto work) { return call(std::move(work)); }

  static auto sleep(std::chrono::milliseconds delay) { return folly::coro::sleep(delay); }
  static auto gather(auto tasks) { return folly::coro::collectAllRange(std::move(tasks)); }

  static auto then(auto future, auto next) { return std::move(future).thenValue(std::move(next)); }

  void post_after(std::chrono::milliseconds delay, auto work) {
    folly::futures::sleep(delay).via(&pool_).thenValue([work](folly::Unit) { work(); });
  }

 private:
  auto on_pool(auto work) { return folly::coro::co_withExecutor(&pool_, std::move(work)); }

  folly::CPUThreadPoolExecutor pool_;
};

catalog runner_catalog() {
  catalog works;
  add_call_works<folly_peer>(works);
  add_post_works<folly_peer>(works);
  add_coroutine_works<folly_peer>(works);
  works["fan_out"] = coroutine_fan_out<folly_peer>;
  return works;
}

std::string runner_version() { return BENCH_FOLLY; }

}  // namespace bench
