// What the seed decides, and what it does not.

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "simulation/outcomes.hpp"

namespace tine::test {
namespace {

using texts = std::set<std::string>;

const texts every_order{"abc", "acb", "bac", "bca", "cab", "cba"};

void post_three(const tag& target, std::string& events) {
  for (const char letter : {'a', 'b', 'c'}) {
    post(target, adding(events, letter));
  }
  sleep_for(1s).get();
}

TEST(order, of_a_stealing_pool_is_the_seeds_choice) {
  EXPECT_EQ(outcomes_of([](std::string& events) { post_three(compute, events); }), every_order);
  EXPECT_EQ(
      outcomes_of([](std::string& events) { submit([&] { post_three(compute, events); }).get(); }),
      every_order);
}

TEST(order, of_arrival_is_kept_wherever_it_is_promised) {
  EXPECT_EQ(outcomes_of([](std::string& events) { post_three(latency, events); }), texts{"abc"});
  EXPECT_EQ(outcomes_of([](std::string& events) { post_three(io, events); }), texts{"abc"});
  const story with_one_thread = [](std::string& events) {
    registry().configure(compute, with_threads(1));
    post_three(compute, events);
  };
  EXPECT_EQ(outcomes_of(with_one_thread), texts{"abc"});
  const story through_a_queue = [](std::string& events) {
    keyed_queue<int> accounts(compute);
    post(accounts[1], adding(events, 'a'));
    post(accounts[2], adding(events, '-'));
    post(accounts[1], adding(events, 'b'));
    registry().get(compute).wait_idle();
  };
  EXPECT_EQ(outcomes_of(through_a_queue), (texts{"-ab", "a-b", "ab-"}));
}

TEST(order, between_executors_is_the_seeds_choice) {
  const story on_two = [](std::string& events) {
    when_all(submit(latency, adding(events, 'a')), submit(io, adding(events, 'b'))).get();
  };
  EXPECT_EQ(outcomes_of(on_two), (texts{"ab", "ba"}));
}

TEST(order, of_forks_is_the_seeds_choice) {
  const story joining = [](std::string& events) { join(adding(events, 'a'), adding(events, 'b')); };
  EXPECT_EQ(outcomes_of(joining), (texts{"ab", "ba"}));
  const story grouping = [](std::string& events) {
    task_group group;
    for (const char letter : {'a', 'b', 'c'}) {
      group.fork(adding(events, letter));
    }
    group.join();
  };
  EXPECT_EQ(outcomes_of(grouping), every_order);
  EXPECT_EQ(
      outcomes_of([&](std::string& events) { submit(grouping, std::ref(events)).get(); }, 300),
      every_order);
}

TEST(order, no_other_task_runs_inside_a_post_or_a_join) {
  const story under_a_lock = [](std::string& events) {
    const future<void> stranger = submit(adding(events, '-'));
    submit([&] {
      events += '[';
      post(nothing);
      parallel_for(0, 50, [](int /*index*/) {});
      events += ']';
    }).get();
    stranger.wait();
  };
  EXPECT_EQ(outcomes_of(under_a_lock), (texts{"-[]", "[]-"}));
}

task<> chatter(std::string& events, char letter, channel<char>& line) {
  retry_policy policy;
  policy.attempts = 2;
  try {
    co_await retry(policy, [] { return failing("busy"); });
  } catch (const std::runtime_error&) {
    events += letter;
  }
  co_await resume_on(latency);
  co_await line.send(letter);
}

TEST(order, is_the_same_for_the_same_seed) {
  const story everything = [](std::string& events) {
    channel<char> line(1);
    scope talkers;
    for (const char letter : {'a', 'b', 'c', 'd'}) {
      talkers.spawn(compute, chatter(events, letter, line));
    }
    std::future<void> call = tine::async(
        [&] { parallel_for(0, 26, [&](int index) { events += static_cast<char>('A' + index); }); });
    for (int heard = 0; heard < 4; ++heard) {
      events += line.receive().get().value_or('?');
    }
    call.get();
    events += std::to_string(timer_clock::now().time_since_epoch().count());
  };
  texts different;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const std::string first = tell(seed, everything);
    EXPECT_EQ(tell(seed, everything), first);
    different.insert(first);
  }
  EXPECT_EQ(different.size(), 20U);
}

TEST(order, leaves_the_results_of_algorithms_alone) {
  try_seeds(5, [] {
    std::vector<int> values = first_integers(20'000);
    std::ranges::reverse(values);
    parallel_sort(values.begin(), values.end());
    return values == first_integers(20'000) &&
           parallel_reduce(values, 0L, std::plus<>()) == 199'990'000L;
  });
}

task<> deposit(int& balance) {
  const int seen = balance;
  co_await resume_on(compute);
  balance = seen + 1;
}

bool both_deposits_count() {
  int balance = 0;
  when_all(spawn(deposit(balance)), spawn(deposit(balance))).get();
  return balance == 2;
}

TEST(try_seeds, reports_the_first_seed_that_fails) {
  try {
    try_seeds(100, both_deposits_count);
    ADD_FAILURE();
  } catch (const seed_failure& failure) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "TINE_SEED=" + std::to_string(failure.seed()),
                        failure.what());
    const simulation replay(failure.seed());
    EXPECT_FALSE(both_deposits_count());
  }
  const auto third_throws = [](simulation& world) {
    if (world.seed() == 3) {
      throw_error("the third");
    }
  };
  EXPECT_THROW_WITH(try_seeds(5, third_throws), seed_failure,
                    "seed 3; set TINE_SEED=3 to replay it. The cause: the third");
  EXPECT_THROW(try_seeds(0, nothing), std::invalid_argument);
}

TEST(try_seeds, replays_the_seed_in_the_environment) {
  in_fresh_process({{"TINE_SEED", " 4711 "}}, [] {
    std::vector<std::uint64_t> tried;
    try_seeds(100, [&](const simulation& world) { tried.push_back(world.seed()); });
    EXPECT_EQ(tried, std::vector<std::uint64_t>{4711});
  });
}

}  // namespace
}  // namespace tine::test
