#pragma once

// The keys of a keyed_queue that are in use, each with a queue of its own.

#include <cstddef>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>

#include <tine/detail/adaptive_mutex.hpp>
#include <tine/detail/block_pool.hpp>
#include <tine/detail/boundary.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/destination.hpp>
#include <tine/detail/unwinding.hpp>

namespace tine::detail {

class key_table {
 public:
  virtual ~key_table() = default;

  /// Called for a key's queue that has lost its last reference, just before it is destroyed.
  virtual void forget(const queue_node& idle, void* record) noexcept = 0;
};

/// A queue with a limit of 1 below `keyed`, whose table will be given `record` to forget.
TINE_API queue_ref make_key_queue(queue_node& keyed, void* record);

/// Null if the queue has lost its last reference.
TINE_API queue_ref try_share(queue_node& queue) noexcept;

template <class Key, class Hash, class Equal>
class TINE_BY_CONTAINER_MODE key_table_of final : public key_table {
 public:
  queue_ref find_or_make(queue_node& keyed, const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = records_.try_emplace(key).first;
    usage& used = found->second;
    queue_ref queue = used.newest != nullptr ? try_share(*used.newest) : queue_ref();
    if (queue.get() != nullptr) {
      return queue;
    }
    const scope_exit undo_on_failure([&] {
      if (used.queues == 0) {
        records_.erase(found);
      }
    });
    queue = make_key_queue(keyed, &*found);
    used = {queue.get(), used.queues + 1};
    return queue;
  }

  void forget(const queue_node& idle, void* record) noexcept override {
    typename records::node_type removed;  // The key is destroyed with the mutex free.
    const std::lock_guard lock(mutex_);
    auto& [key, used] = *static_cast<typename records::value_type*>(record);
    if (used.newest == &idle) {
      used.newest = nullptr;
    }
    if (--used.queues == 0) {
      removed = records_.extract(key);
      shrink_if_sparse();
    }
  }

  std::size_t size() noexcept {
    const std::lock_guard lock(mutex_);
    return records_.size();
  }

 private:
  /// A key can be used again while its idle queue is on the way to forget(), and gets a new one.
  struct usage {
    queue_node* newest = nullptr;
    std::size_t queues = 0;
  };
  using records =
      std::unordered_map<Key, usage, Hash, Equal, block_allocator<std::pair<const Key, usage>>>;

  void shrink_if_sparse() noexcept {
    constexpr std::size_t few_buckets = 1024;  // Both are guesses.
    constexpr std::size_t sparse = 16;
    if (records_.bucket_count() > few_buckets &&
        records_.bucket_count() > sparse * records_.size()) {
      TINE_TRY { records_.rehash(2 * records_.size()); }
      TINE_CATCH_ALL { return; }  // The buckets stay until the next try.
    }
  }

  patient_mutex mutex_;
  records records_;
};

}  // namespace tine::detail
