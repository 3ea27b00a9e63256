// The CPUs, nice value and time slice that the kernel reports for an executor's threads.

#include <array>
#include <chrono>
#include <cstdint>
#include <future>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "support/capture.hpp"
#include "support/process.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

int own_nice() { return getpriority(PRIO_PROCESS, 0); }

/// Zero if the kernel has no slices to report.
std::chrono::nanoseconds own_slice() {
  constexpr std::size_t runtime_word = 3;  // Of struct sched_attr.
  std::array<std::uint64_t, 6> attributes{};
  syscall(SYS_sched_getattr, 0, attributes.data(), sizeof(attributes), 0);
  return std::chrono::nanoseconds(attributes[runtime_word]);
}

std::vector<int> own_cpus() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof(allowed), &allowed);
  std::vector<int> cpus = first_integers(CPU_SETSIZE);
  std::erase_if(cpus, [&](int cpu) { return !CPU_ISSET(static_cast<std::size_t>(cpu), &allowed); });
  return cpus;
}

/// After this the process cannot lower a nice value.
void drop_privilege() {
  constexpr uid_t nobody = 65534;
  const rlimit none{0, 0};
  ASSERT_EQ(setrlimit(RLIMIT_NICE, &none), 0);
  ASSERT_TRUE(geteuid() != 0 || seteuid(nobody) == 0);
}

/// A sanitizer needs the original user to inspect the process at exit.
void regain_privilege() { ASSERT_EQ(seteuid(getuid()), 0); }

template <class Executor>
class Isolation : public testing::Test {};
using executors = testing::Types<work_stealing_pool, fifo_executor, blocking_executor>;
TYPED_TEST_SUITE(Isolation, executors);

TYPED_TEST(Isolation, threads_have_the_cpus_nice_value_and_slice_of_the_options) {
  executor_options options;
  options.cpus = {own_cpus().back()};
  options.nice = 19;
  options.time_slice = 7ms;
  TypeParam target(options);
  EXPECT_EQ(submit(target, own_cpus).get(), options.cpus);
  EXPECT_EQ(submit(target, own_nice).get(), 19);
  EXPECT_EQ(submit(target, own_slice).get(), own_slice() == 0ns ? 0ms : 7ms);
}

TYPED_TEST(Isolation, a_new_thread_takes_nothing_from_the_worker_that_needed_it) {
  in_fresh_process([] {
    drop_privilege();
    executor_options options;
    options.cpus = {own_cpus().back()};
    options.nice = 19;
    options.time_slice = 7ms;
    {
      work_stealing_pool nice_pool(options);
      TypeParam target;
      submit(nice_pool, [&] { post(target, [] {}); }).get();
      target.wait_idle();
      EXPECT_EQ(submit(target, own_cpus).get(), own_cpus());
      EXPECT_EQ(submit(target, own_nice).get(), own_nice());
      EXPECT_EQ(submit(target, own_slice).get(), own_slice());
    }
    regain_privilege();
  });
}

TEST(isolation, a_new_thread_does_not_take_the_policy_of_an_outside_submitter) {
  fifo_executor target;
  std::thread([&] {
    const sched_param none{};
    ASSERT_EQ(pthread_setschedparam(pthread_self(), SCHED_BATCH, &none), 0);
    const auto policy_of = [](pid_t thread) { return syscall(SYS_sched_getscheduler, thread); };
    EXPECT_EQ(submit(target, policy_of, 0).get(), policy_of(getpid()));
  }).join();
}

TEST(isolation, only_the_latency_tag_has_a_short_slice) {
  if (own_slice() == 0ns || prctl(PR_GET_SECCOMP) != 0) {
    GTEST_SKIP() << "this needs Linux 6.12, and no seccomp filter";
  }
  in_fresh_process([] {
    EXPECT_EQ(submit(latency, own_slice).get(), 100us);
    const auto slice_on_compute = [] { return submit(compute, own_slice).get(); };
    EXPECT_EQ(submit(latency, slice_on_compute).get(), own_slice());
    EXPECT_EQ(submit(io, own_slice).get(), own_slice());
  });
}

