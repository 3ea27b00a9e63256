#include <atomic>
#include <climits>
#include <functional>
#include <string>
#include <utility>

#include <tine/compat/Executors.hpp>
#include <tine/compat/LinkedBlockingQueue.hpp>
#include <tine/compat/SynchronousQueue.hpp>

namespace tine::compat {
namespace {

constinit std::atomic<int> factories_made{0};

class numbering_factory : public ThreadFactory {
 public:
  Ref<Thread> newThread(Runnable body) override {
    auto thread = make<Thread>(std::move(body), "pool-" + std::to_string(pool_) + "-thread-" +
                                                    std::to_string(++threads_made_));
    thread->setDaemon(false);
    thread->setPriority(Thread::NORM_PRIORITY);
    return thread;
  }

 private:
  const int pool_ = ++factories_made;
  std::atomic<int> threads_made_{0};
};

class lambda_thread_factory : public ThreadFactory {
 public:
  explicit lambda_thread_factory(std::function<Ref<Thread>(Runnable)> make_thread) noexcept
      : make_thread_(std::move(make_thread)) {}

  Ref<Thread> newThread(Runnable body) override { return make_thread_(std::move(body)); }

 private:
  const std::function<Ref<Thread>(Runnable)> make_thread_;
};

}  // namespace

Ref<ThreadFactory> ThreadFactory::of(std::function<Ref<Thread>(Runnable)> newThread) {
  return newThread ? make<lambda_thread_factory>(std::move(newThread)) : nullptr;
}

Ref<ThreadFactory> Executors::defaultThreadFactory() { return make<numbering_factory>(); }

Ref<ExecutorService> Executors::newFixedThreadPool(int nThreads, Ref<ThreadFactory> threadFactory) {
  return make<ThreadPoolExecutor>(nThreads, nThreads, 0, TimeUnit::SECONDS,
                                  make<LinkedBlockingQueue<Runnable>>(), std::move(threadFactory));
}

Ref<ExecutorService> Executors::newSingleThreadExecutor(Ref<ThreadFactory> threadFactory) {
  return newFixedThreadPool(1, std::move(threadFactory));
}

Ref<ExecutorService> Executors::newCachedThreadPool(Ref<ThreadFactory> threadFactory) {
  return make<ThreadPoolExecutor>(0, INT_MAX, 1, TimeUnit::MINUTES,
                                  make<SynchronousQueue<Runnable>>(), std::move(threadFactory));
}

Ref<ScheduledExecutorService> Executors::newScheduledThreadPool(int corePoolSize,
                                                                Ref<ThreadFactory> threadFactory) {
  return make<ScheduledThreadPoolExecutor>(corePoolSize, std::move(threadFactory));
}

Ref<ScheduledExecutorService> Executors::newSingleThreadScheduledExecutor(
    Ref<ThreadFactory> threadFactory) {
  return newScheduledThreadPool(1, std::move(threadFactory));
}

// An executor that is never used starts nothing.
Ref<ExecutorService> Executors::newWorkStealingPool() {
  return newWorkStealingPool(work_stealing_pool().stats().parallelism);
}

Ref<ExecutorService> Executors::newWorkStealingPool(int parallelism) {
  return make<ForkJoinPool>(parallelism, ForkJoinPool::defaultForkJoinWorkerThreadFactory, nullptr,
                            true);
}

}  // namespace tine::compat
