// The engine of the algorithms that find their work as they go: walks, pipelines and task graphs.
//
// Entries wait in lanes, and runners take them out. The caller is the first runner, and the others
// are the children of one task_group, so the scheduler decides when they get a thread. Whenever an
// entry waits, one runner is on offer or searching. A runner takes from its own lane, newest first,
// and then the older half of another. It ends when it finds nothing, so no stack grows with the
// work.

#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include <tine/cancel_token.hpp>
#include <tine/detail/context.hpp>
#include <tine/detail/first_failure.hpp>
#include <tine/task_group.hpp>

#include "algorithms/work_lane.hpp"

namespace tine {
class executor;
}

namespace tine::detail {

class concurrency_cap;

class work_list {
 public:
  work_list(const work_list&) = delete;
  work_list& operator=(const work_list&) = delete;

  /// Adds entries to a lane. It may be any thread's call, while the lane's runner is in an entry.
  /// Throws only std::bad_alloc, having added none.
  void add(work_lane& lane, std::span<void* const> entries);

 protected:
  explicit work_list(cancel_token token);
  ~work_list();

  /// Runs the entries, and those that they add. Then it throws the first exception, or
  /// task_cancelled if the token left any undone.
  void run_all(std::span<void* const> entries);

  // Work that has left for another executor. The list does not end until it is back.

  /// Call from an entry, or from work that is away.
  void note_departure() noexcept { ++departures_; }
  /// Adds an entry from a thread that is no runner.
  void add_from_outside(void* entry);
  /// The list may be destroyed at once.
  void note_return() noexcept;

  /// Whether the runners work for this executor.
  [[nodiscard]] bool runs_on(const executor& target) const;

  void cut_short() noexcept { failure_.cut_short(); }

  /// False after a failure or a cancellation, which this takes to leave something undone.
  bool may_go_on() noexcept;

  template <class Step>
  void attempt(Step step) {
    const scope_exit tell([this] {
      if (TINE_UNLIKELY(failure_.has_failed())) {
        on_stop();
      }
    });
    failure_.attempt(step);
  }

 private:
  /// Returns an entry to run next without queueing it, or null.
  virtual void* run_entry(void* entry, work_lane& lane) = 0;
  virtual void discard(void* /*entry*/) noexcept {}
  /// Called at least once after a failure or a cancellation.
  virtual void on_stop() noexcept {}

  void lead();
  /// True if the list has ended. False if there may be entries to run.
  bool await_news();
  void offer_runner() noexcept;
  void run_as_offered();
  bool try_begin_strand() noexcept;
  void end_strand() noexcept;
  void serve(work_lane& own);
  void* search(work_lane& own) noexcept;
  void* steal(work_lane& own) noexcept;
  [[nodiscard]] bool has_entries() noexcept;
  /// Null if there is no memory for one.
  work_lane* take_lane() noexcept;

  const cancel_token token_;
  scheduler& pool_;
  concurrency_cap* const cap_;
  const context_snapshot context_;
  first_failure failure_;
  std::atomic<work_lane*> newest_lane_;

  // These four are sequentially consistent. A runner that gives up lowers searchers_ and then
  // looks into each lane, and whoever adds an entry does the opposite.
  alignas(cache_line) std::atomic<int> searchers_{0};  // Runners that are on offer or searching.
  alignas(cache_line) std::atomic<int> busy_{0};       // Runners that have found an entry.
  std::atomic<std::uint32_t> departures_{0};
  std::atomic<std::uint32_t> returns_{0};

  adaptive_mutex strands_mutex_;
  int strands_ = 0;  // Runners, counted only under a cap.

  work_lane callers_lane_;
  work_lane outsiders_lane_;
  task_group* runners_ = nullptr;
};

}  // namespace tine::detail
