// A worker's thread_local objects are destroyed while the program's static objects still live.

#include <atomic>
#include <chrono>
#include <functional>
#include <iostream>
#include <latch>
#include <memory>
#include <thread>

#include <pthread.h>

#include <gtest/gtest.h>

#include <tine/compat/ForkJoinPool.hpp>
#include <tine/tine.hpp>

#include "support/process.hpp"
#include "support/toolchain.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;
using action = std::function<void()>;

std::atomic<int> buffers_made{0};
std::atomic<int> buffers_flushed{0};

void flush_buffer() {
  std::this_thread::sleep_for(10ms);  // Time for an exit that does not wait to show.
  ++buffers_flushed;
}

/// Stands for a per-thread buffer, which is flushed into a static object when its thread ends.
void use_buffer() {
  struct buffer {
    buffer() { ++buffers_made; }
    ~buffer() { flush_buffer(); }
  };
  static thread_local const buffer mine;
}

/// Constructs that static object.
void report_buffers_at_destruction() {
  at_static_destruction([] {
    std::cerr << (buffers_made == 0 ? "none made" : "unflushed: ")
              << buffers_made - buffers_flushed;
  });
}

void expect_flushed(const action& body) { in_fresh_process({}, body, "^unflushed: 0$"); }

void use_buffers_everywhere() {
  tine::async(use_buffer).get();
  for (const tag& where : {compute, latency, io}) {
    submit(where, use_buffer).get();
  }
}

class thread_locals_and_late_statics : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_glibc) {
      GTEST_SKIP() << "only glibc tells of an exit before it destroys any static object";
    }
  }
};

TEST(thread_locals, die_before_a_static_that_is_older_than_the_executors) {
  expect_flushed([] {
    report_buffers_at_destruction();
    use_buffers_everywhere();
  });
}

TEST_F(thread_locals_and_late_statics, die_before_a_static_that_is_younger_than_the_executors) {
  expect_flushed([] {
    use_buffers_everywhere();
    report_buffers_at_destruction();
  });
}

TEST_F(thread_locals_and_late_statics, of_an_executor_that_is_never_destroyed_die_in_time) {
  expect_flushed([] {
    static auto* const leaked = new work_stealing_pool(with_threads(8));
    std::latch all_started(8);
    for (int task = 0; task < 8; ++task) {
      post(*leaked, [&] {
        use_buffer();
        all_started.arrive_and_wait();
      });
    }
    leaked->wait_idle();
    report_buffers_at_destruction();
  });
}

TEST_F(thread_locals_and_late_statics, of_a_static_executor_die_before_a_younger_static) {
  expect_flushed([] {
    static fifo_executor own;
    submit(own, use_buffer).get();
    report_buffers_at_destruction();
  });
}

TEST_F(thread_locals_and_late_statics, of_the_ported_common_pool_die_in_time) {
  expect_flushed([] {
    compat::ForkJoinPool::commonPool().execute(action{use_buffer});
    wait_until([] { return buffers_made > 0; });
    compat::ForkJoinPool::commonPool().awaitQuiescence(1, compat::TimeUnit::HOURS);
    report_buffers_at_destruction();
  });
}

TEST(thread_locals, of_a_task_that_the_exit_waited_for_die_before_an_older_static) {
  expect_flushed([] {
    static std::atomic<bool> is_exiting{false};
    report_buffers_at_destruction();
    post([] {
      spin_until_set(is_exiting);
      use_buffer();
    });
    at_static_destruction([] { is_exiting = true; });
  });
}

TEST_F(thread_locals_and_late_statics,
       of_calls_made_by_a_static_destructor_die_before_the_next_static) {
  for (const bool is_used_by_main : {false, true}) {
    expect_flushed([&] {
      if (is_used_by_main) {
        use_buffers_everywhere();
      }
      report_buffers_at_destruction();
      at_static_destruction(use_buffers_everywhere);
    });
  }
}

TEST_F(thread_locals_and_late_statics,
       of_calls_made_by_a_thread_that_a_static_joins_die_before_the_next_static) {
  expect_flushed([] {
    use_buffers_everywhere();
    report_buffers_at_destruction();
    at_static_destruction([] { std::thread(use_buffers_everywhere).join(); });
  });
}

TEST(thread_locals, of_a_thread_that_never_stops_calling_do_not_hold_up_the_exit) {
  in_fresh_process([] {
    static std::atomic<bool> stop{false};
    static std::thread caller;
    at_static_destruction([] {
      stop = true;
      caller.join();
    });
    caller = std::thread([] {
      while (!stop) {
        tine::async(nothing).get();
      }
    });
    wait_until([] { return registry().get(compute).stats().completed > 0; });
  });
}

TEST_F(thread_locals_and_late_statics, include_the_values_of_keys_that_are_younger_than_tines) {
  expect_flushed([] {
    submit(*std::make_unique<fifo_executor>(), nothing).get();  // Its threads end.
    static pthread_key_t key;
    pthread_key_create(&key, [](void* /*value*/) { flush_buffer(); });
    tine::async([] {
      ++buffers_made;
      pthread_setspecific(key, &key);
    }).get();
    report_buffers_at_destruction();
  });
}

TEST(thread_locals, may_use_tine_as_they_die) {
  expect_flushed([] {
    report_buffers_at_destruction();
    submit([] {
      static thread_local const auto flusher = on_destruction([] { submit(io, use_buffer).get(); });
    }).get();
  });
}

TEST(thread_locals, that_never_finish_dying_do_not_hold_up_the_exit) {
  const auto body = [] {
    at_static_destruction([] { std::cerr << "statics destroyed"; });
    submit([] {
      static thread_local const auto stuck =
          on_destruction([] { std::this_thread::sleep_for(1h); });
    }).get();
  };
  in_fresh_process({}, body, "^statics destroyed$");
}

}  // namespace
}  // namespace tine::test
