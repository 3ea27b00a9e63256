#include <future>
#include <string>
#include <utility>

#include "programs/fan_out.hpp"
#include "works/submissions.hpp"

namespace bench {
namespace {

/// A thread for each call, whatever the thread count.
struct std_async_peer {
  explicit std_async_peer(int /*threads*/) {}

  static auto call(auto task) { return std::async(std::launch::async, std::move(task)); }
};

}  // namespace

catalog runner_catalog() {
  catalog works;
  add_call_works<std_async_peer>(works);
  add_migration_works<std_async_peer>(works);
  works["fan_out"] = blocking_fan_out<std_async_peer>;
  return works;
}

std::string runner_version() { return "std::async of " BENCH_COMPILER; }

}  // namespace bench
