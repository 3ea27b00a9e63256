// Every string that comes from the program goes through html::text.

#include "trace/report.hpp"

#include <algorithm>
#include <map>
#include <ostream>
#include <string>
#include <tuple>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <tine/diagnose.hpp>

#include "diagnostics/finding_order.hpp"
#include "forkjoin/span_profiler.hpp"
#include "text/formatted.hpp"
#include "trace/capture.hpp"
#include "trace/charts.hpp"
#include "trace/html.hpp"
#include "trace/report_style.hpp"

namespace tine::detail {
namespace {

constexpr std::size_t max_label_rows = 12;

std::string table_row(const char* cell, const std::vector<std::string>& contents) {
  return formatted("<tr><%s>%s\n", cell, absl::StrJoin(contents, formatted("<%s>", cell)));
}

std::string html_table(const std::vector<std::string>& headings, const std::string& rows) {
  return "<table>" + table_row("th", headings) + rows + "</table>";
}

std::string card(const std::string& title, const std::string& aside, const std::string& body,
                 const char* style = "") {
  return formatted("<div class=\"card %s\"><h3>%s <small>%s</small></h3>%s</div>\n", style,
                   html::text(title), aside, body);
}

std::string legend_key(const char* style, const std::string& meaning) {
  return formatted(R"(<span class="key %s">%s</span> )", style, meaning);
}

/// Nothing, if it has no body.
std::string section(const char* title, const std::string& note, const std::string& body) {
  return body.empty() ? ""
                      : formatted("<h2>%s</h2><p class=\"note\">%s</p>\n%s", title, note, body);
}

std::string findings_section(const capture& captured) {
  std::vector<finding> all;
  for (const auto& [id, executor] : captured.executors) {
    for (finding& found : diagnose(executor.before, executor.after)) {
      insert_by_severity(all, std::move(found));
    }
  }
  std::string cards;
  for (const finding& each : all) {
    std::string title = replace_all(std::string(to_string(each.kind)), "_", " ");
    title.front() = absl::ascii_toupper(static_cast<unsigned char>(title.front()));
    cards += card(title, html::text(each.executor),
                  formatted("<p>%s</p><p><b>What to change:</b> %s</p>", html::text(each.summary),
                            html::text(each.remedy)),
                  "finding");
  }
  if (all.empty()) {
    cards = card("No findings", "",
                 "<p>Over the recording as a whole, no executor showed overload, blocked workers, "
                 "tasks or forks too fine, tasks too coarse, contention among thieves, or unfair "
                 "waits.</p><p class=\"note\">"
                 "A short slow spell is averaged away: put a tine::recording around it.</p>",
                 "healthy");
  }
  return section("Findings", all.size() > 1 ? "Worst first." : "", cards);
}

/// The timeline cannot tell computing from unannounced sleep, so this gives the totals.
std::string time_shares(const executor_capture& executor) {
  const auto spent = [&executor](std::chrono::nanoseconds thread_times::*state) {
    return executor.after.time.*state - executor.before.time.*state;
  };
  const elapsed asleep = spent(&thread_times::asleep);
  const elapsed guests = executor.after.guest_time - executor.before.guest_time;
  std::string bar;
  std::string keys;
  for (const auto& [style, meaning, time] :
       {std::tuple{"task", "computing or waiting for a CPU",
                   spent(&thread_times::busy) + guests - asleep},
        {"asleep", "asleep in tasks", asleep},
        {"blocked", "blocked", spent(&thread_times::blocked)},
        {"searching", "searching", spent(&thread_times::searching)}}) {
    if (time.count() > 0) {
      bar += formatted(R"(<i class="%s" style="flex:%d"></i>)", style,
                       time / std::chrono::microseconds(1));
      keys += legend_key(style, formatted("%s %s", html::duration(time), meaning));
    }
  }
  return bar.empty()
             ? ""
             : formatted(R"(<div class="shares">%s</div><p class="note">%s</p>)", bar, keys);
}

std::string timelines_section(const capture& captured) {
  std::string cards;
  for (const auto& [id, executor] : captured.executors) {
    const executor_stats& after = executor.after;
    std::string aside =
        formatted("tasks completed: %s · steals: %s · peak threads: %d",
                  html::count(after.completed - executor.before.completed),
                  html::count(after.steals - executor.before.steals), after.peak_threads);
    if (executor.lanes.size() > charts::max_rows) {
      aside += formatted(" · the busiest %d of %d workers are shown", charts::max_rows,
                         executor.lanes.size());
    }
    cards += card(after.name, aside,
                  charts::worker_timeline(executor, captured.length) + time_shares(executor));
  }
  return section("Workers",
                 legend_key("task", "in a task") + legend_key("blocked", "blocked") +
                     legend_key("steal", "steal") + legend_key("rescue", "found asleep in a task") +
                     "Height is the share of each moment; the percentage is time in tasks. The bar "
                     "sums the threads' time.",
                 cards);
}

std::string depths_section(const capture& captured) {
  std::string cards;
  for (const auto& [id, executor] : captured.executors) {
    cards += card(executor.after.name, "", charts::queue_depth(executor.depth, captured.length));
  }
  return section("Queue depth", "Tasks waiting to start, as sampled. Forks are not counted.",
                 cards);
}

std::string histogram_panel(const char* title, const duration_histogram& before,
                            duration_histogram since) {
  since -= before;
  if (since.count() == 0) {
    return formatted("<div><p>%s <small>none was timed</small></p></div>", title);
  }
  return formatted(
      "<div><p>%s <small>half within %s · 99%% within %s</small></p>"
      "%s</div>",
      title, html::duration(since.quantile(0.5)), html::duration(since.quantile(0.99)),
      charts::histogram(since));
}

std::string histograms_section(const capture& captured) {
  std::string cards;
  for (const auto& [id, executor] : captured.executors) {
    const executor_stats& before = executor.before;
    const executor_stats& after = executor.after;
    cards +=
        card(after.name, "",
             "<div class=\"pair\">" +
                 histogram_panel("Task duration", before.task_duration, after.task_duration) +
                 histogram_panel("Queue delay", before.queue_delay, after.queue_delay) + "</div>");
  }
  return section("Histograms", "From stats(), which times a sample of the tasks.", cards);
}

/// Nothing, if no task had a label.
std::string labels_card(const executor_capture& executor) {
  std::map<std::string, label_total> by_label;
  label_total others;
  for (const auto& [number, worker] : executor.lanes) {
    for (const auto& [label, total] : worker.labels) {
      by_label[label].absorb(total);
    }
    others.absorb(worker.further_labels);
  }
  if (by_label.size() == by_label.count("")) {
    return {};
  }
  std::vector<std::pair<std::string, label_total>> ranked(by_label.begin(), by_label.end());
  std::sort(ranked.begin(), ranked.end(),
            [](const auto& one, const auto& other) { return one.second.time > other.second.time; });
  for (; ranked.size() > max_label_rows; ranked.pop_back()) {
    others.absorb(ranked.back().second);
  }
  std::string rows;
  const auto add_row = [&rows](const std::string& name, const label_total& total) {
    rows +=
        table_row("td", {name, html::count(total.tasks), html::duration(total.time),
                         html::duration(total.time / total.tasks), html::duration(total.longest)});
  };
  for (const auto& [label, total] : ranked) {
    add_row(label.empty() ? "<i>no label</i>" : "<bdi>" + html::text(label) + "</bdi>", total);
  }
  if (others.tasks > 0) {
    add_row("<i>all others</i>", others);
  }
  return card(executor.after.name, "",
              html_table({"Label", "Tasks", "Total", "Mean", "Longest"}, rows), "labels");
}

std::string labels_section(const capture& captured) {
  std::string cards;
  for (const auto& [id, executor] : captured.executors) {
    cards += labels_card(executor);
  }
  return section("Labels", "From the start of a task to its end, blocking included.", cards);
}

/// Up to how many cores the lower bound keeps at least three quarters of each one busy.
std::string verdict_on(const parallelism_profile& measured) {
  constexpr double well_used = 0.75;
  int cores = 1;
  while (cores < profiled_cores && measured.min_speedup(cores + 1) >= well_used * (cores + 1)) {
    ++cores;
  }
  const std::string ceiling = formatted(
      "No number of cores makes it more than %.1f times as fast as one.", measured.parallelism());
  if (cores == 1) {
    return "<b>Little.</b> " + ceiling + " Fork more of the work on its longest chain.";
  }
  return formatted("<b>Yes:</b> it has the parallelism to keep %d%s cores at least 75%% busy. %s",
                   cores, cores == profiled_cores ? " or more" : "", ceiling);
}

std::string profiles_section(const capture& captured) {
  std::string cards;
  for (const auto& [name, measured] : captured.profiles) {
    std::string rows;
    for (int cores = 2; cores <= profiled_cores; cores *= 2) {
      rows +=
          table_row("td", {std::to_string(cores), formatted("%.1f×", measured.min_speedup(cores)),
                           formatted("%.1f×", measured.max_speedup(cores))});
    }
    cards += card(name,
                  formatted("work: %s · span: %s · forks: %s", html::duration(measured.work),
                            html::duration(measured.span), html::count(measured.forks)),
                  formatted(R"(<p>%s</p><div class="pair">%s%s</div>)", verdict_on(measured),
                            charts::speedup_bounds(measured),
                            html_table({"Cores", "Lower bound", "Upper bound"}, rows)));
  }
  return section("Will more cores help?",
                 legend_key("most", "upper bound") + legend_key("least", "lower bound") +
                     legend_key("ideal", "perfect speed-up") +
                     "The lower bound assumes that steals are free and that memory keeps up.",
                 cards);
}

std::string omissions_section(const capture& captured) {
  std::string lines;
  const auto mention = [&lines](std::uint64_t dropped, const std::string& what) {
    if (dropped > 0) {
      lines += formatted("<p>%s %s</p>", html::count(dropped), what);
    }
  };
  mention(captured.trace.dropped_events,
          formatted("events are missing from the trace, which holds %s.",
                    html::count(captured.trace.events)));
  mention(captured.dropped_executors,
          formatted("executors came after the first %d.", capture::max_executors));
  mention(captured.events_without_lane,
          formatted("events are missing from this page too: it follows %d executors and %s "
                    "workers.",
                    capture::max_executors, html::count(capture::max_lanes)));
  mention(captured.dropped_profiles,
          formatted("profiles came after the first %d.", capture::max_profiles));
  return section("What was dropped", "", lines.empty() ? "<p>Nothing.</p>" : lines);
}

}  // namespace

void write_report(std::ostream& out, const capture& captured) {
  out << R"(<!doctype html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>tine report</title><style>)"
      << report_style << "</style><body><h1>tine report</h1>"
      << formatted("<p class=\"note\">%s recorded · %d executor%s at work</p>\n",
                   html::duration(captured.length), captured.executors.size(),
                   captured.executors.size() == 1 ? "" : "s")
      << findings_section(captured) << timelines_section(captured) << depths_section(captured)
      << histograms_section(captured) << labels_section(captured) << profiles_section(captured)
      << omissions_section(captured) << "\n</body></html>\n";
}

}  // namespace tine::detail
