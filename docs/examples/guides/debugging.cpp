// Two transfers that lock their accounts in opposite orders, and the dump that shows it.

#include <chrono>
#include <iostream>
#include <string>

#include <tine/tine.hpp>

using namespace std::chrono_literals;

namespace {

tine::task<> credit(tine::async_mutex& account) {
  const tine::permit locked = co_await account.lock();
}

tine::task<> transfer(std::string name, tine::async_mutex& from, tine::async_mutex& to) {
  const tine::task_label label(name);
  const tine::permit locked = co_await from.lock();
  co_await tine::sleep_for(1s);
  co_await credit(to);
}

}  // namespace

int main() {
  tine::simulation world;  // Only so that the deadlock happens on every run, and at once.
  tine::async_mutex savings;
  tine::async_mutex current;
  tine::scope transfers;
  transfers.spawn(tine::compute, transfer("to current", savings, current));
  transfers.spawn(tine::compute, transfer("to savings", current, savings));
  world.advance(1min);

  const std::string dump = tine::dump_tasks();
  std::cout << dump;
  return dump.find("A cycle of 2 waits") != std::string::npos ? 0 : 1;
}
