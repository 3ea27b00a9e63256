#include <algorithm>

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

detail::worker* labelled_worker() noexcept {
  detail::worker* self = detail::this_worker;
  return self != nullptr && !self->scheduler.is_left_in_parent() ? self : nullptr;
}

}  // namespace

task_label::task_label(std::string_view text) noexcept : worker_(labelled_worker()) {
  if (worker_ != nullptr) {
    detail::worker_meter& meter = detail::this_worker->meter;
    heartbeat_ = meter.heartbeat();
    outer_ = meter.exchange_label(cut_to_fit(text));
  }
}

task_label::~task_label() {
  detail::worker* self = labelled_worker();
  if (self != nullptr && self == worker_ && self->meter.heartbeat() == heartbeat_) {
    self->meter.exchange_label(outer_);
  }
}

}  // namespace tine
