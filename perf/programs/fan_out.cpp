#include "programs/fan_out.hpp"

#include "works/kernels.hpp"

namespace bench {

search_service::search_service(std::size_t requests) : latencies_(requests) {
  constexpr std::ptrdiff_t documents_in_a_shard = 2'000;
  const std::vector<std::int32_t> all = random_integers(shards * documents_in_a_shard);
  auto next = all.begin();
  for (auto& shard : documents_) {
    shard.assign(next, next + documents_in_a_shard);
    next += documents_in_a_shard;
  }
}

std::uint64_t search_service::best_match(std::size_t shard, std::size_t request) const {
  const std::uint64_t query = mix(request);
  std::uint64_t best = 0;
  for (const std::int32_t document : documents_[shard]) {
    const auto number = static_cast<std::uint32_t>(document);
    best = std::max(best, mix(number ^ query) << 32U | number);
  }
  return best;
}

sampler search_service::timing(std::size_t requests,
                               std::function<std::uint64_t(search_service&)> serve_all) {
  return [service = std::make_shared<search_service>(requests), serve = std::move(serve_all)] {
    sample result = timed_per_unit(service->requests(), [&] { return serve(*service); })();
    result.metrics["p50_seconds"] = quantile(service->latencies_, 0.5);
    result.metrics["p99_seconds"] = quantile(service->latencies_, 0.99);
    return result;
  };
}

sampler serial_fan_out(settings given) {
  return search_service::timing(given.size, [](const search_service& service) {
    std::uint64_t sum = 0;
    for (std::size_t request = 0; request < service.requests(); ++request) {
      std::uint64_t best = 0;
      for (std::size_t shard = 0; shard < search_service::shards; ++shard) {
        best = std::max(best, service.best_match(shard, request));
      }
      sum += best;
    }
    return sum;
  });
}

}  // namespace bench
