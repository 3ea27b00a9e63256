// Where tine::async differs from std::async, and the ways back.

#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <stdexcept>
#include <string>
#include <thread>
#include <type_traits>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "support/capture.hpp"
#include "support/process.hpp"
#include "support/toolchain.hpp"
#include "support/waiting.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

std::atomic<int> thread_locals_destroyed{0};

int count_calls_on_this_thread() {
  struct counter {
    ~counter() { ++thread_locals_destroyed; }
    int calls = 0;
  };
  thread_local counter local;
  return ++local.calls;
}

void expect_new_thread_locals(const std::function<std::future<int>()>& start) {
  for (int round = 0; round < 3; ++round) {
    const int destroyed = thread_locals_destroyed;
    EXPECT_EQ(start().get(), 1);
    wait_until([&] { return has_libstdcxx || thread_locals_destroyed > destroyed; });
    EXPECT_EQ(thread_locals_destroyed, destroyed + 1);
  }
}

TEST(thread_locals, outlive_a_pooled_call) {
  in_fresh_process({{"TINE_COMPUTE_MAX_THREADS", "1"}}, [] {
    EXPECT_EQ(tine::async(count_calls_on_this_thread).get(), 1);
    EXPECT_EQ(tine::async(count_calls_on_this_thread).get(), 2);
    EXPECT_EQ(thread_locals_destroyed, 0);
  });
}

TEST(thread_locals, are_new_for_each_call_on_a_fresh_thread_as_with_std_async) {
  expect_new_thread_locals([] { return std::async(count_calls_on_this_thread); });
  expect_new_thread_locals([] { return tine::async(fresh_thread, count_calls_on_this_thread); });
  expect_new_thread_locals(
      [] { return tine::async(fresh_thread, std::launch::async, count_calls_on_this_thread); });
}

TEST(fresh_thread, belongs_to_no_executor_and_honours_deferred) {
  EXPECT_EQ(tine::async(fresh_thread, current_executor).get(), nullptr);
  EXPECT_EQ(tine::async(fresh_thread, std::launch::deferred, current_executor).wait_for(0s),
            std::future_status::deferred);
}

TEST(async_variable, std_gives_each_untagged_call_a_new_thread_and_leaves_tagged_ones) {
  for (const char* value : {"std", " STD "}) {
    in_fresh_process({{"TINE_ASYNC", value}}, [] {
      expect_new_thread_locals([] { return tine::async(count_calls_on_this_thread); });
      EXPECT_EQ(registry().get(compute).stats().started_threads, 0U);
      EXPECT_EQ(tine::async(compute, current_executor).get(), &registry().get(compute));
    });
  }
}

TEST(async_variable, pool_or_nothing_sends_untagged_calls_to_compute) {
  for (const char* value : {"pool", "Pool ", ""}) {
    in_fresh_process({{"TINE_ASYNC", value}}, [] {
      EXPECT_EQ(tine::async(current_executor).get(), &registry().get(compute));
    });
  }
}

TEST(async_variable, a_bad_value_fails_each_untagged_call_by_name) {
  in_fresh_process({{"TINE_ASYNC", "fast"}}, [] {
    for (int call = 0; call < 2; ++call) {
      EXPECT_THROW_WITH(tine::async(current_executor).get(), std::invalid_argument,
                        "TINE_ASYNC=\"fast\"");
    }
    EXPECT_EQ(tine::async(io, current_executor).get(), &registry().get(io));
  });
}

TEST(using_declaration, hides_std_async_from_argument_dependent_lookup) {
  using tine::async;
  const auto where = [](const std::string& /*from_std*/) { return current_executor(); };
  EXPECT_EQ(async(std::launch::async, where, std::string{}).get(), &registry().get(compute));
  EXPECT_EQ(async(where, std::string{}).get(), &registry().get(compute));
}

// As with std::async, a call that does not fit is no overload, and not a hard error.
static_assert(std::is_invocable_v<decltype(tine::async), void(int), int>);
static_assert(!std::is_invocable_v<decltype(tine::async), void(int&), int&>);
static_assert(!std::is_invocable_v<decltype(tine::async), std::launch>);

TEST(after_shutdown, untagged_calls_and_forks_still_run_and_other_tasks_are_refused) {
  in_fresh_process([] {
    tine::async(current_executor).get();
    registry().shutdown();
    for (int call = 0; call < 3; ++call) {
      EXPECT_EQ(tine::async(count_calls_on_this_thread).get(), 1);
    }

    const auto [left, right] = join(std::this_thread::get_id, std::this_thread::get_id);
    EXPECT_EQ(left, std::this_thread::get_id());
    EXPECT_EQ(right, left);
    std::thread::id forked;
    task_group group;
    group.fork([&] { forked = std::this_thread::get_id(); });
    group.join();
    EXPECT_EQ(forked, left);

    EXPECT_THROW(tine::async(compute, current_executor).get(), rejected_execution);
    EXPECT_THROW(submit(current_executor).get(), rejected_execution);
    EXPECT_THROW(post(current_executor), rejected_execution);
  });
}

}  // namespace
}  // namespace tine::test
