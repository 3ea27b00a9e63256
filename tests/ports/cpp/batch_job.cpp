// Totals invoices on a small pool whose overflow the caller runs. Some are bad or withdrawn.

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include <tine/compat/all.hpp>

#include "programs.hpp"

namespace batch_job {
namespace {

using namespace tine::compat;  // NOLINT(google-build-using-namespace): Java's import

CountDownLatch workers_busy(2);
CountDownLatch database_up(1);

struct Receipt {
  int id;
  std::int64_t cents;
  bool by_caller;
};

class Invoice : public Object {
 public:
  explicit Invoice(int id) : id_(id) {}

  Receipt call() {
    const bool by_caller = Thread::currentThread() == caller_;
    if (!by_caller) {
      workers_busy.countDown();
      database_up.await();
    }
    if (id_ % 4 == 0) {
      throw IllegalArgumentException("invoice " + std::to_string(id_) + " has no customer");
    }
    return Receipt{id_, id_ * 1250L, by_caller};
  }

 private:
  const int id_;
  const Ref<Thread> caller_ = Thread::currentThread();
};

}  // namespace

void main() {
  auto pool =
      make<ThreadPoolExecutor>(1, 2, 30, TimeUnit::SECONDS, make<ArrayBlockingQueue<Runnable>>(3),
                               make<ThreadPoolExecutor::CallerRunsPolicy>());
  const Ref<CompletionService<Receipt>> service = make<ExecutorCompletionService<Receipt>>(pool);
  std::unordered_map<Ref<Future<Receipt>>, int> ids;
  std::vector<Ref<Future<Receipt>>> futures;
  for (int id = 1; id <= 8; id++) {
    const Ref<Future<Receipt>> future = service->submit(make<Invoice>(id));
    ids[future] = id;
    futures.push_back(future);
  }
  workers_busy.await();
  std::cout << "threads: " << pool->getPoolSize() << ", active: " << pool->getActiveCount() << '\n';
  std::cout << "queued: " << pool->getQueue().size() << '\n';
  std::cout << "withdraw 3, queued: " << futures[2]->cancel(false) << '\n';
  std::cout << "withdraw 5, running: " << futures[4]->cancel(true) << '\n';
  std::cout << "withdraw 6, done: " << futures[5]->cancel(true) << '\n';
  try {
    futures[0]->get(5, TimeUnit::MILLISECONDS);
  } catch (const TimeoutException&) {
    std::cout << "invoice 1 still waits for the database\n";
  } catch (const ExecutionException&) {
    std::cout << "invoice 1 still waits for the database\n";
  }
  database_up.countDown();

  std::map<int, std::string> outcomes;
  std::int64_t total = 0;
  for (std::size_t i = 0; i < futures.size(); i++) {
    const Ref<Future<Receipt>> future = service->take();
    const int id = ids.at(future);
    try {
      const Receipt receipt = future->get();
      total += receipt.cents;
      outcomes[receipt.id] = receipt.by_caller ? "run by the caller" : "run by the pool";
    } catch (const CancellationException&) {
      outcomes[id] = "withdrawn";
    } catch (const ExecutionException& e) {
      outcomes[id] = "failed: " + getMessage(e.getCause());
    }
  }
  for (const auto& [id, outcome] : outcomes) {
    std::cout << id << ' ' << outcome << '\n';
  }
  std::cout << "total: " << total << ", more to take: " << (service->poll() != nullptr) << '\n';

  pool->shutdown();
  std::cout << "terminated: " << pool->awaitTermination(1, TimeUnit::MINUTES) << '\n';
  std::cout << "completed by the pool: " << pool->getCompletedTaskCount() << '\n';
  std::cout << "largest size: " << pool->getLargestPoolSize() << '\n';
}

}  // namespace batch_job
