// tine's side of the works on coroutines, futures and timers.

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "programs/fan_out.hpp"
#include "runners/tine_peer.hpp"
#include "works/coroutines.hpp"

namespace bench {

struct service_peer : tine_peer {
  using tine_peer::tine_peer;

  template <class T>
  using task = tine::task<T>;

  static auto start(auto work) { return tine::spawn(std::move(work)); }
  static auto run(auto work) { return start(std::move(work)).get(); }
  static auto reschedule() { return tine::resume_on(tine::compute); }
  static auto submit(auto work) { return tine::submit(std::move(work)); }

  static auto sleep(std::chrono::milliseconds delay) {
    return tine::submit_after(tine::compute, delay, [] {});
  }

  template <class T>
  static auto gather(std::vector<task<T>> tasks) {
    std::vector<tine::future<T>> started;
    started.reserve(tasks.size());
    for (task<T>& work : tasks) {
      started.push_back(start(std::move(work)));
    }
    return tine::when_all(std::move(started));
  }

  static auto then(auto future, auto next) {
    return std::move(future).then(tine::compute, std::move(next));
  }

  static void post_after(std::chrono::milliseconds delay, auto work) {
    tine::post_after(tine::compute, delay, std::move(work));
  }
};

catalog runner_catalog() {
  catalog works;
  add_coroutine_works<service_peer>(works);
  works["fan_out"] = coroutine_fan_out<service_peer>;
  return works;
}

std::string runner_version() { return BENCH_TINE; }

}  // namespace bench
