#include <algorithm>
#include <memory>
#include <new>

#include <tine/detail/block_pool.hpp>
#include <tine/task_label.hpp>

#include "scheduler/labels.hpp"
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
  if (const detail::scoped_label* current = detail::current_label()) {
    outer_ = *current;
  }
  detail::set_label({this, cut_to_fit(text)});
}

task_label::~task_label() {
  if (const detail::scoped_label* current = detail::current_label();
      current != nullptr && current->scope == this) {
    detail::set_label(outer_);
  }
}

namespace detail {

void set_label(const scoped_label& label) noexcept {
  this_stack.label = label;
  this_stack.labelled_turn = this_threads_turn();
  if (this_worker != nullptr && !this_worker->scheduler.is_left_in_parent()) {
    this_worker->meter.set_label(label.text);
  }
}

saved_label save_label() noexcept try {
  const scoped_label* current = current_label();
  if (current == nullptr) {
    return nullptr;
  }
  return saved_label(std::construct_at(block_allocator<scoped_label>().allocate(1), *current));
} catch (const std::bad_alloc&) {
  return nullptr;
}

}  // namespace detail
}  // namespace tine
