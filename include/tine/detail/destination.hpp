#pragma once

// Where work can be sent: an executor, or a task_queue in front of one.

#include <utility>

#include <tine/detail/compiler.hpp>
#include <tine/detail/task.hpp>
#include <tine/detail/unwinding.hpp>
#include <tine/executor.hpp>

namespace tine::detail {

/// What is behind a task_queue. It lives while it has a queue_ref, and each of its tasks has one.
class queue_node;

TINE_API void retain(queue_node& queue) noexcept;
TINE_API void release(queue_node& queue) noexcept;

/// As enqueue(), for a queue and a posted task.
TINE_API void enqueue_in(queue_node& queue, task* work);

/// A counted reference to a queue, or null.
class queue_ref {
 public:
  queue_ref() noexcept = default;
  explicit queue_ref(queue_node* shared) noexcept : queue_(shared) {
    if (queue_ != nullptr) {
      retain(*queue_);
    }
  }
  queue_ref(const queue_ref& other) noexcept : queue_ref(other.queue_) {}
  queue_ref(queue_ref&& other) noexcept : queue_(std::exchange(other.queue_, nullptr)) {}
  queue_ref& operator=(queue_ref other) noexcept {
    std::swap(queue_, other.queue_);
    return *this;
  }
  ~queue_ref() {
    if (queue_ != nullptr) {
      release(*queue_);
    }
  }

  /// Takes over a reference that has been counted.
  static queue_ref adopt(queue_node* counted) noexcept {
    queue_ref made;
    made.queue_ = counted;
    return made;
  }

  [[nodiscard]] queue_node* get() const noexcept { return queue_; }

 private:
  queue_node* queue_ = nullptr;
};

/// The base of the classes that are targets by way of a queue.
class queue_target {
 protected:
  explicit queue_target(queue_ref queue) noexcept : queue_(std::move(queue)) {}

 private:
  friend queue_node& resolve(const queue_target& target);

  queue_ref queue_;
};

inline queue_node& resolve(const queue_target& target) {
  if (target.queue_.get() == nullptr) {
    throw_logic_error("tine: this task_queue has been moved from");
  }
  return *target.queue_.get();
}

/// Refers to an executor or a queue for the length of a call. The default is neither.
struct destination {
  destination() noexcept = default;
  // NOLINTBEGIN(google-explicit-constructor): it stands in for either
  destination(executor& direct) noexcept : pool(&direct) {}
  destination(queue_node& through) noexcept : queue(&through) {}
  // NOLINTEND(google-explicit-constructor)

  explicit operator bool() const noexcept { return pool != nullptr || queue != nullptr; }

  /// A waiter must not run a queue's task out of turn, as it may a `submitted` one.
  [[nodiscard]] task_kind kind_of_submission() const noexcept {
    return queue != nullptr ? task_kind::promised : task_kind::submitted;
  }

  /// As enqueue(), for a posted task.
  void post(task* work) const {
    queue != nullptr ? enqueue_in(*queue, work) : enqueue(*pool, work);
  }

  executor* pool = nullptr;
  queue_node* queue = nullptr;
};

/// As destination::post(), for a task that continues accepted work. So no capacity applies, and a
/// drain lets it in from any thread. A rejected_execution goes to the exception handler.
TINE_API void enqueue_or_report(destination target, task* work);

/// A destination for later. It keeps a queue alive, but not an executor.
class kept_destination {
 public:
  explicit kept_destination(destination kept) noexcept : target_(kept), queue_(kept.queue) {}

  [[nodiscard]] destination get() const noexcept { return target_; }

 private:
  destination target_;
  queue_ref queue_;
};

}  // namespace tine::detail
