// Searches the scenarios for a schedule that fails. docs/verification.md describes it.

#include <array>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <absl/flags/flag.h>
#include <absl/flags/parse.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "checker/search.hpp"

// NOLINTBEGIN(readability-identifier-naming)
ABSL_FLAG(std::string, only, "", "run the scenarios whose names start with this");
ABSL_FLAG(int, deeper, 0, "how many departures to add to each scenario's own bound");
ABSL_FLAG(std::uint64_t, seeds, 300, "how many random schedules to try on each scenario");
ABSL_FLAG(std::uint64_t, first_seed, 0, "the seed of the first of those");
ABSL_FLAG(bool, fail_fast, false, "stop at the first scenario that fails");
ABSL_FLAG(std::string, replay, "", "run just this schedule, and print each step");
// NOLINTEND(readability-identifier-naming)

namespace tine::model {
namespace {

std::vector<scenario>& all_scenarios() {
  static std::vector<scenario> all;  // The code under test fills it before this program's statics.
  return all;
}

/// Makes a crash in the code under test a failure like any other, which names its schedule.
void catch_crashes() {
  std::set_terminate([] {
    if (execution* run = execution::active()) {
      run->fail("crash: std::terminate was called");
    }
    std::abort();
  });
  static std::array<std::byte, std::size_t{256} << 10> spare_stack;
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_flags = 0, .ss_size = spare_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_flags = SA_ONSTACK;
  action.sa_handler = [](int number) {
    if (execution* run = execution::active()) {
      run->fail(absl::StrCat("crash: signal ", number));
    }
    static_cast<void>(std::signal(number, SIG_DFL));
    static_cast<void>(std::raise(number));
  };
  for (const int number : {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP}) {
    sigaction(number, &action, nullptr);
  }
}

void print_failure(const scenario& failed, const finding& found) {
  absl::PrintF("FAILED %s: %s\n  replay with --only=%s --replay=%s\n", std::string(failed.name),
               found.message, std::string(failed.name), found.schedule_text);
}

/// A scenario with a fault in it shows that the checker finds that kind, and can replay it.
bool finds_expected_failure(execution& runner, const scenario& faulty) {
  search searcher(runner, faulty);
  for (const std::optional<finding>& found :
       {searcher.try_plans(faulty.departures), searcher.try_seeds(0, 1000)}) {
    const std::optional<finding> again =
        found ? searcher.try_schedule(*parse_schedule(found->schedule_text)) : std::nullopt;
    if (!again || again->message != found->message ||
        found->message.find(faulty.expected_failure) == std::string::npos) {
      absl::PrintF("FAILED %s: its fault was not found and replayed; found: %s\n",
                   std::string(faulty.name), found ? found->message : "nothing");
      return false;
    }
  }
  absl::PrintF("ok     %s: its fault was found and replayed\n", std::string(faulty.name));
  return true;
}

bool passes(execution& runner, const scenario& checked) {
  search searcher(runner, checked);
  const int departures = checked.departures + absl::GetFlag(FLAGS_deeper);
  const std::uint64_t seeds = checked.weight * absl::GetFlag(FLAGS_seeds);
  std::optional<finding> found;
  std::string summary;
  if (const std::string replayed = absl::GetFlag(FLAGS_replay); !replayed.empty()) {
    found = searcher.try_schedule(*parse_schedule(replayed), true);
    summary = replayed;
  } else if (!checked.expected_failure.empty()) {
    return finds_expected_failure(runner, checked);
  } else {
    found = searcher.try_plans(departures);
    summary = absl::StrFormat("%d schedules to depth %d, and %d random ones", searcher.executions(),
                              departures, seeds);
    if (!found) {
      found = searcher.try_seeds(absl::GetFlag(FLAGS_first_seed), seeds);
    }
  }
  if (found) {
    print_failure(checked, *found);
  } else {
    absl::PrintF("ok     %s: %s\n", std::string(checked.name), summary);
  }
  return !found;
}

bool all_pass() {
  std::vector<scenario> chosen = all_scenarios();
  const std::string prefix = absl::GetFlag(FLAGS_only);
  std::erase_if(chosen, [&](const scenario& each) {
    return !each.name.starts_with(prefix) || each.is_wide != (max_threads > 64);
  });
  if (chosen.empty()) {
    throw std::invalid_argument("no scenario's name starts with \"" + prefix + "\"");
  }
  const subject_image image(chosen.front().body);
  execution runner(image);
  catch_crashes();
  bool has_passed = true;
  for (const scenario& each : chosen) {
    has_passed = passes(runner, each) && has_passed;
    static_cast<void>(std::fflush(stdout));
    if (!has_passed && absl::GetFlag(FLAGS_fail_fast)) {
      break;
    }
  }
  return has_passed;
}

}  // namespace

bool add_scenario(const scenario& added) {
  all_scenarios().push_back(added);
  return true;
}

}  // namespace tine::model

int main(int argc, char** argv) try {
  if (const std::vector<char*> rest = absl::ParseCommandLine(argc, argv); rest.size() > 1) {
    throw std::invalid_argument(absl::StrCat("unexpected argument \"", rest[1], "\""));
  }
  // The destructors of the code under test must not run outside an execution.
  std::_Exit(tine::model::all_pass() ? 0 : 1);
} catch (const std::exception& error) {
  absl::FPrintF(stderr, "model_check: %s\n", error.what());
  std::_Exit(2);
}
