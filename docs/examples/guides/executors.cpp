#include <chrono>
#include <iostream>
#include <thread>

#include <tine/tine.hpp>

namespace {

int query_database() {
  std::this_thread::sleep_for(std::chrono::milliseconds(5));  // Stands for the network.
  return 7;
}

int build_report() {
  const int rows = tine::managed_block([] { return query_database(); });
  return rows * 6;  // Stands for a long computation.
}

bool check_health() { return true; }

}  // namespace

int main() {
  tine::future<int> report = tine::submit(tine::compute, build_report);    // Needs a CPU.
  tine::future<int> rows = tine::submit(tine::io, query_database);         // Mostly waits.
  tine::future<bool> healthy = tine::submit(tine::latency, check_health);  // Must start soon.

  const int total = report.get();
  const int count = rows.get();
  const bool is_up = healthy.get();
  std::cout << "report " << total << ", rows " << count << (is_up ? ", up\n" : ", down\n");
  return total == 42 && count == 7 && is_up ? 0 : 1;
}
