#pragma once

// Who waits for whom. It only ever compares addresses, which may be stale by the time it does.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <absl/container/inlined_vector.h>
#include <absl/hash/hash.h>

#include <tine/detail/noted_wait.hpp>

namespace tine::detail {

class wait_graph {
 public:
  /// An address, or the number of a lock_holder.
  using key = std::uint64_t;

  struct node {
    const void* slot;
    key awaited;
    key fed_by;  ///< The watcher or the mutex's holder behind `awaited`, or zero.
    std::size_t group;
    std::string label;
    std::chrono::nanoseconds age;
  };
  using cycle = std::vector<const node*>;

  /// Call during the visit of `wait`. The rest is kept for whoever words a cycle.
  void add(const noted_wait& wait, const void* slot, std::size_t group, std::string_view label,
           std::chrono::nanoseconds age);

  /// Up to `most` cycles that share no wait. In each, a wait is for the next one's work. It visits
  /// the waits again, and drops a cycle unless all of them still last.
  [[nodiscard]] std::vector<cycle> find_cycles(std::size_t most) const;

 private:
  using node_numbers = absl::InlinedVector<std::size_t, 1>;

  void note_maker(key made);
  void note_maker(const task& result);
  [[nodiscard]] node_numbers awaited_by(const node& waiting) const;

  std::vector<node> nodes_;
  /// The waits that hold up a future, the watcher that is to hear of it, or a mutex.
  // Not Abseil's tables, here or elsewhere in a dump: a failed allocation corrupts them.
  std::unordered_map<key, node_numbers, absl::Hash<key>> makers_;
};

}  // namespace tine::detail
