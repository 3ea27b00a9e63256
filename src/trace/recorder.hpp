#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>

#include <tine/profile.hpp>
#include <tine/recording.hpp>

#include "platform/process.hpp"
#include "platform/thread.hpp"
#include "sync/parker.hpp"
#include "trace/capture.hpp"
#include "trace/output_file.hpp"

namespace tine::detail {

/// The mechanism of a tine::recording. Workers report to it through active_observer, and a thread
/// of its own samples the queues.
class recorder {
 public:
  /// Workers are spread over this many locks, so that they seldom meet at one.
  static constexpr std::size_t stripes = 32;

  explicit recorder(const recording_options& options);
  ~recorder();
  recorder(const recorder&) = delete;
  recorder& operator=(const recorder&) = delete;

  /// Stops, and writes the files. Call it once.
  recording_summary finish();

  /// If so, it must be neither finished nor destroyed.
  [[nodiscard]] bool is_left_in_parent() const noexcept {
    return generation_ != process_generation;
  }

  /// With that stripe's lock held.
  void note(std::size_t stripe, const worker& source, worker_event event,
            std::string_view label) noexcept;

  // With the lock on the list of recorders held.
  void note_last_stats(executor_id id, const scheduler& scheduler);
  void note_profile(std::string_view name, const parallelism_profile& measured);

 private:
  using lane_key = std::pair<executor_id, int>;
  struct alignas(cache_line) lane_set {
    std::map<lane_key, lane> lanes;
    std::uint64_t events_without_lane = 0;
  };

  void detach() noexcept;
  void sample_until_stopped() noexcept;
  elapsed sample_queues() noexcept;
  executor_capture* capture_of(executor_id id, const executor_stats& seen);
  void note_in(lane_set& set, lane_key key, worker_event event, std::string_view label,
               elapsed time) noexcept;
  void note_outlasting_tasks();
  void gather_lanes();

  const std::uint8_t generation_ = process_generation;
  const output_file trace_;
  const output_file report_;
  const clock::time_point began_ = clock::now();

  event_budget budget_;
  std::atomic<std::size_t> lanes_made_{0};
  capture captured_;  // This and the next are guarded by the lock on the list of recorders.
  clock::time_point last_sampled_ = began_;
  std::array<lane_set, stripes> lane_sets_;

  parker stop_sampling_;
  platform::thread_traits sampler_traits_;
  platform::thread sampler_;
};

/// Tells every running recorder.
void record_profile(std::string_view name, const parallelism_profile& measured);

}  // namespace tine::detail
