#include "admission/queue_tree.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include <absl/container/inlined_vector.h>

#include <tine/detail/promised.hpp>
#include <tine/errors.hpp>

#include "admission/queue_entry.hpp"
#include "diagnostics/error_from.hpp"
#include "platform/coarse_clock.hpp"
#include "platform/fp_mode.hpp"
#include "scheduler/executor_access.hpp"
#include "scheduler/keep_alive_guard.hpp"
#include "scheduler/scheduler_index.hpp"
#include "sync/per_process.hpp"
#include "text/formatted.hpp"
#include "workers/turns.hpp"

namespace tine::detail {
namespace {

struct tree_index {
  std::mutex mutex;
  /// By the real scheduler, which has several only if one came through a fork() or a simulation.
  std::multimap<executor_id, std::weak_ptr<queue_tree>> by_scheduler;
};

constinit per_process<tree_index> live_trees;

/// Calls `count` with no lock held, for the trees whose tasks are that scheduler's.
std::size_t sum_over_trees(const scheduler& runs_on, std::size_t (*count)(queue_tree&)) noexcept {
  absl::InlinedVector<std::weak_ptr<queue_tree>, 4> trees;
  if (tree_index* index = live_trees.find()) {
    const std::lock_guard lock(index->mutex);
    for (auto [each, end] = index->by_scheduler.equal_range(original_of(runs_on.id)); each != end;
         ++each) {
      trees.push_back(each->second);
    }
  }
  std::size_t sum = 0;
  for (const std::weak_ptr<queue_tree>& listed : trees) {
    if (const std::shared_ptr<queue_tree> tree = listed.lock();
        tree != nullptr && tree->serves() == runs_on.id) {
      sum += count(*tree);
    }
  }
  return sum;
}

}  // namespace

class queue_tree::turn final : public task, public pooled<turn> {
 public:
  explicit turn(std::shared_ptr<queue_tree> of) noexcept
      : task(task_kind::posted, block_kind_of<turn>), tree_(std::move(of)) {
    set_mode(platform::read_fp_mode());
  }

  void run_scheduled() override { std::exchange(tree_, nullptr)->serve(); }

  /// After shutdown_now, and when exit has waited long enough.
  void cancel(std::exception_ptr /*reason*/) noexcept override {
    const std::shared_ptr<queue_tree> tree = std::move(tree_);
    tree->cancel_backlog();
    tree->queue_turns(tree->forfeit_turn(nullptr));
  }

  void forget_tree() noexcept { tree_.reset(); }

 private:
  std::shared_ptr<queue_tree> tree_;
};

std::shared_ptr<queue_tree> queue_tree::of(scheduler& runs_on) {
  tree_index& index = live_trees.get();
  const std::lock_guard lock(index.mutex);
  std::erase_if(index.by_scheduler, [](const auto& listed) { return listed.second.expired(); });
  for (auto [each, end] = index.by_scheduler.equal_range(original_of(runs_on.id)); each != end;
       ++each) {
    std::shared_ptr<queue_tree> known = each->second.lock();
    if (known != nullptr && known->is_made_in_simulation_ == runs_on.is_twin()) {
      return known;
    }
  }
  auto made = std::make_shared<queue_tree>(runs_on);
  index.by_scheduler.emplace(original_of(runs_on.id), made);
  return made;
}

std::size_t queue_tree::cancel_backlog_of(const scheduler& stopped) noexcept {
  return sum_over_trees(stopped, [](queue_tree& tree) { return tree.cancel_backlog(); });
}

std::size_t queue_tree::count_turns_of(const scheduler& runs_on) noexcept {
  return sum_over_trees(runs_on, [](queue_tree& tree) {
    const std::lock_guard lock(tree.mutex_);
    return static_cast<std::size_t>(tree.turns_);
  });
}

std::size_t queue_tree::count_backlog_of(const scheduler& runs_on) noexcept {
  return sum_over_trees(runs_on, [](queue_tree& tree) {
    const std::lock_guard lock(tree.mutex_);
    return static_cast<std::size_t>(tree.root_.waiting());
  });
}

queue_tree::queue_tree(scheduler& runs_on)
    : scheduler_(runs_on.original().shared_from_this()),
      is_made_in_simulation_(runs_on.is_twin()),
      root_(*this, nullptr, {}) {}

/// Queues that were idle at the fork() have nothing of the parent's in them.
void queue_tree::move_to_this_process() {
  tree_index& index = live_trees.get();
  const std::lock_guard moving(index.mutex);
  if (!is_left_in_parent()) {
    return;
  }
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || root_.waiting() + root_.running() != 0) {
    throw rejected_execution(
        "tine: a task_queue refused a task: its executor's queues were in use at a fork()");
  }
  scheduler& successor = scheduler_->in_this_process();
  index.by_scheduler.emplace(successor.id, weak_from_this());
  // Forgets the parent's scheduler, which cannot be destroyed without its threads.
  std::construct_at(&scheduler_, successor.shared_from_this());
  turns_ = 0;
  generation_.store(process_generation, std::memory_order_release);  // Pairs with runs_on().
}

