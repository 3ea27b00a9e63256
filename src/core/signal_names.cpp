#include "core/signal_names.hpp"

#include <algorithm>
#include <array>
#include <csignal>

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include "text/formatted.hpp"

namespace tine::detail {
namespace {

struct standard_signal {
  const char* name;
  int number;
};

// sigabbrev_np() has these, but only from glibc 2.32.
constexpr auto standard_signals = std::to_array<standard_signal>(
    {{"HUP", SIGHUP},   {"INT", SIGINT},       {"QUIT", SIGQUIT}, {"ILL", SIGILL},
     {"TRAP", SIGTRAP}, {"ABRT", SIGABRT},     {"BUS", SIGBUS},   {"FPE", SIGFPE},
     {"KILL", SIGKILL}, {"USR1", SIGUSR1},     {"SEGV", SIGSEGV}, {"USR2", SIGUSR2},
     {"PIPE", SIGPIPE}, {"ALRM", SIGALRM},     {"TERM", SIGTERM}, {"CHLD", SIGCHLD},
     {"CONT", SIGCONT}, {"STOP", SIGSTOP},     {"TSTP", SIGTSTP}, {"TTIN", SIGTTIN},
     {"TTOU", SIGTTOU}, {"URG", SIGURG},       {"XCPU", SIGXCPU}, {"XFSZ", SIGXFSZ},
     {"PROF", SIGPROF}, {"VTALRM", SIGVTALRM}, {"IO", SIGIO},     {"WINCH", SIGWINCH},
     {"PWR", SIGPWR},   {"SYS", SIGSYS}});

/// `offset` is empty, or such as "+3" or "-1".
std::optional<int> real_time_signal(int base, absl::string_view offset) {
  int steps = 0;
  const bool has_sign = absl::StartsWith(offset, "+") || absl::StartsWith(offset, "-");
  if (!offset.empty() && !(has_sign && absl::SimpleAtoi(offset, &steps))) {
    return std::nullopt;
  }
  const bool exists = steps >= SIGRTMIN - base && steps <= SIGRTMAX - base;
  return exists ? std::optional(base + steps) : std::nullopt;
}

}  // namespace

std::optional<int> signal_named(std::string_view text) {
  absl::string_view name(text.data(), text.size());
  if (int number = 0; absl::SimpleAtoi(name, &number)) {
    const bool exists = (number >= SIGRTMIN && number <= SIGRTMAX) ||
                        std::ranges::count(standard_signals, number, &standard_signal::number) > 0;
    return exists ? std::optional(number) : std::nullopt;
  }
  absl::ConsumePrefix(&name, "sig");
  if (absl::ConsumePrefix(&name, "rtmin")) {
    return real_time_signal(SIGRTMIN, name);
  }
  if (absl::ConsumePrefix(&name, "rtmax")) {
    return real_time_signal(SIGRTMAX, name);
  }
  for (const standard_signal& known : standard_signals) {
    if (absl::EqualsIgnoreCase(name, known.name)) {
      return known.number;
    }
  }
  return std::nullopt;
}

std::string name_of_signal(int signal) {
  const auto* known = std::ranges::find(standard_signals, signal, &standard_signal::number);
  return known != standard_signals.end() ? formatted("SIG%s", known->name)
                                         : formatted("SIGRTMIN+%d", signal - SIGRTMIN);
}

bool can_go_on_after(int signal) noexcept {
  constexpr std::array fatal{SIGKILL, SIGSTOP, SIGSEGV, SIGBUS, SIGFPE,
                             SIGILL,  SIGTRAP, SIGSYS,  SIGABRT};
  return std::ranges::find(fatal, signal) == fatal.end();
}

}  // namespace tine::detail
