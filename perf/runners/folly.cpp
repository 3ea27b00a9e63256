#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <utility>

#include <folly/Singleton.h>
#include <folly/Synchronized.h>
#include <folly/container/F14Map.h>
#include <folly/coro/AsyncScope.h>
#include <folly/coro/BlockingWait.h>
#include <folly/coro/BoundedQueue.h>
#include <folly/coro/Collect.h>
#include <folly/coro/CurrentExecutor.h>
#include <folly/coro/Mutex.h>
#include <folly/coro/Retry.h>
#include <folly/coro/SharedPromise.h>
#include <folly/coro/Sleep.h>
#include <folly/coro/Task.h>
#include <folly/coro/Timeout.h>
#include <folly/executors/CPUThreadPoolExecutor.h>
#include <folly/executors/MeteredExecutor.h>
#include <folly/executors/SerialExecutor.h>
#include <folly/fibers/Semaphore.h>
#include <folly/futures/Future.h>

#include "programs/fan_out.hpp"
#include "works/coroutines.hpp"
#include "works/primitives.hpp"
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

  using mutex = folly::coro::Mutex;
  static auto lock(mutex& locked) { return locked.co_scoped_lock(); }

  using semaphore = folly::fibers::Semaphore;
  static constexpr bool gives_permits = false;

  using channel = folly::coro::BoundedQueue<std::uint64_t>;
  static auto send(channel& to, const std::uint64_t& number) { return to.enqueue(number); }
  static auto receive(channel& from) { return from.dequeue(); }

  using scope = folly::coro::CancellableAsyncScope;
  void start_in(scope& all, auto work) { all.add(on_pool(std::move(work))); }
  static auto join(scope& all) { return all.joinAsync(); }

  static auto timeout(std::chrono::milliseconds delay, auto work) {
    return folly::coro::timeout(std::move(work), delay);
  }
  static auto both(auto one, auto other) {
    return folly::coro::collectAll(std::move(one), std::move(other));
  }
  /// The race is lazy, and refers to its arguments.
  static task<std::uint64_t> first(task<std::uint64_t> one, task<std::uint64_t> other) {
    auto race = folly::coro::collectAnyWithoutException(std::move(one), std::move(other));
    co_return *(co_await std::move(race)).second;
  }
  static auto retry(std::uint32_t attempts, auto start) {
    return folly::coro::retryN(attempts - 1, std::move(start));
  }

  static std::uint64_t value_in(std::uint64_t number) { return number; }
  static std::uint64_t value_in(std::tuple<std::uint64_t, std::uint64_t> two) {
    return std::get<0>(two) + std::get<1>(two);
  }

  struct shared_source {
    void set(std::uint64_t number) { promise.setValue(number); }
    auto get() const { return promise.getFuture(); }

    folly::coro::SharedPromise<std::uint64_t> promise;
  };

  auto serial() { return folly::SerialExecutor::create(&pool_); }
  auto metered() { return std::make_unique<folly::MeteredExecutor>(&pool_); }
  static void post_to(const auto& queue, auto work) { queue->add(std::move(work)); }

  /// Folly has no queue by key. This one never forgets a key, which spares it that work.
  using keyed_queues =
      folly::Synchronized<folly::F14FastMap<std::size_t, folly::Executor::KeepAlive<>>>;
  static auto keyed() { return std::make_unique<keyed_queues>(); }
  void post_to(const std::unique_ptr<keyed_queues>& keys, std::size_t key, auto work) {
    folly::Executor* queue = keys->withWLock([&](auto& by_key) {
      auto& found = by_key[key];
      if (!found) {
        found = folly::SerialExecutor::create(&pool_);
      }
      return found.get();
    });
    queue->add(std::move(work));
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
  add_primitive_works<folly_peer>(works);
  works["fan_out"] = coroutine_fan_out<folly_peer>;
  return works;
}

std::string runner_version() { return BENCH_FOLLY; }

}  // namespace bench
