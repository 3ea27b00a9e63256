#include "algorithms/work_list.hpp"

#include <future>
#include <mutex>
#include <new>
#include <optional>
#include <utility>

#include <tine/detail/simulating.hpp>
#include <tine/managed_block.hpp>

#include "algorithms/concurrency_cap.hpp"
#include "forkjoin/forks.hpp"
#include "forkjoin/structured_pool.hpp"
#include "platform/futex.hpp"
#include "scheduler/executor_access.hpp"
#include "sync/simulator.hpp"
#include "sync/stop_state.hpp"

namespace tine::detail {

work_list::work_list(cancel_token token)
    : token_(std::move(token)),
      pool_(structured_pool()),
      cap_(this_stack.cap),
      newest_lane_(&callers_lane_) {
  callers_lane_.older = &outsiders_lane_;
  callers_lane_.is_taken = outsiders_lane_.is_taken = true;
}

work_list::~work_list() {
  for (work_lane* each = newest_lane_; each != &callers_lane_;) {
    delete std::exchange(each, each->older);
  }
}

void work_list::run_all(std::span<void* const> entries) {
  {
    const scope_exit discard_the_rest([this] {
      for (work_lane* lane = newest_lane_; lane != nullptr; lane = lane->older) {
        while (void* entry = lane->pop()) {
          discard(entry);
        }
      }
    });
    try {
      callers_lane_.push(entries);
    } catch (const std::bad_alloc&) {
      for (void* entry : entries) {
        discard(entry);
      }
      throw;
    }
    std::optional<guest_scope> guest;
    if (this_fork_context == nullptr) {
      guest.emplace();
    }
    const algorithm_scope scope;
    lead();
  }
  failure_.rethrow();
}

// Not inlined, so that the group lies in the frame that its caller has begun.
__attribute__((noinline)) void work_list::lead() {
  task_group runners;
  runners_ = &runners;
  bool has_ended = false;
  const scope_exit if_thread_ends([&] {
    while (!has_ended) {
      has_ended = await_news();
    }
  });
  while (!has_ended) {
    // That fails only under a cap, if work has come back and a runner has been offered for it.
    if (try_begin_strand()) {
      ++searchers_;
      serve(callers_lane_);
    }
    has_ended = await_news();
  }
}

// Work that returns offers its runner first. So if all that ever left had returned before the join,
// that join has seen the end of every runner.
bool work_list::await_news() {
  const std::uint32_t returned = returns_;
  try {
    runners_->join();
  } catch (
      const std::future_error&) {  // A runner's thread has ended, or stayed in a parent process.
    failure_.attempt([] { throw; });
  }
  if (!failure_.has_failed() && has_entries()) {
    return false;
  }
  if (departures_ == returned) {
    return true;
  }
  const blocking_scope blocked;
  await_change(returns_, returned);
  return false;
}

void work_list::note_return() noexcept {
  const std::atomic<std::uint32_t>* word = &returns_;
  ++returns_;
  platform::futex_wake_all(word);
}

void work_list::add(work_lane& lane, std::span<void* const> entries) {
  lane.push(entries);
  offer_runner();
}

void work_list::add_from_outside(void* entry) {
  outsiders_lane_.push({&entry, 1});
  offer_runner();
  // The caller may be the only thread that can run it, and only a return wakes that.
  note_departure();
  note_return();
}

bool work_list::runs_on(const executor& target) const {
  return &executor_access::scheduler_of(target) == &pool_;
}

bool work_list::may_go_on() noexcept {
  if (token_access::can_be_cancelled(token_) && token_.is_cancelled()) {
    failure_.cut_short();
  }
  return !failure_.has_failed();
}

// The first strand is the one that called the algorithm, and the cap has counted that already.
bool work_list::try_begin_strand() noexcept {
  if (cap_ == nullptr) {
    return true;
  }
  const std::lock_guard lock(strands_mutex_);
  const bool may_begin = strands_ == 0 || cap_->try_add_strand();
  strands_ += may_begin ? 1 : 0;
  return may_begin;
}

void work_list::end_strand() noexcept {
  if (cap_ != nullptr) {
    const std::lock_guard lock(strands_mutex_);
    if (--strands_ > 0) {
      cap_->end_strand();
    }
  }
}

void work_list::offer_runner() noexcept {
  if (int none = 0; searchers_ != 0 || !searchers_.compare_exchange_strong(none, 1)) {
    return;
  }
  if (!try_begin_strand()) {
    --searchers_;
    return;
  }
  const auto withdraw = [this] {
    --searchers_;
    end_strand();
  };
  // A pool that refuses the child runs it inside this call, where it would nest without bound.
  const auto child = [this, withdraw] {
    this_stack.is_offering_runner ? withdraw() : run_as_offered();
  };
  this_stack.is_offering_runner = true;
  try {
    const bool is_on_pool = this_fork_context != nullptr && &pool_ == &structured_pool();
    is_on_pool ? runners_->fork(child) : group_access::fork_on(pool_, *runners_, child);
  } catch (const std::bad_alloc&) {
    withdraw();  // The runners that there are, or else the caller, will get to the entry.
  }
  this_stack.is_offering_runner = false;
}

work_lane* work_list::take_lane() noexcept {
  for (work_lane* lane = newest_lane_; lane != nullptr; lane = lane->older) {
    if (!lane->is_taken && !lane->is_taken.exchange(true)) {
      return lane;
    }
  }
  auto* made = new (std::nothrow) work_lane;
  if (made != nullptr) {
    made->is_taken = true;
    made->older = newest_lane_;
    while (!newest_lane_.compare_exchange_weak(made->older, made)) {
    }
  }
  return made;
}

void work_list::run_as_offered() {
  work_lane* own = take_lane();
  if (own == nullptr) {
    --searchers_;
    end_strand();
    return;
  }
  const scope_exit give_back([own] { own->is_taken = false; });
  const cap_scope inherited(cap_);
  const context_scope as_the_caller(context_);  // Not as the entry that had it offered.
  serve(*own);
}

/// The runner comes as a searcher, and with a strand.
void work_list::serve(work_lane& own) {
  const scope_exit end([this] { end_strand(); });
  while (void* entry = search(own)) {
    const scope_exit rest([this] { --busy_; });
    attempt([&] {
      for (; entry != nullptr; entry = entry != nullptr ? entry : own.pop()) {
        if (!may_go_on()) {
          return;
        }
        if (!own.seems_empty()) {
          offer_runner();
        }
        entry = run_entry(std::exchange(entry, nullptr), own);
      }
    });
    if (entry != nullptr) {
      discard(entry);
    }
    ++searchers_;
  }
}

/// Ends the runner's turn as a searcher. With an entry, it counts as busy.
void* work_list::search(work_lane& own) noexcept {
  // About what it costs to offer a runner and wake a worker for it, at two microseconds each.
  constexpr int looks = 10;
  for (int look = 1; !failure_.has_failed(); ++look) {
    if (void* entry = steal(own)) {
      ++busy_;
      --searchers_;
      if (has_entries()) {
        offer_runner();
      }
      return entry;
    }
    if (look < looks && busy_ > 0 && !is_simulating()) {
      patient_mutex::stay_away();
      continue;
    }
    --searchers_;
    if (!has_entries()) {
      return nullptr;
    }
    ++searchers_;
  }
  --searchers_;
  return nullptr;
}

void* work_list::steal(work_lane& own) noexcept {
  void* entry = own.seems_empty() ? nullptr : own.pop();
  for (work_lane* lane = newest_lane_; lane != nullptr && entry == nullptr; lane = lane->older) {
    entry = lane == &own || lane->seems_empty() ? nullptr : lane->steal_into(own);
  }
  return entry;
}

bool work_list::has_entries() noexcept {
  work_lane* lane = newest_lane_;
  while (lane != nullptr && lane->is_empty()) {
    lane = lane->older;
  }
  return lane != nullptr;
}

}  // namespace tine::detail
