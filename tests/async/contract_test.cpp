// What the standard promises of async, in [futures.async].

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <future>
#include <latch>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include <pthread.h>

#include <gtest/gtest.h>

#include "async/each_async.hpp"
#include "faults/faults.hpp"
#include "support/capture.hpp"
#include "support/process.hpp"
#include "support/sanitizers.hpp"
#include "support/toolchain.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;
using std::future_status;
using std::launch;

using async_contract = each_async;
INSTANTIATE_TEST_SUITE_P(, async_contract, testing::ValuesIn(async_forms),
                         testing::PrintToStringParamName());

std::thread::id this_thread() { return std::this_thread::get_id(); }

/// A call slow enough that a caller who fails to wait for it finds `finished` unset.
std::function<void()> slowly_set(bool& finished) {
  return [&finished] {
    std::this_thread::sleep_for(10ms);
    finished = true;
  };
}

TEST_P(async_contract, a_call_runs_on_another_thread_though_nobody_waits) {
  launch variable = launch::async;
  const launch either = launch::async | launch::deferred;
  std::array futures{call(launch::async, this_thread), call(variable, this_thread),
                     call(either, this_thread), call(this_thread)};
  for (std::future<std::thread::id>& future : futures) {
    wait_until([&] { return future.wait_for(0s) == future_status::ready; });
    EXPECT_NE(future.get(), this_thread());
  }
}

TEST_P(async_contract, a_call_never_runs_on_a_waiter_that_is_itself_a_call) {
  run([] {
    for (int round = 0; round < 50; ++round) {
      EXPECT_NE(start(this_thread).get(), this_thread());
    }
  }).get();
}

TEST_P(async_contract, a_deferred_call_runs_in_the_first_untimed_waiter) {
  launch variable = launch::deferred;
  std::array futures{call(launch::deferred, this_thread), call(variable, this_thread)};
  for (std::future<std::thread::id>& future : futures) {
    EXPECT_EQ(future.wait_for(1h), future_status::deferred);
    EXPECT_EQ(future.wait_until(std::chrono::steady_clock::now() + 1h), future_status::deferred);
    std::thread waiter([&] { future.wait(); });
    const std::thread::id waiter_id = waiter.get_id();
    waiter.join();
    EXPECT_EQ(future.wait_for(0s), future_status::ready);
    EXPECT_EQ(future.get(), waiter_id);
  }
}

TEST_P(async_contract, a_deferred_call_runs_once_if_awaited_and_never_if_dropped) {
  int runs = 0;
  const auto count = [&runs] { return ++runs; };
  static_cast<void>(call(launch::deferred, count));
  EXPECT_EQ(runs, 0);
  const std::shared_future<int> shared = call(launch::deferred, count).share();
  EXPECT_EQ(shared.get(), 1);
  EXPECT_EQ(shared.get(), 1);
}

TEST_P(async_contract, timed_waits_time_out_until_the_call_returns) {
  std::latch release(1);
  std::future<void> future = run([&] { release.wait(); });
  EXPECT_EQ(future.wait_for(0s), future_status::timeout);
  EXPECT_EQ(future.wait_for(1ms), future_status::timeout);
  EXPECT_EQ(future.wait_until(std::chrono::system_clock::now() + 1ms), future_status::timeout);
  release.count_down();
  EXPECT_EQ(future.wait_for(1h), future_status::ready);
  EXPECT_TRUE(future.valid());
  future.get();
  EXPECT_FALSE(future.valid());
}

TEST_P(async_contract, arguments_are_copied_at_once_and_passed_as_rvalues) {
  std::latch changed(1);
  std::string text = "before";
  std::future<std::string> future = start(
      [&](std::string&& copy, const char*&& literal) {
        changed.wait();
        return std::move(copy) + literal;
      },
      text, " the change");
  EXPECT_EQ(text, "before");
  text = "after";
  changed.count_down();
  EXPECT_EQ(future.get(), "before the change");
}

TEST_P(async_contract, the_callable_is_copied_too) {
  auto next = [count = 0]() mutable { return ++count; };
  EXPECT_EQ(start(next).get(), 1);
  EXPECT_EQ(start(next).get(), 1);
  EXPECT_EQ(next(), 1);
}

TEST_P(async_contract, an_exception_from_copying_reaches_the_caller) {
  struct fragile {
    fragile() = default;
    fragile(const fragile& /*other*/) { throw_error("no copies"); }
    void operator()() const { ADD_FAILURE() << "the call ran"; }
  };
  const fragile callable;
  EXPECT_THROW_WITH(static_cast<void>(start(callable)), std::runtime_error, "no copies");
}

TEST_P(async_contract, member_pointers_take_a_copy_a_pointer_or_a_reference) {
  struct account {
    int deposit(int amount) { return balance += amount; }
    int balance = 0;
  };
  const auto shared = std::make_shared<account>();
  EXPECT_EQ(start(&account::deposit, *shared, 1000).get(), 1000);
  EXPECT_EQ(start(&account::deposit, shared.get(), 1).get(), 1);
  EXPECT_EQ(start(&account::deposit, std::ref(*shared), 10).get(), 11);
  EXPECT_EQ(start(&account::deposit, shared, 100).get(), 111);
  EXPECT_EQ(&start(&account::balance, shared.get()).get(), &shared->balance);
}

TEST_P(async_contract, std_ref_passes_a_reference_and_a_reference_can_be_returned) {
  int value = 0;
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): that is what is tested
  const auto same = [](const int& given) -> const int& { return given; };
  EXPECT_EQ(&start(std::cref(same), std::ref(value)).get(), &value);
}

