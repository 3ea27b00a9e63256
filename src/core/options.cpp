#include "core/options.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <stdexcept>

#include "core/environment.hpp"
#include "diagnostics/log.hpp"
#include "platform/cpu_quota.hpp"
#include "platform/cpus.hpp"
#include "platform/scheduling.hpp"
#include "text/formatted.hpp"

namespace tine::detail {
namespace {

constexpr std::size_t smallest_stack = std::size_t{64} << 10;
constexpr std::size_t largest_stack = std::size_t{1} << 30;

struct defaults {
  const char* name;
  int max_threads;
  std::chrono::seconds keep_alive;
};

defaults defaults_for(executor_kind kind) {
  constexpr int with_spares = 4096;
  constexpr int for_blocking = 512;
  if (kind == executor_kind::blocking) {
    return {"blocking", for_blocking, std::chrono::seconds(10)};
  }
  return {kind == executor_kind::stealing ? "pool" : "fifo", with_spares, std::chrono::seconds(2)};
}

/// What `threads` may be. Only its default has a range.
quota_bounds bounds_of_threads(executor_kind kind, const executor_options& options) {
  if (options.threads || kind == executor_kind::blocking) {
    return {options.threads.value_or(0), options.threads.value_or(0)};
  }
  const int cap = options.max_threads.value_or(thread_limit);
  const int least = std::min(kind == executor_kind::fifo ? 2 : 1, cap);
  const platform::cpu_mask allowed =
      options.cpus ? platform::cpu_mask::of(*options.cpus) : platform::cpu_mask::of_process();
  return {least, std::clamp(allowed.count(), least, cap)};
}

class option_checker {
 public:
  option_checker(const std::string& executor_name, const option_sources& sources)
      : executor_name_(executor_name), sources_(sources) {}

  template <class Number>
  void require_within(const char* option, std::optional<Number> value, Number least,
                      Number most) const {
    if (value && (*value < least || *value > most)) {
      fail(
          formatted("%s is %d, but must be from %d to %d", source_of(option), *value, least, most));
    }
  }

  [[nodiscard]] std::string source_of(const char* option) const {
    const auto found = sources_.find(option);
    return found != sources_.end() ? found->second : option;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw std::invalid_argument(
        formatted("tine: executor %s: %s", in_quotes(executor_name_), cause));
  }

