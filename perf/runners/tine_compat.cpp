// ../jdk/PortedWorks.java and ../jdk/ServiceWorks.java, ported line by line.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <tine/compat/all.hpp>

#include "harness/harness.hpp"
#include "works/kernels.hpp"

namespace bench {
namespace {

using tine::compat::ExecutorService;
using tine::compat::ForkJoinPool;
using tine::compat::make;
using tine::compat::Ref;

class fibonacci : public tine::compat::RecursiveTask<std::uint64_t> {
 public:
  explicit fibonacci(std::size_t n) : n_(n) {}

  std::uint64_t compute() override {
    if (n_ < 2) {
      return n_;
    }
    const auto first = make<fibonacci>(n_ - 1);
    first->fork();
    const auto second = make<fibonacci>(n_ - 2);
    return second->compute() + first->join();
  }

 private:
  std::size_t n_;
};

class map_reducer : public tine::compat::CountedCompleter<std::uint64_t> {
 public:
  map_reducer(map_reducer* parent, std::size_t first, std::size_t last)
      : CountedCompleter(parent), first_(first), last_(last) {}

  void compute() override {
    if (last_ - first_ < 2) {
      result_ = mix(first_);
      tryComplete();
      return;
    }
    const std::size_t middle = (first_ + last_) / 2;
    // The local keeps the node alive while it computes, since onCompletion may drop the field.
    const auto left = left_ = make<map_reducer>(this, first_, middle);
    right_ = make<map_reducer>(this, middle, last_);
    setPendingCount(1);
    right_->fork();
    left->compute();
  }

  void onCompletion(tine::compat::CountedCompleter<>* /*caller*/) override {
    if (left_ != nullptr) {
      result_ = left_->result_ + right_->result_;
      left_ = right_ = nullptr;
    }
  }

  std::uint64_t getRawResult() override { return result_; }

 private:
  std::size_t first_;
  std::size_t last_;
  Ref<map_reducer> left_;
  Ref<map_reducer> right_;
  std::uint64_t result_ = 0;
};

auto invoking(auto make_root) {
  return [make_root](settings given) {
    const auto pool = std::make_shared<ForkJoinPool>(given.threads);
    return timed({[=] { return pool->invoke(make_root(given.size)); }});
  };
}

enum class chain_start { pending, complete };

/// Stage i adds i. With a pool, the stages are asynchronous.
std::uint64_t chains(std::size_t stages, chain_start start, const Ref<ForkJoinPool>& pool) {
  constexpr std::size_t stages_per_chain = 100;
  std::uint64_t sum = 0;
  for (std::size_t first = 0; first < stages; first += stages_per_chain) {
    const auto head = make<tine::compat::CompletableFuture<std::uint64_t>>();
    if (start == chain_start::complete) {
      head->complete(sum);
    }
    auto tail = head;
    for (std::size_t stage = first; stage < std::min(first + stages_per_chain, stages); ++stage) {
      const auto add = [stage](std::uint64_t total) { return total + stage; };
      tail = pool == nullptr ? tail->thenApply(add) : tail->thenApplyAsync(add, pool);
    }
    head->complete(sum);
    sum = tail->join();
  }
  return sum;
}

auto chaining(chain_start start, bool is_async) {
  return [=](settings given) {
    const Ref<ForkJoinPool> pool = is_async ? make<ForkJoinPool>(given.threads) : nullptr;
    return timed({[=] { return chains(given.size, start, pool); }});
  };
}

std::uint64_t execute_all(ExecutorService& pool, std::size_t tasks) {
  std::atomic<std::uint64_t> sum{0};
  tine::compat::CountDownLatch done(static_cast<int>(tasks));
  for (std::size_t index = 0; index < tasks; ++index) {
    pool.execute([&, index] {
      sum += index;
      done.countDown();
    });
  }
  done.await();
  return sum;
}

template <std::size_t Batch>
std::uint64_t submit_in_batches(ExecutorService& pool, std::size_t tasks) {
  std::uint64_t sum = 0;
  std::vector<Ref<tine::compat::Future<std::size_t>>> futures;
  futures.reserve(Batch);
  for (std::size_t index = 0; index < tasks; ++index) {
    futures.push_back(pool.submit([index] { return index; }));
    if (futures.size() == Batch || index == tasks - 1) {
      for (const auto& future : futures) {
        sum += future->get();
      }
      futures.clear();
    }
  }
  return sum;
}

auto on_fixed_pool(std::uint64_t (*work)(ExecutorService&, std::size_t)) {
  return [work](settings given) {
    const auto pool = tine::compat::Executors::newFixedThreadPool(given.threads);
    return timed({[=] { return work(*pool, given.size); }});
  };
}

}  // namespace

catalog runner_catalog() {
  return {
      {"recursive_task", invoking([](std::size_t n) { return make<fibonacci>(n); })},
      {"counted_completer",
       invoking([](std::size_t count) { return make<map_reducer>(nullptr, 0U, count); })},
      {"chain_pending", chaining(chain_start::pending, false)},
      {"chain_complete", chaining(chain_start::complete, false)},
      {"chain_async", chaining(chain_start::pending, true)},
      {"fixed_execute", on_fixed_pool(execute_all)},
      {"fixed_batch", on_fixed_pool(submit_in_batches<100>)},
      {"fixed_each", on_fixed_pool(submit_in_batches<1>)},
  };
}

std::string runner_version() { return BENCH_TINE; }

}  // namespace bench
