#include "scheduler/work_marks.hpp"

#include <algorithm>
#include <atomic>
#include <new>
#include <utility>

#include <tine/task_label.hpp>

#include "scheduler/scheduler.hpp"

namespace tine {
namespace {

detail::label_text cut_to_fit(std::string_view text) noexcept {
  std::size_t size = std::min(text.size(), task_label::max_size);
  const auto continues_a_character = [](char byte) { return (byte & 0xC0) == 0x80; };
  while (size > 0 && size < text.size() && continues_a_character(text[size])) {
    --size;
  }
  detail::label_text kept;
  kept.size = static_cast<std::uint8_t>(text.copy(kept.bytes.data(), size));
  return kept;
}

}  // namespace

task_label::task_label(std::string_view text) noexcept {
  detail::work_marks marks = detail::current_marks();
  outer_ = std::exchange(marks.label, {this, cut_to_fit(text)});
  detail::set_marks(marks);
}

task_label::~task_label() {
  if (detail::work_marks marks = detail::current_marks(); marks.label.scope == this) {
    marks.label = outer_;
    detail::set_marks(marks);
  }
}

namespace detail {
namespace {

std::uint32_t this_threads_turn() noexcept {
  return this_worker != nullptr ? this_worker->meter.heartbeat() : 0;
}

bool is_marked_now() noexcept {
  return may_be_marked() && this_stack.marked_turn == this_threads_turn();
}

}  // namespace

work_marks current_marks() noexcept { return is_marked_now() ? this_stack.marks : work_marks(); }

void set_marks(const work_marks& marks) noexcept {
  const bool had_label = is_marked_now() && this_stack.marks.label.scope != nullptr;
  this_stack.marks = marks;
  this_stack.is_marked = marks.label.scope != nullptr || marks.lock_holder != 0;
  this_stack.marked_turn = this_threads_turn();
  if ((had_label || marks.label.scope != nullptr) && this_worker != nullptr &&
      !this_worker->scheduler.is_left_in_parent()) {
    this_worker->meter.set_label(marks.label.text);
  }
}

std::uint64_t become_lock_holder() noexcept {
  constexpr std::uint64_t range_of_a_thread = std::uint64_t{1} << 32;
  static constinit std::atomic<std::uint64_t> next_range{0};  // Relaxed: it carries no data.
  static constinit thread_local std::uint64_t next = 0;
  if (!is_marked_now() || this_stack.marks.lock_holder == 0) {
    if (next % range_of_a_thread == 0) {
      next = next_range.fetch_add(range_of_a_thread, std::memory_order_relaxed);
    }
    set_marks({.label = current_marks().label, .lock_holder = 2 * next++ + 1});
  }
  return this_stack.marks.lock_holder;
}

saved_marks save_marks() noexcept try {
  if (!is_marked_now()) {
    return nullptr;
  }
  return saved_marks(
      std::construct_at(block_allocator<work_marks>().allocate(1), this_stack.marks));
} catch (const std::bad_alloc&) {
  return nullptr;
}

void marks_scope::enter(const work_marks* own) noexcept {
  outer_.construct(current_marks());
  set_marks(own != nullptr ? *own : work_marks{.label = outer_.get().label});
}

void marks_scope::leave() noexcept { set_marks(has_entered_ ? outer_.get() : work_marks()); }

}  // namespace detail
}  // namespace tine
