// Makes blocking calls on a pool that is meant for computing, and asks tine what is wrong.

#include <chrono>
#include <iostream>
#include <string>
#include <thread>

#include <tine/tine.hpp>

namespace {

void fetch_row(int id) {
  const tine::task_label label("fetch row " + std::to_string(id));
  std::this_thread::sleep_for(std::chrono::milliseconds(5));  // Stands for a database call.
}

}  // namespace

int main() {
  tine::executor_options options;
  options.threads = 2;
  tine::work_stealing_pool pool{options};

  const tine::executor_stats before = pool.stats();
  for (int id = 0; id < 200; ++id) {
    tine::post(pool, fetch_row, id);
  }
  pool.wait_idle();
  const tine::executor_stats after = pool.stats();

  for (const tine::finding& found : tine::diagnose(before, after)) {
    std::cout << to_string(found.kind) << ": " << found.summary << '\n' << found.remedy << '\n';
  }
  return after.completed == 200 ? 0 : 1;
}
