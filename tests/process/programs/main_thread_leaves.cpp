// Uses tine in the way that its argument names, and ends its main thread with pthread_exit. The
// process must then end by itself, once the work that it accepted is done.

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <latch>
#include <map>
#include <stdexcept>
#include <string_view>
#include <thread>

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tine/tine.hpp>

namespace {

using namespace std::chrono_literals;

void finish() { std::fputs("finished\n", stderr); }

void pass() {}

void use_every_tag() {
  tine::async(pass).get();
  for (const tine::tag& where : {tine::compute, tine::latency, tine::io}) {
    tine::submit(where, pass).get();
  }
}

/// Returns in a thread other than main, once main has ended.
auto outlive_main() {
  return [main = pthread_self()] { pthread_join(main, nullptr); };
}

void idle_executors() {
  use_every_tag();
  finish();
}

void own_executor() {
  tine::executor_options options;
  options.nice = 19;  // Such workers have their threads started by a thread kept for that.
  options.keep_alive = 1h;
  static auto* const pool = new tine::work_stealing_pool(options);
  tine::submit(*pool, finish).get();
}

void running_task() {
  tine::post([wait = outlive_main()] {
    wait();
    tine::post(tine::io, finish);
  });
}

void later_user() {
  std::thread([wait = outlive_main()] {
    wait();
    idle_executors();
  }).detach();
}

void pending_timer() {
  tine::post([wait = outlive_main()] {
    wait();
    tine::post_after(tine::compute, 20ms, finish);
  });
}

void cancelled_timer() {
  tine::submit_after(tine::compute, 1h, pass).cancel();
  finish();
}

void timer_cancelled_later() {
  std::thread([wait = outlive_main(),
               timer = tine::submit_after(tine::compute, 1h, pass)]() mutable {
    wait();
    timer.cancel();
    finish();
  }).detach();
}

void logged_error() {
  tine::post([] { throw std::runtime_error("finished"); });
}

/// The exit handlers run on the last thread, which is one of tine's. glibc would end the process as
/// soon as another thread ended, so the calls keep theirs.
void calls_at_exit() {
  tine::async(pass).get();
  std::atexit([] {
    constexpr int count = 100;
    std::latch all_started(count + 1);
    std::array<std::future<void>, count> calls;
    for (std::future<void>& call : calls) {
      call = tine::async([&] {
        all_started.count_down();
        pause();
      });
    }
    all_started.arrive_and_wait();
    finish();
    std::_Exit(EXIT_SUCCESS);
  });
}

void forked_child() {
  use_every_tag();
  const pid_t child = fork();
  if (child == 0) {
    alarm(80);  // The watchdog does not survive fork.
    idle_executors();
  } else if (int status = -1; waitpid(child, &status, 0) != child || status != 0) {
    std::abort();
  }
}

}  // namespace

int main(int /*argc*/, char** argv) {
  std::map<std::string_view, void (*)()>{{"idle_executors", idle_executors},
                                         {"own_executor", own_executor},
                                         {"running_task", running_task},
                                         {"later_user", later_user},
                                         {"pending_timer", pending_timer},
                                         {"cancelled_timer", cancelled_timer},
                                         {"timer_cancelled_later", timer_cancelled_later},
                                         {"logged_error", logged_error},
                                         {"calls_at_exit", calls_at_exit},
                                         {"forked_child", forked_child}}
      .at(argv[1])();
  pthread_exit(nullptr);
}
