// The submission queue, the inbox and the block pool, each alone.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include <tine/detail/block_pool.hpp>

#include "queues/inbox.hpp"
#include "queues/submission_queue.hpp"
#include "support/waiting.hpp"
#include "sync/slab_store.hpp"

namespace tine::test {
namespace {

struct entry {
  entry* next = nullptr;
  int takes = 0;
};

bool each_taken_once(const std::vector<entry>& entries) {
  return std::ranges::all_of(entries, [](const entry& held) { return held.takes == 1; });
}

// Calls `take_some` on three threads until no entry is `left`.
template <class Take>
std::vector<std::jthread> start_takers(std::atomic<std::size_t>& left, Take take_some) {
  std::vector<std::jthread> takers(3);
  for (std::jthread& taker : takers) {
    taker = std::jthread([&left, take_some] {
      spin_until([&] {
        std::array<entry*, 3> batch{};
        const std::size_t count = take_some(batch);
        for (entry* taken : std::span(batch).first(count)) {
          ++taken->takes;
        }
        return (left -= count) == 0;
      });
    });
  }
  return takers;
}

TEST(inbox, gives_out_the_older_half_and_wraps) {
  std::array<entry, 3> entries;
  const std::array filling{&entries.at(0), &entries.at(1), &entries.at(2)};
  detail::inbox<entry, 4> box;
  for (std::uint64_t round = 0; round < 5; ++round) {
    EXPECT_EQ(box.pop(), nullptr);
    box.fill(filling, round);
    EXPECT_EQ(box.ticket(), round);
    std::array<entry*, 3> stolen{};
    EXPECT_EQ(box.take(stolen), 2U);
    EXPECT_FALSE(box.empty());
    stolen[2] = box.pop();
    EXPECT_EQ(stolen, filling);
    EXPECT_TRUE(box.empty());
  }
}

TEST(inbox, each_entry_is_taken_once_under_contention) {
  std::vector<entry> entries(30'000);
  std::atomic<std::size_t> left{entries.size()};
  detail::inbox<entry, 4> box;
  auto thieves = start_takers(left, [&](std::span<entry*> into) { return box.take(into); });
  for (std::size_t first = 0; first < entries.size(); first += 3) {
    box.fill(std::array{&entries[first], &entries[first + 1], &entries[first + 2]}, first);
    while (entry* own = box.pop()) {
      ++own->takes;
      --left;
    }
  }
  thieves.clear();
  EXPECT_TRUE(each_taken_once(entries));
}

TEST(submission_queue, the_gate_refuses_pushes_and_keeps_entries) {
  std::array<entry, 2> entries;
  detail::submission_queue<entry> queue;
  EXPECT_FALSE(queue.try_push(entries[0]));
  EXPECT_TRUE(queue.empty());
  queue.open_gate();
  EXPECT_TRUE(queue.try_push(entries[0]));
  queue.shut_gate();
  queue.push_past_gate(entries[1]);
  std::array<entry*, 2> claimed{};
  EXPECT_EQ(queue.claim(claimed, 1).count, 2U);
  EXPECT_EQ(claimed, (std::array{&entries.at(0), &entries.at(1)}));
  EXPECT_FALSE(queue.try_push(entries[0]));
}

TEST(submission_queue, claims_a_share_of_the_oldest) {
  std::array<entry, 9> entries;
  detail::submission_queue<entry> queue;
  for (entry& next : std::span(entries).first(8)) {
    queue.push_past_gate(next);
  }
  std::array<entry*, 4> claimed{};
  EXPECT_EQ(queue.claim(claimed, 4).count, 3U);
  queue.push_past_gate(entries[8]);
  const auto capped = queue.claim(claimed, 1);
  EXPECT_EQ(capped.count, 4U);
  EXPECT_EQ(capped.ticket, 3U);
  EXPECT_EQ(claimed[0], &entries[3]);
  for (entry& rest : std::span(entries).last(2)) {
    EXPECT_EQ(queue.claim(claimed, 100).count, 1U);
    EXPECT_EQ(claimed[0], &rest);
  }
  EXPECT_TRUE(queue.empty());
}

TEST(submission_queue, each_entry_is_claimed_once_under_contention) {
  std::vector<entry> entries(30'000);
  std::atomic<std::size_t> left{entries.size()};
  detail::submission_queue<entry> queue;
  queue.open_gate();
  auto threads =
      start_takers(left, [&](std::span<entry*> into) { return queue.claim(into, 2).count; });
  for (std::size_t first = 0; first < 2; ++first) {
    threads.emplace_back([&, first] {
      for (std::size_t index = first; index < entries.size(); index += 2) {
        EXPECT_TRUE(queue.try_push(entries[index]));
      }
    });
  }
  threads.clear();
  EXPECT_TRUE(each_taken_once(entries));
  EXPECT_EQ(queue.claimed_count(), entries.size());
}

// Threads end with blocks in their caches, and each frees what its predecessor allocated.
template <std::size_t Size>
void pass_blocks_between_threads() {
  using block = std::array<std::size_t, Size / sizeof(std::size_t)>;
  detail::block_allocator<block> allocator;
  std::vector<block*> held(3000);
  const auto fill = [&](std::size_t step) {
    for (std::size_t index = 0; index < held.size(); index += step) {
      held[index] = allocator.allocate(1);
      held[index]->fill(index);
    }
  };
  const auto check_and_free = [&](std::size_t step) {
    for (std::size_t index = 0; index < held.size(); index += step) {
      ASSERT_EQ(std::ranges::count(*held[index], index), held[index]->size());
      allocator.deallocate(held[index], 1);
    }
  };
  fill(1);
  for (const std::size_t step : {2U, 1U, 7U}) {
    std::thread(check_and_free, step).join();
    std::thread(fill, step).join();
  }
  check_and_free(1);
}

TEST(slab_store, hands_out_again_exactly_what_came_back_in_any_order) {
  for (const std::size_t size : detail::block_sizes) {
    detail::slab_store store(size);
    std::vector<void*> blocks(10'000);
    blocks.resize(store.take(blocks));  // One whole slab.
    const std::vector<void*> falling = blocks;
    for (const std::size_t run : {1U, 5U, 100U}) {
      std::minstd_rand random(static_cast<unsigned>(run));
      for (auto rest = std::span(blocks); !rest.empty();) {
        const auto part = rest.last(std::min(rest.size(), run * 7));
        std::ranges::shuffle(part.first(part.size() / run), random);
        store.give_back(part);
        rest = rest.first(rest.size() - part.size());
      }
      const std::size_t half = blocks.size() / 2;
      EXPECT_EQ(store.take(std::span(blocks).subspan(half)), blocks.size() - half);
      EXPECT_EQ(store.take(std::span(blocks).first(half)), half);
      ASSERT_EQ(blocks, falling) << size;
    }
    store.give_back(blocks);
  }
}

TEST(block_pool, live_blocks_never_overlap) {
  const std::jthread rival(pass_blocks_between_threads<64>);
  pass_blocks_between_threads<64>();
  pass_blocks_between_threads<72>();
  pass_blocks_between_threads<512>();
  pass_blocks_between_threads<520>();
}

}  // namespace
}  // namespace tine::test
