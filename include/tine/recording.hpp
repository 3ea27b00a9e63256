#pragma once

/// @file
/// tine::recording, which writes a trace or a report of what the executors do.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include <tine/detail/compiler.hpp>

namespace tine {
namespace detail {
class recorder;
}

/// Where a recording goes. At least one path is needed. In a path, `%p` stands for the process id.
struct recording_options {
  /// Where to write a Chrome trace, which Perfetto opens. If it is empty, no trace is written.
  std::string trace_path;

  /// Where to write the report, which is one self-contained HTML page. If it is empty, no report is
  /// written.
  std::string report_path;

  /// The most events that the trace keeps. It keeps the earliest, and only counts the rest. The
  /// report does not depend on this.
  std::size_t max_events = 500'000;
};

/// How many events a recording's trace holds, as recording::stop returns it.
struct recording_summary {
  /// How many events the trace holds.
  std::uint64_t events = 0;

  /// How many events were left out of the trace, which keeps at most recording_options::max_events.
  std::uint64_t dropped_events = 0;
};

/// Records what every executor in the process does, from its construction until stop() or its
/// destruction.
///
/// The variables `TINE_TRACE` and `TINE_REPORT` make such a recording of a whole run. Several
/// recordings may run at once. In the child of a `fork()`, a recording of the parent records and
/// writes nothing.
class TINE_API recording {
 public:
  /// Starts recording. Throws std::system_error, naming the path, if a file cannot be opened for
  /// writing, and std::invalid_argument if `options` has no path or the same path twice.
  explicit recording(const recording_options& options);

  /// Stops recording and writes the files, unless stop() has done so. A failure to write is logged,
  /// not thrown.
  ~recording();

  /// A recording cannot be copied or moved.
  recording(const recording&) = delete;

  /// A recording cannot be assigned to.
  recording& operator=(const recording&) = delete;

  /// Stops recording, writes the files, and returns how many events the trace holds.
  ///
  /// Throws std::system_error if a file cannot be written, after trying the other. Later calls
  /// write nothing and return zeros. It may be called from a task, but not by two threads at once.
  recording_summary stop();

 private:
  std::unique_ptr<detail::recorder> recorder_;
};

}  // namespace tine
