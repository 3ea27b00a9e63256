#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <absl/container/inlined_vector.h>
#include <absl/hash/hash.h>

#include <tine/detail/observable_atomic.hpp>
#include <tine/detail/sanitizer.hpp>
#include <tine/detail/simulating.hpp>
#include <tine/executor.hpp>
#include <tine/tag.hpp>

#include "threads/thread_set.hpp"

namespace tine::detail {

/// The registry's contents. Executors are made at their first look-up and never destroyed.
class directory {
 public:
  static constexpr std::size_t most_tags = 256;

  static directory& instance();
  static bool exists();

  /// Lock-free. Null if the executor has not been made, or the tag is unknown.
  /// Acquire: pairs with the release in publish().
  static executor* find_built_in(std::size_t index) noexcept {
    executor* found = built_ins_[index].load(std::memory_order_acquire);
    sanitizer::acquire(&built_ins_[index]);
    return found;
  }
  static executor* find_added(const tag& name) noexcept;

  executor& get(const tag& name);
  void configure(const tag& name, const executor_options& options);
  void add(const tag& name, const std::shared_ptr<executor>& added);
  [[nodiscard]] std::vector<tag> tags() const;

  struct tag_state {
    tag name;
    executor_kind kind;
    executor_options options;          ///< Before the environment is applied.
    executor* current;                 ///< Null until the executor is made.
    std::optional<settings> in_force;  ///< Those of `current`.
  };

  /// Every tag, in the order of tags(). It makes neither an executor nor the directory.
  static std::vector<tag_state> snapshot();

  /// The schedulers of the executors made so far. It needs no memory, so that exit can use it.
  using scheduler_list = absl::InlinedVector<scheduler*, most_tags>;
  [[nodiscard]] scheduler_list schedulers() const noexcept;

  /// These apply to executors that are made or added later, too. Unlike advance_to(), begin_drain()
  /// leaves the timers open. advance_to() returns whether the phase is new.
  void begin_drain() noexcept;
  bool advance_to(phase next) noexcept;
  void close_timers_for_exit() noexcept;

  /// Held across fork().
  static std::mutex& mutex() noexcept;

  /// In the child of a fork(), with the mutex held: forgets that the parent was shutting down.
  static void reopen() noexcept;

  /// Call when a simulation starts: forgets that the last one's registry was shut down.
  static void reopen_for_simulation() noexcept;

 private:
  struct entry {
    tag name;
    executor_kind kind;
    executor_options options;  // Before the environment is applied.
    executor* current = nullptr;
  };

  struct shutdown_progress {
    phase reached = phase::open;
    bool is_shut_down = false;  // And not merely draining.
  };

  struct tag_hash {
    std::size_t operator()(const tag& name) const noexcept {
      return absl::Hash<std::string_view>{}(name.name());
    }
  };
  // Not Abseil's, which points into the middle of its memory, so Valgrind takes that for lost.
  using table = std::unordered_map<tag, executor*, tag_hash>;

  directory();
  shutdown_progress& progress() noexcept { return is_simulating() ? simulated_ : real_; }
  entry& find(const tag& name);
  void install(entry& slot, const std::shared_ptr<executor>& made);
  void catch_up(executor& installed) noexcept;
  void publish(const tag& name, executor& made);
  void check_new_tag(const tag& name) const;

  // NOLINTBEGIN(readability-identifier-naming): private, though static
  static std::array<std::atomic<executor*>, built_in_tags.size()> built_ins_;
  static observable_atomic<const table*> added_;
  // NOLINTEND(readability-identifier-naming)

  std::deque<entry> entries_;
  std::vector<std::shared_ptr<executor>> owned_;
  std::deque<table> tables_;  // Every table ever published, since readers take no lock.
  shutdown_progress real_;
  shutdown_progress simulated_;
  bool is_exiting_ = false;
};

}  // namespace tine::detail