 private:
  const std::string& executor_name_;
  const option_sources& sources_;
};

void check_isolation(const executor_options& options, const option_checker& checker) {
  using platform::scheduling;
  checker.require_within("nice", options.nice, scheduling::least_nice, scheduling::most_nice);
  const std::chrono::nanoseconds slice = options.time_slice.value_or(std::chrono::nanoseconds());
  if (slice.count() != 0 &&
      (slice < scheduling::shortest_slice || slice > scheduling::longest_slice)) {
    checker.fail(formatted("%s is %s, but must be 0 or from 100us to 100ms",
                           checker.source_of("time_slice"), with_unit(slice)));
  }
  if (!options.cpus) {
    return;
  }
  if (options.cpus->empty()) {
    checker.fail(checker.source_of("cpus") + " is empty, but must name a CPU");
  }
  const int last = platform::configured_cpus() - 1;
  for (const int cpu : *options.cpus) {
    if (cpu < 0 || cpu > last) {
      checker.fail(formatted("%s names CPU %d, but this machine's CPUs are 0 to %d",
                             checker.source_of("cpus"), cpu, last));
    }
  }
}

void check(executor_kind kind, const executor_options& options, const option_checker& checker) {
  checker.require_within("threads", options.threads, kind == executor_kind::blocking ? 0 : 1,
                         thread_limit);
  checker.require_within("max_threads", options.max_threads, 1, thread_limit);
  checker.require_within("stack_size", options.stack_size, smallest_stack, largest_stack);
  checker.require_within<std::size_t>("queue_capacity", options.queue_capacity, 1, SIZE_MAX);
  check_isolation(options, checker);
  if (options.threads && options.max_threads && *options.threads > *options.max_threads) {
    checker.fail(formatted("%s is %d, which is more than %s, %d", checker.source_of("threads"),
                           *options.threads, checker.source_of("max_threads"),
                           *options.max_threads));
  }
  if (options.stall_after && options.stall_after->count() < 0) {
    checker.fail(formatted("%s is %s, but must not be negative", checker.source_of("stall_after"),
                           with_unit(*options.stall_after)));
  }
  if (options.keep_alive && options.keep_alive->count() <= 0) {
    checker.fail(formatted("%s is %s, but must be above 0", checker.source_of("keep_alive"),
                           with_unit(*options.keep_alive)));
  }
}

}  // namespace

void check_options(executor_kind kind, const executor_options& options,
                   const option_sources& sources) {
  check(kind, options, option_checker(options.name, sources));
}

settings resolve_options(executor_kind kind, const executor_options& options,
                         const option_sources& sources) {
  const defaults fallback = defaults_for(kind);
  settings resolved;
  resolved.name = options.name.empty() ? fallback.name : options.name;
  check(kind, options, option_checker(resolved.name, sources));

  resolved.kind = kind;
  resolved.stealing = kind == executor_kind::stealing;
  const quota_bounds threads = bounds_of_threads(kind, options);
  if (threads.least < threads.most) {
    resolved.follows_quota = threads;
  }
  resolved.min_threads =
      threads.fit(resolved.follows_quota ? platform::read_cpu_quota().cpus : std::nullopt);
  resolved.max_threads = options.max_threads.value_or(std::max(fallback.max_threads, threads.most));
  resolved.max_threads_for_untagged_calls = options.max_threads.value_or(thread_limit);
  // A blocking executor is one that always has room for another thread, and keeps few of them.
  resolved.parallelism =
      kind == executor_kind::blocking ? resolved.max_threads : resolved.min_threads;
  option_checker(resolved.name, sources)
      .require_within("min_threads", options.min_threads, 0, resolved.min_threads);
  resolved.min_threads = options.min_threads.value_or(resolved.min_threads);
  if (const auto variable = sources.find("threads"); variable != sources.end() && options.threads) {
    resolved.threads_variable = variable->second;
  }
  resolved.has_default_size = !options.threads && kind != executor_kind::blocking;
  resolved.local_order = options.local_order.value_or(local_order::newest_first);
  resolved.may_hide_forks = resolved.stealing && prepare_to_hide_forks();
  resolved.rescue_blocked = resolved.stealing && options.rescue_blocked.value_or(true);
  resolved.keep_alive = clamp_timeout(options.keep_alive.value_or(fallback.keep_alive));
  resolved.stall_after =
      options.stall_after.value_or(std::chrono::seconds(kind == executor_kind::blocking ? 60 : 10));
  // A call stands for a thread, which may well last for ever, unless it uses up one of a fixed few.
  resolved.calls_can_stall = options.stall_after || kind == executor_kind::fifo;
  resolved.stack_size = options.stack_size;
  resolved.queue_capacity = options.queue_capacity;
  resolved.when_full = options.when_full.value_or(when_full::refuse);
  resolved.block_signals = options.block_signals.value_or(false);
  resolved.cpus = options.cpus;
  resolved.nice = options.nice;
  resolved.time_slice = options.time_slice.value_or(std::chrono::nanoseconds());
  resolved.is_time_slice_asked_for = resolved.time_slice.count() > 0;
  resolved.on_thread_start = options.on_thread_start;
  resolved.on_thread_exit = options.on_thread_exit;
  resolved.sources = sources;
  return resolved;
}

settings as_simulated(settings real) {
  constexpr int simulated_cpus = 4;  // Fixed, so that a seed gives the same run on any machine.
  real.is_simulated = true;
  real.may_hide_forks = false;
  real.follows_quota.reset();
  if (real.has_default_size) {
    real.parallelism = std::min(simulated_cpus, real.max_threads);
  }
  return real;
}

void check_threads(const settings& config, int threads) {
  option_checker(config.name, {}).require_within<int>("threads", threads, 1, config.max_threads);
}

}  // namespace tine::detail
