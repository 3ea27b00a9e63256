#include <stdexcept>
#include <string>
#include <utility>

#include <tine/registry.hpp>

#include "diagnostics/log.hpp"
#include "registry/directory.hpp"
#include "registry/stopping.hpp"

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
  return detail::shut_registry_down(timeout);
}

std::size_t executor_registry::drain_within(std::chrono::nanoseconds timeout) {
  return detail::drain_registry(timeout);
}

void detail::throw_bad_tag(std::string_view text, const char* cause) {
  throw std::invalid_argument("tine: " + in_quotes(text) + " is not a tag: " + cause);
}

}  // namespace tine

// NOLINTEND(readability-convert-member-functions-to-static)
