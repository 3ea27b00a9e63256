// Sizes an executor in code, lets the environment override that, and stops on a bad setting.

#include <iostream>
#include <stdexcept>

#include <tine/tine.hpp>

int main() {
  try {
    tine::executor_options options;
    options.threads = 4;
    options.queue_capacity = 1000;
    tine::registry().configure(tine::compute, options);  // Before its first task.
    tine::check_settings();
  } catch (const std::invalid_argument& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }

  const tine::executor_stats stats = tine::registry().get(tine::compute).stats();
  std::cout << "compute runs up to " << stats.parallelism << " tasks at once\n";
  return tine::submit(tine::compute, [] { return 42; }).get() == 42 ? 0 : 1;
}
