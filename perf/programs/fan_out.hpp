#pragma once

// The front end of a search service. Each of 128 clients sends requests one after another. A
// request goes to 8 shards at once, each of which answers after 1 ms of waiting and a scan of its
// documents, and the best answer wins. The size is the number of requests, and times are those of
// one, but for the latencies.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <thread>
#include <utility>
#include <vector>

#include "harness/harness.hpp"

namespace bench {

/// The documents, which every runner shares, and the latency of each request.
class search_service {
 public:
  static constexpr std::size_t clients = 128;
  static constexpr std::size_t shards = 8;
  static constexpr std::chrono::milliseconds shard_delay{1};

  explicit search_service(std::size_t requests);

  [[nodiscard]] std::size_t requests() const { return latencies_.size(); }

  /// The score of the shard's best document for the request, above that document's number.
  [[nodiscard]] std::uint64_t best_match(std::size_t shard, std::size_t request) const;

  void note_answer(std::size_t request, clock::time_point asked) {
    latencies_[request] = seconds_since(asked);
  }

  /// Times `serve_all`, which returns the sum of the answers to all requests.
  static sampler timing(std::size_t requests,
                        std::function<std::uint64_t(search_service&)> serve_all);

 private:
  std::array<std::vector<std::int32_t>, shards> documents_;
  std::vector<double> latencies_;
};

/// The service as coroutines. A Peer is that of works/coroutines.hpp, and also has:
///   sleep(delay)   an awaitable that resumes the coroutine on the pool after the delay
///   gather(tasks)  an awaitable that runs the tasks at once, and gives a vector of their results
template <class Peer>
struct coroutine_front_end {
  using task = typename Peer::template task<std::uint64_t>;

  task ask_shard(std::size_t shard, std::size_t request) {
    co_await peer.sleep(search_service::shard_delay);
    co_return service.best_match(shard, request);
  }

  task run_client(std::size_t client) {
    std::uint64_t sum = 0;
    for (std::size_t request = client; request < service.requests();
         request += search_service::clients) {
      const auto asked = clock::now();
      std::vector<task> questions;
      questions.reserve(search_service::shards);
      for (std::size_t shard = 0; shard < search_service::shards; ++shard) {
        questions.push_back(ask_shard(shard, request));
      }
      sum += std::ranges::max(co_await peer.gather(std::move(questions)));
      service.note_answer(request, asked);
    }
    co_return sum;
  }

  task serve_all() {
    std::vector<task> clients;
    clients.reserve(search_service::clients);
    for (std::size_t client = 0; client < search_service::clients; ++client) {
      clients.push_back(run_client(client));
    }
    const std::vector<std::uint64_t> sums = co_await peer.gather(std::move(clients));
    co_return std::reduce(sums.begin(), sums.end());
  }

  Peer& peer;
  search_service& service;
};

template <class Peer>
sampler coroutine_fan_out(settings given) {
  const auto peer = std::make_shared<Peer>(given.threads);
  return search_service::timing(given.size, [peer](search_service& service) {
    coroutine_front_end<Peer> front_end{*peer, service};
    return peer->run(front_end.serve_all());
  });
}

/// Calls `fn(0)` to `fn(count - 1)` through the peer, and folds their results with `combine`.
template <class Peer>
std::uint64_t fold_calls(Peer& peer, std::size_t count, const auto& fn, auto combine) {
  const auto call = [&](std::size_t index) {
    return peer.call([&fn, index] { return fn(index); });
  };
  std::vector<decltype(call(0))> futures;
  futures.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    futures.push_back(call(index));
  }
  std::uint64_t result = 0;
  for (auto& future : futures) {
    result = combine(result, future.get());
  }
  return result;
}

/// The service as calls that block. A Peer has the call of works/submissions.hpp.
template <class Peer>
sampler blocking_fan_out(settings given) {
  const auto peer = std::make_shared<Peer>(given.threads);
  return search_service::timing(given.size, [peer](search_service& service) {
    const auto run_client = [&](std::size_t client) {
      std::uint64_t sum = 0;
      for (std::size_t request = client; request < service.requests();
           request += search_service::clients) {
        const auto ask_shard = [&](std::size_t shard) {
          std::this_thread::sleep_for(search_service::shard_delay);
          return service.best_match(shard, request);
        };
        const auto asked = clock::now();
        sum += fold_calls(*peer, search_service::shards, ask_shard, std::ranges::max);
        service.note_answer(request, asked);
      }
      return sum;
    };
    return fold_calls(*peer, search_service::clients, run_client, std::plus<>{});
  });
}

/// The answers alone, with no waiting: the source of the expected result.
sampler serial_fan_out(settings given);

}  // namespace bench
