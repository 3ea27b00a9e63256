#include "forkjoin/span_profiler.hpp"

#include <algorithm>
#include <new>
#include <stdexcept>
#include <utility>

#include <absl/cleanup/cleanup.h>

#include "forkjoin/running_child.hpp"

namespace tine::detail {

span_profiler::span_profiler(scheduler& pool, strand_clock& timer)
    : record_(pool, 0), timer_(timer) {
  record_.wake_signal = &must_check_in;
  this_fork_context = &record_;
  this_stack.profiler = this;
}

span_profiler::~span_profiler() {
  join_remaining_groups();
  this_stack.profiler = suspended_;
  if (this_fork_context == &record_) {  // It is not in the child of a fork().
    this_fork_context = own_context_;
  }
}

parallelism_profile span_profiler::measure(scheduler& pool, strand_clock& timer,
                                           absl::FunctionRef<void()> computation) {
  if (behind(this_fork_context) != nullptr) {
    throw std::logic_error("tine: profile_parallelism was called inside a profile");
  }
  span_profiler self(pool, timer);
  timer.begin_strand();
  computation();
  self.join_remaining_groups();
  self.end_strand();
  if (self.ran_out_of_memory_) {
    throw std::bad_alloc();
  }
  return self.measured_;
}

void span_profiler::end_strand() noexcept {
  const std::chrono::nanoseconds strand = timer_.end_strand();
  measured_.work += strand;
  measured_.span += strand;
}

void span_profiler::run_branch(job& branch, std::chrono::nanoseconds path_at_fork) noexcept {
  const std::chrono::nanoseconds other_path = std::exchange(measured_.span, path_at_fork);
  timer_.begin_strand();
  branch.run_scheduled();
  end_strand();
  measured_.span = std::max(measured_.span, other_path);
}

void span_profiler::begin_join() noexcept {
  end_strand();
  if (record_.forks.pop() != nullptr) {
    ++measured_.forks;
    try {
      paths_at_open_joins_.push_back(measured_.span);
    } catch (const std::bad_alloc&) {
      ran_out_of_memory_ = true;
    }
  } else if (own_context_ != nullptr) {
    own_context_->signal_work();  // The signal was for a compat fork, on the worker's own lane.
  }
  timer_.begin_strand();
}

void span_profiler::finish_join(join_job& right_side) noexcept {
  end_strand();
  std::chrono::nanoseconds path_at_fork{};
  if (!ran_out_of_memory_) {
    path_at_fork = paths_at_open_joins_.back();
    paths_at_open_joins_.pop_back();
  }
  run_branch(right_side, path_at_fork);
  timer_.begin_strand();
}

void span_profiler::defer(job& child) {
  end_strand();
  const absl::Cleanup resume = [this] { timer_.begin_strand(); };
  children_[child.group()].push_back({&child, measured_.span});
  ++measured_.forks;
}

void span_profiler::join_group(const task_group* group) noexcept {
  end_strand();
  // Children may fork more, into this group or another.
  while (const auto waiting = children_.extract(group)) {
    for (const deferred_child& next : waiting.mapped()) {
      const running_child running(*next.child->group());
      run_branch(*next.child, next.path_at_fork);
    }
  }
  timer_.begin_strand();
}

void span_profiler::join_remaining_groups() noexcept {
  while (!children_.empty()) {
    join_group(children_.begin()->first);
  }
}

void span_profiler::unprofiled(absl::FunctionRef<void()> wait) {
  end_strand();
  this_fork_context = own_context_;
  const absl::Cleanup resume = [this] {
    this_fork_context = &record_;
    timer_.begin_strand();
  };
  wait();
}

}  // namespace tine::detail
