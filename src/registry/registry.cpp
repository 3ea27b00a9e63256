#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

#include <tine/managed_block.hpp>
#include <tine/registry.hpp>

#include "diagnostics/log.hpp"
#include "futures/self_waits.hpp"
#include "registry/directory.hpp"
#include "registry/process_life.hpp"
#include "scheduler/executor_access.hpp"
#include "scheduler/keep_alive_guard.hpp"

// The registry has no state of its own, so it works before and after static initialisation.
// NOLINTBEGIN(readability-convert-member-functions-to-static)

namespace tine {

using detail::directory;

executor_registry& registry() {
  static constinit executor_registry instance;
  return instance;
}

executor& executor_registry::get(const tag& name) {
  executor* ready = name.built_in_ < detail::built_in_tags.size()
                        ? directory::find_built_in(name.built_in_)
                        : directory::find_added(name);
  return TINE_LIKELY(ready != nullptr) ? *ready : directory::instance().get(name);
}

void executor_registry::configure_from(const tag& name, const detail::options_view& options) {
  directory::instance().configure(name, options.copy());
}

void executor_registry::add(const tag& name, const std::shared_ptr<executor>& added) {
  directory::instance().add(name, added);
}

void executor_registry::read_tags(const detail::receiver<tag>& receive) const {
  for (const tag& name : directory::instance().tags()) {
    receive(name);
  }
}

void executor_registry::shutdown() { shutdown_within(detail::longest_timeout); }

std::size_t executor_registry::shutdown_within(std::chrono::nanoseconds timeout) {
  directory& all = directory::instance();
  const auto waits_for_this_thread = [](const detail::scheduler* scheduler) {
    return scheduler == detail::this_threads_scheduler || detail::is_in_task_of(scheduler->id);
  };
  if (std::ranges::any_of(all.schedulers(), waits_for_this_thread) ||
      detail::keep_alive_guard::is_on_a_registered_executor()) {
    detail::throw_waiting_for_itself("registry().shutdown");
  }
  const detail::clock::time_point deadline = detail::clock::now() + timeout;
  const detail::blocking_scope blocked;
  all.advance_to(detail::phase::draining);
  const std::uint64_t left = detail::drain_registry(detail::task_filter::all, timeout);
  if (left == 0) {
    all.advance_to(detail::phase::closed);
    for (detail::scheduler* scheduler : all.schedulers()) {
      scheduler->threads.lifecycle.await_termination(deadline);
    }
    detail::flush_log();
  }
  return left;
}

void detail::throw_bad_tag(std::string_view text, const char* cause) {
  throw std::invalid_argument("tine: " + in_quotes(text) + " is not a tag: " + cause);
}

}  // namespace tine

// NOLINTEND(readability-convert-member-functions-to-static)
