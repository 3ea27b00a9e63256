// The start and the end of a process, and of the libraries in it.

#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <future>
#include <iostream>
#include <memory>
#include <thread>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "async/byte_pipe.hpp"
#include "process/plugin/plugin.hpp"
#include "support/process.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;
using action = std::function<void()>;
using testing::ExitedWithCode;

// Longer than the watchdog allows, so an exit that waits for it to pass fails the test.
const environment::value_type endless_exit_timeout{"TINE_EXIT_TIMEOUT", "1h"};

void read_for_ever() {
  const byte_pipe silent;
  silent.read();
}

void post_stuck_read(const tag& where) {
  post(where, read_for_ever);
  wait_for_count(registry().get(where), &executor_stats::running, 1);
}

TEST(exit, finishes_running_and_queued_tasks_before_older_statics_are_destroyed) {
  const auto body = [] {
    static std::atomic<int> finished{0};
    at_static_destruction([] { std::cerr << finished << " finished"; });
    const action last_hop = [] { ++finished; };
    for (const tag& where : {compute, latency, io}) {
      for (int task = 0; task < 10; ++task) {
        post(where, action{[=] {
               std::this_thread::sleep_for(10ms);
               post(where == compute ? io : compute, last_hop);
             }});
      }
    }
  };
  in_fresh_process({endless_exit_timeout}, body, "^30 finished$");
}

TEST(exit, waits_until_an_abandoned_result_has_been_destroyed) {
  const auto body = [] {
    static std::atomic<bool> is_abandoned{false};
    static std::atomic<const char*> state{nullptr};
    at_static_destruction([] { std::cerr << state.load(); });
    const auto destroy_slowly = [] {
      state = "half destroyed";
      std::this_thread::sleep_for(50ms);  // Time for an early exit to show.
      state = "destroyed";
    };
    submit([=] {
      spin_until_set(is_abandoned);
      return on_destruction(destroy_slowly);
    });
    is_abandoned = true;
    wait_until([] { return state != nullptr; });
  };
  in_fresh_process({endless_exit_timeout}, body, "^destroyed$");
}

TEST(exit, refuses_timers_on_an_executor_that_is_first_used_meanwhile) {
  const auto body = [] {
    at_static_destruction([] {
      try {
        post_after(io, 1h, action{nothing});
      } catch (const rejected_execution&) {
        std::cerr << "refused";
      }
    });
    submit(compute, nothing).get();
  };
  in_fresh_process({}, body, "^refused$");
}

TEST(exit, leaves_a_stuck_read_behind_by_default_and_says_so) {
  const auto body = [] { post_stuck_read(io); };
  in_fresh_process({}, body, "1 unfinished task");
}

TEST(exit, cancels_what_is_still_queued_when_its_time_is_up) {
  const auto body = [] {
    static future<void> queued;
    at_static_destruction([] {
      try {
        queued.get();
      } catch (const task_cancelled&) {
        std::cerr << "the future says cancelled";
      }
    });
    post_stuck_read(io);
    queued = submit(io, action{[] { std::abort(); }});
  };
  for (const char* timeout : {"20ms", "0"}) {
    in_fresh_process({{"TINE_EXIT_TIMEOUT", timeout}, {"TINE_IO_MAX_THREADS", "1"}}, body,
                     "the future says cancelled");
  }
}

TEST(exit, logs_a_bad_timeout_and_goes_on) {
  const auto body = [] { submit(action{[] {}}).get(); };
  in_fresh_process({{"TINE_EXIT_TIMEOUT", "soon"}}, body, "TINE_EXIT_TIMEOUT=\"soon\"");
}

TEST(exit, follows_a_shutdown_whose_deadline_left_a_stuck_read) {
  in_fresh_process({{"TINE_EXIT_TIMEOUT", "20ms"}}, [] {
    post_stuck_read(io);
    EXPECT_EQ(registry().shutdown(20ms), 1U);
  });
}

TEST(exit, does_not_wait_for_a_call_whose_future_is_never_destroyed) {
  in_fresh_process({endless_exit_timeout}, [] {
    static const auto* const kept = new std::future<void>(tine::async(action{read_for_ever}));
    wait_for_count(registry().get(compute), &executor_stats::running, 1);
    EXPECT_TRUE(kept->valid());
  });
}

TEST(exit, lets_a_static_destructor_stop_and_await_its_service_loops) {
  const auto body = [] {
    static std::atomic<bool> stop{false};
    static std::array<std::future<void>, 8> loops;
    at_static_destruction([] {
      stop = true;
      for (std::future<void>& loop : loops) {
        loop.get();
      }
      std::cerr << "all stopped";
    });
    for (std::future<void>& loop : loops) {  // Most are still queued when exit begins.
      loop = tine::async(action{[] { spin_until_set(stop); }});
    }
  };
  for (const char* timeout : {"1h", "0"}) {
    in_fresh_process({{"TINE_EXIT_TIMEOUT", timeout}, {"TINE_COMPUTE_THREADS", "1"}}, body,
                     "^all stopped$");
  }
}

TEST(exit, may_be_called_by_a_task) {
  const action leave = [] { std::exit(EXIT_SUCCESS); };
  const action fork_and_leave = [&] { join(leave, [] {}); };
  for (const action& start : {
           action{[&] { post(leave); }},
           action{[&] { submit(io, leave).get(); }},
           action{[&] { tine::async(leave).get(); }},
           action{[&] { post(fork_and_leave); }},
       }) {
    in_fresh_process({endless_exit_timeout}, [&] {
      start();
      read_for_ever();
    });
  }
}

TEST(static_objects, may_be_the_first_to_use_tine_as_they_are_destroyed) {
  const auto body = [] {
    at_static_destruction([] {
      post(action{[] {
        std::this_thread::sleep_for(10ms);
        std::cerr << "ran";
      }});
    });
  };
  in_fresh_process({endless_exit_timeout}, body, "^ran$");
}

TEST(static_objects, use_tine_before_and_after_main) {
  for (int run = 0; run < sized(20, 1000); ++run) {
    EXPECT_EXIT(become(STATIC_USER), ExitedWithCode(EXIT_SUCCESS),
                "^constructor=6 main=6 destructor=6 last_destructor=6 $");
  }
}

TEST(plugins, can_be_unloaded_as_soon_as_their_tasks_have_been_awaited) {
  EXPECT_EXIT(become(PLUGIN_HOST, FIRST_PLUGIN), ExitedWithCode(EXIT_SUCCESS),
              "^every round was clean\n$");
}

TEST(plugins, share_one_registry_and_agree_on_which_thread_is_a_worker) {
  const loaded_plugin first(FIRST_PLUGIN);
  const loaded_plugin second(SECOND_PLUGIN);
  ASSERT_NE(first->registry, second->registry) << "these are not two libraries";
  EXPECT_EQ(first->registry(), &registry());
  EXPECT_EQ(second->registry(), &registry());
  EXPECT_EQ(first->run_on_io(second->current_executor), &registry().get(io));
  EXPECT_EQ(second->run_on_io(first->current_executor), &registry().get(io));
  EXPECT_EQ(second->current_executor(), nullptr);
}

}  // namespace
}  // namespace tine::test
