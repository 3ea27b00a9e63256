#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include <tine/detail/timeout.hpp>

namespace tine::detail {

/// Estimates how many forks a worker has hidden, since counting each would slow it by a tenth. They
/// are taken to come at the pace of those that it showed just before.
class hidden_fork_estimate {
 public:
  void begin_hiding(clock::time_point now, clock::duration time_per_fork) noexcept {
    hiding_since_ = now;
    time_per_fork_ = std::max(time_per_fork, clock::duration(1));
  }

  void end_hiding(clock::time_point now) noexcept {
    earlier_ = read(now);
    hiding_since_.reset();
  }

  [[nodiscard]] std::uint64_t read(clock::time_point now) const noexcept {
    return earlier_ + (hiding_since_
                           ? static_cast<std::uint64_t>((now - *hiding_since_) / time_per_fork_)
                           : 0);
  }

 private:
  std::uint64_t earlier_ = 0;
  std::optional<clock::time_point> hiding_since_;
  clock::duration time_per_fork_{1};
};

}  // namespace tine::detail
