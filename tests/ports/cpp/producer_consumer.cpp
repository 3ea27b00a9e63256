// Moves jobs from two producers through three consumers to an auditor, on plain threads.

#include <cstdint>
#include <iostream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <tine/compat/all.hpp>

#include "programs.hpp"

namespace producer_consumer {
namespace {

using namespace tine::compat;  // NOLINT(google-build-using-namespace): Java's import

struct Job : Object {
  explicit Job(int n) : number(n) {}
  const int number;
};

const Ref<Job> poison = make<Job>(-1);

class Consumer : public Thread {
 public:
  int handled = 0;

  Consumer(std::string name, Ref<BlockingQueue<Ref<Job>>> jobs, Ref<BlockingQueue<int>> squares)
      : Thread(std::move(name)), jobs_(std::move(jobs)), squares_(std::move(squares)) {}

  void run() override {
    try {
      for (Ref<Job> job = jobs_->take(); job != poison; job = jobs_->take()) {
        squares_->put(job->number * job->number);
        handled++;
      }
      jobs_->put(poison);
    } catch (const InterruptedException&) {
      interrupt();
    }
  }

 private:
  const Ref<BlockingQueue<Ref<Job>>> jobs_;
  const Ref<BlockingQueue<int>> squares_;
};

}  // namespace

void main() {
  const Ref<BlockingQueue<Ref<Job>>> jobs = make<ArrayBlockingQueue<Ref<Job>>>(4);
  const Ref<BlockingQueue<int>> squares = make<SynchronousQueue<int>>();
  auto audited = make<CountDownLatch>(40);
  auto auditor = make<Thread>(
      [=] {
        std::int64_t sum = 0;
        try {
          while (true) {
            sum += squares->take();
            audited->countDown();
          }
        } catch (const InterruptedException&) {
          std::cout << Thread::currentThread()->getName() << " interrupted at " << sum << '\n';
          std::cout << "flag still set: " << Thread::currentThread()->isInterrupted() << '\n';
        }
      },
      "auditor");
  auditor->start();

  std::vector<Ref<Consumer>> consumers;
  consumers.reserve(3);
  for (int i = 0; i < 3; i++) {
    consumers.push_back(make<Consumer>("consumer-" + std::to_string(i), jobs, squares));
  }
  for (const Ref<Consumer>& consumer : consumers) {
    consumer->start();
  }
  std::vector<Ref<Thread>> producers;
  for (const int first : {1, 21}) {
    auto producer = make<Thread>([=] {
      try {
        for (int n = first; n < first + 20; n++) {
          jobs->put(make<Job>(n));
        }
      } catch (const InterruptedException&) {
        Thread::currentThread()->interrupt();
      }
    });
    producers.push_back(producer);
    producer->start();
  }

  for (const Ref<Thread>& producer : producers) {
    producer->join();
  }
  jobs->put(poison);
  int handled = 0;
  for (const Ref<Consumer>& consumer : consumers) {
    consumer->join();
    handled += consumer->handled;
    std::cout << consumer->getName() << " alive: " << consumer->isAlive() << '\n';
  }
  std::cout << "handled: " << handled << ", the pill is left: " << (jobs->poll() == poison) << '\n';
  std::cout << "then empty: " << (jobs->poll(5, TimeUnit::MILLISECONDS) == std::nullopt) << '\n';

  audited->await();
  auditor->join(5);
  std::cout << "auditor alive: " << auditor->isAlive() << '\n';
  auditor->interrupt();
  auditor->join();
  std::cout << "taken with no auditor: " << squares->offer(1) << '\n';
}

}  // namespace producer_consumer
