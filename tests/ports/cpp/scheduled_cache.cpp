// A cache whose entries expire, or are refreshed until their source fails.

#include <atomic>
#include <cstdint>
#include <iostream>
#include <map>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

#include <tine/compat/all.hpp>

#include "programs.hpp"

namespace scheduled_cache {
namespace {

using namespace tine::compat;  // NOLINT(google-build-using-namespace): Java's import

class Cache {
 public:
  const Ref<ScheduledExecutorService> timer = Executors::newSingleThreadScheduledExecutor();

  Ref<ScheduledFuture<>> put(const std::string& key, const std::string& value, std::int64_t life,
                             TimeUnit unit) {
    const std::lock_guard lock(mutex_);
    values_[key] = value;
    Ref<ScheduledFuture<>> expiry = timer->schedule([this, key] { evict(key); }, life, unit);
    const Ref<ScheduledFuture<>> previous = std::exchange(expiries_[key], expiry);
    if (previous != nullptr) {
      previous->cancel(false);
    }
    return expiry;
  }

  Ref<ScheduledFuture<>> keep_fresh(const std::string& key, const Callable<std::string>& source) {
    return timer->scheduleAtFixedRate(
        [this, key, source] {
          try {
            store(key, source());
          } catch (const Exception& e) {
            throw IllegalStateException("cannot refresh " + key + ": " + e.getMessage());
          }
        },
        0, 3, TimeUnit::MILLISECONDS);
  }

  void store(const std::string& key, const std::string& value) {
    const std::lock_guard lock(mutex_);
    values_[key] = value;
  }

  void evict(const std::string& key) {
    const std::lock_guard lock(mutex_);
    values_.erase(key);
    expiries_.erase(key);
  }

  std::string get(const std::string& key) {
    const std::lock_guard lock(mutex_);
    return values_.contains(key) ? values_.at(key) : "(none)";
  }

  ~Cache() {
    std::cout << "expiries dropped: " << !timer->shutdownNow().empty() << '\n';
    std::cout << "terminated: " << timer->awaitTermination(1, TimeUnit::MINUTES) << '\n';
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::string> values_;
  std::unordered_map<std::string, Ref<ScheduledFuture<>>> expiries_;
};

}  // namespace

void main() {
  Cache cache;
  auto first = cache.put("session", "ada", 1, TimeUnit::HOURS);
  auto motto = cache.put("motto", "festina lente", 1, TimeUnit::DAYS);
  std::cout << "session: " << cache.get("session") << '\n';
  auto second = cache.put("session", "grace", 10, TimeUnit::MILLISECONDS);
  std::cout << "first expiry cancelled: " << first->isCancelled() << '\n';
  second->get();
  std::cout << "session: " << cache.get("session") << '\n';
  std::cout << "motto lasts: " << (motto->getDelay(TimeUnit::HOURS) >= 23) << '\n';
  std::cout << "motto expires later: " << (motto->compareTo(second) > 0) << '\n';

  std::atomic<int> version = 0;
  auto refresh = cache.keep_fresh("rate", [&] {
    if (++version > 3) {
      throw TimeoutException("the source is down");
    }
    return "v" + std::to_string(version);
  });
  try {
    refresh->get();
  } catch (const ExecutionException& e) {
    std::cout << getMessage(e.getCause()) << '\n';
  }
  std::cout << "rate: " << cache.get("rate") << " after " << version << " tries\n";

  // The heartbeat may still be running after cancel(), so it shares the latch.
  auto beats = make<CountDownLatch>(3);
  auto heartbeat = cache.timer->scheduleWithFixedDelay([beats] { beats->countDown(); }, 1, 2,
                                                       TimeUnit::MILLISECONDS);
  beats->await();
  std::cout << "heartbeat stopped: " << heartbeat->cancel(false) << '\n';
  auto late = cache.timer->schedule([&] { return cache.get("motto"); }, 5, TimeUnit::MILLISECONDS);
  std::cout << "motto: " << late->get() << '\n';
}

}  // namespace scheduled_cache
