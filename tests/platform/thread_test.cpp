// What a new thread gets from the system, and how it sleeps.

#include "platform/thread.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <vector>

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <gtest/gtest.h>

#include "platform/futex.hpp"
#include "support/process.hpp"

namespace tine::detail::platform {
namespace {

using test::in_fresh_process;

/// What `read` returns on a new thread.
template <class Read>
auto read_on_thread(const thread_traits& traits, Read read) {
  decltype(read()) found{};
  thread("test", traits, [&] { found = read(); });  // NOLINT(bugprone-unused-raii): it joins
  return found;
}

int count_own_cpus() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof(allowed), &allowed);
  return CPU_COUNT(&allowed);
}

cpu_mask current_cpu() { return cpu_mask::of(std::vector{sched_getcpu()}); }

TEST(new_thread, gets_the_smallest_stack_that_the_system_allows_if_it_asks_for_less) {
  thread_traits traits;
  traits.stack_size = 1;
  EXPECT_GT(read_on_thread(traits, [] { return this_threads_stack().size(); }), 0U);
}

TEST(new_thread, may_use_cpus_that_the_process_has_gained) {
  const int all = count_own_cpus();
  if (all < 2) {
    GTEST_SKIP() << "there is no CPU to gain";
  }
  in_fresh_process([all] {
    const cpu_mask whole = cpu_mask::of_process();
    ASSERT_FALSE(current_cpu().apply_to_this_thread());
    const thread_traits made_while_narrow;
    EXPECT_EQ(read_on_thread(made_while_narrow, count_own_cpus), 1);
    ASSERT_FALSE(whole.apply_to_this_thread());
    EXPECT_EQ(read_on_thread(made_while_narrow, count_own_cpus), all);
  });
}

TEST(new_thread, is_not_confined_by_a_main_thread_that_pins_itself_later) {
  in_fresh_process([] {
    const int all = count_own_cpus();
    const thread_traits made_while_wide;
    ASSERT_FALSE(current_cpu().apply_to_this_thread());
    EXPECT_EQ(read_on_thread(made_while_wide, count_own_cpus), all);
  });
}

TEST(new_thread, keeps_the_policy_that_reset_on_fork_passes_on) {
  in_fresh_process([] {
    const sched_param none{};
    ASSERT_EQ(syscall(SYS_sched_setscheduler, 0, SCHED_BATCH | SCHED_RESET_ON_FORK, &none), 0);
    EXPECT_EQ(read_on_thread({}, [] { return syscall(SYS_sched_getscheduler, 0); }), SCHED_BATCH);
  });
}

TEST(new_thread, does_not_take_a_nice_value_that_reset_on_fork_withholds) {
  if (geteuid() != 0) {
    GTEST_SKIP() << "a negative nice value needs privilege";
  }
  in_fresh_process([] {
    const sched_param none{};
    ASSERT_EQ(syscall(SYS_sched_setscheduler, 0, SCHED_OTHER | SCHED_RESET_ON_FORK, &none), 0);
    setpriority(PRIO_PROCESS, 0, -1);  // A container's root may be refused, which leaves it at 0.
    const int expected = std::max(getpriority(PRIO_PROCESS, 0), 0);
    EXPECT_EQ(read_on_thread({}, [] { return getpriority(PRIO_PROCESS, 0); }), expected);
  });
}

TEST(futex, times_out_at_a_deadline_from_before_the_clock_began) {
  const std::atomic<std::uint32_t> word{0};
  EXPECT_FALSE(futex_wait(word, 0, clock::time_point::min()));
}

}  // namespace
}  // namespace tine::detail::platform
