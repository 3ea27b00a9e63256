// Under a seccomp filter, tine makes no scheduling call that its user has not asked for.

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <thread>
#include <vector>

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <gtest/gtest.h>

#include <tine/compat/ForkJoinPool.hpp>
#include <tine/tine.hpp>

#include "process/cpus.hpp"
#include "support/capture.hpp"
#include "support/hidden_forks.hpp"
#include "support/process.hpp"
#include "support/toolchain.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

// systemd's @resources, which hardened services forbid.
const std::vector<long> resource_calls{
    SYS_ioprio_set,    SYS_mbind,          SYS_migrate_pages,      SYS_move_pages,
    SYS_sched_setattr, SYS_sched_setparam, SYS_sched_setaffinity,  SYS_set_mempolicy,
    SYS_setpriority,   SYS_setrlimit,      SYS_sched_setscheduler,
};

/// From now on, this thread and those that it starts get `answer` to each of `calls`.
void forbid(const std::vector<long>& calls, std::uint32_t answer = SECCOMP_RET_KILL_PROCESS) {
  std::vector<sock_filter> rules{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)}};
  for (const long call : calls) {
    rules.push_back({BPF_JMP | BPF_JEQ | BPF_K, 0, 1, static_cast<std::uint32_t>(call)});
    rules.push_back({BPF_RET | BPF_K, 0, 0, answer});
  }
  rules.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW});
  const sock_fprog filter{static_cast<unsigned short>(rules.size()), rules.data()};
  ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
}

/// Starts workers, a spare, a monitor, the timer thread and the log's.
void start_every_kind_of_thread() {
  const captured_log log;
  for (const tag& where : {compute, latency, io}) {
    EXPECT_EQ(submit_after(where, 1ms, current_executor).get(), &registry().get(where));
  }
  work_stealing_pool pool(with_threads(1));
  const occupation sleeper(pool, 1);
  EXPECT_EQ(tine::async(pool, current_executor).get(), &pool);
  post([] { throw_error("for the log"); });
  wait_until([&] { return log.contains("for the log"); });
  compat::ForkJoinPool(2).submit(nothing)->join();
}

TEST(sandbox, that_kills_for_scheduling_calls_allows_every_default) {
  in_fresh_process([] {
    forbid(resource_calls);
    start_every_kind_of_thread();
  });
}

TEST(sandbox, may_be_entered_after_the_executors_were_made) {
  in_fresh_process([] {
    for (const tag& where : registry().tags()) {
      registry().get(where);
    }
    forbid(resource_calls);
    start_every_kind_of_thread();
  });
}

TEST(sandbox, is_respected_when_a_pinned_thread_causes_a_worker) {
  in_fresh_process([] {
    std::thread([] {
      pin_to_one_cpu();
      forbid(resource_calls);
      start_every_kind_of_thread();
    }).join();
  });
}

TEST(sandbox, gets_the_calls_that_an_option_asks_for_and_no_others) {
  in_fresh_process([] {
    forbid({SYS_sched_setattr, SYS_setpriority});
    executor_options options;
    options.cpus = {sched_getcpu()};
    fifo_executor pinned(options);
    EXPECT_EQ(submit(pinned, allowed_cpus).get(), 1);
  });
  in_fresh_process([] {
    forbid({SYS_sched_setattr, SYS_sched_setaffinity});
    executor_options options;
    options.nice = 19;
    fifo_executor humble(options);
    EXPECT_EQ(submit(humble, [] { return getpriority(PRIO_PROCESS, 0); }).get(), 19);
  });
}

TEST(sandbox, that_refuses_an_option_gets_a_warning_and_its_tasks_run) {
  const auto body = [] {
    forbid(resource_calls, SECCOMP_RET_ERRNO | EPERM);
    executor_options options;
    options.nice = 19;
    fifo_executor humble(options);
    EXPECT_EQ(submit(humble, current_executor).get(), &humble);
  };
  in_fresh_process({}, body, "its nice value.*Operation not permitted");
}

TEST(sandbox, that_kills_for_membarrier_gets_no_hidden_forks) {
  if (!has_glibc) {
    GTEST_SKIP() << "musl itself makes that call, as it starts the first thread";
  }
  in_fresh_process([] {
    forbid({SYS_membarrier});
    EXPECT_FALSE(owner_and_thief().steal_from_a_long_leaf());
  });
}

TEST(sandbox, that_a_thief_enters_while_forks_are_hidden_does_not_stop_the_steal) {
  in_fresh_process([] {
    const bool may_hide = kernel_has_membarrier() && prctl(PR_GET_SECCOMP, 0, 0, 0, 0) == 0;
    owner_and_thief pool([] { forbid({SYS_membarrier}); });
    EXPECT_EQ(pool.steal_from_a_long_leaf(), may_hide);
    EXPECT_FALSE(owner_and_thief().steal_from_a_long_leaf());
  });
}

TEST(sandbox, gets_membarrier_if_the_variable_asks_for_it) {
  in_fresh_process({{"TINE_MEMBARRIER", "on"}}, [] {
    forbid(resource_calls);
    EXPECT_EQ(owner_and_thief().steal_from_a_long_leaf(), kernel_has_membarrier());
  });
  in_fresh_process({{"TINE_MEMBARRIER", "on"}}, [] {
    forbid({SYS_membarrier}, SECCOMP_RET_ERRNO | EPERM);
    EXPECT_FALSE(owner_and_thief().steal_from_a_long_leaf());
  });
}

}  // namespace
}  // namespace tine::test
