// The checker's own tests: it finds each kind of fault, and invents none.

#include <atomic>
#include <cstdlib>
#include <exception>
#include <memory>

#include <tine/detail/block_pool.hpp>

#include "platform/futex.hpp"
#include "scenarios/scenario.hpp"

namespace tine::model {
namespace {

/// Each thread raises its flag and then reads the other's.
void expect_one_to_see_the_other(std::memory_order storing, std::memory_order loading) {
  std::atomic<bool> left{false};
  std::atomic<bool> right{false};
  bool saw_left = false;
  bool saw_right = false;
  {
    const spawn other("other", [&] {
      right.store(true, storing);
      saw_left = left.load(loading);
    });
    left.store(true, storing);
    saw_right = right.load(loading);
  }
  EXPECT(saw_left || saw_right);
}

void pass_a_message(std::memory_order storing, std::memory_order loading) {
  chore message;
  std::atomic<bool> is_sent{false};
  const spawn receiver("receiver", [&] { EXPECT(!is_sent.load(loading) || message.has_run()); });
  message.run();
  is_sent.store(true, storing);
}

SCENARIO(checker, keeps_sequential_consistency, 4) {
  expect_one_to_see_the_other(std::memory_order_seq_cst, std::memory_order_seq_cst);
}

FAULTY_SCENARIO(checker, delays_a_release_store, 2, "saw_left || saw_right") {
  expect_one_to_see_the_other(std::memory_order_release, std::memory_order_seq_cst);
}

FAULTY_SCENARIO(checker, hastens_an_acquire_load, 2, "saw_left || saw_right") {
  expect_one_to_see_the_other(std::memory_order_seq_cst, std::memory_order_acquire);
}

SCENARIO(checker, orders_release_and_acquire, 4) {
  pass_a_message(std::memory_order_release, std::memory_order_acquire);
}

FAULTY_SCENARIO(checker, finds_a_missing_release, 1, "data race") {
  pass_a_message(std::memory_order_relaxed, std::memory_order_acquire);
}

FAULTY_SCENARIO(checker, finds_a_missing_acquire, 1, "data race") {
  pass_a_message(std::memory_order_release, std::memory_order_relaxed);
}

FAULTY_SCENARIO(checker, lets_no_timeout_hide_a_lost_wake_up, 1, "deadlock") {
  std::atomic<std::uint32_t> word{0};
  const spawn waker("waker", [&] { word = 1; });
  while (word == 0) {
    detail::platform::futex_wait(word, 0, now() + std::chrono::milliseconds(1));
  }
}

FAULTY_SCENARIO(checker, finds_a_use_after_free, 1, "use after free") {
  auto owned = std::make_unique<countdown>();
  const spawn user("user", [used = owned.get()] { used->arrive(); });
  allow_switch();
  owned.reset();
}

FAULTY_SCENARIO(checker, finds_a_leaked_block, 0, "leak") {
  detail::allocate_block(detail::block_kind_of<chore>, sizeof(chore));
}

FAULTY_SCENARIO(checker, survives_a_crash, 1, "crash") {
  if (departs()) {
    std::abort();
  }
}

SCENARIO(checker, gives_each_thread_its_own_state, 3) {
  static thread_local thread_id mine = 0;
  const auto check = [] {
    EXPECT(std::exchange(mine, this_thread() + 1) == 0 && std::current_exception() == nullptr);
    try {
      throw this_thread();
    } catch (thread_id thrown) {
      allow_switch();
      EXPECT(mine == thrown + 1);
    }
  };
  const spawn other("other", check);
  check();
}

}  // namespace
}  // namespace tine::model
