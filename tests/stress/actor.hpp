#pragma once

#include <exception>
#include <utility>

#include <tine/future.hpp>

#include "stress/program.hpp"
#include "stress/verdict.hpp"

namespace tine::test {

/// A running chore that takes steps. Each step checks what it can see, and lets no exception out.
class actor {
 public:
  actor(program& of, dice random, bool may_wait)
      : program_(of), book_(of.book), random_(random), may_wait_(may_wait) {}

  /// Starts `descendants` more actors, and one burst of leaves. It may throw planted_error.
  void act(int descendants);

 private:
  /// A task with a future, and why it might never run.
  struct order {
    future<work_id> result;  ///< Not valid if the task was refused.
    work_id work;
    bool may_be_cancelled;
  };

  // Steps that start `actors` actors, in detached_steps.cpp.
  void post_one(int actors);
  void submit_one(int actors);
  void call_async(int actors);
  void chain(int actors);
  void gather(int actors);
  void keep_promise(int actors);
  void post_later(int actors);
  void spawn_coroutine(int actors);

  // The same, in structured_steps.cpp.
  void join_two(int actors);
  void fork_group(int actors);

  // Bursts of leaves, in burst_steps.cpp.
  void post_leaves(const venue& place, work_id first, int count);
  void post_burst(work_id first, int count);
  void submit_burst(work_id first, int count);
  void use_private_executor(work_id first, int count);
  void post_to_asio(work_id first, int count);
  void fork_jdk_tree(work_id first, int count);

  // The same, in structured_steps.cpp.
  void fork_tree(work_id first, int count);
  void fork_wide_group(work_id first, int count);
  void run_algorithm(work_id first, int count);

  void take_step(int actors);
  void burst();
  void dawdle();

  /// Null if this actor can use none.
  const venue* pick_venue();
  chore make_child(int actors, const venue* runs_at = nullptr);

  /// Whether a join here would stay on the program's own executors.
  [[nodiscard]] bool may_fork() const;

  /// Submits in any of the ways that give a tine::future.
  order place_order(const venue& place, chore work);

  /// Waits for the task, cancels it or abandons it.
  void conclude(order placed);
  void await(future<work_id>& result);

  /// Calls `hand_over`, which gives tine some work. If it throws, the work must never run.
  template <class HandOver>
  bool offer(work_id work, const venue* place, HandOver hand_over) {
    try {
      hand_over();
      return true;
    } catch (const rejected_execution&) {
      require(place != nullptr && place->may_refuse(), "a task was refused for no reason");
    } catch (...) {
      program_.hear(std::current_exception());
    }
    book_.strike_off(work);
    return false;
  }

  /// Calls `get`, which returns the work's result, and holds the ledger to what that says.
  template <class Get>
  static void collect(program& in, work_id work, bool may_be_cancelled, Get get) {
    try {
      require(get() == work, "a future gave another task's value");
      in.book.expect_done(work);
    } catch (const planted_error&) {
      in.book.expect_done(work);
      in.hear(std::current_exception());
    } catch (...) {
      require(may_be_cancelled || in.has_faults(), "a task was cancelled for no reason");
      in.book.strike_off(work);
      in.hear(std::current_exception());
    }
  }

  program& program_;
  ledger& book_;
  dice random_;
  const bool may_wait_;
};

}  // namespace tine::test
