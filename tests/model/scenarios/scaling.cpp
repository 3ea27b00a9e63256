// What each common operation costs on full pools of 2, 16 and 64 workers, by counting.
//
// Two threads do the operation in turn. A write is shared if the other thread touches its cache
// line too, and taking or releasing a lock is a write.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <tine/detail/compiler.hpp>
#include <tine/join.hpp>
#include <tine/managed_block.hpp>
#include <tine/post.hpp>
#include <tine/registry.hpp>
#include <tine/submit.hpp>
#include <tine/task_group.hpp>
#include <tine/work_stealing_pool.hpp>

#include "scenarios/pools.hpp"

namespace tine::model {
namespace {

using pool_use = std::function<void(executor&)>;
using access_logs = std::array<std::vector<logged_access>, 2>;

struct cost {
  std::size_t accesses = 0;
  std::size_t shared_writes = 0;
};

cost cost_in(const access_logs& logs) {
  const auto line_of = [](logged_access made) {
    return reinterpret_cast<std::uintptr_t>(made.address) / detail::cache_line;
  };
  const auto is_shared_write = [&](logged_access made) {
    return made.is_write && std::ranges::find(logs[0], line_of(made), line_of) != logs[0].end();
  };
  return {logs[1].size(),
          static_cast<std::size_t>(std::ranges::count_if(logs[1], is_shared_write))};
}

/// The first runs set things up, such as a deque's memory and the monitor's watch.
std::vector<logged_access> log_when_warm(executor& pool, const pool_use& measured) {
  measured(pool);
  measured(pool);
  return accesses_of([&] { measured(pool); });
}

enum class caller { worker, outsider };

cost measure(executor& pool, std::uint32_t workers, caller from, const pool_use& measured) {
  access_logs logs;
  countdown all_busy(workers + 1);
  std::array<countdown, 3> turns;
  countdown release;
  const auto take_turn = [&](std::size_t user) {
    turns[user].wait();
    logs[user] = log_when_warm(pool, measured);
    turns[user + 1].arrive();
  };
  for (std::size_t user = 0; user < workers; ++user) {
    post(pool, [&, user] {
      all_busy.meet();
      if (from == caller::worker && user < logs.size()) {
        take_turn(user);
      }
      release.wait();
    });
  }
  all_busy.meet();
  await_stillness();
  turns[0].arrive();
  for (std::size_t user = 0; from == caller::outsider && user < logs.size(); ++user) {
    const spawn outsider("outsider", [&] { take_turn(user); });
  }
  turns[2].wait();
  release.arrive();
  pool.wait_idle();
  return cost_in(logs);
}

/// Fails if the operation makes more shared writes than `allowed`, or costs more on a larger pool.
void expect_flat_cost(caller from, std::size_t allowed, const pool_use& measured) {
  registry().configure(compute, with_threads(64));
  auto& pool = static_cast<work_stealing_pool&>(registry().get(compute));
  std::optional<cost> smallest;
  for (const std::uint32_t workers : {2U, 16U, 64U}) {
    pool.resize(static_cast<int>(workers));
    const cost counted = measure(pool, workers, from, measured);
    smallest = smallest.value_or(counted);
    if (counted.accesses == 0 || counted.accesses > smallest->accesses ||
        counted.shared_writes > std::min(allowed, smallest->shared_writes)) {
      fail(std::to_string(counted.accesses) + " accesses and " +
           std::to_string(counted.shared_writes) + " shared writes with " +
           std::to_string(workers) + " workers, and " + std::to_string(smallest->accesses) +
           " accesses with 2");
    }
  }
  pool.shutdown();
}

void join_nothing(executor& /*pool*/) {
  join([] {}, [] {});
}

void post_nothing(executor& pool) {
  post(pool, [] {});
}

WIDE_SCENARIO(scaling, a_join) { expect_flat_cost(caller::worker, 0, join_nothing); }

WIDE_SCENARIO(scaling, a_group) {
  expect_flat_cost(caller::worker, 0, [](executor& /*pool*/) {
    task_group group;
    group.fork([] {});
    group.join();
  });
}

WIDE_SCENARIO(scaling, a_post) { expect_flat_cost(caller::worker, 0, post_nothing); }

WIDE_SCENARIO(scaling, a_submit_and_get) {
  expect_flat_cost(caller::worker, 0, [](executor& pool) { submit(pool, [] {}).get(); });
}

WIDE_SCENARIO(scaling, a_managed_block) {
  expect_flat_cost(caller::worker, 0, [](executor& /*pool*/) { managed_block([] {}); });
}

// It takes a place and gives it back.
WIDE_SCENARIO(scaling, a_join_from_outside) { expect_flat_cost(caller::outsider, 2, join_nothing); }

// One queue keeps outside submissions in order.
WIDE_SCENARIO(scaling, a_post_from_outside) { expect_flat_cost(caller::outsider, 1, post_nothing); }

}  // namespace
}  // namespace tine::model
