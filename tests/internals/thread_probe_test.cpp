// What the kernel says of real threads in real waits.

#include "platform/thread_probe.hpp"

#include <atomic>
#include <barrier>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <latch>
#include <mutex>
#include <optional>
#include <semaphore>
#include <shared_mutex>
#include <thread>
#include <utility>

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <gtest/gtest.h>

#include "pid_namespace.hpp"
#include "support/sanitizers.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using detail::platform::mutex_address;
using detail::platform::thread_probe;

/// A thread that is asleep in `wait` by the time the constructor returns.
class sleeper {
 public:
  explicit sleeper(std::function<void()> wait)
      : thread_([this, wait = std::move(wait)] {
          probe_.attach_to_this_thread();
          is_attached_ = true;
          wait();
        }) {
    wait_until([&] { return is_attached_ && probe_.read_state() == thread_probe::state::asleep; });
  }

  [[nodiscard]] const thread_probe& probe() const { return probe_; }

 private:
  thread_probe probe_;
  std::atomic<bool> is_attached_{false};
  std::jthread thread_;
};

/// Polls, since a thread may first sleep on something else, such as a lock of a sanitizer's.
void expect_to_await(const sleeper& waiter, const void* mutex) {
  std::optional<mutex_address> seen;
  wait_until([&] { return (seen = waiter.probe().awaited_mutex()).has_value(); });
  EXPECT_EQ(seen, mutex_address{reinterpret_cast<std::uintptr_t>(mutex)});
}

template <class Holder, class Waiter>
void expect_wait_to_be_seen() {
  typename Holder::mutex_type mutex;
  Holder held(mutex);
  const sleeper waiter([&] { const Waiter lock(mutex); });
  expect_to_await(waiter, &mutex);
  held.unlock();
}

using plain_lock = std::unique_lock<std::mutex>;

TEST(thread_probe, sees_a_wait_for_a_mutex) { expect_wait_to_be_seen<plain_lock, plain_lock>(); }

TEST(thread_probe, sees_a_wait_for_a_recursive_mutex) {
  using recursive_lock = std::unique_lock<std::recursive_mutex>;
  expect_wait_to_be_seen<recursive_lock, recursive_lock>();
}

TEST(thread_probe, sees_a_wait_for_each_type_of_pthread_mutex) {
  for (const int type : {PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_ERRORCHECK,
#ifdef __GLIBC__
                         PTHREAD_MUTEX_ADAPTIVE_NP,
#endif
                         PTHREAD_MUTEX_DEFAULT}) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutex_t mutex;
    pthread_mutex_init(&mutex, &attributes);
    pthread_mutex_lock(&mutex);
    {
      const sleeper waiter([&] {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
      });
      expect_to_await(waiter, &mutex);
      pthread_mutex_unlock(&mutex);
    }
    pthread_mutex_destroy(&mutex);
  }
}

// tine knows only glibc's read-write lock, and only libstdc++ makes std::shared_mutex of that.
#if defined(__GLIBC__) && defined(__GLIBCXX__)

using read_lock = std::shared_lock<std::shared_mutex>;
using write_lock = std::unique_lock<std::shared_mutex>;

TEST(thread_probe, sees_a_reader_behind_a_writer) {
  expect_wait_to_be_seen<write_lock, read_lock>();
}

TEST(thread_probe, sees_a_writer_behind_a_reader) {
  expect_wait_to_be_seen<read_lock, write_lock>();
}

TEST(thread_probe, sees_a_writer_behind_a_writer) {
  expect_wait_to_be_seen<write_lock, write_lock>();
}

TEST(thread_probe, sees_a_writer_behind_a_writer_that_waits_for_a_reader) {
  for (const int preference : {PTHREAD_RWLOCK_PREFER_READER_NP, PTHREAD_RWLOCK_PREFER_WRITER_NP,
                               PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP}) {
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setkind_np(&attributes, preference);
    pthread_rwlock_t lock;
    pthread_rwlock_init(&lock, &attributes);
    const auto write = [&] {
      pthread_rwlock_wrlock(&lock);
      pthread_rwlock_unlock(&lock);
    };
    pthread_rwlock_rdlock(&lock);
    {
      const sleeper first(write);
      const sleeper second(write);
      expect_to_await(first, &lock);
      expect_to_await(second, &lock);
      pthread_rwlock_unlock(&lock);
    }
    pthread_rwlock_destroy(&lock);
  }
}

