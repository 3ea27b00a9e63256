#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <tine/coroutine.hpp>

namespace tine::test {

template <std::size_t Alignment>
struct alignas(Alignment) aligned_byte {
  char byte = 0;
};

namespace {

template <std::size_t Alignment, std::size_t OtherBytes>
task<std::size_t> misalignment_of_a_local() {
  const aligned_byte<Alignment> local;
  std::array<char, OtherBytes> other{};
  co_await resume_on(compute);
  const volatile auto address = reinterpret_cast<std::uintptr_t>(&local);
  co_return address % Alignment + static_cast<std::size_t>(other.back());
}

template <std::size_t Alignment>
void expect_frames_aligned_to() {
  std::vector<task<std::size_t>> frames;
  std::vector<std::string> between;  // So that the frames fall at every offset.
  for (std::size_t round = 0; round < 32; ++round) {
    frames.push_back(misalignment_of_a_local<Alignment, 1>());
    frames.push_back(misalignment_of_a_local<Alignment, 3 * Alignment + 8>());
    between.emplace_back(24 + 8 * round, ' ');
  }
  for (task<std::size_t>& frame : frames) {
    EXPECT_EQ(sync_wait(std::move(frame)), 0U) << Alignment;
  }
}

TEST(coroutine_frames, have_the_alignment_that_their_locals_need) {
  expect_frames_aligned_to<32>();
  expect_frames_aligned_to<64>();
  expect_frames_aligned_to<256>();
  expect_frames_aligned_to<4096>();
}

}  // namespace
}  // namespace tine::test
