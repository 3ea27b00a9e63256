#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <vector>

#include "access.hpp"

namespace tine::compat::detail {

/// The thread objects of a pool's workers, each at its pool index.
class roster {
 public:
  /// Gives the calling worker the lowest free index. If that is not below `limit`, some thread has
  /// retired and is about to give one up, so it waits.
  void seat(ForkJoinWorkerThread& self, std::size_t limit);
  void unseat(const ForkJoinWorkerThread& self) noexcept;

  /// An object that a submitter got from the factory, for the next thread that starts.
  void hold_for_next_thread(Ref<ForkJoinWorkerThread> made);
  Ref<ForkJoinWorkerThread> take_held();
  [[nodiscard]] bool holds_one() const;

  void interrupt_all() const noexcept;
  [[nodiscard]] int queued_by(const ForkJoinWorkerThread& thread) const;

 private:
  struct place {
    ForkJoinWorkerThread* thread = nullptr;
    const core::compat_lane* lane = nullptr;
  };

  [[nodiscard]] bool is_seated(const ForkJoinWorkerThread& thread) const noexcept;

  mutable std::mutex mutex_;
  std::condition_variable vacated_;
  std::vector<place> places_;
  std::vector<Ref<ForkJoinWorkerThread>> held_;
};

}  // namespace tine::compat::detail
