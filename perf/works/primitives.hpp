#pragma once

// The parts of a service. A Peer has what coroutines.hpp lists, and:
//   mutex, lock(mutex)          an awaitable of a guard
//   semaphore                   with acquire() if gives_permits, or else co_wait() and signal()
//   channel, send(c, v), receive(c)
//   value_in(result)            the number in what a receive or a combinator gives
//   scope                       with start_in(scope, task) and an awaitable join(scope)
//   timeout(delay, task), both(task, task), first(task, task), retry(attempts, start)
//   shared_source               with set(value), and get() of an awaitable
//   serial(), metered()         queues for post_to(queue, fn); keyed() for post_to(keys, key, fn)
// Every work adds up the numbers below its size, and its times are those of one of them.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "works/coroutines.hpp"

namespace bench {

template <class Peer>
using sum_task = task_of<Peer, std::uint64_t>;

inline constexpr std::chrono::hours never_reached{1};

/// Starts `count` coroutines on the pool, and adds up their results. `make` is given each one's
/// number.
template <class Peer, class Make>
sum_task<Peer> sum_of_coroutines(Peer& peer, std::size_t count, Make make) {
  std::vector<decltype(peer.start(make(count)))> started;
  started.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    started.push_back(peer.start(make(index)));
  }
  std::uint64_t sum = 0;
  for (auto& each : started) {
    sum += co_await std::move(each);
  }
  co_return sum;
}

/// Every `step`th number from `first`, below `end`.
struct share_of_numbers {
  std::size_t first;
  std::size_t step;
  std::size_t end;
};

/// With several callers, each suspends while it holds the lock.
template <class Peer>
sum_task<Peer> add_under_lock(Peer& peer, typename Peer::mutex& mutex, share_of_numbers own) {
  std::uint64_t sum = 0;
  for (std::size_t number = own.first; number < own.end; number += own.step) {
    const auto locked = co_await peer.lock(mutex);
    if (own.step > 1) {
      co_await peer.reschedule();
    }
    sum += number;
  }
  co_return sum;
}

template <class Peer>
sum_task<Peer> add_under_permit(Peer& peer, typename Peer::semaphore& permits,
                                share_of_numbers own) {
  std::uint64_t sum = 0;
  for (std::size_t number = own.first; number < own.end; number += own.step) {
    if constexpr (Peer::gives_permits) {
      const auto held = co_await permits.acquire();
      if (own.step > 1) {
        co_await peer.reschedule();
      }
    } else {
      co_await permits.co_wait();
      if (own.step > 1) {
        co_await peer.reschedule();
      }
      permits.signal();
    }
    sum += number;
  }
  co_return sum;
}

template <class Peer>
sum_task<Peer> send_or_receive(Peer& peer, typename Peer::channel& numbers, bool sends,
                               share_of_numbers own) {
  std::uint64_t sum = 0;
  for (std::size_t number = own.first; number < own.end; number += own.step) {
    if (sends) {
      co_await peer.send(numbers, number);
    } else {
      sum += peer.value_in(co_await peer.receive(numbers));
    }
  }
  co_return sum;
}

template <class Peer>
task_of<Peer, void> record_in_coroutine(std::size_t number) {
  tally::record(number);
  co_return;
}

template <class Peer>
sum_task<Peer> spawn_in_scope(Peer& peer, std::size_t children) {
  typename Peer::scope all;
  for (std::size_t number = 0; number < children; ++number) {
    peer.start_in(all, record_in_coroutine<Peer>(number));
  }
  co_await peer.join(all);
  co_return tally::await(children);
}

enum class child { returns_at_once, suspends_once };

template <class Peer>
sum_task<Peer> give(Peer& peer, std::uint64_t number, child kind) {
  if (kind == child::suspends_once) {
    co_await peer.reschedule();
  }
  co_return number;
}

template <class Peer>
sum_task<Peer> give_after(Peer& peer, std::uint64_t number, std::chrono::milliseconds delay) {
  co_await peer.sleep(delay);
  co_return number;
}

template <class Peer>
sum_task<Peer> give_or_fail(std::uint64_t number, bool fails) {
  if (fails) {
    throw std::runtime_error("try again");
  }
  co_return number;
}

/// Awaits `step(number)` for each number in turn.
template <class Peer, class Step>
sum_task<Peer> sum_of_steps(Peer& peer, std::size_t steps, Step step) {
  std::uint64_t sum = 0;
  for (std::size_t number = 0; number < steps; ++number) {
    auto awaited = step(number);
    sum += peer.value_in(co_await std::move(awaited));
  }
  co_return sum;
}

template <class Peer>
sum_task<Peer> add_shared(typename Peer::shared_source& source, std::uint64_t number) {
  co_return number + co_await source.get();
}