task_ref queue_tree::admit(queue_node& queue, task& work, entering terms, queue_place* keeper,
                           future_base* dependent) {
  scheduler& target = runs_on();
  target.threads.mark_used();
  work.generation = process_generation;
  // A call's waiter would have the executor send a thread for it.
  work.scheduler_id = work.is_call() ? executor_id::none : target.id;
  const bool is_withdrawable = work.kind != task_kind::posted;
  entry& added = *new entry(queue, work, keeper, work_ticket(held_work::backlog, target));
  if (dependent != nullptr) {
    depend_on(*dependent, added);
  }

  std::unique_lock lock(mutex_);
  // The phase is read under the mutex, since cancel_backlog() follows a change of it.
  const bool is_open = terms == entering::as_accepted
                           ? target.threads.lifecycle.current_phase() != phase::cancelling
                           : keep_alive_guard::may_submit_to(target);
  const queue_node* full = is_open && terms == entering::as_new ? queue.find_full() : nullptr;
  serves_ = target.id;
  note_arrival(target, full != nullptr);
  if (TINE_UNLIKELY(!is_open || full != nullptr)) {
    lock.unlock();
    refuse(added, full);
  }
  queue.add(added);
  const bool needs_turn = take_missing_turns() != 0;
  if (is_withdrawable || needs_turn) {
    added.retain_unshared();
  }
  task_ref admitted(is_withdrawable || needs_turn ? &added : nullptr);
  if (needs_turn) {
    queue_first_turn(std::move(lock), added);
  }
  return admitted;
}

void queue_tree::refuse(entry& refused, const queue_node* full) {
  const task_ref reference(&refused);
  refused.state.try_claim();
  refused.give_up();
  if (full == nullptr) {
    present_scheduler().refuse(scheduler::refusal::shut_down);
  }
  throw rejected_execution(formatted(
      "tine: a task_queue refused a task: it is full (capacity is %d)", full->limits.capacity));
}

/// If the executor refuses the turn, this takes the task back and throws.
void queue_tree::queue_first_turn(std::unique_lock<patient_mutex> lock, entry& added) {
  // Once the mutex is free the task may run, and destroy the last handle to the queue.
  const std::shared_ptr<queue_tree> keep_alive = shared_from_this();
  // The next task may be accepted on the strength of this turn, so the executor must wait for it.
  present_scheduler().threads.lifecycle.delay_termination();
  lock.unlock();
  const std::exception_ptr refusal = failure_of([this] { queue_turn(); });
  present_scheduler().threads.lifecycle.allow_termination();
  if (refusal == nullptr) {
    return;
  }
  const bool is_taken_back = added.state.try_claim();
  if (is_taken_back) {
    added.give_up();
  }
  queue_turns(forfeit_turn(refusal));
  if (is_taken_back) {
    std::rethrow_exception(refusal);
  }
}

queue_tree::occupancy queue_tree::read(const queue_node& queue) {
  runs_on();
  const std::lock_guard lock(mutex_);
  return {queue.waiting(), queue.running()};
}

void queue_tree::serve() {
  std::unique_lock lock(mutex_);
  --turns_;
  entry* next = start_next();
  lock.unlock();
  for (bool is_in_stream = false; next != nullptr; is_in_stream = true) {
    if (is_simulating() && next->queue.get()->key_record != nullptr) {
      // Nothing orders the tasks of different keys, so the seed may let another go first.
      this_simulator->wait_until(no_deadline, if_stuck::stays, [] { return true; });
    }
    queue_place place;
    next->run(place);
    if (place.queue() == nullptr || is_left_in_parent()) {
      return;
    }
    next = go_on_after(std::move(place.queue_), is_in_stream);
  }
}

