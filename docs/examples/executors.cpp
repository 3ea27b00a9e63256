// Configuring, adding, owning and stopping executors.

#include <chrono>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <thread>

#include <tine/tine.hpp>

namespace {

int fetch_row() {
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return 7;
}

int handle_request() { return 42; }

}  // namespace

int main() {
  tine::check_settings();
  std::clog << tine::describe_settings();

  tine::executor_options options;
  options.threads = 4;
  tine::registry().configure(tine::compute, options);

  tine::executor_options at_most_four;
  at_most_four.max_threads = 4;
  constexpr tine::tag disk{"disk"};
  tine::registry().add(disk, std::make_shared<tine::blocking_executor>(at_most_four));
  tine::future<int> row = tine::submit(disk, fetch_row);

  tine::work_stealing_pool pool{options};
  tine::future<int> reply = tine::submit(pool, handle_request);

  tine::set_exception_handler([](const std::exception_ptr&) { std::cerr << "a task failed\n"; });
  tine::post([] { throw std::runtime_error("nobody waits for this"); });

  const bool is_right = row.get() == 7 && reply.get() == 42;
  const std::size_t unfinished = tine::registry().shutdown(std::chrono::seconds(30));
  return is_right && unfinished == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
