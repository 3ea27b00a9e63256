#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "checker/vector_clock.hpp"

namespace tine::model {

/// The heap and the stacks of the code under test. One execution never uses an address for two
/// blocks, so a use after free is always seen. It lasts as long as the process.
class arena {
 public:
  arena();

  void reset();

  [[nodiscard]] std::span<const std::byte> all() const noexcept { return memory_; }
  [[nodiscard]] std::span<std::byte> stack_of(thread_id owner) const noexcept;

  /// Null if the heap is used up.
  void* allocate(std::size_t size, std::size_t alignment, bool is_loan);

  /// Each takes a live block.
  [[nodiscard]] std::size_t size_of(const void* block) const { return find(block).size; }
  void release(const void* block);

  [[nodiscard]] bool is_on_heap(const void* address) const noexcept {
    return offset_of(address) < heap_size;
  }

  /// Whether it is on the heap, but in no live block.
  [[nodiscard]] bool is_vacant(const void* address) const noexcept {
    return is_on_heap(address) && is_live_[offset_of(address) / granule] == 0;
  }

  [[nodiscard]] std::size_t open_loans() const noexcept { return open_loans_; }

 private:
  static constexpr std::size_t heap_size = max_threads << 16;
  static constexpr std::size_t granule =
      max_threads > 64 ? 64 : 16;  // model_count tells cache lines apart.

  struct live_block {
    std::size_t offset;
    std::size_t size;
    bool is_loan;
  };

  [[nodiscard]] std::size_t offset_of(const void* address) const noexcept {
    return reinterpret_cast<std::uintptr_t>(address) -
           reinterpret_cast<std::uintptr_t>(memory_.data());
  }
  [[nodiscard]] const live_block& find(const void* block) const;
  void mark(const live_block& marked, bool is_live);

  std::span<std::byte> memory_;
  std::vector<std::uint8_t> is_live_;  // For each granule.
  std::vector<live_block> blocks_;     // By rising offset.
  std::size_t used_ = 0;
  std::size_t open_loans_ = 0;
};

}  // namespace tine::model
