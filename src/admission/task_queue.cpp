// Making queues and their keys, ending them, and giving them tasks.

#include <exception>
#include <memory>
#include <optional>
#include <stdexcept>

#include <tine/detail/key_table.hpp>
#include <tine/errors.hpp>
#include <tine/task_queue.hpp>

#include "admission/queue_tree.hpp"
#include "platform/fp_mode.hpp"
#include "text/formatted.hpp"

namespace tine::detail {
namespace {

std::int64_t checked(const char* option, std::int64_t value, std::int64_t most) {
  if (value < 1 || value > most) {
    throw std::invalid_argument(
        formatted("tine: the %s of a queue is %d, but must be %s", option, value,
                  most == queue_limits::none ? "at least 1" : formatted("from 1 to %d", most)));
  }
  return value;
}

queue_limits limits_from(const queue_options& options, std::int64_t default_limit) {
  constexpr std::int64_t none = queue_limits::none;
  return {.limit = checked("limit", options.limit.value_or(default_limit), none),
          .capacity = checked("capacity", options.capacity.value_or(none), none),
          .weight = static_cast<int>(checked("weight", options.weight, queue_limits::heaviest))};
}

queue_ref make_queue_on(destination target, queue_limits limits) {
  if (target.queue != nullptr) {
    auto* made = new queue_node(target.queue->tree, target.queue, limits);
    made->parent_owner = queue_ref(target.queue);
    return queue_ref::adopt(made);
  }
  std::shared_ptr<queue_tree> tree = queue_tree::of(scheduler_of(target));
  auto* made = new queue_node(*tree, &tree->root(), limits);
  made->tree_owner = std::move(tree);
  return queue_ref::adopt(made);
}

}  // namespace

queue_ref make_queue(destination target, const queue_options& options) {
  const std::int64_t parallelism = target.queue != nullptr
                                       ? target.queue->limits.limit
                                       : scheduler_of(target).threads.count.parallelism();
  return make_queue_on(target, limits_from(options, parallelism));
}

queue_ref make_keyed_queue(destination target, const queue_options& options,
                           std::unique_ptr<key_table> keys) {
  queue_ref made = make_queue_on(target, limits_from(options, queue_limits::none));
  made.get()->keys = std::move(keys);
  return made;
}

queue_ref make_key_queue(queue_node& keyed, void* record) {
  queue_ref made = make_queue_on(keyed, {.limit = 1});
  made.get()->key_record = record;
  return made;
}

void retain(queue_node& queue) noexcept {
  queue.references.fetch_add(1, std::memory_order_relaxed);  // The caller's reference keeps it.
}

queue_ref try_share(queue_node& queue) noexcept {
  // Relaxed: the key table's mutex keeps the memory.
  std::size_t seen = queue.references.load(std::memory_order_relaxed);
  while (seen != 0 && !queue.references.compare_exchange_strong(
                          seen, seen + 1, std::memory_order_relaxed, std::memory_order_relaxed)) {
  }
  return queue_ref::adopt(seen != 0 ? &queue : nullptr);
}

void release(queue_node& queue) noexcept {
  // Acquire and release: every holder's accesses come before the last one destroys it.
  if (queue.references.fetch_sub(1, std::memory_order_acq_rel) != 1) {
    return;
  }
  if (queue.key_record != nullptr) {
    queue.parent_owner.get()->keys->forget(queue, queue.key_record);
  }
  delete &queue;
}

std::size_t count_waiting(queue_node& queue) {
  return static_cast<std::size_t>(queue.tree.read(queue).waiting);
}

std::size_t count_running(queue_node& queue) {
  return static_cast<std::size_t>(queue.tree.read(queue).running);
}

void enqueue_in(queue_node& queue, task* work) {
  work->set_mode(platform::read_fp_mode());
  try {
    queue.tree.admit(queue, *work, entering::as_new);
  } catch (...) {
    drop_refused(*work);
    throw;
  }
}

}  // namespace tine::detail
