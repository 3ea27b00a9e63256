#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "checker/execution.hpp"
#include "checker/model.hpp"
#include "checker/schedule.hpp"

namespace tine::model {

struct finding {
  std::string message;
  std::string schedule_text;
};

/// Runs one scenario under many schedules, until one fails.
class search {
 public:
  search(execution& runner, const scenario& searched) : runner_(runner), scenario_(searched) {}

  /// Tries every schedule with at most this many departures from the default one.
  std::optional<finding> try_plans(int departures);
  std::optional<finding> try_seeds(std::uint64_t first, std::uint64_t count);
  std::optional<finding> try_schedule(schedule& choices, bool is_traced = false);

  [[nodiscard]] std::uint64_t executions() const noexcept { return executions_; }

 private:
  using plan = std::vector<planned_schedule::departure>;

  std::optional<finding> try_extensions(plan& so_far, int departures_left);

  execution& runner_;
  const scenario& scenario_;
  std::uint64_t executions_ = 0;
};

}  // namespace tine::model
