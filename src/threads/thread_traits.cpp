#include "threads/thread_traits.hpp"

#include <atomic>
#include <memory>

#include "diagnostics/log.hpp"
#include "platform/thread_starter.hpp"

namespace tine::detail {

void set_thread_traits(const settings& config, platform::thread_traits& workers,
                       platform::thread_traits& monitor) {
  workers.stack_size = config.stack_size;
  workers.signals = config.block_signals ? platform::signal_mask::all_asynchronous()
                                         : platform::signal_mask::of_this_thread();
  monitor.signals = platform::signal_mask::all_asynchronous();
  if (config.cpus) {
    workers.cpus = monitor.cpus = platform::cpu_mask::of(*config.cpus);
  }
  workers.share.slice = config.time_slice;
  workers.share.is_slice_asked_for = config.is_time_slice_asked_for;
  workers.share.is_nice_asked_for = config.nice.has_value();
  workers.share.nice = config.nice.value_or(monitor.share.nice);
  if (workers.share.nice > monitor.share.nice) {
    workers.starter = std::make_shared<platform::thread_starter>();
  }
  workers.on_refusal = [&config, is_logged = std::make_shared<std::atomic<bool>>()](
                           const char* option, std::error_code cause) {
    if (!is_logged->exchange(true)) {
      log(severity::warning,
          "the system refused a thread of executor \"%s\" its %s, so it keeps what it inherited: "
          "%s",
          config.name, option, cause.message());
    }
  };
}

}  // namespace tine::detail
