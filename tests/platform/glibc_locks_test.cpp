// Images of locks, and of what only resembles one. The real waits are in thread_probe_test.cpp.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <span>

#include <linux/futex.h>
#include <pthread.h>

#include <gtest/gtest.h>

#include "platform/libc_locks.hpp"

#ifdef __GLIBC__

namespace tine::test {
namespace {

using detail::platform::futex_call;
using mutex_image = decltype(pthread_mutex_t::__data);
using rwlock_image = decltype(pthread_rwlock_t::__data);

constexpr std::uintptr_t image_address = 0x1000;
constexpr int some_thread = 4321;
constexpr std::uint32_t wait_by_bitset = FUTEX_WAIT_BITSET_PRIVATE | FUTEX_CLOCK_REALTIME;

constexpr futex_call on_mutex{image_address, FUTEX_WAIT_PRIVATE, 2};
constexpr futex_call on_readers{image_address + offsetof(rwlock_image, __wrphase_futex),
                                wait_by_bitset, 2};
constexpr futex_call on_write_phase{on_readers.word, wait_by_bitset, 3};
constexpr futex_call on_writer{image_address + offsetof(rwlock_image, __writers_futex),
                               wait_by_bitset, 3};

/// The answer in a process whose only memory is `image`, at `start`.
template <class Image>
std::optional<std::uintptr_t> lock_in(const Image& image, const futex_call& call,
                                      std::uintptr_t start = image_address) {
  const std::span<const std::byte> memory = std::as_bytes(std::span(&image, 1));
  return detail::platform::find_awaited_lock(
      call, [&](std::uintptr_t address, std::span<std::byte> copy) {
        if (address < start || address - start + copy.size() > memory.size()) {
          return false;
        }
        std::memcpy(copy.data(), &memory[address - start], copy.size());
        return true;
      });
}

/// Expects each change, made alone, to turn `image` from a lock into none.
template <class Image>
void expect_each_to_spoil(const Image& image, const futex_call& call,
                          std::initializer_list<void (*)(Image&)> changes) {
  EXPECT_EQ(lock_in(image, call), image_address);
  int number = 0;
  for (const auto change : changes) {
    Image changed = image;
    change(changed);
    EXPECT_FALSE(lock_in(changed, call)) << "change " << number;
    ++number;
  }
}

mutex_image contended_mutex() {
  mutex_image mutex{};
  mutex.__lock = 2;
  mutex.__owner = some_thread;
  mutex.__nusers = 1;
  return mutex;
}

/// A writer holds it, and readers and writers wait.
rwlock_image written_rwlock() {
  rwlock_image lock{};
  lock.__readers = 8 + 2 + 1;
  lock.__wrphase_futex = 3;
  lock.__writers_futex = 3;
  lock.__cur_writer = some_thread;
  return lock;
}

/// A reader holds it, and one writer waits.
rwlock_image read_rwlock() {
  rwlock_image lock{};
  lock.__readers = 8 + 2;
  lock.__wrphase_futex = 2;
  lock.__writers_futex = 1;
  return lock;
}

TEST(glibc_locks, a_mutex_needs_every_field_to_agree) {
  expect_each_to_spoil<mutex_image>(
      contended_mutex(), on_mutex,
      {[](auto& mutex) { mutex.__lock = 0; }, [](auto& mutex) { mutex.__lock = 3; },
       [](auto& mutex) { mutex.__count = 1; }, [](auto& mutex) { mutex.__owner = 0; },
       [](auto& mutex) { mutex.__owner = -1; }, [](auto& mutex) { mutex.__owner = 1 << 22; },
       [](auto& mutex) { mutex.__nusers = 0; },
       [](auto& mutex) { mutex.__kind = PTHREAD_MUTEX_RECURSIVE; },
       [](auto& mutex) { mutex.__kind = 4; }, [](auto& mutex) { mutex.__spins = 1; }});
}

TEST(glibc_locks, a_mutex_that_was_taken_ahead_of_its_sleepers_is_one) {
  mutex_image mutex = contended_mutex();
  mutex.__lock = 1;
  EXPECT_EQ(lock_in(mutex, on_mutex), image_address);
}

TEST(glibc_locks, a_mutex_between_two_owners_is_one) {
  expect_each_to_spoil<mutex_image>(
      {}, on_mutex,
      {[](auto& mutex) { mutex.__lock = 1; }, [](auto& mutex) { mutex.__lock = 2; },
       [](auto& mutex) { mutex.__count = 1; }, [](auto& mutex) { mutex.__kind = 4; }});
}

TEST(glibc_locks, a_mutex_that_is_changing_hands_gets_a_second_look) {
  mutex_image mutex = contended_mutex();
  mutex.__owner = 0;
  const auto read_then_record_owner = [&](std::uintptr_t /*address*/, std::span<std::byte> copy) {
    std::memcpy(copy.data(), &mutex, copy.size());
    mutex.__owner = some_thread;
    return true;
  };
  EXPECT_EQ(detail::platform::find_awaited_lock(on_mutex, read_then_record_owner), image_address);
}

TEST(glibc_locks, an_adaptive_mutex_may_have_spun) {
  mutex_image mutex = contended_mutex();
  mutex.__kind = PTHREAD_MUTEX_ADAPTIVE_NP;
  mutex.__spins = 7;
  EXPECT_EQ(lock_in(mutex, on_mutex), image_address);
}

TEST(glibc_locks, a_written_rwlock_needs_every_field_to_agree) {
  for (const futex_call& call : {on_write_phase, on_writer}) {
    expect_each_to_spoil<rwlock_image>(
        written_rwlock(), call,
        {[](auto& lock) { lock.__readers = 8 + 1; }, [](auto& lock) { lock.__readers = 8 + 2; },
         [](auto& lock) { lock.__writers = 1; }, [](auto& lock) { lock.__wrphase_futex = 2; },
         [](auto& lock) { lock.__wrphase_futex = 7; }, [](auto& lock) { lock.__writers_futex = 0; },
         [](auto& lock) { lock.__writers_futex = 7; }, [](auto& lock) { lock.__pad3 = 1; },
         [](auto& lock) { lock.__pad4 = 1; }, [](auto& lock) { lock.__cur_writer = -1; },
         [](auto& lock) { lock.__shared = 1; }, [](auto& lock) { lock.__flags = 3; }});
  }
}

TEST(glibc_locks, a_read_rwlock_needs_every_field_to_agree) {
  expect_each_to_spoil<rwlock_image>(
      read_rwlock(), on_readers,
      {[](auto& lock) { lock.__readers = 2; }, [](auto& lock) { lock.__readers = 8; },
       [](auto& lock) { lock.__wrphase_futex = 3; },
       [](auto& lock) { lock.__cur_writer = some_thread; }});
}

TEST(glibc_locks, an_rwlock_whose_next_writer_has_yet_to_run_is_one) {
  rwlock_image handed_over = written_rwlock();
  handed_over.__cur_writer = 0;
  EXPECT_EQ(lock_in(handed_over, on_write_phase), image_address);
  rwlock_image released{};
  released.__readers = 1;
  released.__wrphase_futex = 1;
  expect_each_to_spoil<rwlock_image>(
      released, on_writer,
      {[](auto& lock) { lock.__readers = 0; }, [](auto& lock) { lock.__writers_futex = 3; },
       [](auto& lock) { lock.__cur_writer = some_thread; }});
}

TEST(glibc_locks, other_calls_on_a_lock_are_no_wait_for_it) {
  EXPECT_FALSE(lock_in(contended_mutex(), {image_address, FUTEX_WAIT_PRIVATE, 2, true}));
  EXPECT_FALSE(lock_in(contended_mutex(), {image_address, FUTEX_WAIT_PRIVATE, 1}));
  EXPECT_FALSE(lock_in(contended_mutex(), {image_address, FUTEX_WAIT, 2}));
  EXPECT_FALSE(lock_in(written_rwlock(), {on_writer.word, wait_by_bitset, 3, true}));
  EXPECT_FALSE(lock_in(written_rwlock(), {on_writer.word, wait_by_bitset, 2}));
  EXPECT_FALSE(lock_in(written_rwlock(), {on_writer.word, wait_by_bitset, 1}));
  EXPECT_FALSE(lock_in(written_rwlock(), {on_writer.word, FUTEX_WAIT_BITSET_PRIVATE, 3}));
}

TEST(glibc_locks, a_misaligned_or_unreadable_lock_is_none) {
  EXPECT_FALSE(
      lock_in(contended_mutex(), {image_address + 2, FUTEX_WAIT_PRIVATE, 2}, image_address + 2));
  const mutex_image mutex = contended_mutex();
  EXPECT_FALSE(detail::platform::find_awaited_lock(
      on_mutex, [&](std::uintptr_t /*address*/, std::span<std::byte> copy) {
        std::memcpy(copy.data(), &mutex, copy.size());
        return false;
      }));
}

TEST(glibc_locks, a_barrier_in_its_second_round_is_none) {
  // Arrivals, the arrivals before this round, the size of a round, sharing, departures.
  constexpr std::array<std::uint32_t, 16> barrier{3, 2, 2, 0, 2};
  EXPECT_FALSE(lock_in(barrier, on_mutex, image_address - sizeof(std::uint32_t)));
}

TEST(glibc_locks, a_condition_variable_of_glibc_2_41_is_none) {
  constexpr std::size_t signals_at = 8;
  for (const std::uint32_t waiters_and_clock : {8U, 8U + 2}) {
    for (std::uint32_t both = 0; both < 16; ++both) {
      // Two wide counters, the groups' sizes, the older one's first size, waiters, their signals.
      const std::array<std::uint32_t, 32> image{7,        0,       2, 0, 0, 0, 4, waiters_and_clock,
                                                both / 4, both % 4};
      for (const std::size_t word : {signals_at, signals_at + 1}) {
        EXPECT_FALSE(lock_in(
            image, {image_address + word * sizeof(std::uint32_t), wait_by_bitset, image.at(word)}));
      }
    }
  }
}

}  // namespace
}  // namespace tine::test

#endif
