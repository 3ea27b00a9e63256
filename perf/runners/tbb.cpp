#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <execution>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/blocked_range2d.h>
#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_for_each.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/parallel_pipeline.h>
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
#include "works/switching.hpp"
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

  /// oneTBB has none of its own. libstdc++'s parallel algorithms run on it.
  static void stable_sort(auto& elements) {
    std::stable_sort(std::execution::par, elements.begin(), elements.end());
  }

  /// By the form of parallel_reduce that accumulates in place.
  static byte_counts histogram(const std::vector<std::uint8_t>& bytes) {
    struct counter {
      explicit counter(const std::uint8_t* all) : data(all) {}
      counter(const counter& other, tbb::split /*tag*/) : data(other.data) {}
      void operator()(const index_range& part) {
        count_bytes(counts, data + part.begin(), data + part.end());
      }
      void join(const counter& right) { add_counts(counts, right.counts); }

      const std::uint8_t* data;
      byte_counts counts{};
    } total(bytes.data());
    tbb::parallel_reduce(index_range(0, bytes.size()), total);
    return total.counts;
  }

  static void for_tiles(std::size_t side, const auto& body) {
    using tile = tbb::blocked_range2d<std::size_t>;
    tbb::parallel_for(tile(1, side - 1, 1, side - 1), [&](const tile& part) {
      body(part.rows().begin(), part.rows().end(), part.cols().begin(), part.cols().end());
    });
  }

  static void walk(std::size_t root, const auto& visit) {
    tbb::parallel_for_each(&root, &root + 1, [&](std::size_t item, tbb::feeder<std::size_t>& more) {
      visit(item, [&](std::size_t next) { more.add(next); });
    });
  }

  static void pipeline(std::size_t limit, auto read, auto parse, auto write) {
    constexpr auto in_order = tbb::filter_mode::serial_in_order;
    const auto read_or_stop = [&](tbb::flow_control& flow) {
      std::optional<std::string> line = read();
      if (!line) {
        flow.stop();
      }
      return std::move(line).value_or("");
    };
    tbb::parallel_pipeline(
        limit, tbb::make_filter<void, std::string>(in_order, read_or_stop) &
                   tbb::make_filter<std::string, std::string>(tbb::filter_mode::parallel, parse) &
                   tbb::make_filter<std::string, void>(in_order, write));
  }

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

sampler local_values(settings given) {
  return timed_per_unit(given.size, [given] {
    tbb::enumerable_thread_specific<std::uint64_t> sums;
    for (std::size_t index = 0; index < given.size; ++index) {
      sums.local() += index;
    }
    return *sums.begin();
  });
}

}  // namespace

catalog runner_catalog() {
  catalog works;
  add_fork_join_works<structured_peer>(works);
  add_loop_works<structured_peer>(works);
  add_switching_works<structured_peer>(works);
  add_time_step_works<structured_peer>(works);
  add_time_step_works<affinity_peer>(works, "affine_");
  add_call_works<queueing_peer>(works);
  add_post_works<queueing_peer>(works);
  works["local_value"] = local_values;
  works["particles"] = particles<structured_peer>;
  works["spatial_index"] = spatial_index<structured_peer>;
  return works;
}

std::string runner_version() { return std::string("oneTBB ") + TBB_runtime_version(); }

}  // namespace bench
