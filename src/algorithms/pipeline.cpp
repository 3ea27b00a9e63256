// An item travels in a carrier. A thread takes a carrier through as many stages as it can, so the
// item stays in its cache. At a serial stage that is busy, or whose turn it is not, the carrier is
// parked, and whoever leaves that stage sends the next one on. A finished carrier goes back for a
// new item, so the number of carriers is the bound on the items in flight.

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include <tine/parallel_pipeline.hpp>
#include <tine/post.hpp>

#include "algorithms/work_list.hpp"

namespace tine::detail {
namespace {

struct alignas(cache_line) carrier {
  item_ptr item;
  std::size_t stage = 0;  ///< The one that it has been admitted to.
  std::uint64_t number = 0;
};

/// Admits one carrier at a time to a serial stage.
class alignas(cache_line) turnstile {
 public:
  /// If false, the carrier has been parked, and is no longer the caller's.
  bool enter(carrier& arrived, stage_order order) {
    const std::lock_guard lock(mutex_);
    if (!is_busy_ && (order == stage_order::serial || arrived.number == next_number_)) {
      return is_busy_ = true;
    }
    parked_.push_back(&arrived);
    std::ranges::push_heap(parked_, std::greater(), &carrier::number);
    return false;
  }

  /// Returns the carrier that it admits next, or null.
  carrier* leave(stage_order order) noexcept {
    const std::lock_guard lock(mutex_);
    ++next_number_;
    is_busy_ = !parked_.empty() &&
               (order == stage_order::serial || parked_.front()->number == next_number_);
    if (!is_busy_) {
      return nullptr;
    }
    std::ranges::pop_heap(parked_, std::greater(), &carrier::number);
    carrier* admitted = parked_.back();
    parked_.pop_back();
    return admitted;
  }

 private:
  adaptive_mutex mutex_;
  bool is_busy_ = false;
  std::uint64_t next_number_ = 0;
  std::vector<carrier*> parked_;  // A heap, with the lowest number first.
};

/// Admits one carrier at a time to the first stage, and owns them all.
class alignas(cache_line) depot {
 public:
  explicit depot(std::size_t most_carriers) noexcept : most_carriers_(most_carriers) {}

  /// The first stage has room. Returns the carrier that it admits, or null if all are in use.
  carrier* next_for_source() {
    const std::lock_guard lock(mutex_);
    if (!idle_.empty()) {
      carrier* reused = idle_.back();
      idle_.pop_back();
      return numbered(*reused);
    }
    is_source_waiting_ = carriers_.size() == most_carriers_;
    return is_source_waiting_ ? nullptr : numbered(carriers_.emplace_back());
  }

  /// Takes a carrier back. True if it has been admitted to the first stage at once.
  bool take_back(carrier& finished) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(is_source_waiting_, false)) {
      return numbered(finished) != nullptr;
    }
    idle_.push_back(&finished);
    return false;
  }

 private:
  carrier* numbered(carrier& empty) noexcept {
    empty.stage = 0;
    empty.number = next_number_++;
    return &empty;
  }

  const std::size_t most_carriers_;
  adaptive_mutex mutex_;
  bool is_source_waiting_ = false;
  std::uint64_t next_number_ = 0;
  std::deque<carrier> carriers_;
  std::vector<carrier*> idle_;
};

class pipeline final : private work_list {
 public:
  pipeline(std::size_t most_in_flight, std::span<const stage_view> stages)
      : work_list({}), stages_(stages), turnstiles_(stages.size()), depot_(most_in_flight) {}

  void run() {
    void* const first = depot_.next_for_source();
    run_all({&first, 1});
  }

 private:
  /// The carriers that may go on after a call.
  struct onward {
    carrier* own = nullptr;       ///< To its next stage.
    carrier* follower = nullptr;  ///< To the stage that was called.
  };

  /// A stage's task on its target. If that never runs it, the pipeline fails.
  class visit {
   public:
    visit(pipeline& home, carrier& sent) noexcept : home_(&home), sent_(sent) {
      home.note_departure();
    }
    visit(visit&& other) noexcept
        : home_(std::exchange(other.home_, nullptr)), sent_(other.sent_) {}
    visit& operator=(visit&&) = delete;
    ~visit() {
      if (home_ != nullptr) {
        home_->note_dropped_visit();
        home_->note_return();
      }
    }

    void operator()() {
      pipeline& home = *std::exchange(home_, nullptr);
      const scope_exit back([&home] { home.note_return(); });
      home.attempt([&] { home.run_away(sent_); });
    }

   private:
    pipeline* home_;
    carrier& sent_;
  };

  onward call_stage(carrier& admitted) {
    const std::size_t at = admitted.stage;
    const stage_view& stage = stages_[at];
    admitted.item = stage.call(stage.function, admitted.item.get());
    if (at == 0 && admitted.item == nullptr) {
      return {};
    }
    onward next;
    if (at == 0) {
      next.follower = depot_.next_for_source();
    } else if (stage.order != stage_order::parallel) {
      next.follower = turnstiles_[at].leave(stage.order);
    }
    next.own = try_admit(admitted, at + 1) ? &admitted : nullptr;
    return next;
  }

  bool try_admit(carrier& arrived, std::size_t at) {
    if (at == stages_.size()) {
      return depot_.take_back(arrived);
    }
    arrived.stage = at;
    return stages_[at].order == stage_order::parallel ||
           turnstiles_[at].enter(arrived, stages_[at].order);
  }

  /// True if the carrier's stage has a target other than the runners' pool, and it has gone there.
  bool try_send_away(carrier& admitted) {
    const destination target = stages_[admitted.stage].target;
    if (!target || (target.pool != nullptr && runs_on(*target.pool))) {
      return false;
    }
    target.post(new posted_task<bound_call_for<visit>>(std::in_place, visit(*this, admitted)));
    return true;
  }

  void* run_entry(void* entry, work_lane& lane) override {
    auto& admitted = *static_cast<carrier*>(entry);
    if (try_send_away(admitted)) {
      return nullptr;
    }
    const onward next = call_stage(admitted);
    if (next.own == nullptr || next.follower == nullptr) {
      return next.own != nullptr ? next.own : next.follower;
    }
    void* const follower = next.follower;
    add(lane, {&follower, 1});
    return next.own;
  }

  /// On a stage's target. It stays with that stage for as long as carriers follow.
  void run_away(carrier& first) {
    for (carrier* admitted = &first; admitted != nullptr && may_go_on();) {
      const onward next = call_stage(*admitted);
      // A full target may run a stage inside the post, so a runner begins each new round.
      if (next.own != nullptr && (next.own->stage == 0 || !try_send_away(*next.own))) {
        add_from_outside(next.own);
      }
      admitted = next.follower;
    }
  }

  // A refusal's own exception, which comes a moment later, takes the place of this cancellation.
  void note_dropped_visit() noexcept { cut_short(); }

  const std::span<const stage_view> stages_;
  std::vector<turnstile> turnstiles_;
  depot depot_;
};

}  // namespace

void run_pipeline(std::size_t most_in_flight, const stage_view* stages, std::size_t count) {
  if (most_in_flight == 0) {
    throw_invalid_argument("tine: a pipeline needs room for at least 1 item in flight");
  }
  pipeline(most_in_flight, {stages, count}).run();
}

}  // namespace tine::detail