#endif

/// Enough for every counter that a thread sleeps on to pass through 2 and 3.
constexpr int wait_rounds = 12;

/// In each round, puts `count` threads to sleep in `wait`, asks about them, and calls `wake`.
void expect_no_mutex(const std::function<void(int round)>& wait,
                     const std::function<void(int round)>& wake, int count = 1) {
  for (int round = 0; round < wait_rounds; ++round) {
    std::deque<sleeper> waiters;
    for (int started = 0; started < count; ++started) {
      waiters.emplace_back([&] { wait(round); });
    }
    for (const sleeper& waiter : waiters) {
      EXPECT_FALSE(waiter.probe().awaited_mutex()) << count << " asleep in round " << round;
    }
    wake(round);
  }
}

TEST(thread_probe, takes_no_condition_variable_for_a_mutex) {
  // The clock is a flag in the word where a read-write lock would note a writer.
  for (const clockid_t clock : {CLOCK_REALTIME, CLOCK_MONOTONIC}) {
    for (const int count : {1, 2, 3}) {
      pthread_condattr_t attributes;
      pthread_condattr_init(&attributes);
      pthread_condattr_setclock(&attributes, clock);
      pthread_cond_t changed;
      pthread_cond_init(&changed, &attributes);
      std::mutex mutex;
      int ended_rounds = 0;
      std::atomic<int> arrivals{0};
      for (int round = 0; round < wait_rounds; ++round) {
        std::deque<sleeper> waiters;
        for (int started = 1; started <= count; ++started) {
          const sleeper& waiter = waiters.emplace_back([&] {
            const std::lock_guard lock(mutex);
            ++arrivals;
            while (ended_rounds == round) {
              pthread_cond_wait(&changed, mutex.native_handle());
            }
          });
          wait_until([&] { return arrivals == round * count + started; });
          EXPECT_FALSE(waiter.probe().awaited_mutex()) << started << " asleep in round " << round;
        }
        const std::lock_guard lock(mutex);
        ++ended_rounds;
        pthread_cond_broadcast(&changed);
      }
      pthread_cond_destroy(&changed);
    }
  }
}

TEST(thread_probe, takes_no_pthread_barrier_for_a_mutex) {
  for (const int count : {1, 2}) {
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, nullptr, static_cast<unsigned>(count + 1));
    const auto arrive = [&](int /*round*/) { pthread_barrier_wait(&barrier); };
    expect_no_mutex(arrive, arrive, count);
    pthread_barrier_destroy(&barrier);
  }
}

TEST(thread_probe, takes_no_barrier_for_a_mutex) {
  std::barrier barrier(2);
  const auto arrive = [&](int /*round*/) { barrier.arrive_and_wait(); };
  expect_no_mutex(arrive, arrive);
}

TEST(thread_probe, takes_no_latch_for_a_mutex) {
  std::deque<std::latch> latches;
  for (int round = 0; round < wait_rounds; ++round) {
    latches.emplace_back(round + 1);
  }
  expect_no_mutex(
      [&](int round) { latches.at(static_cast<std::size_t>(round)).wait(); },
      [&](int round) { latches.at(static_cast<std::size_t>(round)).count_down(round + 1); });
}

template <class Integer>
void expect_no_mutex_in_atomic() {
  alignas(pthread_mutex_t) std::atomic<Integer> ended_rounds{0};
  expect_no_mutex([&](int round) { ended_rounds.wait(round); },
                  [&](int /*round*/) {
                    ++ended_rounds;
                    ended_rounds.notify_all();
                  });
}

TEST(thread_probe, takes_no_atomic_for_a_mutex) {
  expect_no_mutex_in_atomic<std::int32_t>();
  expect_no_mutex_in_atomic<std::int64_t>();  // Too wide for a futex, so it sleeps on a counter.
}

