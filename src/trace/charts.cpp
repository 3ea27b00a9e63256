#include "trace/charts.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "forkjoin/span_profiler.hpp"
#include "text/formatted.hpp"
#include "trace/html.hpp"

namespace tine::detail::charts {
namespace {

/// A plot with margins for its axes. Coordinates start at the plot's top left corner.
class canvas {
 public:
  canvas(double plot_width, double plot_height) : width(plot_width), height(plot_height) {}

  void path(const char* style, const std::string& steps) {
    body_ += formatted(R"(<path class="%s" d="%s"/>)", style, steps);
  }

  void box(const char* style, double x, double y, double wide, double high,
           const std::string& tip) {
    body_ += formatted(R"(<rect class="%s" x="%.1f" y="%.1f" width="%.1f" height="%.1f">)"
                       "<title>%s</title></rect>",
                       style, x, y, wide, high, tip);
  }

  void caption(const char* style, double x, double y, const std::string& words) {
    body_ += formatted(R"(<text class="%s" x="%.1f" y="%.1f">%s</text>)", style, x, y, words);
  }

  void x_tick(double x, const std::string& words) {
    path("grid", formatted("M%.1f 0V%.1f", x, height + 4));
    caption("middle", x, height + 16, words);
  }

  void y_tick(double y, const std::string& words) {
    path("grid", formatted("M-4 %.1fH%.1f", y, width));
    caption("end", -8, y, words);
  }

  [[nodiscard]] std::string finish(const char* description) const {
    return formatted(R"(<svg role="img" aria-label="%s" viewBox="-70 -10 %.0f %.0f">%s</svg>)",
                     description, width + 120, height + 36, body_);
  }

  const double width;
  const double height;

