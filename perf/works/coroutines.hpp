#pragma once

// Coroutines, futures and timers. A Peer is built from a thread count, and has:
//   task<T>               its coroutine type
//   run(task)             starts the task on the pool, and blocks for its result
//   reschedule()          an awaitable that queues the coroutine on the pool again
//   start(task)           starts the task on the pool, and returns an awaitable future
//   submit(fn)            a future of fn(), which runs on the pool
//   then(future, fn)      a future of fn(value), which runs on the pool
//   post_after(delay, fn) runs fn on the pool once the delay has passed
// Every work adds up the numbers below its size, and its times are those of one of them.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "harness/harness.hpp"
#include "works/tally.hpp"

namespace bench {

template <class Peer, class T>
using task_of = typename Peer::template task<T>;

template <class Peer>
task_of<Peer, std::uint64_t> reschedule_repeatedly(Peer& peer, std::size_t times) {
  std::uint64_t sum = 0;
  for (std::size_t index = 0; index < times; ++index) {
    co_await peer.reschedule();
    sum += index;
  }
  co_return sum;
}

/// A coroutine for each of the numbers from `first`. Each starts both its children on the pool.
/// `nodes` is one less than a power of two.
template <class Peer>
task_of<Peer, std::uint64_t> coroutine_tree(Peer& peer, std::uint64_t first, std::uint64_t nodes) {
  if (nodes <= 1) {
    co_return first;
  }
  const std::uint64_t half = nodes / 2;
  auto left = peer.start(coroutine_tree(peer, first + 1, half));
  auto right = peer.start(coroutine_tree(peer, first + 1 + half, half));
  const std::uint64_t left_sum = co_await std::move(left);
  co_return first + left_sum + co_await std::move(right);
}

/// Chains continuations 100 at a time, and waits for the last of each chain.
template <class Peer>
std::uint64_t chain_continuations(Peer& peer, std::size_t links) {
  std::uint64_t sum = 0;
  for (std::size_t index = 0; index < links;) {
    auto chain = peer.submit([sum] { return sum; });
    do {
      chain = peer.then(std::move(chain), [index](std::uint64_t so_far) { return so_far + index; });
    } while (++index < links && index % 100 != 0);
    sum = std::move(chain).get();
  }
  return sum;
}

/// Arms timers that are due in 1 to 10 ms, and waits until all have run.
template <class Peer>
std::uint64_t fire_timers(Peer& peer, std::size_t timers) {
  for (std::size_t index = 0; index < timers; ++index) {
    peer.post_after(std::chrono::milliseconds(1 + index % 10), [index] { tally::record(index); });
  }
  return tally::await(timers);
}

/// The catalog entry that times `run(peer, size)`.
template <class Peer, class Run>
auto per_number(Run run) {
  return [run](settings given) {
    const auto peer = std::make_shared<Peer>(given.threads);
    return timed_per_unit(given.size, [=] { return run(*peer, given.size); });
  };
}

template <class Peer>
void add_coroutine_works(catalog& works) {
  works["coroutine_reschedule"] = per_number<Peer>(
      [](Peer& peer, std::size_t times) { return peer.run(reschedule_repeatedly(peer, times)); });
  works["coroutine_tree"] = per_number<Peer>(
      [](Peer& peer, std::size_t nodes) { return peer.run(coroutine_tree(peer, 0, nodes)); });
  works["future_chain"] = per_number<Peer>(chain_continuations<Peer>);
  works["timers_fired"] = per_number<Peer>(fire_timers<Peer>);
}

}  // namespace bench
