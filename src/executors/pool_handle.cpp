#include <exception>
#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/detail/block_pool.hpp>
#include <tine/detail/pool_extension.hpp>

#include "platform/fp_mode.hpp"
#include "scheduler/executor_access.hpp"
#include "scheduler/scheduler.hpp"
#include "sync/spin_wait.hpp"

namespace tine::detail {
namespace {

class summons final : public task, public pooled<summons> {
 public:
  explicit summons(pool_extension& summoner) noexcept
      : task(task_kind::posted, block_kind_of<summons>), summoner_(summoner) {}

  void run_scheduled() override { summoner_.answer_summons(); }
  void cancel(std::exception_ptr /*reason*/) noexcept override { summoner_.cancel_summons(); }

 private:
  pool_extension& summoner_;
};

/// Two workers can steal from each other, so the chain is followed for at most `links` steps.
bool works_for(const compat_lane& thief, const compat_lane& origin, std::size_t links) noexcept {
  const compat_lane* source = &thief;
  while (source != nullptr && source != &origin && links-- > 0) {
    // Acquire: pairs with the stores in steal_forked() and help_a_thief().
    source = source->compat_victim.load(std::memory_order_acquire);
  }
  return source == &origin;
}

bool help_a_thief(worker& self, const compat_fork* awaited) {
  const victim_list::view victims = self.scheduler.queues.victims.read();
  for (worker& victim : victims) {
    if (&victim == &self || victim.compat_forks.empty()) {
      continue;
    }
    const bool is_thief = works_for(victim, self, victims.size());
    if (compat_fork* stolen =
            victim.compat_forks.steal_if([=](std::int64_t /*at*/, const compat_fork* entry) {
              return is_thief || entry == awaited;
            })) {
      self.meter.stole();
      // Release, here and below: pairs with works_for(). Acquire: `outer` is published again.
      const compat_lane* outer = self.compat_victim.exchange(&victim, std::memory_order_acq_rel);
      const absl::Cleanup back = [&] {
        self.compat_victim.store(outer, std::memory_order_release);
      };
      self.meter.run_nested([&] { self.scheduler.run_compat_fork(*stolen); });
      return true;
    }
  }
  return false;
}

}  // namespace

pool_handle::pool_handle(const executor& pool)
    : scheduler_(&executor_access::real_scheduler_of(pool)) {
  refuse_in_simulation("tine::compat");
}

pool_handle pool_handle::of_this_thread() noexcept { return pool_handle(this_worker->scheduler); }

pool_extension* pool_handle::extension() const noexcept { return scheduler_->extension(); }

pool_extension& pool_handle::attach(std::unique_ptr<pool_extension> offered) const noexcept {
  return scheduler_->attach(std::move(offered));
}

std::shared_ptr<void> pool_handle::share() const { return scheduler_->shared_from_this(); }

void pool_handle::summon() const {
  task_ref call(new summons(*extension()));
  if (!is_left_in_parent()) {
    scheduler_->threads.mark_used();
  }
  call->set_mode(scheduler_->threads.first_users_fp_mode());
  scheduler_->submit(*call, capacity_rule::ignored);
  static_cast<void>(call.release());
}

void pool_handle::enqueue(task* work) const {
  work->set_mode(platform::read_fp_mode());
  try {
    scheduler_->for_this_thread().submit(*work);
  } catch (...) {
    drop_refused(*work);
    throw;
  }
}

compat_fork* pool_handle::steal_compat_fork() const noexcept {
  for (worker& victim : scheduler_->queues.victims.read()) {
    while (!victim.compat_forks.empty()) {
      if (compat_fork* stolen = victim.compat_forks.steal()) {
        return stolen;
      }
    }
  }
  return nullptr;
}

std::int64_t pool_handle::count_compat_forks() const noexcept {
  std::int64_t count = 0;
  for (const worker& victim : scheduler_->queues.victims.read()) {
    count += victim.compat_forks.size();
  }
  return count;
}

bool pool_handle::help_until(const compat_fork* awaited, const std::function<bool()>& should_stop) {
  const bool may_help = this_compat_lane != nullptr && platform::stack_has_room();
  spin_wait spin;
  while (!should_stop()) {
    if (may_help && help_a_thief(*this_worker, awaited)) {
      spin = spin_wait();
    } else if (!spin.pause()) {
      return false;
    }
  }
  return true;
}

void pool_handle::listen() const noexcept {
  if (!is_left_in_parent()) {
    scheduler_->threads.count.set(headcount::flag::listener);
  }
}

void pool_handle::add_spare() const noexcept { scheduler_->threads.waker.add_extra_runner(); }

int pool_handle::set_parallelism(int threads) const {
  // Gradual growth would be left to chance, since the monitor looks for work before it sleeps.
  const bool grows = threads > parallelism();
  return scheduler_->threads.size.resize(
      threads, grows ? pool_size::pace::prompt : pool_size::pace::gradual);
}

executor_stats pool_handle::counts() const {
  return is_left_in_parent() ? executor_stats{.name = scheduler_->config().name}
                             : scheduler_->counts();
}

int pool_handle::parallelism() const noexcept { return scheduler_->threads.count.parallelism(); }

int pool_handle::running_threads() const noexcept {
  return scheduler_->threads.count.read().surplus() + parallelism();
}

local_order pool_handle::order() const noexcept { return scheduler_->config().local_order; }

bool pool_handle::is_shut_down() const noexcept {
  return scheduler_->threads.lifecycle.current_phase() >= phase::closed;
}

bool pool_handle::takes_timers() const noexcept {
  return !scheduler_->timers.is_closed() && !is_simulating();
}

bool pool_handle::is_cancelling() const noexcept {
  return scheduler_->threads.lifecycle.current_phase() == phase::cancelling;
}

bool pool_handle::is_left_in_parent() const noexcept { return scheduler_->is_left_in_parent(); }

bool pool_handle::started_this_thread() const noexcept {
  return this_threads_scheduler == scheduler_;
}

bool pool_handle::prepare_to_be_awaited() const noexcept {
  return scheduler_->prepare_to_be_awaited();
}

}  // namespace tine::detail
