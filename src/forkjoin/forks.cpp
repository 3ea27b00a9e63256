// The slow paths of forking and joining.

#include "forkjoin/forks.hpp"

#include <future>
#include <mutex>

#include <absl/cleanup/cleanup.h>

#include <tine/managed_block.hpp>

#include "forkjoin/hidden_forks.hpp"
#include "forkjoin/running_child.hpp"
#include "forkjoin/span_profiler.hpp"
#include "platform/fp_mode.hpp"
#include "scheduler/scheduler.hpp"
#include "sync/completion_wait.hpp"
#include "sync/spin_wait.hpp"

namespace tine::detail {
namespace {

bool descends_from(const frame* candidate, const void* scope) noexcept {
  while (candidate != nullptr && candidate->scope != scope) {
    candidate = candidate->parent;
  }
  return candidate != nullptr;
}

job* steal_descendant(worker& self, worker& victim, const void* scope) noexcept {
  if (&victim == &self || !victim.may_have_forks()) {
    return nullptr;
  }
  // The lock keeps the victim in its frame, and so keeps that frame's ancestors alive.
  const std::unique_lock lock(victim.frames_mutex, std::try_to_lock);
  // Acquire: pairs with frame_scope's constructor.
  const frame* innermost = lock ? victim.innermost_frame.load(std::memory_order_acquire) : nullptr;
  if (!descends_from(innermost, scope)) {
    return nullptr;
  }
  ask_for_forks(self, victim);
  // Entering a frame takes no lock. Relaxed: a fork of a newer frame is published after that frame.
  job* stolen = victim.forks.steal_if([&](std::int64_t position, const job* /*entry*/) {
    return position >= innermost->base &&
           victim.innermost_frame.load(std::memory_order_relaxed) == innermost;
  });
  if (stolen != nullptr) {
    victim.last_thief.store(&self, std::memory_order_release);  // Pairs with the load below.
    self.meter.stole();
  } else {
    self.meter.failed_to_steal();
  }
  return stolen;
}

job* steal_descendant(worker& self, const void* scope) noexcept {
  // Acquire: pairs with the thief's store, which comes after its record was made.
  worker* likeliest = self.last_thief.load(std::memory_order_acquire);
  if (job* stolen = likeliest != nullptr ? steal_descendant(self, *likeliest, scope) : nullptr) {
    return stolen;
  }
  for (worker& victim : self.scheduler.queues.victims.read()) {
    if (job* stolen = steal_descendant(self, victim, scope)) {
      return stolen;
    }
  }
  return nullptr;
}

/// Takes a join's job back from wherever it is in the deque. False if it has been stolen.
bool dig_up(worker& self, const job* wanted) noexcept {
  if (self.forks.empty()) {
    return false;
  }
  // The left side forked into a group that outlives this join, so the job may be further down.
  const bool reclaimed = self.forks.raise(self.current_frame()->base, 1, [=](const job* entry) {
    return entry == wanted;
  }) > 0 && self.forks.pop_if_newest(wanted);
  self.signal_work();
  return reclaimed;
}

/// Takes a join's job back from wherever it is. False if it has been stolen.
bool take_back(worker& self, const job& wanted) noexcept {
  const auto is_wanted = [&](const job& forked) { return &forked == &wanted; };
  return (self.newest_hidden() != nullptr && show_forks_or_take(self, is_wanted) != nullptr) ||
         dig_up(self, &wanted);
}

job* leave_no_hidden_forks(fork_context& context) noexcept {
  context.stop_hiding();
  job* unshown = context.newest_hidden();
  context.hidden.store(nullptr, std::memory_order_relaxed);  // No thief reads it in this mode.
  return unshown;
}

void sleep_until_done(completion& stolen) noexcept {
  if (!stolen.is_done()) {
    const blocking_scope blocked;
    sleep_until(stolen, completion::done);
  }
}

}  // namespace

// Not inlined, so that its frame address lies below every object of the caller's callers.
__attribute__((noinline)) frame_scope::frame_scope(fork_context& context, const frame* parent,
                                                   const void* scope, fp_mode mode) noexcept
    : context_(context),
      outer_forks_(leave_no_hidden_forks(context)),
      outer_(context.current_frame()),
      outer_mode_(platform::exchange_fp_mode(mode)),
      frame_{parent, scope, context.forks.end(), __builtin_frame_address(0), mode} {
  context.innermost_frame.store(&frame_, std::memory_order_release);  // For steal_descendant().
}

frame_scope::~frame_scope() {
  platform::exchange_fp_mode(outer_mode_);
  auto& self = static_cast<worker&>(context_);
  self.stop_hiding();
  self.hidden.store(outer_forks_, std::memory_order_relaxed);  // No thief reads it in this mode.
  if (!self.scheduler.is_left_in_parent()) {
    const std::lock_guard lock(self.frames_mutex);
    self.innermost_frame.store(outer_, std::memory_order_relaxed);  // The lock publishes it.
  }
}

algorithm_scope::algorithm_scope() noexcept {
  fork_context* context = this_fork_context;
  if (context == nullptr) {
    return;  // Its guest_scope will note the mode.
  }
  const fp_mode mode = platform::read_fp_mode();
  if (mode != context->current_frame()->mode && span_profiler::behind(context) == nullptr) {
    own_frame_.emplace(*context, context->current_frame(), nullptr, mode);
  }
}

fp_mode this_threads_fp_mode() noexcept { return platform::read_fp_mode(); }

void run_in_new_frame(worker& self, job& forked, fp_mode mode) {
  const auto execute_for = [&](const void* awaiter) {
    const frame_scope scope(self, parent_of(forked), awaiter, mode);
    forked.run_scheduled();
  };
  if (task_group* group = forked.group()) {
    const running_child running(*group);
    execute_for(group);
  } else {
    const absl::Cleanup finish = [&] { static_cast<join_job&>(forked).shown.get().state.finish(); };
    execute_for(&forked);
  }
}

bool help_until(worker& self, const void* scope, absl::FunctionRef<bool()> should_stop) {
  self.stop_hiding();
  const bool may_help = platform::stack_has_room();
  const absl::Cleanup resume = [&] { self.meter.work(); };
  spin_wait spin;
  while (!should_stop()) {
    if (job* descendant = may_help ? steal_descendant(self, scope) : nullptr) {
      self.meter.run_nested([&] { run_in_new_frame(self, *descendant); });
      spin = spin_wait();
    } else if (self.meter.search(); !spin.pause()) {
      return false;
    }
  }
  return true;
}

void drop_claimed_entries(worker& self, const task& just_claimed) noexcept {
  while (task* newest = self.tasks.empty() ? nullptr : self.tasks.pop()) {
    if (newest->kind == task_kind::posted || !newest->state.is_claimed()) {
      self.tasks.push(newest);  // Cannot throw: the pop made room.
      self.signal_work();
      break;
    }
    newest->release();
  }
  if (task* oldest = self.tasks.steal_if(
          [&](std::int64_t /*position*/, const task* entry) { return entry == &just_claimed; })) {
    oldest->release();
  }
}

void throw_left_in_parent() { throw std::future_error(std::future_errc::broken_promise); }

void announce_work(fork_context& context) noexcept {
  if (span_profiler* profiler = span_profiler::behind(&context)) {
    profiler->begin_join();
    return;
  }
  auto& self = static_cast<worker&>(context);
  if (!self.scheduler.is_left_in_parent()) {
    self.scheduler.threads.check_in(self);
    is_simulating() ? this_simulator->offer_forks(self) : self.scheduler.threads.signal_work();
  }
}

bool reclaim_or_await(fork_context& context, join_job& awaited) {
  if (span_profiler* profiler = span_profiler::behind(&context)) {
    profiler->finish_join(awaited);
    return false;
  }
  auto& self = static_cast<worker&>(context);
  if (take_back(self, awaited)) {
    return true;
  }
  completion& stolen = awaited.shown.get().state;
  if (self.scheduler.is_left_in_parent() && !stolen.is_done()) {
    throw_left_in_parent();
  }
  // Also if what it helps with ends the thread, since the thief is using this thread's stack.
  const absl::Cleanup await_thief = [&] { sleep_until_done(stolen); };
  help_until(self, static_cast<job*>(&awaited), [&] { return stolen.is_done(); });
  return false;
}

bool reclaim_without_helping(fork_context& context, join_job& awaited) noexcept {
  auto& self = static_cast<worker&>(context);
  if (span_profiler::behind(&context) != nullptr || take_back(self, awaited) ||
      self.scheduler.is_left_in_parent()) {
    return true;
  }
  sleep_until_done(awaited.shown.get().state);
  return false;
}

}  // namespace tine::detail
