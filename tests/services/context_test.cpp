// Each hand-over of the service layer gives work its own context, and never another's.

#include <stop_token>

#include "services/coroutines.hpp"
#include "support/request_ids.hpp"

namespace tine::test {
namespace {

using OwnContext = WithRequestIds;

struct shared_parts {
  work_stealing_pool pool{with_threads(4)};
  task_queue queue{pool, limited_to(2)};
  keyed_queue<int> keys{pool};
  async_mutex mutex;
  channel<int> numbers{1};
  promise<void> opened;
  shared_future<void> gate = opened.get_future().share();
};

int read_id() { return request_id; }

task<int> read_id_later() {
  co_await sleep_for(0s);
  co_return request_id;
}

task<> check_each_hand_over(shared_parts& parts, int own) {
  co_await parts.gate;
  EXPECT_EQ(request_id, own);
  EXPECT_EQ(co_await submit(parts.queue, read_id), own);
  EXPECT_EQ(co_await submit_after(parts.keys[own % 3], 0s, read_id), own);
  EXPECT_EQ(co_await spawn(parts.queue, read_id_later()), own);
  EXPECT_EQ(co_await parts.gate.then(parts.queue, read_id), own);
  EXPECT_EQ(co_await with_timeout(an_age, uncancellable(read_id_later())), own);
  EXPECT_EQ(co_await when_any_succeeds(read_id_later(), read_id_later()), own);
  future<int> retried = retry({.first_delay = 0s}, [tries = 0]() mutable {
    return ++tries < 2 ? failing("once") : giving(request_id);
  });
  EXPECT_EQ(co_await retried, own);
  {
    const permit locked = co_await parts.mutex.lock();
    EXPECT_EQ(co_await read_id_later(), own);
  }
  co_await parts.numbers.send(own);
  EXPECT_EQ(request_id, own);
  co_await parts.numbers.receive();
  co_await resume_on(parts.keys[own % 3]);
  EXPECT_EQ(request_id, own);
}

TEST_F(OwnContext, survives_every_hand_over) {
  shared_parts parts;
  scope requests;
  for (request_id = 1; request_id <= 100; ++request_id) {
    requests.spawn(parts.pool, check_each_hand_over(parts, request_id));
  }
  parts.opened.set_value();
  requests.join().get();
}

TEST_F(OwnContext, is_what_a_stop_callback_sees_and_not_the_cancellers) {
  std::latch registered{1};
  std::latch stopped{1};
  request_id = 1;
  future<int> seen = submit(io, [&](const std::stop_token& token) {
    int id = 0;
    const std::stop_callback on_stop(token, [&] {
      id = request_id;
      stopped.count_down();
    });
    registered.count_down();
    stopped.wait();
    return id;
  });
  registered.wait();
  request_id = 2;
  seen.cancel();
  EXPECT_EQ(request_id, 2);
  EXPECT_EQ(seen.get(), 1);
}

}  // namespace
}  // namespace tine::test
