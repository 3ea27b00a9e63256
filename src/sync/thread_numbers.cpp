#include "sync/thread_numbers.hpp"

#include <array>
#include <atomic>
#include <bit>
#include <stdexcept>

#include <tine/detail/thread_slots.hpp>

namespace tine::detail {

__thread std::uint32_t this_threads_number = 0;

namespace {

constexpr std::uint32_t numbers_per_word = 64;

/// A bit for each number from 1 on. It has no lock that a fork() could leave held.
constinit std::array<std::atomic<std::uint64_t>, 2048> taken_numbers{};

}  // namespace

std::uint32_t take_thread_number() {
  std::uint32_t first = 1;
  for (std::atomic<std::uint64_t>& word : taken_numbers) {
    for (std::uint64_t seen = word.load(); seen != UINT64_MAX;) {
      if (word.compare_exchange_weak(seen, seen | (seen + 1))) {
        return first + static_cast<std::uint32_t>(std::countr_one(seen));
      }
    }
    first += numbers_per_word;
  }
  throw std::length_error("tine: more than 131,072 living threads have used a per_thread");
}

void give_thread_number_back(std::uint32_t number) noexcept {
  if (number-- != 0) {
    taken_numbers[number / numbers_per_word] &= ~(std::uint64_t{1} << number % numbers_per_word);
  }
}

}  // namespace tine::detail
