// A service that takes SIGTERM on its main thread, and finishes its requests before it exits.

#include <chrono>
#include <csignal>
#include <cstddef>
#include <iostream>

#include <pthread.h>
#include <unistd.h>

#include <tine/tine.hpp>

using namespace std::chrono_literals;

int main() {
  // Every thread blocks SIGTERM, so the signal stays pending until sigwait takes it.
  tine::executor_options options;
  options.block_signals = true;
  for (const tine::tag& name : tine::registry().tags()) {
    tine::registry().configure(name, options);
  }
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);

  tine::future<int> request = tine::sleep_for(50ms).then([] { return 200; });

  kill(getpid(), SIGTERM);  // Stands for the service manager.
  int received = 0;
  sigwait(&stop, &received);

  const std::size_t left = tine::registry().drain(30s);
  const int status = request.get();
  std::cout << "answered " << status << ", and stopped with " << left << " tasks left\n";
  return received == SIGTERM && status == 200 && left == 0 ? 0 : 1;
}
