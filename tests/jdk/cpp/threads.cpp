// Threads that a program starts itself.

#include <chrono>

#include "scenario.hpp"

namespace tine::compat::scenarios::threads {

using std::chrono::hours;
using std::chrono::milliseconds;

SCENARIO(threads, a_threads_life) {
  stop_point stop;
  const auto thread = make<Thread>(staying(stop));
  see("alive when new", thread->isAlive());
  attempt_void("join when new", [&] { thread->join(); });
  attempt("timed join when new", [&] { return thread->join(hours(1)); });
  thread->start();
  see("alive", thread->isAlive());
  attempt_void("start again", [&] { thread->start(); });
  attempt_void("setDaemon", [&] { thread->setDaemon(true); });
  attempt_void("a short join", [&] { thread->join(1); });
  see("a timed join", thread->join(milliseconds(1)));
  attempt_void("a negative join", [&] { thread->join(-1); });
  attempt_interrupted("an interrupted join", [&] { thread->join(); });
  stop.released.open();
  see("a long join", thread->join(hours(1)));
  see("alive at the end", thread->isAlive());
  attempt_interrupted("join at the end", [&] { thread->join(); });
  attempt_void("start at the end", [&] { thread->start(); });
}

struct subclass : Thread {
  subclass() : Thread("subclass") {}

  void run() override { see("on its own thread", currentThread() == this); }
};

SCENARIO(threads, what_a_thread_runs) {
  event_log log;
  make<Thread>(noting(log, "here"))->run();
  see("run", log.take());
  for (const auto& thread :
       {make<Thread>(), make<Thread>(Runnable()), Ref<Thread>(make<subclass>())}) {
    thread->start();
    thread->join();
  }
}

SCENARIO(threads, names_and_numbers) {
  const auto first = make<Thread>();
  const auto with_name = make<Thread>(Runnable(), "named");
  const auto second = make<Thread>();
  see("names", first->getName() + " " + with_name->getName() + " " + second->getName());
  first->setName("renamed");
  see("setName", first->getName());
  see("numbers rise", first->threadId() > 0 && first->threadId() < second->threadId());
  see("getId", first->getId() == first->threadId());
}

SCENARIO(threads, what_a_new_thread_inherits) {
  const auto parent = make<Thread>(Runnable([] {
    const auto child = make<Thread>();
    see("child", show(child->isDaemon()) + " " + show(child->getPriority()));
  }));
  see("default", show(parent->isDaemon()) + " " + show(parent->getPriority()));
  see("priorities", show(Thread::MIN_PRIORITY) + " " + show(Thread::NORM_PRIORITY) + " " +
                        show(Thread::MAX_PRIORITY));
  attempt_void("too low", [&] { parent->setPriority(0); });
  attempt_void("too high", [&] { parent->setPriority(11); });
  parent->setDaemon(true);
  parent->setPriority(3);
  parent->start();
  parent->join();
}

SCENARIO(threads, an_uncaught_exception) {
  const auto thread = make<Thread>(throwing("a"));
  thread->setUncaughtExceptionHandler([](const Ref<Thread>& ended, Throwable error) {
    see("handled", error);
    see("on its own thread", ended == Thread::currentThread() && ended->isAlive());
    boom("handler");
  });
  see("has a handler", thread->getUncaughtExceptionHandler() != nullptr);
  thread->start();
  thread->join();
  see("alive", thread->isAlive());
}

SCENARIO(threads, the_default_handler) {
  see("none at first", Thread::getDefaultUncaughtExceptionHandler() == nullptr);
  Thread::setDefaultUncaughtExceptionHandler(
      [](const Ref<Thread>& /*ended*/, Throwable error) { see("handled", error); });
  const auto thread = make<Thread>(throwing("a"));
  thread->start();
  thread->join();
}

SCENARIO(threads, sleeping_and_interrupts) {
  const auto start = std::chrono::steady_clock::now();
  Thread::sleep(5);
  Thread::sleep(5, 1);
  Thread::sleep(milliseconds(5));
  Thread::yield();
  Thread::onSpinWait();
  see("not early", std::chrono::steady_clock::now() - start >= milliseconds(15));
  attempt_void("negative", [] { Thread::sleep(-1); });
  attempt_void("too many nanoseconds", [] { Thread::sleep(0, 1'000'000); });
  attempt_interrupted("no time", [] { Thread::sleep(0); });
  attempt_interrupted("an hour", [] { Thread::sleep(hours(1)); });
  const auto early =
      make<Thread>(Runnable([] { see("interrupted before its start", Thread::interrupted()); }));
  early->interrupt();
  early->start();
  early->join();
  early->interrupt();
  see("interrupted after its end", early->isInterrupted());
}

}  // namespace tine::compat::scenarios::threads
