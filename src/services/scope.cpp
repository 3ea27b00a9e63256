#include <exception>
#include <memory>
#include <mutex>
#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/detail/adaptive_mutex.hpp>
#include <tine/detail/running_task.hpp>
#include <tine/detail/shallow_call.hpp>
#include <tine/detail/task_ref.hpp>
#include <tine/detail/waiter.hpp>
#include <tine/managed_block.hpp>
#include <tine/scope.hpp>

#include "scheduler/scheduler.hpp"
#include "sync/completion_wait.hpp"

namespace tine {
namespace detail {

class scope_state {
 public:
  bool try_add(scope_member& child) noexcept {
    const std::lock_guard lock(mutex);
    if (!is_cancelled_) {
      not_yet_asked_.push_back(child);
      ++unfinished_;
    }
    return !is_cancelled_;
  }

  /// For a child whose future nobody is watching.
  void add_failure(scope_member& child, std::exception_ptr error) noexcept {
    const std::lock_guard lock(mutex);
    child.failure_ = std::move(error);
    failed_.push_back(child);
  }

  /// For a failed child whose future has gone. `error` is null if somebody took it. Only one such
  /// failure is kept, so that a scope that lives long does not grow.
  void remove_failure(scope_member& child, std::exception_ptr error) noexcept {
    std::unique_lock lock(mutex);
    child.list_node<as_failed>::unlink();
    const std::exception_ptr copy = std::exchange(child.failure_, nullptr);
    if (error == nullptr || child.has_come_out_of_join_) {
      return;
    }
    if (dropped_failure_ == nullptr && !is_destroyed_) {
      dropped_failure_ = std::move(error);
      return;
    }
    lock.unlock();
    report_lost_exception(error);
  }

  void remove(scope_member& child) noexcept {
    served_waiters<joiner> served;
    const std::lock_guard lock(mutex);
    child.list_node<as_unfinished>::unlink();
    if (!child.is_waited_for_ || --unfinished_ != 0) {
      return;
    }
    serve_joiners(served);
    if (is_being_destroyed_) {
      emptied_.finish();
    }
  }

  void cancel() noexcept {
    std::unique_lock lock(mutex);
    is_cancelled_ = true;
    while (scope_member* child = not_yet_asked_.pop_front()) {
      asked_.push_back(*child);
      task_ref reference = share(child->outer_);
      lock.unlock();
      detail::cancel(static_cast<future_base&>(*reference));
      reference.reset();
      lock.lock();
    }
  }

  static future<void> join(const std::shared_ptr<scope_state>& self) {
    std::unique_lock lock(self->mutex);
    bool is_in_a_child = false;
    self->for_each_child_on_this_thread([&](scope_member& child) {
      is_in_a_child = is_in_a_child || !child.outer_.state.is_done();
    });
    if (is_in_a_child) {
      lock.unlock();
      throw_waiting_for_itself("scope::join");
    }
    auto* made = new joiner(self);
    made->describe(wait_subject::scope_end);
    if (self->unfinished_ != 0) {
      self->joiners_.join(*made);
    } else {
      give_result(*made, self->take_failure());
      made->end_unshared();
    }
    return future<void>(future_handle<void>(made));
  }

  /// For the scope's destructor.
  void cancel_and_wait() noexcept {
    if (generation_ != process_generation) {
      return;  // The children stayed in the parent of a fork().
    }
    cancel();
    if (!try_end_at_once()) {
      make_postponed_calls();
      const blocking_scope blocked;
      sleep_until(emptied_, completion::done);
    }
    std::unique_lock lock(mutex);
    is_destroyed_ = true;
    const std::exception_ptr lost = std::exchange(dropped_failure_, nullptr);
    lock.unlock();
    if (lost != nullptr) {
      report_lost_exception(lost);
    }
  }

  bool is_cancelled() noexcept {
    const std::lock_guard lock(mutex);
    return is_cancelled_;
  }

  std::size_t size() noexcept {
    const std::lock_guard lock(mutex);
    return unfinished_;
  }

  adaptive_mutex mutex;

 private:
  using joiner = plain_waiter<void, scope_state>;

  /// False if children are left, besides those that are destroying the scope.
  bool try_end_at_once() noexcept {
    served_waiters<joiner> served;
    const std::lock_guard lock(mutex);
    for_each_child_on_this_thread([this](scope_member& child) {
      child.is_waited_for_ = false;
      --unfinished_;
    });
    is_being_destroyed_ = true;
    if (unfinished_ == 0) {
      serve_joiners(served);
    }
    return unfinished_ == 0;
  }

  template <class Visit>
  void for_each_child_on_this_thread(Visit visit) noexcept {
    const auto visit_if_here = [&](scope_member& child) {
      const future_base* inner = child.inner_.load();
      if (is_running_on_this_thread(child.outer_) ||
          (inner != nullptr && is_running_on_this_thread(*inner))) {
        visit(child);
      }
    };
    not_yet_asked_.for_each(visit_if_here);
    asked_.for_each(visit_if_here);
  }

  void serve_joiners(served_waiters<joiner>& served) noexcept {
    served.take_all(joiners_);
    std::exception_ptr failure;
    served.for_each([&](joiner& each) {
      if (failure == nullptr && !each.state.is_abandoned()) {
        failure = take_failure();
      }
      give_result(each, each.state.is_abandoned() ? nullptr : failure);
    });
  }

