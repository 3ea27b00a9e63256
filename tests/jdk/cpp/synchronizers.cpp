// CountDownLatch, Semaphore and AtomicReference.

#include <climits>

#include "scenario.hpp"

namespace tine::compat::scenarios::synchronizers {

SCENARIO(synchronizers, a_latch_opens_at_zero) {
  attempt_void("negative", [] { const CountDownLatch refused(-1); });
  CountDownLatch latch(2);
  const auto waiters = {started([&] { latch.await(); }),
                        started([&] { latch.await(1, TimeUnit::HOURS); })};
  const auto quitter =
      started([&] { attempt_void("an interrupted waiter", [&] { latch.await(); }); });
  quitter->interrupt();
  quitter->join();
  for (int step = 1; step <= 3; ++step) {
    latch.countDown();
    see("step " + show(step),
        show(latch.getCount()) + " " + show(latch.await(1, TimeUnit::MILLISECONDS)));
  }
  for (const auto& waiter : waiters) {
    waiter->join();
  }
  attempt_interrupted("await when open", [&] { latch.await(); });
  attempt_interrupted("await with no time", [&] { latch.await(0, TimeUnit::HOURS); });
}

struct reducible : Semaphore {
  using Semaphore::reducePermits;
  using Semaphore::Semaphore;
};

SCENARIO(synchronizers, counting_permits) {
  reducible permits(9);
  permits.acquire();
  permits.acquire(2);
  permits.acquireUninterruptibly();
  see("left", permits.availablePermits());
  see("too many", permits.tryAcquire(6) || permits.tryAcquire(6, 1, TimeUnit::MILLISECONDS));
  see("enough", permits.tryAcquire() && permits.tryAcquire(1, TimeUnit::HOURS));
  see("drain", permits.drainPermits());
  see("none of none", permits.tryAcquire(0));
  permits.reducePermits(2);
  see("none of a debt", permits.tryAcquire(0));
  see("drain a debt", permits.drainPermits());
  attempt_void("acquire a negative", [&] { permits.acquire(-1); });
  attempt_void("release a negative", [&] { permits.release(-1); });
  attempt_void("reduce by a negative", [&] { permits.reducePermits(-1); });
  permits.release(INT_MAX);
  attempt_void("overflow", [&] { permits.release(); });
  see("at the end", permits.availablePermits());
}

SCENARIO(synchronizers, interrupted_acquires) {
  Semaphore permits(2);
  attempt_interrupted("acquire", [&] { permits.acquire(); });
  attempt_interrupted("timed", [&] { permits.tryAcquire(0, TimeUnit::HOURS); });
  attempt_interrupted("untimed", [&] { permits.tryAcquire(); });
  const auto stubborn = started(
      [&] { attempt_interrupted("uninterruptibly", [&] { permits.acquireUninterruptibly(2); }); });
  eventually([&] { return permits.hasQueuedThreads(); });
  stubborn->interrupt();
  permits.release();
  stubborn->join();
  see("left", permits.availablePermits());
}

SCENARIO(synchronizers, waiters_stand_in_line) {
  for (const bool fair : {false, true}) {
    Semaphore permits(0, fair);
    const auto await_length = [&](int length) {
      eventually([&] { return permits.getQueueLength() == length; });
    };
    about(permits.isFair() ? "fair" : "unfair");
    const auto greedy =
        started([&] { attempt_void("the first in line", [&] { permits.acquire(3); }); });
    await_length(1);
    const auto modest = started([&] { permits.acquire(); });
    await_length(2);
    permits.release(2);
    see("untimed goes ahead", permits.tryAcquire());
    const bool timed = permits.tryAcquire(1, TimeUnit::MILLISECONDS);
    see("timed goes ahead", timed);
    permits.release(timed ? 1 : 0);
    see("waiting", permits.getQueueLength());
    greedy->interrupt();
    greedy->join();
    modest->join();
    see("at the end", show(permits.availablePermits()) + " " + show(permits.hasQueuedThreads()));
  }
}

SCENARIO(synchronizers, whether_a_waiting_worker_is_replaced) {
  CountDownLatch latch(1);
  Semaphore permits(0);
  const Runnable await_latch = [&] { latch.await(); };
  const auto thread = started(await_latch);
  Semaphore begun(0);
  stop_point stop;
  ForkJoinPool pool(3);
  const auto begin = [&](const Runnable& wait) {
    pool.execute(Runnable([&begun, wait] {
      begun.release();
      wait();
    }));
  };
  begin(await_latch);
  begin([&] { permits.acquire(); });
  begin([&] { thread->join(); });
  begun.acquireUninterruptibly(3);
  for (int task = 0; task < 3; ++task) {
    begin(staying(stop));
  }
  see("all three", eventually([&] { return begun.availablePermits() == 3; }));
  stop.released.open();
  latch.countDown();
  permits.release();
}

SCENARIO(synchronizers, an_atomic_reference) {
  event_log log;
  job_ref a = logging(log, "a");
  const job_ref b = logging(log, "b");
  AtomicReference<job_task> reference;
  see("empty", reference.get());
  see("from null", reference.compareAndSet(nullptr, a));
  see("from an equal one", reference.compareAndSet(logging(log, "a"), b));
  see("getAndSet", reference.getAndSet(b));
  see("getAndUpdate", reference.getAndUpdate([&](const job_ref& /*before*/) { return a; }));
  see("updateAndGet", reference.updateAndGet([&](const job_ref& before) {
    log.add(show(before));
    reference.set(b);
    return nullptr;
  }));
  see("it tries again", log.take());
  AtomicReference<job_task> initial(a);
  attempt_void("an update throws", [&] {
    initial.updateAndGet([](const job_ref& /*before*/) { return returning(boom("update")); });
  });
  see("unchanged", initial.get());
}

}  // namespace tine::compat::scenarios::synchronizers
