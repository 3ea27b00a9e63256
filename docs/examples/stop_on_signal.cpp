// A service that takes SIGTERM on its main thread, and then drains with a deadline.

#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <iostream>

#include <pthread.h>
#include <unistd.h>

#include <tine/tine.hpp>

int main() {
  tine::executor_options options;
  options.block_signals = true;
  for (const tine::tag& name : tine::registry().tags()) {
    tine::registry().configure(name, options);
  }
  tine::submit([] { std::cout << "serving\n"; }).get();

  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  tine::post([] { kill(getpid(), SIGTERM); });  // Stands for the service manager.
  int received = 0;
  sigwait(&stop, &received);

  const std::size_t left = tine::registry().drain(std::chrono::seconds{30});
  std::cout << "stopped with " << left << " tasks left\n";
  return received == SIGTERM && left == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
