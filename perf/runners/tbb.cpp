#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/parallel_reduce.h>
#include <oneapi/tbb/parallel_sort.h>
#include <oneapi/tbb/partitioner.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <oneapi/tbb/version.h>

#include "harness/process.hpp"
#include "programs/particles.hpp"
#include "programs/spatial_index.hpp"
#include "works/fork_join.hpp"
#include "works/loops.hpp"
#include "works/submissions.hpp"
#include "works/time_steps.hpp"

namespace bench {
namespace {

using index_range = tbb::blocked_range<std::size_t>;

/// An arena with oneTBB's defaults, or else one for `threads`, of which `callers` are the caller.
class sized_arena {
 public:
  sized_arena(int threads, int callers) {
    if (!is_default_count(threads)) {
      // The limit always counts a caller.
      limit_.emplace(tbb::global_control::max_allowed_parallelism,
                     static_cast<std::size_t>(threads + 1 - callers));
      arena_.initialize(threads, static_cast<unsigned>(callers));
    }
  }

  tbb::task_arena* operator->() { return &arena_; }

 private:
  std::optional<tbb::global_control> limit_;
  tbb::task_arena arena_;
};

auto for_each_in_part(const auto& body) {
  return [body](const index_range& part) {
    for (std::size_t index = part.begin(), end = part.end(); index < end; ++index) {
      body(index);
    }
  };
}

/// The caller is one of the threads. Loops use its implicit arena, and so pay nothing to enter.
class structured_peer {
 public:
  explicit structured_peer(int threads) : arena_(threads, 1) {}

  std::uint64_t enter(const auto& root) { return arena_->execute(root); }

  static std::uint64_t add_both(const auto& left, const auto& right) {
    std::uint64_t first = 0;
    std::uint64_t second = 0;
    tbb::parallel_invoke([&] { first = left(); }, [&] { second = right(); });
    return first + second;
  }

  static void fork_each(std::size_t count, const auto& body) {
    tbb::task_group group;
    for (std::size_t index = 0; index + 1 < count; ++index) {
      group.run([&body, index] { body(index); });
    }
    group.run_and_wait([&] { body(count - 1); });
  }

  template <shape>
  static void for_each(std::size_t count, const auto& body) {
    tbb::parallel_for(index_range(0, count), for_each_in_part(body));
  }

  template <shape>
  static std::uint64_t sum(std::size_t count, const auto& item) {
    const auto add_part = [item](const index_range& part, std::uint64_t total) {
      for (std::size_t index = part.begin(), end = part.end(); index < end; ++index) {
        total += item(index);
      }
      return total;
    };
    return tbb::parallel_reduce(index_range(0, count), std::uint64_t{0}, add_part, std::plus<>{});
  }

  static void sort(auto& elements) { tbb::parallel_sort(elements.begin(), elements.end()); }

 private:
  sized_arena arena_;
};

/// Uses the partitioner that oneTBB's guide advises for a loop repeated over data in the cache.
class affinity_peer {
 public:
  explicit affinity_peer(int threads) : arena_(threads, 1) {}

  template <shape>
  void for_each(std::size_t count, const auto& body) {
    tbb::parallel_for(index_range(0, count), for_each_in_part(body), partitioner_);
  }

 private:
  sized_arena arena_;
  tbb::affinity_partitioner partitioner_;
};

/// The caller only submits, so an arena of a given size keeps no slot for it.
class queueing_peer {
 public:
  explicit queueing_peer(int threads) : arena_(threads, 0) {}

  void post(auto task) { arena_->enqueue(std::move(task)); }

  std::future<std::uint64_t> call(auto task) {
    const auto promise = std::make_shared<std::promise<std::uint64_t>>();
    auto result = promise->get_future();
    post([promise, task] { promise->set_value(task()); });
    return result;
  }

 private:
  sized_arena arena_;
};

}  // namespace

catalog runner_catalog() {
  catalog works;
  add_fork_join_works<structured_peer>(works);
  add_loop_works<structured_peer>(works);
  add_time_step_works<structured_peer>(works);
  add_time_step_works<affinity_peer>(works, "affine_");
  add_call_works<queueing_peer>(works);
  add_post_works<queueing_peer>(works);
  works["particles"] = particles<structured_peer>;
  works["spatial_index"] = spatial_index<structured_peer>;
  return works;
}

std::string runner_version() { return std::string("oneTBB ") + TBB_runtime_version(); }

}  // namespace bench
