// Records some tasks, and writes a report and a trace of them to the working folder.

#include <chrono>
#include <iostream>
#include <thread>

#include <tine/tine.hpp>

int main() {
  tine::recording_options options;
  options.report_path = "photos.html";
  options.trace_path = "photos.json";
  tine::recording recording(options);

  for (int photo = 0; photo < 8; ++photo) {
    tine::post(tine::io, [] {
      const tine::task_label label("upload");  // Names the task in both files.
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    });
  }
  tine::registry().get(tine::io).wait_idle();

  const tine::recording_summary summary = recording.stop();  // Writes both files.
  std::cout << "wrote " << options.report_path << " and " << options.trace_path << '\n';
  return summary.events > 0 && summary.dropped_events == 0 ? 0 : 1;
}
