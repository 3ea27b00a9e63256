// Measures how often tine::diagnose is right, and how much each remedy helps.

#include <algorithm>
#include <exception>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

#include <absl/flags/flag.h>
#include <absl/flags/parse.h>
#include <absl/strings/match.h>
#include <absl/strings/str_format.h>

#include "diagnosis/workload.hpp"
#include "stats/recording.hpp"

ABSL_FLAG(unsigned, rounds, 5, "runs of each workload, from 1");
ABSL_FLAG(std::string, record, "", "a file for the known workloads' snapshots, as tests read them");
ABSL_FLAG(std::string, only, "", "run only the workloads whose names contain this");

namespace bench {
namespace {

struct outcome {
  tine::test::recorded_run snapshots;
  std::string first_finding;
  double seconds = 0;  ///< The whole run, or else the 99th percentile of its waits.
};

std::string fault_of(const workload& chosen) {
  return std::string(chosen.fault ? to_string(*chosen.fault) : "none");
}

std::shared_ptr<tine::executor> make_executor(tine::executor_kind kind,
                                              tine::executor_options options) {
  switch (kind) {
    case tine::executor_kind::stealing:
      return std::make_shared<tine::work_stealing_pool>(options);
    case tine::executor_kind::fifo:
      return std::make_shared<tine::fifo_executor>(options);
    case tine::executor_kind::blocking:
      break;
  }
  options.max_threads = options.max_threads.value_or(*options.threads);
  return std::make_shared<tine::blocking_executor>(options);
}

outcome run_once(const workload& chosen, bool is_remedied) {
  tine::executor& compute = tine::registry().get(tine::compute);
  tine::executor_options options;
  options.threads = compute.stats().parallelism;
  if (chosen.configure != nullptr) {
    chosen.configure(options, is_remedied);
  }
  const std::shared_ptr<tine::executor> own = make_executor(chosen.kind, options);
  const size_t items = chosen.items_per_thread * static_cast<size_t>(*options.threads);
  trial run{chosen.configure != nullptr ? *own : compute, is_remedied,
            std::vector<std::uint8_t>(items)};

  const tine::executor_stats before = run.pool.stats();
  chosen.run(run);
  run.pool.wait_idle();
  const tine::executor_stats after = run.last_snapshot.value_or(run.pool.stats());

  if (!std::ranges::all_of(run.done, [](std::uint8_t times) { return times == 1; })) {
    throw std::runtime_error(std::string(chosen.name) + " did not do each item once");
  }
  std::ranges::sort(run.waits);
  const std::chrono::duration<double> cost =
      run.waits.empty() ? after.taken_at - before.taken_at : run.waits[items * 99 / 100];
  const std::vector<tine::finding> findings = tine::diagnose(before, after);
  return {{chosen.name, fault_of(chosen), before, after},
          std::string(findings.empty() ? "none" : to_string(findings.front().kind)),
          cost.count()};
}

struct score {
  unsigned faulty_runs = 0;
  unsigned named_first = 0;
  unsigned healthy_runs = 0;
  unsigned alarms = 0;
};

/// Prints the workload's row.
void report(const workload& chosen, unsigned rounds, std::ostream& record, score& total) {
  std::map<std::string, unsigned> findings;
  std::vector<double> gains;
  int peak_threads = 0;
  for (unsigned round = 0; round < rounds; ++round) {
    const outcome seen = run_once(chosen, false);
    ++findings[seen.first_finding];
    peak_threads = std::max(peak_threads, seen.snapshots.after.peak_threads);
    write(record, seen.snapshots);
    if (chosen.fault) {
      gains.push_back(seen.seconds / run_once(chosen, true).seconds);
    }
  }
  const std::string fault = fault_of(chosen);
  const unsigned right = findings[fault];
  (chosen.fault ? total.faulty_runs : total.healthy_runs) += rounds;
  chosen.fault ? total.named_first += right : total.alarms += rounds - right;

  absl::PrintF("| `%s` | `%s` | %d/%d", chosen.name, fault, right, rounds);
  findings.erase(fault);
  for (const auto& [wrong, times] : findings) {
    absl::PrintF(", %d `%s`", times, wrong);
  }
  std::ranges::sort(gains);
  absl::PrintF(" | %s | %s | %s |\n",
               chosen.configure != nullptr ? std::to_string(peak_threads) : "", chosen.remedy,
               gains.empty() ? ""
                             : absl::StrFormat("%.1f× (%.1f to %.1f)", gains[rounds / 2],
                                               gains.front(), gains.back()));
}

/// Returns how many workloads it ran.
std::size_t report_set(const char* title, std::vector<workload> workloads, std::ostream& record) {
  std::erase_if(workloads, [only = absl::GetFlag(FLAGS_only)](const workload& each) {
    return !absl::StrContains(each.name, only);
  });
  if (workloads.empty()) {
    return 0;
  }
  absl::PrintF(
      "%s\n\n| Workload | Fault | Right | Peak threads | Remedy | Gain |\n"
      "|---|---|---|---|---|---|\n",
      title);
  score total;
  for (const workload& chosen : workloads) {
    report(chosen, absl::GetFlag(FLAGS_rounds), record, total);
  }
  absl::PrintF("\nThe first finding was right in %d of %d runs (target: 95%%).\n",
               total.named_first, total.faulty_runs);
  absl::PrintF("Healthy runs raised %d alarms in %d (target: none).\n\n", total.alarms,
               total.healthy_runs);
  return workloads.size();
}

void run_all() {
  if (absl::GetFlag(FLAGS_rounds) == 0) {
    throw std::invalid_argument("--rounds must be at least 1");
  }
  if (tine::registry().get(tine::compute).stats().parallelism < 2) {
    throw std::runtime_error("stealing and idle workers need at least 2 CPUs");
  }
  const std::string record_path = absl::GetFlag(FLAGS_record);
  std::ofstream record;
  if (!record_path.empty() && (record.open(record_path), !record)) {
    throw std::runtime_error("cannot write " + record_path);
  }
  std::vector<workload> known = faulty_workloads();
  for (const auto more : {healthy_workloads, fork_workloads, load_workloads}) {
    std::ranges::copy(more(), std::back_inserter(known));
  }
  const std::size_t workloads =
      report_set("Known workloads, which the rules were adjusted on", known, record);
  record.close();
  if (workloads + report_set("Held-out workloads", held_out_workloads(), record) == 0) {
    throw std::invalid_argument("no workload's name contains \"" + absl::GetFlag(FLAGS_only) + '"');
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  if (const auto extra = absl::ParseCommandLine(argc, argv); extra.size() > 1) {
    throw std::invalid_argument(absl::StrFormat("\"%s\" is not a flag", extra[1]));
  }
  bench::run_all();
} catch (const std::exception& error) {
  std::cerr << "diagnosis: " << error.what() << '\n';
  return 1;
}
