// What an executor's threads carry, and what happens when none can be had.

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <functional>
#include <future>
#include <iostream>
#include <latch>
#include <map>
#include <memory>
#include <ostream>
#include <string>
#include <system_error>
#include <thread>

#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "faults/faults.hpp"
#include "process/cpus.hpp"
#include "support/capture.hpp"
#include "support/process.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using action = std::function<void()>;

struct executor_type {
  const char* name;
  std::shared_ptr<executor> (*make)(const executor_options&);

  friend std::ostream& operator<<(std::ostream& out, const executor_type& type) {
    return out << type.name;
  }
};

template <class Executor>
std::shared_ptr<executor> make_executor(const executor_options& options) {
  return std::make_shared<Executor>(options);
}

class threads_of : public testing::TestWithParam<executor_type> {
 protected:
  [[nodiscard]] std::shared_ptr<executor> make() const { return GetParam().make(options); }

  executor_options options = with_threads(1);
};

INSTANTIATE_TEST_SUITE_P(, threads_of,
                         testing::Values(executor_type{"pool", make_executor<work_stealing_pool>},
                                         executor_type{"fifo", make_executor<fifo_executor>},
                                         executor_type{"blocking",
                                                       make_executor<blocking_executor>}),
                         testing::PrintToStringParamName());

/// Runs `check` on two threads of `target`, the second of them started by the first or for it.
void on_two_threads(executor& target, const action& check) {
  const action outer = [&] {
    check();
    tine::async(target, check).get();
  };
  tine::async(target, outer).get();
}

/// The /proc folder of each thread whose name starts with `prefix`, by name.
std::map<std::string, fs::path> threads_named(const std::string& prefix) {
  std::map<std::string, fs::path> found;
  for (const fs::directory_entry& thread : fs::directory_iterator("/proc/self/task")) {
    std::string name;
    std::getline(std::ifstream{thread.path() / "comm"}, name);
    if (name.starts_with(prefix)) {
      found.emplace(name, thread.path());
    }
  }
  return found;
}

bool is_blocked(int signal, const fs::path& thread = "/proc/thread-self") {
  std::ifstream status{thread / "status"};
  for (std::string word; status >> word && word != "SigBlk:";) {
  }
  unsigned long long mask = 0;
  EXPECT_TRUE(status >> std::hex >> mask);
  return (mask >> (signal - 1) & 1U) != 0;
}

sigset_t block(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  return set;
}

TEST_P(threads_of, are_named_after_their_executor_within_fifteen_bytes) {
  for (const auto& [name, pattern] : std::map<std::string, std::string>{
           {"disk", "^disk-[0-9]+ disk-[0-9]+ disk-mon $"},
           {"disk_with_a_long_name", "^disk_with_a-mon (disk_with_a_l-[0-9] ){2}$"}}) {
    options.name = name;
    options.max_threads = 2;  // So that there are exactly two workers, and they stay.
    options.keep_alive = 1h;
    const auto body = [this] {
      const auto target = make();
      on_two_threads(*target, [] {});
      wait_until([] { return threads_named("disk").size() == 3; });
      for (const auto& thread : threads_named("disk")) {
        std::cerr << thread.first << ' ';
      }
    };
    in_fresh_process({}, body, pattern);
  }
}

TEST_P(threads_of, have_the_stack_of_a_std_thread_unless_another_is_set) {
  const std::size_t usual = std::async(std::launch::async, own_stack_size).get();
  on_two_threads(*make(), [&] { EXPECT_GE(own_stack_size(), usual); });
  options.stack_size = 5 * usual;  // Too large for glibc to reuse for a thread of the usual size.
  on_two_threads(*make(), [&] { EXPECT_GE(own_stack_size(), 5 * usual); });
}

TEST_P(threads_of, do_not_inherit_the_affinity_of_the_thread_that_caused_them) {
  const int cpus = allowed_cpus();
  if (cpus < 2) {
    GTEST_SKIP() << "pinning changes nothing on one CPU";
  }
  std::thread([&] {
    pin_to_one_cpu();
    on_two_threads(*make(), [&] {
      EXPECT_EQ(allowed_cpus(), cpus);
      pin_to_one_cpu();
    });
  }).join();
}

TEST_P(threads_of, have_the_signal_mask_of_their_executors_first_user) {
  const auto target = make();
  std::thread([&] {
    block(SIGUSR1);
    on_two_threads(*target, [] {
      EXPECT_TRUE(is_blocked(SIGUSR1));
      EXPECT_FALSE(is_blocked(SIGTERM));  // So a subprocess that a task starts can be stopped.
      block(SIGTERM);
    });
  }).join();
}

