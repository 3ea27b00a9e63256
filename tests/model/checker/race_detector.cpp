#include "checker/race_detector.hpp"

#include <algorithm>

namespace tine::model {
namespace {

constexpr std::uintptr_t word_size = 8;

using past_access = race_detector::past_access;

bool conflict(const past_access& left, const past_access& right) {
  return (left.bytes & right.bytes) != 0 && (left.is_write || right.is_write) &&
         !(left.is_atomic && right.is_atomic);
}

/// Whether all that conflicts with `earlier` conflicts with `later` too.
bool covers(const past_access& later, const past_access& earlier) {
  return (earlier.bytes & ~later.bytes) == 0 && (later.is_write || !earlier.is_write) &&
         (!later.is_atomic || earlier.is_atomic);
}

}  // namespace

void race_detector::watch(std::span<const std::byte> range) {
  ranges_.push_back({reinterpret_cast<std::uintptr_t>(range.data()) / word_size,
                     std::vector<std::uint32_t>(range.size() / word_size + 1)});
}

void race_detector::reset() {
  for (std::uint32_t* list : used_lists_) {
    *list = 0;
  }
  used_lists_.clear();
  accesses_.resize(1);
}

const past_access* race_detector::record(const observer& accessor, const memory_access& access) {
  const auto start = reinterpret_cast<std::uintptr_t>(access.address);
  const std::uintptr_t end = start + access.size;
  const auto range = std::find_if(ranges_.begin(), ranges_.end(), [&](const watched_range& each) {
    return start / word_size - each.first_word < each.lists.size();
  });
  if (range == ranges_.end()) {
    return nullptr;
  }
  for (std::uintptr_t at = start; at < end; at += word_size - at % word_size) {
    std::uint32_t& list = range->lists.at(at / word_size - range->first_word);
    if (list == 0 && access.is_last) {
      continue;
    }
    const std::uintptr_t length = std::min(end - at, word_size - at % word_size);
    const past_access added{access.caller,
                            0,
                            accessor.stretch(),
                            static_cast<std::uint8_t>(accessor.id),
                            static_cast<std::uint8_t>(((1U << length) - 1) << at % word_size),
                            access.is_write,
                            access.is_atomic};
    const past_access& newest = accesses_[list];
    if (newest.stretch == added.stretch && newest.thread == added.thread && covers(newest, added)) {
      continue;
    }
    if (const past_access* rival = record_in(list, accessor, added)) {
      return rival;
    }
  }
  return nullptr;
}

const past_access* race_detector::record_in(std::uint32_t& list, const observer& accessor,
                                            const past_access& added) {
  if (list == 0) {
    used_lists_.push_back(&list);
  }
  std::uint32_t vacant = 0;
  for (std::uint32_t* link = &list; *link != 0;) {
    past_access& earlier = accesses_[*link];
    const bool is_ordered = earlier.stretch <= accessor.clock[earlier.thread];
    if (!is_ordered && conflict(added, earlier)) {
      return &earlier;
    }
    if (is_ordered && covers(added, earlier)) {
      vacant = *link;
      *link = earlier.next;
    } else {
      link = &earlier.next;
    }
  }
  if (vacant == 0) {
    vacant = static_cast<std::uint32_t>(accesses_.size());
    accesses_.emplace_back();
  }
  accesses_[vacant] = added;
  accesses_[vacant].next = list;
  list = vacant;
  return nullptr;
}

}  // namespace tine::model
