#include "trace/chrome_trace.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <nlohmann/json.hpp>
#include <numeric>
#include <ostream>
#include <utility>
#include <vector>

#include "trace/capture.hpp"

namespace tine::detail {
namespace {

using nlohmann::json;

std::string serialised(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

/// Perfetto multiplies by 1,000 and truncates. If that lost a nanosecond, a slice could seem to
/// outlast the one around it.
double in_microseconds(elapsed time) {
  const auto exact = static_cast<double>(time.count());
  const double nearest = exact / 1000;
  return nearest * 1000 < exact ? std::nextafter(nearest, exact) : nearest;
}

/// Places in the lane. Of two slices that cover the same time, a viewer takes the first to be the
/// outer one, and that one was recorded last.
std::vector<std::size_t> outermost_first(const lane& worker) {
  std::vector<std::size_t> places(worker.events.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, {}, [&](std::size_t place) {
    return std::pair(worker.events[place].begin, places.size() - place);
  });
  return places;
}

/// Writes the events one by one, since a whole document would take ten times their memory.
class trace_writer {
 public:
  explicit trace_writer(std::ostream& out) : out_(out) {}

  void add_executor(const executor_capture& executor) {
    ++process_;
    add_name("process_name", 0, executor.after.name);
    add_depths(executor.depth);
    for (const auto& [number, worker] : executor.lanes) {
      // Viewers take thread ids to be unique across processes.
      const int thread = ++threads_ + static_cast<int>(capture::max_executors);
      add_name("thread_name", thread, "worker " + std::to_string(number));
      add_events(thread, worker);
    }
  }

 private:
  void add(const json& event) { out_ << std::exchange(separator_, ",\n") << serialised(event); }

  void add_name(const char* of, int thread, const std::string& name) {
    add({{"ph", "M"},
         {"name", of},
         {"pid", process_},
         {"tid", thread},
         {"args", {{"name", name}}}});
  }

  void add_depths(const timeline<depth_slice>& depths) {
    json event{{"ph", "C"}, {"name", "queued"}, {"pid", process_}};
    std::optional<std::uint64_t> last;
    elapsed time{};
    for (const depth_slice& slice : depths.slices()) {
      if (slice.queued && std::exchange(last, slice.queued) != slice.queued) {
        event["ts"] = in_microseconds(time);
        event["args"]["tasks"] = *slice.queued;
        add(event);
      }
      time += depths.width();
    }
  }

  void add_events(int thread, const lane& worker) {
    static constexpr std::array kind_names{"task", "blocked", "steal", "rescued", "label"};
    json stretch{{"ph", "X"}, {"pid", process_}, {"tid", thread}};
    json instant{{"ph", "i"}, {"pid", process_}, {"tid", thread}, {"s", "t"}};
    for (const std::size_t place : outermost_first(worker)) {
      const trace_event& kept = worker.events[place];
      const bool lasts =
          kept.what == trace_event::kind::task || kept.what == trace_event::kind::blocked;
      const std::string kind = kind_names.at(static_cast<std::size_t>(kept.what));
      json& event = lasts ? stretch : instant;
      event["cat"] = kind;
      event["name"] = kept.label.empty() ? kind : kept.label;
      event["ts"] = in_microseconds(kept.begin);
      stretch["dur"] = in_microseconds(kept.length);
      add(event);
    }
  }

  std::ostream& out_;
  const char* separator_ = "\n";
  int process_ = 0;
  int threads_ = 0;
};

}  // namespace

void write_trace(std::ostream& out, const capture& captured) {
  const json totals{{"events", captured.trace.events},
                    {"dropped_events", captured.trace.dropped_events},
                    {"dropped_executors", captured.dropped_executors}};
  out << R"({"otherData":)" << serialised(totals) << R"(,"traceEvents":[)";
  trace_writer writer(out);
  for (const auto& [id, executor] : captured.executors) {
    writer.add_executor(executor);
  }
  out << "\n]}\n";
}

std::string as_valid_utf8(std::string_view bytes) {
  return json::parse(serialised(bytes)).get<std::string>();
}

}  // namespace tine::detail
