#include "admission/queue_node.hpp"

namespace tine::detail {

queue_node::queue_node(queue_tree& in, queue_node* above, queue_limits bounds)
    : tree(in),
      limits(bounds),
      parent_(above),
      root_(above != nullptr ? above->root_ : *this),
      stride_(longest_stride / static_cast<virtual_time>(bounds.weight)),
      unlisted_(children_.extract(children_.emplace(0, this))) {}

const queue_node* queue_node::find_full() const noexcept {
  const queue_node* each = this;
  while (each != nullptr && each->waiting_ < each->limits.capacity) {
    each = each->parent_;
  }
  return each;
}

void queue_node::add(queue_member& arrived) noexcept {
  if (line_.empty()) {
    line_due_ = now_ + longest_stride;
    root_.with_lines_.push_back(*this);
  }
  line_.push_back(arrived);
  apply({.offered = 1, .waiting = 1});
}

bool queue_node::remove(queue_member& left) noexcept {
  const bool was_in_line = left.unlink();
  if (was_in_line) {
    apply({.offered = -1, .waiting = -1});
  }
  return was_in_line;
}

queue_member* queue_node::start_next() noexcept {
  if (startable() == 0) {
    return nullptr;
  }
  queue_node* chosen = this;
  while (!chosen->is_line_next()) {
    const auto [due, child] = *chosen->children_.begin();
    chosen->now_ = due;
    child->leave_agenda();  // apply() lists it again, one stride later.
    chosen = child;
  }
  chosen->now_ = std::exchange(chosen->line_due_, chosen->line_due_ + longest_stride);
  queue_member* started = chosen->line_.pop_front();
  chosen->apply({.offered = -1, .waiting = -1, .running = 1});
  return started;
}

void queue_node::finish() noexcept { apply({.running = -1}); }

queue_member* queue_node::remove_any() noexcept {
  if (with_lines_.empty()) {
    return nullptr;
  }
  queue_node& queue = with_lines_.front();
  queue_member& first = queue.line_.front();
  queue.remove(first);
  return &first;
}

bool queue_node::is_line_next() const noexcept {
  return !line_.empty() &&
         (children_.empty() || !is_earlier()(children_.begin()->first, line_due_));
}

void queue_node::apply(change made) noexcept {
  if (line_.empty()) {
    unlink();
  }
  for (queue_node* each = this; each != nullptr; each = each->parent_) {
    const std::int64_t before = each->startable();
    each->offered_ += made.offered;
    each->waiting_ += made.waiting;
    each->running_ += made.running;
    made.offered = each->startable() - before;
    if (each->parent_ != nullptr) {
      each->startable() > 0 ? each->join_agenda() : each->leave_agenda();
    }
  }
}

void queue_node::join_agenda() noexcept {
  if (!unlisted_.empty()) {
    unlisted_.key() = parent_->now_ + stride_;
    listed_ = parent_->children_.insert(parent_->children_.end(), std::move(unlisted_));
  }
}

void queue_node::leave_agenda() noexcept {
  if (unlisted_.empty()) {
    unlisted_ = parent_->children_.extract(listed_);
  }
}

}  // namespace tine::detail