TEST(isolation, a_task_without_privilege_can_set_its_policy_on_every_tag) {
  in_fresh_process([] {
    drop_privilege();
    const auto become_batch = [] {
      const sched_param none{};
      return pthread_setschedparam(pthread_self(), SCHED_BATCH, &none);
    };
    for (const tag& where : registry().tags()) {
      EXPECT_EQ(submit(where, become_batch).get(), 0) << where.name();
    }
    regain_privilege();
  });
}

TEST(isolation, a_refused_nice_value_is_logged_once_and_the_slice_still_applies) {
  in_fresh_process([] {
    drop_privilege();
    const captured_log log;
    executor_options options = with_threads(3);
    options.nice = -20;
    options.time_slice = 7ms;
    {
      fifo_executor target(options);
      occupation(target, 3).release();
      EXPECT_EQ(submit(target, own_nice).get(), own_nice());
      EXPECT_EQ(submit(target, own_slice).get(), own_slice() == 0ns ? 0ms : 7ms);
    }
    EXPECT_EQ(log.lines().size(), 1U);
    EXPECT_TRUE(log.contains("executor \"fifo\" its nice value"));
    regain_privilege();
  });
}

TEST(isolation, default_parallelism_follows_the_cpus) {
  executor_options options;
  options.cpus = {own_cpus().front(), own_cpus().front()};
  EXPECT_EQ(work_stealing_pool(options).stats().parallelism, 1);
}

TEST(isolation, the_environment_sets_all_three) {
  const int cpu = own_cpus().back();
  const std::string number = std::to_string(cpu);
  in_fresh_process({{"TINE_LATENCY_CPUS", " " + number + " - " + number + ", " + number},
                    {"TINE_LATENCY_NICE", " +19 "},
                    {"TINE_LATENCY_TIME_SLICE", "0"}},
                   [&] {
                     EXPECT_EQ(submit(latency, own_cpus).get(), std::vector{cpu});
                     EXPECT_EQ(submit(latency, own_nice).get(), 19);
                     EXPECT_EQ(submit(latency, own_slice).get(), own_slice());
                   });
}

TEST(isolation, a_bad_variable_is_named_with_its_cause) {
  struct bad_value {
    const char* variable;
    const char* typed;
    const char* message;
  };
  for (const bad_value& bad : std::vector<bad_value>{
           {"TINE_IO_CPUS", "all", "TINE_IO_CPUS=\"all\" is not a list of CPUs"},
           {"TINE_IO_CPUS", "3-1", "is not a list of CPUs"},
           {"TINE_IO_CPUS", "0,,1", "is not a list of CPUs"},
           {"TINE_IO_CPUS", "-1", "is not a list of CPUs"},
           {"TINE_IO_CPUS", "0-2147483647", "is out of range"},
           {"TINE_IO_CPUS", "8191", "TINE_IO_CPUS names CPU 8191, but this machine's CPUs are 0"},
           {"TINE_IO_NICE", "20", "TINE_IO_NICE is 20, but must be from -20 to 19"},
           {"TINE_IO_TIME_SLICE", "99us", "TINE_IO_TIME_SLICE is 99us, but must be 0 or from"}}) {
    in_fresh_process({{bad.variable, bad.typed}}, [&] {
      EXPECT_THROW_WITH(registry().get(io), std::invalid_argument, bad.message);
    });
  }
}

TEST(isolation, a_bad_option_is_named_with_its_cause) {
  const auto expect_refusal = [](const executor_options& options, const char* message) {
    EXPECT_THROW_WITH(fifo_executor{options}, std::invalid_argument, message);
  };
  executor_options options;
  options.cpus.emplace();
  expect_refusal(options, "cpus is empty");
  options.cpus = {-1};
  expect_refusal(options, "cpus names CPU -1");
  options.time_slice = 101ms;
  expect_refusal(options, "time_slice is 101ms");
  options.nice = -21;
  expect_refusal(options, "nice is -21");
}

}  // namespace
}  // namespace tine::test