TEST_P(threads_of, start_subprocesses_that_can_be_stopped) {
  const auto start_sleep = [] {
    std::string program = "sleep";
    std::string seconds = "600";
    const std::array<char*, 3> words{program.data(), seconds.data(), nullptr};
    pid_t started = 0;
    const int error = posix_spawnp(&started, words[0], nullptr, nullptr, words.data(), environ);
    return error == 0 ? started : 0;
  };
  const pid_t child = submit(*make(), start_sleep).get();
  ASSERT_GT(child, 0);
  kill(child, SIGTERM);
  int status = 0;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(WTERMSIG(status), SIGTERM);
}

TEST_P(threads_of, have_housekeepers_that_block_signals) {
  in_fresh_process([this] {
    options.name = "tine";
    options.nice = 19;  // Which needs a starter, unless the process is that nice already.
    const auto target = make();
    recording_options files;
    files.trace_path = "/dev/null";
    const recording trace(files);
    submit_after(*target, 0s, nothing).get();
    for (const std::string name : {"tine-mon", "tine-timer", "tine-record", "tine-starter"}) {
      if (name == "tine-starter" && getpriority(PRIO_PROCESS, 0) == options.nice) {
        continue;
      }
      wait_until([&] { return threads_named(name).size() == 1; });
      for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGCHLD, SIGUSR1, SIGRTMIN}) {
        EXPECT_TRUE(is_blocked(signal, threads_named(name).at(name))) << name << signal;
        EXPECT_FALSE(is_blocked(signal)) << signal;
      }
    }
  });
}

TEST_P(threads_of, leave_every_signal_to_a_later_sigwait_if_told_to_block_signals) {
  in_fresh_process([this] {
    options.block_signals = true;
    const auto target = make();
    on_two_threads(*target, [] { EXPECT_FALSE(is_blocked(SIGSEGV)); });
    const sigset_t awaited = block(SIGTERM);
    for (int round = 0; round < 1000; ++round) {
      int received = 0;
      kill(getpid(), SIGTERM);  // Fatal if any thread does not block it.
      sigwait(&awaited, &received);
      ASSERT_EQ(received, SIGTERM);
    }
  });
}

TEST_P(threads_of, finish_the_queue_and_end_when_a_task_destroys_their_executor) {
  options.name = "doomed";
  for (int round = 0; round < 20; ++round) {
    std::latch is_last_owner(1);
    std::atomic<int> finished{0};
    const action finish = [&] { ++finished; };
    std::shared_ptr<executor> owner = make();
    executor& target = *owner;
    post(target, action{[&, owner, in_body = round % 2 == 0]() mutable {
           is_last_owner.wait();
           post(target, finish);
           if (in_body) {  // Otherwise it goes with the task's captures.
             owner.reset();
           }
           finish();
         }});
    post(target, finish);
    owner.reset();
    is_last_owner.count_down();
    wait_until([&] { return finished == 3 && threads_named("doomed").empty(); });
  }
}

TEST_P(threads_of, that_cannot_start_make_a_submission_throw_until_they_can) {
  for (const int allowed : {0, 1}) {  // The first thread is the monitor.
    const auto target = make();
    std::atomic<int> runs{0};
    const action count = [&] { ++runs; };
    {
      const thread_shortage shortage(allowed);
      EXPECT_THROW(post(*target, count), std::system_error);
      EXPECT_THROW(submit(*target, count).get(), std::system_error);
    }
    EXPECT_EQ(target->stats().refused, 2U);
    EXPECT_EQ(target->stats().threads, 0);
    post(*target, count);
    target->wait_idle();
    EXPECT_EQ(runs, 1);
  }
}

TEST_P(threads_of, that_exist_run_everything_when_no_more_can_start) {
  const captured_log log;
  options.threads = 4;
  const auto target = make();
  const thread_shortage shortage(2);
  occupation busy(*target, 1);
  for (int task = 0; task < 100; ++task) {
    post(*target, action{[] {}});
  }
  wait_until([&] { return target->stats().refused_threads > 0; });
  busy.release();
  target->wait_idle();
  EXPECT_EQ(target->stats().completed, 101U);
  EXPECT_EQ(target->stats().peak_threads, 1);
}

TEST_P(threads_of, that_are_refused_to_an_accepted_call_are_logged_and_retried_with_back_off) {
  const captured_log log;
  const auto target = make();
  std::future<void> nested;
  {
    const thread_shortage shortage(2);
    const auto began = std::chrono::steady_clock::now();
    nested = tine::async(*target, action{[&] { tine::async(*target, action{[] {}}).get(); }});
    wait_until([] { return thread_shortage::refusals() >= 8; });
    EXPECT_GT(std::chrono::steady_clock::now() - began, 8ms);
    EXPECT_EQ(nested.wait_for(0s), std::future_status::timeout);
    wait_until([&] { return log.contains("Resource temporarily unavailable"); });
  }
  nested.get();
}

TEST(no_threads, leave_a_join_to_its_caller) {
  in_fresh_process([] {
    const thread_shortage shortage;
    EXPECT_EQ(join(gettid, gettid), std::pair(gettid(), gettid()));
  });
}

}  // namespace
}  // namespace tine::test
