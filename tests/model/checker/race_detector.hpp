#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "checker/vector_clock.hpp"

namespace tine::model {

struct memory_access {
  const void* address;
  std::size_t size;
  bool is_write;
  bool is_atomic;
  const void* caller;
  bool is_last = false;  ///< It frees the memory, so it need not be remembered.
};

/// Finds two accesses to one byte, not both reads and not both atomic, of which neither happens
/// before the other.
class race_detector {
 public:
  struct past_access {
    const void* caller;
    std::uint32_t next;  ///< Another access to the same word, or zero.
    std::uint32_t stretch;
    std::uint8_t thread;
    std::uint8_t bytes;  ///< One bit for each byte of the word.
    bool is_write;
    bool is_atomic;
  };

  /// Accesses outside the watched ranges are ignored.
  void watch(std::span<const std::byte> range);
  void reset();

  /// Returns the access that this one races with, or null.
  const past_access* record(const observer& accessor, const memory_access& access);

 private:
  struct watched_range {
    std::uintptr_t first_word;
    std::vector<std::uint32_t> lists;  ///< For each word, the first of its accesses, or zero.
  };

  const past_access* record_in(std::uint32_t& list, const observer& accessor,
                               const past_access& added);

  std::vector<watched_range> ranges_;
  std::vector<past_access> accesses_{1};
  std::vector<std::uint32_t*> used_lists_;
};

}  // namespace tine::model
