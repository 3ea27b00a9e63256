#include "monitor/convoy_watch.hpp"

#include <algorithm>
#include <new>

namespace tine::detail {
namespace {

// Guesses.
constexpr std::size_t most_convoys = 1024;
constexpr std::uint64_t sampling_period = 16;

}  // namespace

std::optional<platform::mutex_address> convoy_watch::mutex_awaited_by(
    const worker& sleeper) noexcept {
  const bool is_due =
      ++sleepers_since_mutex_ < sampling_period || sleepers_since_mutex_ % sampling_period == 0;
  const auto mutex = is_due ? sleeper.probe.awaited_mutex() : std::nullopt;
  if (mutex) {
    sleepers_since_mutex_ = 0;
  }
  return mutex;
}

bool convoy_watch::may_replace(const worker& waiter, platform::mutex_address mutex,
                               clock::time_point now) noexcept try {
  if (convoys_.size() >= most_convoys) {
    forget();
  }
  convoy& joined = convoys_[mutex];
  if (joined.replaced.size() >= joined.limit) {
    std::erase_if(joined.replaced, [&](const member& earlier) {
      return earlier.waiter == &waiter || earlier.waiter->turn() != earlier.turn;
    });
  }
  if (joined.replaced.size() >= joined.limit && now >= joined.next_review) {
    review(joined, now);
  }
  if (joined.replaced.size() >= joined.limit) {
    return false;
  }
  joined.replaced.push_back({&waiter, waiter.turn()});
  return true;
} catch (const std::bad_alloc&) {
  return true;  // One thread too many is the lesser harm.
}

void convoy_watch::review(convoy& full, clock::time_point now) const {
  const std::int64_t progress = count_ended_turns(threads_);
  full.limit = progress > full.most_progress ? usual_limit : growth * full.replaced.size();
  full.most_progress = std::max(full.most_progress, progress);
  full.next_review = now + patience;
}

}  // namespace tine::detail
