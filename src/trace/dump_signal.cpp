#include "trace/dump_signal.hpp"

#include <atomic>
#include <exception>
#include <optional>
#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <tine/dump.hpp>

#include "core/environment.hpp"
#include "core/signal_names.hpp"
#include "diagnostics/log.hpp"
#include "platform/process.hpp"
#include "platform/signal_thread.hpp"

namespace tine::detail {
namespace {

void log_dump() noexcept try {
  const std::string dump = dump_tasks();
  log(severity::warning, "%s", absl::StripTrailingAsciiWhitespace(absl::string_view(dump)));
} catch (const std::bad_alloc&) {
  log(severity::warning, "there is no memory for a dump of the tasks");
}

}  // namespace

void watch_dump_signal() noexcept try {
  static constinit std::atomic<int> watched_generation{-1};  // It carries nothing but itself.
  if (watched_generation == process_generation ||
      watched_generation.exchange(process_generation) == process_generation) {
    return;
  }
  const std::optional<int> signal = read_dump_signal();
  if (signal && platform::idle_threads_may_stay &&
      !platform::start_signal_thread(*signal, log_dump)) {
    log(severity::warning, "TINE_DUMP_SIGNAL is ignored: the program has its own handler for %s",
        name_of_signal(*signal));
  }
} catch (const std::exception& error) {
  log(severity::warning, "TINE_DUMP_SIGNAL is ignored: %s",
      absl::StripPrefix(error.what(), "tine: "));
}

}  // namespace tine::detail
