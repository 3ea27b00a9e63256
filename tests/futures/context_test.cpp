// The context hook.

#include <array>
#include <atomic>
#include <chrono>
#include <latch>
#include <memory>
#include <thread>

#include "executors/contract.hpp"
#include "support/request_ids.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

int read_request_id() { return request_id; }

struct three_words {
  void operator()() const {}
  std::array<void*, 3> captures;
};
static_assert(sizeof(detail::posted_task<detail::bound_call<three_words>>) <= 64);

task<> hop_and_check(executor& target, int id) {
  EXPECT_EQ(request_id, id);
  request_id = -id;
  co_await resume_on(target);
  EXPECT_EQ(request_id, -id);
  co_await submit_after(io, 1ms, [] {});
  EXPECT_EQ(request_id, -id);
}

void serve_request(executor& target, int id) {
  request_id = id;
  const auto check = [id] { EXPECT_EQ(request_id, id); };
  std::latch posted(2);
  const auto check_and_count = [&] {
    check();
    posted.count_down();
  };
  post(target, check_and_count);
  post_after(target, 1ms, check_and_count);
  submit(target, [&] {
    submit(latency, check).then(target, check).get();
    task_group group;
    for (int child = 0; child < 20; ++child) {
      request_id = child;
      group.fork([child] { EXPECT_EQ(request_id, child); });
    }
    request_id = id;
    group.join();
    parallel_for(0, 100, [&](int /*index*/) { check(); });
  }).get();
  tine::async(target, check).get();
  tine::async(fresh_thread, check).get();
  submit_after(target, 1ms, check).get();
  spawn(target, hop_and_check(target, id)).get();
  sync_wait(hop_and_check(target, id));
  check();
  posted.wait();
}

TEST_P(contract, each_task_sees_the_context_of_its_own_request) {
  const auto target = make_fixed();
  const auto roomy = make();
  {
    const request_ids_carried hook;
    const std::jthread first(serve_request, std::ref(*roomy), 1);
    const std::jthread second(serve_request, std::ref(*roomy), 2);
    request_id = 3;
    std::latch everywhere(threads());
    std::vector<future<void>> throwing;
    throwing.reserve(static_cast<std::size_t>(threads()));
    for (int index = 0; index < threads(); ++index) {
      throwing.push_back(submit(*target, [&] {
        everywhere.arrive_and_wait();
        throw_error("thrown in context");
      }));
    }
    for (future<void>& each : throwing) {
      EXPECT_THROW(each.get(), std::runtime_error);
    }
  }
  request_id = 4;
  EXPECT_EQ(submit(*target, read_request_id).get(), 0);  // Nothing was left behind, or is carried.
}

TEST(context, a_stolen_side_sees_the_context_at_its_fork) {
  const request_ids_carried hook;
  work_stealing_pool pool(with_threads(2));
  const auto fork_and_move_on = [] {
    std::atomic<bool> changed{false};
    std::atomic<bool> stolen{false};
    request_id = 1;
    return join(
               [&] {
                 request_id = 2;
                 changed = true;
                 spin_until_set(stolen);
               },
               [&] {
                 spin_until_set(changed);
                 stolen = true;
                 return request_id;
               })
        .second;
  };
  EXPECT_EQ(submit(pool, fork_and_move_on).get(), 1);
  EXPECT_EQ(fork_and_move_on(), 1);
}

TEST(context, a_continuation_and_a_periodic_task_keep_the_context_they_were_made_in) {
  const request_ids_carried hook;
  shared_list<int> seen;
  fifo_executor target;
  promise<void> source;
  request_id = 1;
  auto next = source.get_future().then(read_request_id);
  post_every(target, 1us, [&] { seen.add(request_id++); });
  request_id = 2;
  source.set_value();
  EXPECT_EQ(next.get(), 1);
  wait_until([&] { return seen.items().size() >= 2; });
  EXPECT_EQ(seen.items()[1], 1);
}

TEST(context, a_waiter_that_runs_a_task_gets_its_own_context_back) {
  const request_ids_carried hook;
  work_stealing_pool pool(with_exactly(1));
  const auto wait_in_another_context = [&] {
    request_id = 1;
    auto inner = submit(pool, [] { throw_error(request_id == 1 ? "one" : "other"); });
    request_id = 2;
    EXPECT_THROW_WITH(inner.get(), std::runtime_error, "one");
    return request_id;
  };
  EXPECT_EQ(submit(pool, wait_in_another_context).get(), 2);
}

TEST(context, a_hook_that_throws_is_reported_and_the_task_still_runs) {
  const request_ids_carried cleared_afterwards;
  const lost_exceptions lost;
  set_context_hook(read_request_id, [](int /*id*/) { throw_error("install"); });
  EXPECT_EQ(submit([] { return 1; }).get(), 1);
  EXPECT_EQ(lost.messages(), (strings{"install", "install"}));
}

TEST(context, is_released_with_the_task) {
  static thread_local std::shared_ptr<int> span;
  const request_ids_carried cleared_afterwards;
  set_context_hook([] { return span; }, [](const std::shared_ptr<int>& next) { span = next; });
  span = std::make_shared<int>(7);
  EXPECT_EQ(submit([] { return *span; }).then([](int seen) { return seen + *span; }).get(), 14);
  EXPECT_EQ(span.use_count(), 1);
}

}  // namespace
}  // namespace tine::test
