#include "roster.hpp"

#include <algorithm>
#include <utility>

namespace tine::compat::detail {

void roster::seat(ForkJoinWorkerThread& self, std::size_t limit) {
  std::unique_lock lock(mutex_);
  std::size_t index = 0;
  vacated_.wait(lock, [&] {
    index = static_cast<std::size_t>(std::ranges::find(places_, nullptr, &place::thread) -
                                     places_.begin());
    return index < limit;
  });
  places_.resize(std::max(places_.size(), index + 1));
  places_[index] = {&self, core::this_compat_lane};
  access::index_of(self) = static_cast<int>(index);
}

bool roster::is_seated(const ForkJoinWorkerThread& thread) const noexcept {
  const auto index = static_cast<std::size_t>(thread.getPoolIndex());
  return index < places_.size() && places_[index].thread == &thread;
}

void roster::unseat(const ForkJoinWorkerThread& self) noexcept {
  const std::lock_guard lock(mutex_);
  if (is_seated(self)) {
    places_[static_cast<std::size_t>(self.getPoolIndex())] = {};
    vacated_.notify_all();
  }
}

void roster::hold_for_next_thread(Ref<ForkJoinWorkerThread> made) {
  const std::lock_guard lock(mutex_);
  held_.push_back(std::move(made));
}

Ref<ForkJoinWorkerThread> roster::take_held() {
  const std::lock_guard lock(mutex_);
  if (held_.empty()) {
    return nullptr;
  }
  Ref<ForkJoinWorkerThread> taken = std::move(held_.front());
  held_.erase(held_.begin());
  return taken;
}

bool roster::holds_one() const {
  const std::lock_guard lock(mutex_);
  return !held_.empty();
}

void roster::interrupt_all() const noexcept {
  const std::lock_guard lock(mutex_);
  for (const place& seated : places_) {
    if (seated.thread != nullptr) {
      seated.thread->interrupt();
    }
  }
}

int roster::queued_by(const ForkJoinWorkerThread& thread) const {
  const std::lock_guard lock(mutex_);
  const auto index = static_cast<std::size_t>(thread.getPoolIndex());
  return is_seated(thread) ? static_cast<int>(places_[index].lane->compat_forks.size()) : 0;
}

}  // namespace tine::compat::detail