  static void give_result(joiner& waiting, std::exception_ptr failure) noexcept {
    failure != nullptr ? waiting.result().fail(std::move(failure))
                       : waiting.result().capture([] {});
  }

  std::exception_ptr take_failure() noexcept {
    if (dropped_failure_ != nullptr) {
      return std::exchange(dropped_failure_, nullptr);
    }
    scope_member* child = failed_.pop_front();
    if (child == nullptr) {
      return nullptr;
    }
    child->has_come_out_of_join_ = true;
    return std::exchange(child->failure_, nullptr);
  }

  const std::uint8_t generation_ = process_generation;
  completion emptied_;

  // The mutex guards the rest, and a child's flags and failure.
  intrusive_list<scope_member, as_unfinished> not_yet_asked_;
  intrusive_list<scope_member, as_unfinished> asked_;  // To cancel.
  std::size_t unfinished_ = 0;
  intrusive_list<scope_member, as_failed> failed_;  // Those whose futures are still held.
  std::exception_ptr dropped_failure_;
  wait_line<joiner> joiners_;
  bool is_cancelled_ = false;
  bool is_being_destroyed_ = false;
  bool is_destroyed_ = false;
};

namespace {

/// Passes the end of a join on to a relay, and a cancellation of that relay on to the scope.
class cancelling_join final : public unqueued<future_base>,
                              private watcher,
                              public pooled<cancelling_join> {
 public:
  static future<void> start(const std::shared_ptr<scope_state>& children) {
    future<void> joined = scope_state::join(children);
    if (joined.is_ready()) {
      return joined;
    }
    future_handle<void> relay = make_relay<void>(executor_id::none);
    relay->state.word.fetch_or(completion::must_be_awaited);
    absl::Cleanup end_relay = [&relay] { end_promised(*relay); };
    auto* made = new cancelling_join(children, std::move(joined), *relay);
    std::move(end_relay).Cancel();
    depend_on(*relay, *made);
    watch(*future_access::handle_of(made->joined_), *made);
    return future<void>(std::move(relay));
  }

  void cancel(std::exception_ptr /*reason*/) noexcept override {
    std::exchange(children_, nullptr)->cancel();
  }

 private:
  cancelling_join(std::shared_ptr<scope_state> children, future<void> joined,
                  future_state<void>& relay) noexcept
      : unqueued(block_kind_of<cancelling_join>),
        children_(std::move(children)),
        joined_(std::move(joined)),
        relay_(relay) {
    generation = process_generation;
  }

  void notify(future_base& /*source*/) noexcept override {
    const task_ref reference(this);
    const bool is_cancelled = !state.try_claim();
    if (!is_cancelled) {
      children_.reset();
    }
    if (!pass_failure(*future_access::handle_of(joined_), relay_)) {
      is_cancelled ? relay_.set_cancelled(scheduler::reason_for(scheduler::withdrawal::cancelled))
                   : relay_.result().capture([] {});
    }
    joined_ = {};
    end_promised(relay_);
  }

  std::shared_ptr<scope_state> children_;  // Whoever claims this drops it.
  future<void> joined_;
  future_state<void>& relay_;
};

}  // namespace

bool scope_member::enter(const std::shared_ptr<scope_state>& owner) noexcept {
  outer_.state.set_unshared(completion::claimed);
  begin_promised(outer_, executor_id::none);
  if (owner->try_add(*this)) {
    owner_ = owner;
    return true;
  }
  outer_.cancel(scheduler::reason_for(scheduler::withdrawal::cancelled));
  end_promised(outer_);
  return false;
}

void scope_member::follow(future_base& inner) noexcept {
  outer_.scheduler_id = inner.scheduler_id;
  depend_on(outer_, inner);
  watch(inner, *this);
}

void scope_member::leave() noexcept {
  const std::exception_ptr* error = outer_.error_slot();
  const bool has_failed =
      error != nullptr && *error != nullptr && !obeys_cancellation(outer_, *error);
  const std::shared_ptr<scope_state> owner = has_failed ? owner_ : std::move(owner_);
  if (has_failed && !outer_.state.is_watched()) {
    owner->add_failure(*this, *error);
  }
  {
    const running_task settling(outer_);  // A result that is dropped here may own the scope.
    settle(outer_);
  }
  owner->remove(*this);
  outer_.release();
}

void scope_member::hand_in_failure() noexcept {
  if (const std::shared_ptr<scope_state> owner = std::move(owner_)) {
    owner->remove_failure(*this, std::exchange(*outer_.error_slot(), nullptr));
  }
}

}  // namespace detail

scope::scope() : state_(std::make_shared<detail::scope_state>()) {}

scope::~scope() { state_->cancel_and_wait(); }

void scope::cancel() noexcept {
  const std::shared_ptr<detail::scope_state> kept = state_;  // A cancelled child may own the scope.
  kept->cancel();
}

bool scope::is_cancelled() const noexcept { return state_->is_cancelled(); }

future<void> scope::join() { return detail::scope_state::join(state_); }

future<void> scope::join_or_cancel() { return detail::cancelling_join::start(state_); }

std::size_t scope::size() const noexcept { return state_->size(); }

}  // namespace tine
