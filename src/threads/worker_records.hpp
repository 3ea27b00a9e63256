#pragma once

#include <deque>
#include <vector>

#include "threads/thread_lock.hpp"
#include "threads/worker.hpp"

namespace tine::detail {

/// Every worker record that a scheduler has made. They are reused, and last as long as it does.
class worker_records {
 public:
  worker_records(thread_set& set, scheduler& served) : set_(set), served_(served) {}

  worker& take(const thread_lock& held);
  void give_back(const thread_lock& /*held*/, worker& record) noexcept {
    unused_.push_back(&record);
  }

  [[nodiscard]] bool includes(const worker& record) const noexcept {
    return &record.scheduler == &served_;
  }

  /// By number.
  [[nodiscard]] const std::deque<worker>& all(const thread_lock& /*held*/) const noexcept {
    return records_;
  }

  /// For reading without the mutex. It adds those that `known` lacks.
  [[nodiscard]] std::vector<worker*> list(std::vector<worker*> known = {});

 private:
  thread_set& set_;
  scheduler& served_;
  std::deque<worker> records_;
  std::vector<worker*> unused_;
};

}  // namespace tine::detail
