#include "threads/worker_records.hpp"

#include <bit>

#include "threads/thread_set.hpp"

namespace tine::detail {

worker& worker_records::take(const thread_lock& held) {
  if (!unused_.empty()) {
    worker& reused = *unused_.back();
    unused_.pop_back();
    reused.must_leave = false;
    return reused;
  }
  // Each list has room for every record, so that nothing allocates on the way to sleep.
  const std::size_t needed = records_.size() + 1;
  set_.queues.victims.reserve(needed);
  unused_.reserve(std::bit_ceil(needed));
  set_.idle.reserve(held, std::bit_ceil(needed));
  return records_.emplace_back(served_, static_cast<int>(records_.size()));
}

std::vector<worker*> worker_records::list(std::vector<worker*> known) {
  const thread_lock held(set_);
  while (known.size() < records_.size()) {
    known.push_back(&records_[known.size()]);
  }
  return known;
}

}  // namespace tine::detail
