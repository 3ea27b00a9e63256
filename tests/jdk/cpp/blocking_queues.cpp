// LinkedBlockingQueue, ArrayBlockingQueue and SynchronousQueue.

#include "scenario.hpp"

namespace tine::compat::scenarios::blocking_queues {

using int_queue = BlockingQueue<int>;
using ints = std::vector<int>;

/// The queues that store items have room for three.
void on_each(void (*check)(int_queue& queue)) {
  const auto on = [&](const std::string& kind, int_queue&& queue) {
    about(kind);
    check(queue);
  };
  on("linked", LinkedBlockingQueue<int>(3));
  on("array", ArrayBlockingQueue<int>(3));
  on("fair array", ArrayBlockingQueue<int>(3, true));
  on("synchronous", SynchronousQueue<int>());
  on("fair synchronous", SynchronousQueue<int>(true));
}

void fill(int_queue& queue) {
  for (int item = 1; queue.offer(item);) {
    ++item;
  }
}

/// Java's `first + " " + second`, where the first has side effects and the second is read after.
std::string then_items(const std::string& first, const int_queue& queue) {
  return first + " " + show(queue.toArray());
}

std::string sizes(const int_queue& queue) {
  return show(queue.isEmpty()) + " " + show(queue.size()) + " " + show(queue.remainingCapacity());
}

/// Returns once `body` waits, which shows in that the pool's one worker is replaced.
Ref<Future<int>> waiting(ForkJoinPool& pool, const Callable<int>& body) {
  const auto signs = std::make_shared<stop_point>();
  auto task = make<FutureTask<int>>(Callable<int>([signs, body] {
    signs->reached.open();
    return body();
  }));
  pool.execute(Runnable(task));
  signs->reached.pass();
  pool.execute(Runnable([signs] { signs->released.open(); }));
  signs->released.pass();
  return task;
}

Callable<int> putting(int_queue& queue, int item) {
  return [&queue, item] {
    queue.put(item);
    return item;
  };
}

SCENARIO(blocking_queues, constructors) {
  see("unbounded", LinkedBlockingQueue<int>().remainingCapacity());
  see("linked from items", LinkedBlockingQueue<int>(ints{1, 2}).toArray());
  see("array from items", ArrayBlockingQueue<int>(2, false, ints{1, 2}).toArray());
  attempt_void("too many items", [] {
    const ArrayBlockingQueue<int> refused(1, false, ints{1, 2});
  });
  attempt_void("linked with no room", [] { const LinkedBlockingQueue<int> refused(0); });
  attempt_void("array with no room", [] { const ArrayBlockingQueue<int> refused(0); });
  attempt_void("a null item", [] { LinkedBlockingQueue<Runnable>().offer(nullptr); });
}

SCENARIO(blocking_queues, when_empty) {
  on_each([](int_queue& queue) {
    see("sizes", sizes(queue));
    see("peek, poll", show(queue.peek()) + " " + show(queue.poll()) + " " +
                          show(queue.poll(1, TimeUnit::MILLISECONDS)));
    attempt("element", [&] { return queue.element(); });
    attempt("remove", [&] { return queue.remove(); });
    attempt_interrupted("take", [&] { queue.take(); });
    attempt_interrupted("poll with no time", [&] { queue.poll(0, TimeUnit::HOURS); });
    attempt_interrupted("poll", [&] { queue.poll(); });
  });
}

SCENARIO(blocking_queues, when_full) {
  on_each([](int_queue& queue) {
    fill(queue);
    see("sizes", sizes(queue));
    see("offer", show(queue.offer(4)) + " " + show(queue.offer(4, 1, TimeUnit::MILLISECONDS)));
    attempt("add", [&] { return queue.add(4); });
    attempt_interrupted("put", [&] { queue.put(4); });
    attempt_interrupted("timed offer", [&] { queue.offer(4, 1, TimeUnit::HOURS); });
    attempt_interrupted("take", [&] { queue.take(); });
    see("items", queue.toArray());
  });
}

SCENARIO(blocking_queues, as_a_collection) {
  on_each([](int_queue& queue) {
    attempt("addAll", [&] { return queue.addAll(ints{1, 2, 1, 4}); });
    see("peek, contains",
        show(queue.peek()) + " " + show(queue.contains(2)) + " " + show(queue.contains(4)));
    see("remove", then_items(show(queue.remove(1)), queue));
    see("removeIf", then_items(show(queue.removeIf([](int item) { return item == 2; })), queue));
    fill(queue);
    ints drained;
    see("drain some", show(queue.drainTo(drained, 2)) + " " + show(queue.drainTo(drained, -1)));
    const int rest = queue.drainTo(drained);
    see("drain the rest", show(rest) + " " + show(drained));
    fill(queue);
    queue.clear();
    see("clear", queue.toArray());
  });
}

SCENARIO(blocking_queues, a_waiting_taker) {
  on_each([](int_queue& queue) {
    const Callable<int> take = [&] { return queue.take(); };
    ForkJoinPool first(1);
    const auto taker = waiting(first, take);
    see("offer", queue.offer(1));
    see("taken", taker->get());
    ForkJoinPool second(1);
    waiting(second, take)->cancel(true);
    second.close();
    see("offer after it is interrupted", then_items(show(queue.offer(2)), queue));
  });
}

SCENARIO(blocking_queues, a_waiting_putter) {
  on_each([](int_queue& queue) {
    fill(queue);
    ForkJoinPool first(1);
    const auto putter = waiting(first, putting(queue, 4));
    see("its item shows", queue.contains(4));
    ints drained;
    queue.drainTo(drained, 1);
    putter->get();
    see("drained, left", then_items(show(drained), queue));
    ForkJoinPool second(1);
    waiting(second, putting(queue, 5))->cancel(true);
    second.close();
    see("poll after it is interrupted", then_items(show(queue.poll()), queue));
  });
}

SCENARIO(blocking_queues, the_order_of_waiters) {
  on_each([](int_queue& queue) {
    fill(queue);
    ForkJoinPool first(1);
    ForkJoinPool second(1);
    waiting(first, putting(queue, 4));
    waiting(second, putting(queue, 5));
    ints taken;
    for (int left = queue.size() + 2; left > 0; --left) {
      taken.push_back(queue.take());
      eventually([&] { return taken.size() > 2 || queue.remainingCapacity() == 0; });
    }
    see("taken", taken);
  });
}

}  // namespace tine::compat::scenarios::blocking_queues
