#include "checker/search.hpp"

#include <utility>

namespace tine::model {

std::optional<finding> search::try_plans(int departures) {
  plan none;
  return try_extensions(none, departures);
}

std::optional<finding> search::try_extensions(plan& so_far, int departures_left) {
  planned_schedule choices(so_far);
  std::optional<finding> found = try_schedule(choices);
  if (departures_left <= 0) {
    return found;
  }
  const std::vector<std::uint8_t>& counts = choices.option_counts();
  for (std::size_t choice = so_far.empty() ? 0 : so_far.back().choice + 1;
       !found && choice < counts.size(); ++choice) {
    for (std::size_t option = 1; !found && option < counts[choice]; ++option) {
      so_far.push_back({choice, option});
      found = try_extensions(so_far, departures_left - 1);
      so_far.pop_back();
    }
  }
  return found;
}

std::optional<finding> search::try_seeds(std::uint64_t first, std::uint64_t count) {
  std::optional<finding> found;
  for (std::uint64_t index = 0; !found && index < count; ++index) {
    random_schedule choices(first + index);
    found = try_schedule(choices);
  }
  return found;
}

std::optional<finding> search::try_schedule(schedule& choices, bool is_traced) {
  ++executions_;
  std::optional<std::string> failure = runner_.run(scenario_.body, choices, is_traced);
  return failure ? std::optional(finding{std::move(*failure), choices.text()}) : std::nullopt;
}

}  // namespace tine::model
