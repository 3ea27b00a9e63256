#pragma once

// The future that scope::spawn returns. It stands between the work's own future and the user, so
// that the scope learns when the work ends, and whether anybody took its exception.

#include <atomic>
#include <exception>
#include <memory>
#include <utility>

#include <tine/detail/compiler.hpp>
#include <tine/detail/intrusive_list.hpp>
#include <tine/detail/promised.hpp>
#include <tine/detail/task_ref.hpp>
#include <tine/future.hpp>

namespace tine::detail {

class scope_state;
struct as_unfinished;
struct as_failed;

/// The part of a child that does not depend on its type.
class TINE_API scope_member : public watcher,
                              public list_node<as_unfinished>,
                              public list_node<as_failed> {
 protected:
  explicit scope_member(future_base& outer) noexcept : outer_(outer) {}
  ~scope_member() = default;

  /// Joins the scope. If that has been cancelled, this ends as cancelled instead, and returns
  /// false.
  bool enter(const std::shared_ptr<scope_state>& owner) noexcept;

  /// Call before the work can start, and with null before its future is dropped. Work whose future
  /// may go sooner comes with a reference.
  void set_inner(const future_base* inner, task_ref reference = nullptr) noexcept {
    inner_.store(inner);
    inner_reference_ = std::move(reference);
  }

  void follow(future_base& inner) noexcept;

  /// Settles the future, which has its result, and leaves the scope.
  void leave() noexcept;

  /// Call before the result is discarded. Takes an exception that is left in it for the scope.
  void hand_in_failure() noexcept;

 private:
  friend class scope_state;

  future_base& outer_;
  /// Only compared, and never followed. Sequentially consistent, though it carries no data.
  std::atomic<const future_base*> inner_{nullptr};
  task_ref inner_reference_;
  std::shared_ptr<scope_state> owner_;  // Until it has left, or if it failed until it is dropped.
  std::exception_ptr failure_;          // While it is among the scope's failures.
  bool is_waited_for_ = true;           // False if it has destroyed the scope itself.
  bool has_come_out_of_join_ = false;
};

template <class T>
class scope_child final : public unqueued_state<T>,
                          private scope_member,
                          public pooled<scope_child<T>> {
 public:
  /// `start_work` returns the work's future, whose state it first gives to its argument. It is not
  /// called if the scope has been cancelled.
  template <class Start>
  static future<T> start(const std::shared_ptr<scope_state>& owner, Start start_work) {
    auto* made = new scope_child;
    future<T> outer{future_handle<T>(made)};
    if (made->enter(owner)) {
      TINE_TRY {
        made->work_ = start_work([made](future_base& inner, task_ref reference = nullptr) {
          made->set_inner(&inner, std::move(reference));
        });
      }
      TINE_CATCH_ALL {
        made->set_inner(nullptr);
        made->leave();
        TINE_RETHROW;
      }
      made->follow(*future_access::handle_of(made->work_));
    }
    return outer;
  }

  void discard_result() noexcept override {
    hand_in_failure();
    future_state<T>::discard_result();
  }

 private:
  scope_child() noexcept
      : unqueued_state<T>(block_kind_of<scope_child>),
        scope_member(static_cast<future_base&>(*this)) {
    this->describe(wait_subject::scope_child, static_cast<watcher*>(this));
  }

  void notify(future_base& /*source*/) noexcept override {
    set_inner(nullptr);
    if (!pass_failure(*future_access::handle_of(work_), *this)) {
      this->result().capture([this]() -> T { return work_.get(); });
    }
    work_ = {};
    leave();
  }

  future<T> work_;  // Not valid by the time the last reference goes.
};

}  // namespace tine::detail