 private:
  std::string body_;
};

constexpr double full_width = 920;
constexpr double half_width = 390;

double ratio(elapsed part, elapsed whole) {
  return std::chrono::duration<double>(part) / std::max(whole, elapsed(1));
}

void draw_time_axis(canvas& chart, elapsed length) {
  const elapsed step(std::llround(html::round_step(static_cast<double>(length.count()) / 10)));
  for (elapsed time{}; time <= length; time += step) {
    chart.x_tick(chart.width * ratio(time, length), time.count() == 0 ? "0" : html::duration(time));
  }
}

/// Draws an axis for counts from 0 to at least `highest`, and returns the height of 1.
double draw_count_axis(canvas& chart, std::uint64_t highest) {
  const auto step = static_cast<std::uint64_t>(html::round_step(static_cast<double>(highest) / 3));
  const std::uint64_t top = std::max((highest + step - 1) / step * step, step);
  const double unit = chart.height / static_cast<double>(top);
  for (std::uint64_t value = 0; value <= top; value += step) {
    chart.y_tick(chart.height - static_cast<double>(value) * unit, html::count(value));
  }
  return unit;
}

/// The outline of a bar for each slice, standing on `base`. `height_of` is given the slice and
/// how much of it the recording covers.
template <class Slice, class Height>
std::string skyline(const timeline<Slice>& series, elapsed length, double base, Height height_of) {
  std::string steps = formatted("M0 %.0f", base);
  long drawn = 0;
  elapsed time{};
  for (auto slice = series.slices().begin(); time < length; ++slice, time += series.width()) {
    // Rounded up, so that a short task still shows.
    const long high =
        std::lround(std::ceil(height_of(*slice, std::min(series.width(), length - time))));
    if (std::exchange(drawn, high) != high) {
      steps += formatted("H%.1fV%d", full_width * ratio(time, length), std::lround(base) - high);
    }
  }
  return steps + formatted("H%.0fV%.0fZ", full_width, base);
}

/// A `shape` at each slice in which `happenings` is not 0.
std::string marks(const lane& worker, elapsed length, double y,
                  std::uint32_t activity_slice::*happenings, const char* shape) {
  std::string steps;
  elapsed time{};
  for (const activity_slice& slice : worker.activity.slices()) {
    if (slice.*happenings > 0) {
      steps += formatted("M%.1f %.0f%s", full_width * ratio(time, length), y, shape);
    }
    time += worker.activity.width();
  }
  return steps;
}

struct worker_row {
  int number;
  const lane* worker;
  activity_slice total;
};

std::vector<worker_row> busiest_rows(const executor_capture& executor) {
  std::vector<worker_row> rows;
  for (const auto& [number, worker] : executor.lanes) {
    rows.push_back({number, &worker, {}});
    for (const activity_slice& slice : worker.activity.slices()) {
      rows.back().total.absorb(slice);
    }
  }
  std::sort(rows.begin(), rows.end(), [](const worker_row& one, const worker_row& other) {
    return one.total.in_tasks + one.total.blocked > other.total.in_tasks + other.total.blocked;
  });
  rows.resize(std::min(rows.size(), max_rows));
  std::sort(rows.begin(), rows.end(), [](const worker_row& one, const worker_row& other) {
    return one.number < other.number;
  });
  return rows;
}

void draw_row(canvas& chart, const worker_row& row, elapsed length, double top, double high) {
  const lane& worker = *row.worker;
  const auto any_time = [high](const activity_slice& slice, elapsed covered) {
    return high * ratio(slice.in_tasks + slice.blocked, covered);
  };
  const auto task_time = [high](const activity_slice& slice, elapsed covered) {
    return high * ratio(slice.in_tasks, covered);
  };
  if (row.total.blocked.count() > 0) {
    chart.path("blocked", skyline(worker.activity, length, top + high, any_time));
  }
  chart.path("task", skyline(worker.activity, length, top + high, task_time));
  chart.path("steal", marks(worker, length, top - 3, &activity_slice::steals, "h1.5v5h-1.5z"));
  chart.path("rescue", marks(worker, length, top + 4, &activity_slice::rescues, "l-4 -7h8z"));
  chart.box("track", 0, top, chart.width, high,
            formatted("%s in tasks, %s blocked; steals: %s; found asleep: %s",
                      html::duration(row.total.in_tasks), html::duration(row.total.blocked),
                      html::count(row.total.steals), html::count(row.total.rescues)));
  chart.caption("end", -8, top + high / 2, formatted("worker %d", row.number));
  chart.caption("end", chart.width + 40, top + high / 2,
                formatted("%.0f%%", 100 * ratio(row.total.in_tasks, length)));
}

}  // namespace

std::string worker_timeline(const executor_capture& executor, elapsed length) {
  const std::vector<worker_row> rows = busiest_rows(executor);
  const double pitch = rows.size() <= 8 ? 26 : 14;
  constexpr double gap = 4;
  canvas chart(full_width, pitch * static_cast<double>(rows.size()));
  draw_time_axis(chart, length);
  double top = 0;
  for (const worker_row& row : rows) {
    draw_row(chart, row, length, top, pitch - gap);
    top += pitch;
  }
  return chart.finish("What each worker did over time");
}

std::string queue_depth(const timeline<depth_slice>& depths, elapsed length) {
  depth_slice deepest;
  for (const depth_slice& slice : depths.slices()) {
    deepest.absorb(slice);
  }
  canvas chart(full_width, 70);
  draw_time_axis(chart, length);
  const double unit = draw_count_axis(chart, deepest.queued.value_or(0));
  std::uint64_t held = 0;
  chart.path("depth",
             skyline(depths, length, chart.height, [&](const depth_slice& slice, elapsed /*all*/) {
               held = slice.queued.value_or(held);
               return unit * static_cast<double>(held);
             }));
  return chart.finish("Queued tasks over time");
}

std::string histogram(const duration_histogram& durations) {
  const auto& counts = durations.counts;
  // The occupied buckets and an empty one on each side, widened so that no bar is a slab.
  constexpr std::size_t fewest_buckets = 12;
  std::size_t first = counts.size();
  std::size_t end = 0;
  for (std::size_t index = 0; index < counts.size(); ++index) {
    if (counts[index] > 0) {
      first = std::min(first, index - (index > 0 ? 1 : 0));
      end = std::min(index + 2, counts.size());
    }
  }
  for (first = std::min(first, end); end - first < fewest_buckets;) {
    first -= first > 0 ? 1 : 0;
    end += end < counts.size() ? 1 : 0;
  }
  canvas chart(half_width, 100);
  const double unit = draw_count_axis(chart, *std::max_element(counts.begin(), counts.end()));
  const double pitch = chart.width / static_cast<double>(end - first);
  const int tick_factor = end - first <= 20 ? 10 : 100;
  for (elapsed round(100); round < std::chrono::minutes(1); round *= tick_factor) {
    const double bucket = std::log2(ratio(round, duration_histogram::upper_bound(0))) + 1;
    const double x = pitch * (bucket - static_cast<double>(first));
    if (x >= 0 && x <= chart.width) {
      chart.x_tick(x, html::duration(round));
    }
  }
  for (std::size_t index = first; index < end; ++index) {
    if (counts[index] > 0) {
      const double high = std::max(unit * static_cast<double>(counts[index]), 1.5);
      const elapsed from = index == 0 ? elapsed{} : duration_histogram::upper_bound(index - 1);
      chart.box("task", pitch * static_cast<double>(index - first) + 1, chart.height - high,
                pitch - 2, high,
                formatted("%s from %s", html::count(counts[index]), html::duration(from)));
    }
  }
  return chart.finish("A histogram of durations");
}

std::string speedup_bounds(const parallelism_profile& measured) {
  canvas chart(half_width, 230);
  const double doublings = std::log2(profiled_cores);
  const auto x_of = [&](int cores) {
    return chart.width * (std::log2(cores) - 1) / (doublings - 1);
  };
  const auto y_of = [&](double speedup) {
    return chart.height * (1 - std::log2(speedup) / doublings);
  };
  chart.y_tick(y_of(1), "1×");
  for (int cores = 2; cores <= profiled_cores; cores *= 2) {
    chart.x_tick(x_of(cores), formatted("%d%s", cores, cores == profiled_cores ? " cores" : ""));
    chart.y_tick(y_of(cores), formatted("%d×", cores));
  }
  std::string most;
  std::string least;  // From right to left, so that the two enclose a band.
  for (int cores = 2, back = profiled_cores; cores <= profiled_cores; ++cores, --back) {
    most += formatted(" %.1f %.1f", x_of(cores), y_of(measured.max_speedup(cores)));
    least += formatted(" %.1f %.1f", x_of(back), y_of(measured.min_speedup(back)));
  }
  chart.path("ideal", formatted("M0 %.1fL%.1f 0", y_of(2), chart.width));
  chart.path("band", "M" + most + least + "Z");
  chart.path("least", "M" + least);
  chart.path("most", "M" + most);
  return chart.finish("Bounds on the speed-up by number of cores");
}

}  // namespace tine::detail::charts
