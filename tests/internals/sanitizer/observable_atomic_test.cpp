// What the library tells the ThreadSanitizer of a program, for which this file stands in.

#include <atomic>
#include <cstdint>
#include <string>
#include <utility>

#include <gtest/gtest.h>

#include <tine/detail/observable_atomic.hpp>

namespace tine::detail::sanitizer {
namespace {

std::string heard;

template <class Bits>
int swap_bits(void* address, void* expected, Bits wanted) {
  heard += "swap ";
  return __atomic_compare_exchange_n(static_cast<Bits*>(address), static_cast<Bits*>(expected),
                                     wanted, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

}  // namespace

extern "C" {
void tine_tsan_acquire(void* /*address*/) noexcept { heard += "acquire "; }
void tine_tsan_release(void* /*address*/) noexcept { heard += "release "; }
void tine_tsan_ignore_writes(const char* /*file*/, int /*line*/) noexcept {}
void tine_tsan_heed_writes(const char* /*file*/, int /*line*/) noexcept {}
int tine_tsan_swap8(void* address, void* expected, std::uint8_t wanted, int /*order*/,
                    int /*on_failure*/) noexcept {
  return swap_bits(address, expected, wanted);
}
int tine_tsan_swap32(void* address, void* expected, std::uint32_t wanted, int /*order*/,
                     int /*on_failure*/) noexcept {
  return swap_bits(address, expected, wanted);
}
int tine_tsan_swap64(void* address, void* expected, std::uint64_t wanted, int /*order*/,
                     int /*on_failure*/) noexcept {
  return swap_bits(address, expected, wanted);
}
}

namespace {

template <class T>
void expect_changes_in_one_step(std::memory_order how) {
  heard.clear();
  observable_atomic<T> word{1};
  EXPECT_EQ(word.exchange(6, how), T{1});
  EXPECT_EQ(word.fetch_add(5, how), T{6});
  EXPECT_EQ(word.fetch_sub(2, how), T{11});
  EXPECT_EQ(word.fetch_or(5, how), T{9});
  EXPECT_EQ(word.fetch_and(6, how), T{13});
  T expected = 0;
  EXPECT_FALSE(word.compare_exchange_strong(expected, 7, how, std::memory_order_acquire));
  EXPECT_EQ(expected, T{4});
  EXPECT_TRUE(word.compare_exchange_strong(expected, 7, how, std::memory_order_acquire));
  EXPECT_EQ(word.load(std::memory_order_relaxed), T{7});
  std::string each_of_seven;
  for (int change = 0; change < 7; ++change) {
    each_of_seven += "release swap ";
  }
  EXPECT_EQ(heard, each_of_seven);
}

TEST(observable_atomic, says_nothing_after_a_change_that_may_let_another_thread_free_it) {
  for (const std::memory_order how : {std::memory_order_acq_rel, std::memory_order_seq_cst}) {
    expect_changes_in_one_step<std::uint8_t>(how);
    expect_changes_in_one_step<int>(how);
    expect_changes_in_one_step<std::uint64_t>(how);
  }
}

TEST(observable_atomic, reports_only_the_ordering_that_was_asked_for) {
  observable_atomic<int> word{0};
  for (const auto& [how, told] : {std::pair{std::memory_order_relaxed, ""},
                                  {std::memory_order_release, "release "},
                                  {std::memory_order_acquire, "acquire "}}) {
    heard.clear();
    word.fetch_add(1, how);
    EXPECT_EQ(heard, told);
  }
}

}  // namespace
}  // namespace tine::detail::sanitizer
