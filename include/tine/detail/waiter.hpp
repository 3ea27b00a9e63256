#pragma once

// Futures that wait in line for something: a permit, an item, room, or other work's end.
//
// A waiter is ended by whoever claims it: the owner of the line, which takes it out first, or a
// cancellation, which takes it out afterwards. So a cancelled wait is never given anything.

#include <exception>
#include <memory>
#include <mutex>
#include <utility>

#include <tine/detail/block_pool.hpp>
#include <tine/detail/intrusive_list.hpp>
#include <tine/detail/promised.hpp>

namespace tine::detail {

/// `Owner` has the line, and a `mutex` that guards it.
template <class T, class Owner>
class waiter : public unqueued_state<T>, public list_node<> {
 public:
  void cancel(std::exception_ptr reason) noexcept override {
    std::unique_lock lock(owner_->mutex);
    const bool was_in_line = unlink();
    lock.unlock();
    this->set_cancelled(std::move(reason));
    if (was_in_line) {
      this->release();
    }
  }

  void discard_result() noexcept override {
    future_state<T>::discard_result();
    owner_.reset();
  }

 protected:
  waiter(std::shared_ptr<Owner> owner, block_kind block) noexcept
      : unqueued_state<T>(block), owner_(std::move(owner)) {
    this->generation = process_generation;
    this->state.set_unshared(completion::must_be_awaited);
  }
  ~waiter() = default;

  [[nodiscard]] Owner& owner() const noexcept { return *owner_; }

 private:
  std::shared_ptr<Owner> owner_;  // Null by the time the last reference goes.
};

template <class T, class Owner>
class plain_waiter final : public waiter<T, Owner>, public pooled<plain_waiter<T, Owner>> {
 public:
  explicit plain_waiter(std::shared_ptr<Owner> owner) noexcept
      : waiter<T, Owner>(std::move(owner), block_kind_of<plain_waiter>) {}
};

/// A line of waiters, with a reference to each. Its owner's mutex guards it.
template <class Waiter>
class wait_line {
 public:
  [[nodiscard]] bool empty() const noexcept { return waiters_.empty(); }

  /// For a waiter that no other thread has yet.
  void join(Waiter& arrived) noexcept {
    arrived.retain_unshared();
    waiters_.push_back(arrived);
  }

  /// Takes the first that has not been cancelled, with its reference. Null if there is none.
  Waiter* claim_first() noexcept {
    Waiter* first = waiters_.pop_front();
    while (first != nullptr && !first->state.try_claim()) {
      first->release();
      first = waiters_.pop_front();
    }
    return first;
  }

 private:
  intrusive_list<Waiter> waiters_;
};

/// Claimed waiters, which it ends when it goes. That runs other code, so declare it before the
/// lock.
template <class Waiter>
class served_waiters {
 public:
  served_waiters() noexcept = default;
  served_waiters(const served_waiters&) = delete;
  served_waiters& operator=(const served_waiters&) = delete;
  ~served_waiters() {
    while (Waiter* served = waiters_.pop_front()) {
      end_promised(*served);
    }
  }

  /// Claims the first of `line`, for the caller to give it a result. Null if there is none.
  Waiter* take_first(wait_line<Waiter>& line) noexcept {
    Waiter* first = line.claim_first();
    if (first != nullptr) {
      waiters_.push_back(*first);
    }
    return first;
  }

  /// Claims all of `line`.
  void take_all(wait_line<Waiter>& line) noexcept {
    while (take_first(line) != nullptr) {
    }
  }

  template <class Visit>
  void for_each(Visit visit) {
    waiters_.for_each(visit);
  }

 private:
  intrusive_list<Waiter> waiters_;
};

}  // namespace tine::detail
