// Builds a page from two back ends: one must not be flooded, and the other may be slow.

#include <chrono>
#include <iostream>
#include <string>

#include <tine/tine.hpp>

using namespace std::chrono_literals;

int main() {
  // However many queries are submitted to this queue, at most three run at once.
  tine::queue_options options;
  options.limit = 3;
  const tine::task_queue database{tine::io, options};
  tine::future<int> price = tine::submit(database, [] { return 42; });

  // This stands for a back end that takes an hour to answer.
  const auto fetch_reviews = [] {
    return tine::sleep_for(1h).then([] { return std::string("five stars"); });
  };
  std::string reviews;
  try {
    reviews = tine::with_timeout(20ms, fetch_reviews()).get();
  } catch (const tine::timed_out&) {
    reviews = "not available";
  }

  const int euros = price.get();
  std::cout << "price: " << euros << ", reviews: " << reviews << '\n';
  return euros == 42 && reviews == "not available" ? 0 : 1;
}