/// Frees a place. If that calls for a turn and the executor has nothing else to do, this is it.
// NOLINTNEXTLINE(performance-unnecessary-value-param): it is released here, after the lock
queue_tree::entry* queue_tree::go_on_after(queue_ref ended, bool is_in_stream) noexcept {
  std::unique_lock lock(mutex_);
  if (is_in_stream && root_.waiting() == 0) {
    // The worker has caught up with a producer, which would now queue a turn for every task.
    lock.unlock();
    patient_mutex::stay_away();
    lock.lock();
  }
  ended.get()->finish();
  entry* next = root_.startable() > turns_ && try_begin_next_turn(present_scheduler().id)
                    ? start_next()
                    : nullptr;
  const std::int64_t missing = take_missing_turns();
  lock.unlock();
  queue_turns(missing);
  return next;
}

void queue_tree::free_place(queue_node& queue) noexcept {
  if (is_left_in_parent()) {
    return;
  }
  std::unique_lock lock(mutex_);
  queue.finish();
  const std::int64_t missing = take_missing_turns();
  lock.unlock();
  queue_turns(missing);
}

void queue_tree::note_arrival(scheduler& target, bool is_refused) noexcept {
  static constexpr std::uint32_t arrivals_per_clock_reading = 8;  // A guess.
  dropped_ += is_refused ? 1 : 0;
  was_idle_ = was_idle_ || root_.waiting() + root_.running() == 0;
  overload_meter& meter = target.task_queue_overload;
  if (!target.is_caller_a_source_of_load() || ++arrivals_ % arrivals_per_clock_reading != 0 ||
      !meter.claim_look(platform::coarse_now())) {
    return;
  }
  meter.record({.when = clock::now(),
                .waiting = root_.waiting(),
                .started = started_,
                .dropped = dropped_,
                .was_idle = std::exchange(was_idle_, false)});
}

queue_tree::entry* queue_tree::start_next() noexcept {
  while (auto* next = static_cast<entry*>(root_.start_next())) {
    queue_node& queue = *next->queue.get();
    if (next->state.try_claim()) {
      ++(next->has_expired() ? dropped_ : started_);
      return next;
    }
    queue.finish();
    next->release();
  }
  return nullptr;
}

std::int64_t queue_tree::take_missing_turns() noexcept {
  const std::int64_t missing = std::max<std::int64_t>(root_.startable() - turns_, 0);
  turns_ += missing;
  return missing;
}

void queue_tree::queue_turns(std::int64_t count) noexcept {
  for (; count > 0; --count) {
    if (const std::exception_ptr refusal = failure_of([this] { queue_turn(); })) {
      count += forfeit_turn(refusal);
    }
  }
}

/// Turns go to the back of the executor's queue, so that a flooded task_queue keeps no worker from
/// the executor's other tasks.
void queue_tree::queue_turn() {
  auto* made = new turn(shared_from_this());
  try {
    present_scheduler().submit_due(*made);
  } catch (...) {
    made->forget_tree();
    made->release();
    throw;
  }
}

/// Fails the task that a turn would have started. Returns how many turns that calls for.
std::int64_t queue_tree::forfeit_turn(const std::exception_ptr& refusal) noexcept {
  std::unique_lock lock(mutex_);
  entry* failed = root_.startable() > --turns_ ? start_next() : nullptr;
  if (failed != nullptr) {
    failed->queue.get()->finish();
  }
  const std::int64_t missing = take_missing_turns();
  lock.unlock();
  if (failed != nullptr) {
    const bool is_stopped =
        present_scheduler().threads.lifecycle.current_phase() == phase::cancelling;
    failed->fail(is_stopped ? nullptr : refusal);
  }
  return missing;
}

std::size_t queue_tree::cancel_backlog() noexcept {
  std::size_t cancelled = 0;
  std::unique_lock lock(mutex_);
  while (auto* waiting = static_cast<entry*>(root_.remove_any())) {
    if (!waiting->state.try_claim()) {
      waiting->release();
      continue;
    }
    lock.unlock();
    waiting->fail(nullptr);
    ++cancelled;
    lock.lock();
  }
  return cancelled;
}

queue_place::~queue_place() {
  if (queue_node* left = queue_.get()) {
    left->tree.free_place(*left);
  }
}

scheduler& scheduler_of(destination target) {
  return target.queue != nullptr ? target.queue->tree.runs_on()
                                 : executor_access::scheduler_of(*target.pool);
}

}  // namespace tine::detail