/// Starts 100 coroutines that await one value, and then gives it.
template <class Peer>
sum_task<Peer> share_values(Peer& peer, std::size_t waiters) {
  std::uint64_t sum = 0;
  for (std::size_t number = 0; number < waiters;) {
    typename Peer::shared_source source;
    std::vector<decltype(peer.start(add_shared<Peer>(source, 0)))> started;
    do {
      started.push_back(peer.start(add_shared<Peer>(source, number)));
    } while (++number < waiters && number % 100 != 0);
    co_await peer.sleep(std::chrono::milliseconds(0));
    source.set(0);
    for (auto& each : started) {
      sum += co_await std::move(each);
    }
  }
  co_return sum;
}

template <class Peer>
void add_waiting_works(catalog& works) {
  for (const std::size_t callers : {1UL, 32UL}) {
    const std::string crowd = callers == 1 ? "_alone" : "_contended";
    works["mutex" + crowd] = per_number<Peer>([callers](Peer& peer, std::size_t size) {
      typename Peer::mutex mutex;
      return peer.run(sum_of_coroutines(peer, callers, [&](std::size_t index) {
        return add_under_lock(peer, mutex, {index, callers, size});
      }));
    });
    works["semaphore" + crowd] = per_number<Peer>([callers](Peer& peer, std::size_t size) {
      typename Peer::semaphore permits(4);
      return peer.run(sum_of_coroutines(peer, callers, [&](std::size_t index) {
        return add_under_permit(peer, permits, {index, callers, size});
      }));
    });
  }
  works["channel"] = per_number<Peer>([](Peer& peer, std::size_t size) {
    constexpr std::size_t pairs = 4;
    typename Peer::channel numbers(64);
    return peer.run(sum_of_coroutines(peer, 2 * pairs, [&](std::size_t index) {
      return send_or_receive(peer, numbers, index % 2 == 0, {index / 2, pairs, size});
    }));
  });
  works["sleep"] = per_number<Peer>([](Peer& peer, std::size_t size) {
    return peer.run(sum_of_coroutines(peer, size, [&](std::size_t number) {
      return give_after(peer, number, std::chrono::milliseconds(1 + number % 10));
    }));
  });
  works["shared"] = per_number<Peer>(
      [](Peer& peer, std::size_t size) { return peer.run(share_values(peer, size)); });
  works["scope"] = per_number<Peer>(
      [](Peer& peer, std::size_t size) { return peer.run(spawn_in_scope(peer, size)); });
}

/// The catalog entry for a coroutine that awaits `step(peer, number)` for each number.
template <class Peer, class Step>
auto stepwise(Step step) {
  return per_number<Peer>([step](Peer& peer, std::size_t size) {
    return peer.run(
        sum_of_steps(peer, size, [&](std::size_t number) { return step(peer, number); }));
  });
}

template <class Peer>
void add_combinator_works(catalog& works) {
  for (const child kind : {child::returns_at_once, child::suspends_once}) {
    const std::string children = kind == child::returns_at_once ? "_ready" : "";
    works["timeout" + children] = stepwise<Peer>([kind](Peer& peer, std::size_t number) {
      return peer.timeout(never_reached, give(peer, number, kind));
    });
    works["all" + children] = stepwise<Peer>([kind](Peer& peer, std::size_t number) {
      return peer.both(give(peer, number, kind), give(peer, 0, kind));
    });
  }
  works["race"] = stepwise<Peer>([](Peer& peer, std::size_t number) {
    return peer.first(give(peer, number, child::suspends_once), give_after(peer, 0, never_reached));
  });
  for (const int failures : {0, 1}) {
    works[failures == 0 ? "retry_ready" : "retry"] =
        stepwise<Peer>([failures](Peer& peer, std::size_t number) {
          return peer.retry(3, [number, left = failures]() mutable {
            return give_or_fail<Peer>(number, left-- > 0);
          });
        });
  }
}

/// The catalog entry that posts a task for each number, from outside the pool.
template <class Peer, class MakeQueue, class Post>
auto posted_through(MakeQueue make_queue, Post post) {
  return per_number<Peer>([=](Peer& peer, std::size_t size) {
    const auto queue = make_queue(peer);
    for (std::size_t number = 0; number < size; ++number) {
      post(peer, queue, number, [number] { tally::record(number); });
    }
    return tally::await(size);
  });
}

template <class Peer>
void add_primitive_works(catalog& works) {
  add_waiting_works<Peer>(works);
  add_combinator_works<Peer>(works);
  const auto plainly = [](Peer& peer, auto& queue, std::size_t /*number*/, auto work) {
    peer.post_to(queue, work);
  };
  works["serial_queue"] = posted_through<Peer>([](Peer& peer) { return peer.serial(); }, plainly);
  works["fair_queue"] = posted_through<Peer>([](Peer& peer) { return peer.metered(); }, plainly);
  works["keyed_queue"] =
      posted_through<Peer>([](Peer& peer) { return peer.keyed(); },
                           [](Peer& peer, auto& keys, std::size_t number, auto work) {
                             peer.post_to(keys, number % 1'000, work);
                           });
}

}  // namespace bench
