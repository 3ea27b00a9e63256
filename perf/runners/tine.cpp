// tine's side of the works that it shares with its peers.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>

#include "harness/process.hpp"
#include "programs/fan_out.hpp"
#include "programs/particles.hpp"
#include "programs/spatial_index.hpp"
#include "runners/tine_peer.hpp"
#include "works/fork_join.hpp"
#include "works/loops.hpp"
#include "works/submissions.hpp"
#include "works/time_steps.hpp"

namespace bench {
namespace {

/// Calls the algorithms from the main thread, which is one of the threads that work, as in oneTBB
/// and OpenMP.
class looping_peer {
 public:
  explicit looping_peer(int threads) : pool_(threads) { confine_to_cpus(threads); }

  template <shape Shape>
  static void for_each(std::size_t count, const auto& body) {
    tine::parallel_for(std::size_t{0}, count, body);
  }

  template <shape Shape>
  [[nodiscard]] static std::uint64_t sum(std::size_t count, const auto& item) {
    return tine::parallel_reduce(std::size_t{0}, count, std::uint64_t{0}, item, std::plus<>{});
  }

  static void sort(auto& elements) { tine::parallel_sort(elements.begin(), elements.end()); }

 private:
  tine_peer pool_;
};

/// An executor held to the same number of threads as its peers.
template <class Executor>
class fixed_size {
 public:
  explicit fixed_size(int threads) : executor_(capped_at(threads)) {}

  void post(auto task) { tine::post(executor_, std::move(task)); }

 private:
  Executor executor_;
};

}  // namespace

catalog runner_catalog() {
  catalog works;
  add_fork_join_works<tine_peer>(works);
  add_loop_works<looping_peer>(works);
  add_time_step_works<looping_peer>(works);
  add_call_works<tine_peer>(works);
  add_migration_works<tine_peer>(works);
  add_post_works<tine_peer>(works);
  add_post_works<fixed_size<tine::fifo_executor>>(works, "fifo_");
  add_post_works<fixed_size<tine::blocking_executor>>(works, "blocking_");
  works["particles"] = particles<looping_peer>;
  works["spatial_index"] = spatial_index<tine_peer>;
  works["fan_out"] = blocking_fan_out<tine_peer>;
  return works;
}

std::string runner_version() { return BENCH_TINE; }

}  // namespace bench
