#include <exception>
#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/detail/block_pool.hpp>
#include <tine/detail/pool_extension.hpp>

#include "executors/executor_access.hpp"
#include "stealing/scheduler.hpp"
#include "sync/spin_wait.hpp"

namespace tine::detail {
namespace {

class summons final : public task, public pooled<summons> {
 public:
  explicit summons(pool_extension& summoner) noexcept
      : task(task_kind::posted, block_kind_of<summons>), summoner_(summoner) {}

  void run() override { summoner_.answer_summons(); }
  void cancel(std::exception_ptr /*reason*/) noexcept override { summoner_.cancel_summons(); }

 private:
  pool_extension& summoner_;
};

/// Two workers can steal from each other, so the chain is followed for at most `links` steps.
bool works_for(const loose_lane& thief, const loose_lane& origin, std::size_t links) noexcept {
  const loose_lane* source = &thief;
  while (source != nullptr && source != &origin && links-- > 0) {
    // Acquire: pairs with the stores in steal_forked() and help_a_thief().
    source = source->loose_source.load(std::memory_order_acquire);
  }
  return source == &origin;
}

bool help_a_thief(worker& self, const loose_job* awaited) {
  const victim_list::view victims = self.owner.queues.victims.read();
  for (worker& victim : victims) {
    if (&victim == &self || victim.loose.empty()) {
      continue;
    }
    const bool is_thief = works_for(victim, self, victims.size());
    if (loose_job* stolen = victim.loose.steal_if([=](std::int64_t /*at*/, const loose_job* entry) {
          return is_thief || entry == awaited;
        })) {
      self.meter.stole();
      // Release, here and below: pairs with works_for(). Acquire: `outer` is published again.
      const loose_lane* outer = self.loose_source.exchange(&victim, std::memory_order_acq_rel);
      const absl::Cleanup back = [&] { self.loose_source.store(outer, std::memory_order_release); };
      self.meter.run_nested([&] { self.owner.run_loose(*stolen); });
      return true;
    }
  }
  return false;
}

}  // namespace

pool_handle::pool_handle(const executor& pool) noexcept
    : engine_(&executor_access::scheduler_of(pool)) {}

pool_handle pool_handle::of_this_thread() noexcept { return pool_handle(this_worker->owner); }

pool_extension* pool_handle::extension() const noexcept { return engine_->extension(); }

pool_extension& pool_handle::attach(std::unique_ptr<pool_extension> offered) const noexcept {
  return engine_->attach(std::move(offered));
}

std::shared_ptr<void> pool_handle::share() const { return engine_->shared_from_this(); }

void pool_handle::summon() const {
  task_ref call(new summons(*extension()));
  if (!is_left_in_parent()) {
    engine_->threads.mark_used();
  }
  call->set_mode(engine_->threads.first_users_fp_mode());
  engine_->submit(*call, capacity_rule::ignored);
  static_cast<void>(call.release());
}

loose_job* pool_handle::steal_loose() const noexcept {
  for (worker& victim : engine_->queues.victims.read()) {
    while (!victim.loose.empty()) {
      if (loose_job* stolen = victim.loose.steal()) {
        return stolen;
      }
    }
  }
  return nullptr;
}

std::int64_t pool_handle::count_loose() const noexcept {
  std::int64_t count = 0;
  for (const worker& victim : engine_->queues.victims.read()) {
    count += victim.loose.size();
  }
  return count;
}

bool pool_handle::help_until(const loose_job* awaited, const std::function<bool()>& should_stop) {
  const bool may_help = this_loose_lane != nullptr && platform::stack_has_room();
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
    engine_->threads.listen();
  }
}

void pool_handle::add_spare() const noexcept { engine_->threads.add_extra_runner(); }

int pool_handle::set_parallelism(int threads) const {
  // Gradual growth would be left to chance, since the monitor looks for work before it sleeps.
  const bool grows = threads > parallelism();
  return engine_->threads.resize(threads, grows ? crew::pace::prompt : crew::pace::gradual);
}

executor_stats pool_handle::counts() const {
  return is_left_in_parent() ? executor_stats{.name = engine_->config().name} : engine_->counts();
}

int pool_handle::parallelism() const noexcept { return engine_->threads.parallelism(); }

int pool_handle::running_threads() const noexcept {
  return engine_->threads.count().surplus() + parallelism();
}

local_order pool_handle::order() const noexcept { return engine_->config().local_order; }

bool pool_handle::is_shut_down() const noexcept {
  return engine_->threads.current_phase() >= phase::closed;
}

bool pool_handle::takes_timers() const noexcept { return !engine_->timers.is_closed(); }

bool pool_handle::is_cancelling() const noexcept {
  return engine_->threads.current_phase() == phase::cancelling;
}

bool pool_handle::is_left_in_parent() const noexcept { return engine_->is_left_in_parent(); }

bool pool_handle::started_this_thread() const noexcept { return this_threads_owner == engine_; }

bool pool_handle::prepare_to_be_awaited() const noexcept {
  return engine_->prepare_to_be_awaited();
}

}  // namespace tine::detail