/// Some versions of libstdc++ make their futex calls shared, and so unlike a mutex's.
TEST(thread_probe, takes_no_private_futex_for_a_mutex) {
  for (const int operation :
       {FUTEX_WAIT_PRIVATE, FUTEX_WAIT_BITSET_PRIVATE | FUTEX_CLOCK_REALTIME}) {
    alignas(pthread_mutex_t) std::atomic<int> ended_rounds{0};
    expect_no_mutex(
        [&](int round) {
          while (ended_rounds == round) {
            syscall(SYS_futex, &ended_rounds, operation, round, nullptr, nullptr,
                    FUTEX_BITSET_MATCH_ANY);
          }
        },
        [&](int /*round*/) {
          ++ended_rounds;
          syscall(SYS_futex, &ended_rounds, FUTEX_WAKE_PRIVATE, 1);
        });
  }
}

TEST(thread_probe, takes_no_semaphore_for_a_mutex) {
  sem_t posix;
  sem_init(&posix, 0, 0);
  expect_no_mutex([&](int /*round*/) { sem_wait(&posix); },
                  [&](int /*round*/) { sem_post(&posix); });
  sem_destroy(&posix);
  std::counting_semaphore<> standard(0);
  expect_no_mutex([&](int /*round*/) { standard.acquire(); },
                  [&](int /*round*/) { standard.release(); });
}

TEST(thread_probe, takes_no_future_for_a_mutex) {
  std::promise<void> promise;
  const sleeper waiter([future = promise.get_future().share()] { future.wait(); });
  EXPECT_FALSE(waiter.probe().awaited_mutex());
  promise.set_value();
}

TEST(thread_probe, takes_no_call_once_for_a_mutex) {
  if (has_thread_sanitizer()) {
    GTEST_SKIP() << "ThreadSanitizer's own pthread_once may spin instead of sleeping";
  }
  std::once_flag once;
  std::latch has_begun(1);
  std::latch may_end(1);
  const std::jthread first([&] {
    std::call_once(once, [&] {
      has_begun.count_down();
      may_end.wait();
    });
  });
  has_begun.wait();
  const sleeper second([&] { std::call_once(once, [] {}); });
  EXPECT_FALSE(second.probe().awaited_mutex());
  may_end.count_down();
}

TEST(thread_probe, survives_a_wait_on_memory_that_is_gone) {
  constexpr std::size_t size = sizeof(pthread_mutex_t);
  const int file = memfd_create("lock", MFD_CLOEXEC);
  const auto closer = on_destruction([file] { close(file); });
  ASSERT_EQ(ftruncate(file, size), 0);
  void* const page = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  ASSERT_NE(page, MAP_FAILED);
  const auto unmapper = on_destruction([page] { munmap(page, size); });
  constexpr int contended = 2;
  *static_cast<int*>(page) = contended;
  std::atomic<bool> has_woken{false};
  const sleeper waiter([&] {
    syscall(SYS_futex, page, FUTEX_WAIT_PRIVATE, contended, nullptr);
    has_woken = true;
  });
  EXPECT_EQ(ftruncate(file, 0), 0);  // From now on, touching the page raises SIGBUS.
  EXPECT_FALSE(waiter.probe().awaited_mutex());
  wait_until([&] {
    syscall(SYS_futex, page, FUTEX_WAKE_PRIVATE, 1);
    return has_woken.load();
  });
}

TEST(thread_probe, finds_its_thread_in_the_proc_of_an_outer_pid_namespace) {
  in_pid_namespace([] {
    thread_probe own;
    own.attach_to_this_thread();
    EXPECT_EQ(own.id(), 1);
    ASSERT_EQ(own.read_state(), thread_probe::state::runnable);
    EXPECT_EQ(own.time_awake({}).has_value(), access("/proc/self/schedstat", R_OK) == 0);
    expect_wait_to_be_seen<plain_lock, plain_lock>();
  });
}

TEST(thread_probe, knows_only_the_cpu_time_of_a_thread_that_proc_does_not_show) {
  in_pid_namespace([] {
    std::jthread([] {
      ASSERT_EQ(unshare(CLONE_FS), 0);
      ASSERT_EQ(chroot("/proc"), 0);  // A folder that is sure to exist and to hold no "proc".
      thread_probe own;
      own.attach_to_this_thread();
      EXPECT_EQ(own.id(), gettid());
      EXPECT_TRUE(own.cpu_time());
      EXPECT_EQ(own.read_state(), thread_probe::state::unknown);
      EXPECT_FALSE(own.time_awake({}));
      EXPECT_FALSE(own.awaited_mutex());
    }).join();
  });
}

}  // namespace
}  // namespace tine::test
