#include <algorithm>
#include <chrono>
#include <exception>
#include <utility>

#include <tine/detail/loop_rhythm.hpp>

#include "forkjoin/structured_pool.hpp"
#include "platform/cpus.hpp"
#include "scheduler/scheduler.hpp"

namespace tine::detail {
namespace {

/// After a longer gap, a wake-up adds only a few percent.
constexpr std::chrono::microseconds longest_gap{1'250};
constexpr std::chrono::microseconds shortest_wait{50};
constexpr std::chrono::microseconds longest_wait{1'500};

/// Bounds the CPU time that a worker spends waiting, against the time that it helps. A guess.
constexpr int longest_gap_in_loops = 25;

}  // namespace

void loop_rhythm::record(clock::time_point start) noexcept {
  const clock::time_point end = clock::now();
  const clock::duration spent = end - start;
  const clock::duration gap = start - std::exchange(last_end_, end);
  advised_until_ = {};
  if (gap > longest_gap || gap > longest_gap_in_loops * spent) {
    return;
  }
  const clock::time_point until =
      end + std::clamp<clock::duration>(2 * gap + spent, shortest_wait, longest_wait);
  try {
    thread_set& threads = structured_pool().threads;
    const bool is_awaited = threads.lingering.request(end, until, platform::current_cpu());
    if (spent < longest_brief_loop) {
      advised_until_ = until;
      advice_ = is_awaited
                    ? advice{.equal_shares = static_cast<std::size_t>(threads.count.parallelism())}
                    : advice{.runs_alone = threads.lingering.are_cpus_crowded(end)};
    }
  } catch (const std::exception&) {
    return;  // The loop has its result, and the next one can do without the hint.
  }
}

}  // namespace tine::detail
