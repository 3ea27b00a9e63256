// How many threads an executor has by default, under a CPU quota that may change.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <thread>

#include <unistd.h>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "faults/faults.hpp"
#include "process/cpus.hpp"
#include "support/process.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

/// Puts this process in a made-up cgroup. Construct it before any thread starts.
class made_up_container {
 public:
  explicit made_up_container(const std::string& limit) {
    std::filesystem::create_directories(root_ / "proc/self");
    std::ofstream{root_ / "proc/self/cgroup"} << "0::/\n";
    std::ofstream{root_ / "proc/self/mountinfo"} << "2 1 0:2 / " << root_.string()
                                                 << " rw - cgroup2 none rw\n";
    set_limit(limit);
    move_proc_below(root_);
  }
  ~made_up_container() { std::filesystem::remove_all(root_); }
  made_up_container(const made_up_container&) = delete;
  made_up_container& operator=(const made_up_container&) = delete;

  /// Replaces cpu.max in one step, as the kernel does.
  void set_limit(const std::string& limit) const {
    std::ofstream{root_ / "next"} << limit << '\n';
    std::filesystem::rename(root_ / "next", root_ / "cpu.max");
  }

  /// As after a chroot.
  void hide_proc() const { std::filesystem::remove_all(root_ / "proc"); }

 private:
  std::filesystem::path root_ =
      std::filesystem::temp_directory_path() / ("tine-quota-" + std::to_string(getpid()));
};

const std::string quota_of_one_cpu = "100000 100000";
const std::string no_quota = "max 100000";

int default_parallelism() { return work_stealing_pool{}.stats().parallelism; }

void expect_parallelism_under(const std::string& limit, int expected) {
  in_fresh_process([&] {
    const made_up_container container(limit);
    EXPECT_EQ(default_parallelism(), expected) << limit;
  });
}

TEST(default_size, is_the_smaller_of_the_quota_and_the_affinity_mask) {
  expect_parallelism_under("1000 100000", 1);
  expect_parallelism_under("150000 100000", std::min(2, allowed_cpus()));
  expect_parallelism_under("900000000 100000", allowed_cpus());
  expect_parallelism_under("unreadable", allowed_cpus());
}

TEST(default_size, follows_a_narrow_affinity_mask_and_can_be_overridden) {
  in_fresh_process({{"TINE_COMPUTE_THREADS", "6"}}, [] {
    pin_to_one_cpu();
    EXPECT_EQ(default_parallelism(), 1);
    EXPECT_EQ(registry().get(latency).stats().parallelism, 2);
    EXPECT_EQ(registry().get(compute).stats().parallelism, 6);
  });
}

class changed_quota : public testing::Test {
 protected:
  void SetUp() override {
    if (allowed_cpus() < 2) {
      GTEST_SKIP() << "on one CPU no quota changes the size";
    }
  }
};

TEST_F(changed_quota, is_followed_both_ways_by_a_pool_with_short_tasks_and_by_no_sized_one) {
  in_fresh_process([] {
    const made_up_container container(no_quota);
    work_stealing_pool sized_by_option(with_threads(allowed_cpus()));
    work_stealing_pool resized;
    resized.resize(allowed_cpus());
    work_stealing_pool follower;
    const auto work_until_size_is = [&](int wanted) {
      wait_until([&] {
        for (executor* pool : {&sized_by_option, &resized, &follower}) {
          submit(*pool, nothing).get();
        }
        return follower.stats().parallelism == wanted;
      });
    };
    const auto expect_others_unchanged = [&] {
      EXPECT_EQ(sized_by_option.stats().parallelism, allowed_cpus());
      EXPECT_EQ(resized.stats().parallelism, allowed_cpus());
    };
    for (int round = 0; round < 2; ++round) {  // By the second, each pool has seen the first.
      container.set_limit(quota_of_one_cpu);
      work_until_size_is(1);
      expect_others_unchanged();
      container.set_limit(no_quota);
      work_until_size_is(allowed_cpus());
    }
  });
}

TEST_F(changed_quota, lets_a_queued_task_start_beside_one_that_never_pauses) {
  in_fresh_process([] {
    const made_up_container container(quota_of_one_cpu);
    executor_options options;
    options.rescue_blocked = false;
    std::atomic<bool> has_company{false};
    work_stealing_pool pool(options);
    post(pool, [&] { spin_until_set(has_company); });
    wait_for_count(pool, &executor_stats::running, 1);
    post(pool, [&] { has_company = true; });
    container.set_limit(no_quota);
    pool.wait_idle();
    EXPECT_EQ(pool.stats().parallelism, allowed_cpus());
  });
}

TEST_F(changed_quota, is_not_assumed_when_the_files_cannot_be_read) {
  in_fresh_process([] {
    const made_up_container container(quota_of_one_cpu);
    executor_options options;
    options.rescue_blocked = false;  // So that only the quota is looked for in /proc.
    options.stall_after = 0s;
    work_stealing_pool pool(options);
    container.hide_proc();
    const int lookups = moved_proc_lookups();
    submit(pool, [&] { spin_until([&] { return moved_proc_lookups() >= lookups + 2; }); }).get();
    EXPECT_EQ(pool.stats().parallelism, 1);
  });
}

TEST_F(changed_quota, is_not_looked_for_by_an_idle_pool) {
  in_fresh_process([] {
    const made_up_container container(no_quota);
    work_stealing_pool pool;
    submit(pool, nothing).get();
    // A pool that kept looking would never leave /proc alone for longer than its interval.
    wait_until([] {
      const int before = moved_proc_lookups();
      std::this_thread::sleep_for(1500ms);
      return moved_proc_lookups() == before;
    });
    EXPECT_GT(moved_proc_lookups(), 0);
  });
}

}  // namespace
}  // namespace tine::test
