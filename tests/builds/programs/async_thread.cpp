// Prints whose thread a call of tine::async runs on.

#include <cstdio>

#include <tine/async.hpp>
#include <tine/executor.hpp>

int main() {
  const bool is_pooled = tine::async(std::launch::async, tine::current_executor).get() != nullptr;
  std::puts(is_pooled ? "pooled" : "fresh");
}
