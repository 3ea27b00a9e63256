#pragma once

// The queues in front of one executor form a tree, and this is its bookkeeping. It knows nothing of
// threads. The tree's mutex guards everything here that changes, but for the count of references.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <utility>

#include <tine/detail/block_pool.hpp>
#include <tine/detail/destination.hpp>
#include <tine/detail/intrusive_list.hpp>
#include <tine/detail/key_table.hpp>
#include <tine/detail/observable_atomic.hpp>

namespace tine::detail {

class queue_tree;

/// A task that waits in the line of its queue.
struct queue_member : list_node<> {
  queue_ref queue;
};

struct queue_limits {
  static constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();
  static constexpr int heaviest = 1'000'000;

  std::int64_t limit = none;
  std::int64_t capacity = none;
  int weight = 1;
};

/// A queue. Its children and its own line of tasks share its places by self-clocked fair queueing:
/// each that could start a task is due one stride after the last start, and the earliest goes next.
class queue_node : public list_node<>, public pooled<queue_node> {
 public:
  /// `above` is null for the root, which stands for the executor.
  queue_node(queue_tree& in, queue_node* above, queue_limits bounds);

  /// The nearest queue, from this one up, that has no room for another waiting task, or null.
  [[nodiscard]] const queue_node* find_full() const noexcept;

  void add(queue_member& arrived) noexcept;

  /// For a task that leaves the line without starting. False if it was not in it.
  bool remove(queue_member& left) noexcept;

  /// For the root. Takes the task that is to start next, and counts it as running. Null if none
  /// may.
  queue_member* start_next() noexcept;

  /// For a task of this queue that has ended.
  void finish() noexcept;

  /// For the root. Removes a waiting task from any queue, whatever its limit. Null if none waits.
  queue_member* remove_any() noexcept;

  /// How many tasks in and below this queue could start now, as far as it is concerned.
  [[nodiscard]] std::int64_t startable() const noexcept {
    return std::min(limits.limit - running_, offered_);
  }

  /// These include the tasks of the queues below.
  [[nodiscard]] std::int64_t waiting() const noexcept { return waiting_; }
  [[nodiscard]] std::int64_t running() const noexcept { return running_; }

  queue_tree& tree;
  const queue_limits limits;
  observable_atomic<std::size_t> references{1};

  std::shared_ptr<queue_tree> tree_owner;  ///< Set in a child of the root.
  queue_ref parent_owner;                  ///< Set in any other child.
  std::unique_ptr<key_table> keys;         ///< For a keyed_queue, whose children are its keys.
  void* key_record = nullptr;              ///< For such a child: its record in the parent's table.

 private:
  /// Virtual time wraps round. The times that are compared lie within one stride of each other.
  using virtual_time = std::uint64_t;
  struct is_earlier {
    bool operator()(virtual_time left, virtual_time right) const noexcept {
      return static_cast<std::int64_t>(left - right) < 0;
    }
  };
  using agenda = std::multimap<virtual_time, queue_node*, is_earlier,
                               block_allocator<std::pair<const virtual_time, queue_node*>>>;

  static constexpr virtual_time longest_stride = virtual_time{1} << 40;

  struct change {
    std::int64_t offered = 0;
    std::int64_t waiting = 0;
    std::int64_t running = 0;
  };

  [[nodiscard]] bool is_line_next() const noexcept;
  void apply(change made) noexcept;
  void join_agenda() noexcept;
  void leave_agenda() noexcept;

  queue_node* const parent_;
  queue_node& root_;
  const virtual_time stride_;

  intrusive_list<queue_member> line_;
  intrusive_list<queue_node> with_lines_;  // In the root: the queues whose lines are not empty.
  std::int64_t waiting_ = 0;
  std::int64_t running_ = 0;
  std::int64_t offered_ = 0;  // The length of its line, and what its children could start.

  agenda children_;  // Those that could start a task, by when they are due.
  virtual_time now_ = 0;
  virtual_time line_due_ = 0;
  // Its entry in the parent's agenda. It keeps the memory meanwhile, so that nothing can fail.
  agenda::node_type unlisted_;
  agenda::iterator listed_;
};

}  // namespace tine::detail