TEST_P(async_contract, callable_arguments_and_result_may_be_move_only) {
  struct adder {
    std::unique_ptr<int> operator()(std::unique_ptr<int> other) && {
      *own += *other;
      return std::move(own);
    }
    std::unique_ptr<int> own;
  };
  EXPECT_EQ(*start(adder{std::make_unique<int>(40)}, std::make_unique<int>(2)).get(), 42);
}

TEST_P(async_contract, arguments_and_results_may_be_large_and_over_aligned) {
  struct alignas(256) page {
    explicit page(char last) { bytes.back() = last; }
    std::array<char, 8192> bytes{};
  };
  const auto misalignment = [](const page& given) {
    return reinterpret_cast<std::uintptr_t>(&given) % alignof(page);
  };
  const std::shared_future<page> result = start(
      [&](const page& given) {
        EXPECT_EQ(misalignment(given), 0U);
        return given;
      },
      page{'z'});
  EXPECT_EQ(misalignment(result.get()), 0U);
  EXPECT_EQ(result.get().bytes.back(), 'z');
}

TEST_P(async_contract, captures_live_as_long_as_the_future_and_die_on_its_thread) {
  std::thread::id destroyer;
  std::shared_ptr<void> capture = on_destruction([&] { destroyer = this_thread(); });
  std::future<void> future = run([capture = std::move(capture)] {});
  future.wait();
  EXPECT_EQ(destroyer, std::thread::id{});
  future.get();
  EXPECT_EQ(destroyer, this_thread());
}

TEST_P(async_contract, every_waiter_on_a_shared_future_sees_the_calls_writes) {
  constexpr int count = 16;
  std::latch waiting(count);
  int written = 0;
  const std::shared_future<void> shared = run([&] {
    waiting.wait();
    written = 42;
  });
  std::vector<std::jthread> waiters;
  waiters.reserve(count);
  for (int waiter = 0; waiter < count; ++waiter) {
    waiters.emplace_back([&, shared, is_timed = waiter % 2 == 0] {
      waiting.count_down();
      is_timed ? static_cast<void>(shared.wait_for(1h)) : shared.get();
      EXPECT_EQ(written, 42);
    });
  }
}

TEST_P(async_contract, dropping_the_future_waits) {
  bool finished = false;
  static_cast<void>(run(slowly_set(finished)));
  EXPECT_TRUE(finished);
}

TEST_P(async_contract, unwinding_past_the_future_waits) {
  bool finished = false;
  const auto abandon = [&] {
    const std::future<void> future = run(slowly_set(finished));
    throw_error("abandoned");
  };
  EXPECT_THROW(abandon(), std::runtime_error);
  EXPECT_TRUE(finished);
}

TEST_P(async_contract, assigning_over_the_future_waits) {
  bool finished = false;
  std::future<void> future = run(slowly_set(finished));
  future = run([] {});
  EXPECT_TRUE(finished);
}

TEST_P(async_contract, only_the_last_shared_future_waits) {
  std::latch release(1);
  bool finished = false;
  std::shared_future<void> first = run([&] {
    release.wait();
    slowly_set(finished)();
  });
  std::shared_future<void> last = first;
  first = {};
  release.count_down();
  last = {};
  EXPECT_TRUE(finished);
}

TEST_P(async_contract, get_throws_what_the_call_threw) {
  for (const launch policy : {launch::async, launch::deferred}) {
    const std::shared_future<void> shared = call(policy, throw_error, "failed");
    shared.wait();
    EXPECT_THROW_WITH(shared.get(), std::runtime_error, "failed");
    EXPECT_THROW_WITH(shared.get(), std::runtime_error, "failed");
  }
  EXPECT_THROW(run([] { throw 42; }).get(), int);
}

TEST_P(async_contract, an_exception_that_nobody_gets_is_dropped_in_silence) {
  const lost_exceptions lost;
  static_cast<void>(run([] { throw_error("ignored"); }));
  EXPECT_EQ(lost.messages(), strings{});
}

TEST_P(async_contract, a_call_that_ends_its_thread_breaks_its_promise) {
  if (!can_tasks_end_threads || has_address_sanitizer()) {
    GTEST_SKIP() << "std::async does not survive it here either";
  }
  for (int round = 0; round < 10; ++round) {
    EXPECT_THROW_WITH(run([] { pthread_exit(nullptr); }).get(), std::future_error,
                      "Broken promise");
  }
  EXPECT_NE(start(this_thread).get(), this_thread());
}

TEST_P(async_contract, with_no_thread_to_be_had_a_call_throws_system_error) {
  if (GetParam().is_std && !has_libstdcxx) {
    GTEST_SKIP() << "the std::async of libc++ hangs";
  }
  in_fresh_process([] {
    const thread_shortage shortage;
    const auto capture = std::make_shared<int>();
    try {
      run([capture] { ADD_FAILURE() << "the call ran"; }).get();
      ADD_FAILURE() << "nothing was thrown";
    } catch (const std::system_error& error) {
      EXPECT_EQ(error.code(), std::errc::resource_unavailable_try_again);
    }
    EXPECT_EQ(capture.use_count(), 1);
  });
}

TEST_P(async_contract, with_no_thread_to_be_had_a_call_that_may_be_deferred_is) {
  if (GetParam().is_std && !has_libstdcxx) {
    GTEST_SKIP() << "the std::async of libc++ hangs";
  }
  in_fresh_process([] {
    const thread_shortage shortage;
    const launch either = launch::async | launch::deferred;
    std::future<std::thread::id> future = call(either, this_thread);
    EXPECT_EQ(future.wait_for(0s), future_status::deferred);
    EXPECT_EQ(future.get(), this_thread());

    bool ran = false;
    static_cast<void>(call(either, slowly_set(ran)));
    EXPECT_FALSE(ran);
  });
}

}  // namespace
}  // namespace tine::test
