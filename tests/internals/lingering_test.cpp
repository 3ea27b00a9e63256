// When a searching worker puts off parking. The times are made up, so no test here waits.

#include "threads/lingering.hpp"

#include <chrono>

#include <gtest/gtest.h>

namespace tine::detail {
namespace {

using namespace std::chrono_literals;

constexpr int guests_cpu = 0;
constexpr int other_cpu = 1;
constexpr clock::time_point start{1h};

bool no_quota() { return false; }

/// Whether a worker that has only just begun to search goes on at `now`.
bool fresh_searcher_goes_on(lingering& subject, clock::time_point now, int cpu = other_cpu) {
  clock::time_point never_asked;
  return subject.goes_on(now, never_asked, cpu);
}

TEST(lingering, lasts_until_the_requested_time_and_no_longer) {
  lingering subject(no_quota);
  EXPECT_FALSE(fresh_searcher_goes_on(subject, start));
  EXPECT_TRUE(subject.request(start, start + 1ms, guests_cpu));
  EXPECT_TRUE(fresh_searcher_goes_on(subject, start + 999us));
  EXPECT_FALSE(fresh_searcher_goes_on(subject, start + 1ms));
}

TEST(lingering, is_refused_while_there_is_a_quota) {
  static bool has_quota = false;
  has_quota = true;
  lingering subject([] { return has_quota; });
  EXPECT_FALSE(subject.request(start, start + 1ms, guests_cpu));
  EXPECT_FALSE(fresh_searcher_goes_on(subject, start + 1us));
  EXPECT_FALSE(subject.request(start + 1s, start + 1001ms, guests_cpu));
  has_quota = false;
  EXPECT_TRUE(subject.request(start + 3s, start + 3001ms, guests_cpu));
}

TEST(lingering, ends_for_all_when_one_searcher_was_preempted) {
  lingering subject(no_quota);
  subject.request(start, start + 1500us, guests_cpu);
  clock::time_point last_asked;
  EXPECT_TRUE(subject.goes_on(start, last_asked, other_cpu));
  EXPECT_TRUE(subject.goes_on(start + 50us, last_asked, other_cpu));
  EXPECT_FALSE(subject.goes_on(start + 1ms, last_asked, other_cpu));
  EXPECT_FALSE(fresh_searcher_goes_on(subject, start + 1100us));
  EXPECT_FALSE(subject.request(start + 1100us, start + 2ms, guests_cpu));
}

/// Has a searcher turn up on the guest's CPU at `now`, and returns when requests are next granted.
clock::time_point end_of_the_refusal_from(lingering& subject, clock::time_point now) {
  EXPECT_TRUE(subject.request(now, now + 100us, guests_cpu));
  EXPECT_FALSE(fresh_searcher_goes_on(subject, now, guests_cpu));
  while (!subject.request(now, now, guests_cpu)) {
    now += 100us;
  }
  return now;
}

TEST(lingering, on_the_guests_cpu_is_refused_for_longer_each_time_until_there_is_calm) {
  lingering subject(no_quota);
  clock::time_point now = start;
  for (const auto refusal : {1ms, 4ms, 16ms, 64ms, 256ms, 256ms}) {
    const clock::time_point end = end_of_the_refusal_from(subject, now);
    EXPECT_EQ(end - now, refusal);
    EXPECT_EQ(subject.are_cpus_crowded(now), refusal >= 16ms);
    EXPECT_FALSE(subject.are_cpus_crowded(end));
    now = end;
  }
  now += 20ms;
  EXPECT_EQ(end_of_the_refusal_from(subject, now) - now, 1ms);
}

}  // namespace
}  // namespace tine::detail
