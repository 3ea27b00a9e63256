// Uses each kind of exported name: functions, classes, the thread-local and an exception type.
// It also uses tine before and after main: linked statically, this file's objects are constructed
// ahead of the library's. It prints the version of the headers.

#include <cstdio>
#include <cstdlib>

#include <sys/wait.h>
#include <unistd.h>

#include <tine/compat/ForkJoinPool.hpp>
#include <tine/tine.hpp>
#include <tine/version.hpp>

static_assert(TINE_VERSION >= 100);

namespace {

void require(bool holds, const char* what) noexcept {
  if (!holds) {
    std::fprintf(stderr, "wrong: %s\n", what);
    std::_Exit(EXIT_FAILURE);
  }
}

int fib(int n) {
  if (n < 2) {
    return n;
  }
  const auto [a, b] = tine::join([n] { return fib(n - 1); }, [n] { return fib(n - 2); });
  return a + b;
}

bool refuses_after_shutdown() {
  tine::fifo_executor executor;
  executor.shutdown();
  try {
    tine::post(executor, [] {});
  } catch (const tine::rejected_execution&) {
    return true;
  }
  return false;
}

void use_executors() noexcept {
  require(tine::async(fib, 10).get() == 55, "async");
  require(tine::submit(tine::io, fib, 10).get() == 55, "submit");
}

bool works_in_a_child() noexcept {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);  // With the parent's executors, whose threads are gone, it would hang.
    use_executors();
    std::_Exit(EXIT_SUCCESS);
  }
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

struct early_user {
  early_user() noexcept {
    use_executors();
    require(works_in_a_child(), "fork before main");
  }
};

struct late_user {
  ~late_user() { use_executors(); }
};

const late_user destroyed_last;
const early_user constructed_before_main;

}  // namespace

int main() {
  int forked = 0;
  tine::task_group group;
  group.fork([&forked] { forked = tine::managed_block([] { return fib(10); }); });
  group.join();
  require(forked == 55, "task_group");
  require(refuses_after_shutdown(), "rejected_execution");

  tine::compat::ForkJoinPool pool(2);
  require(pool.submit([] { return fib(10); })->join() == 55, "ForkJoinPool");

  std::printf("%d.%d.%d\n", TINE_VERSION_MAJOR, TINE_VERSION_MINOR, TINE_VERSION_PATCH);
}
