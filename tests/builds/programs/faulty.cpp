// Commits the one fault that its argument names. A checker must still report each.

#include <string_view>

#include <tine/join.hpp>
#include <tine/submit.hpp>
#include <tine/work_stealing_pool.hpp>

#include "meeting.hpp"

namespace {

int contended = 0;

// The first write is over before the second begins, for ThreadSanitizer can miss two at once.
void write_first(meeting& written) {
  ++contended;
  written.attend();
}

void write_second(meeting& written) {
  written.attend();
  ++contended;
}

int* leak_an_int() { return new int(1); }

}  // namespace

int main(int argc, char** argv) {
  const std::string_view fault = argc > 1 ? argv[1] : "";
  tine::executor_options options;
  options.threads = 2;
  tine::work_stealing_pool pool(options);
  meeting written;
  const auto first = [&written] { write_first(written); };
  const auto second = [&written] { write_second(written); };

  if (fault == "race_of_tasks") {
    auto other = tine::submit(pool, first);
    tine::submit(pool, second).get();
    other.get();
  } else if (fault == "race_in_a_join") {
    tine::submit(pool, [&] { tine::join(first, second); }).get();
  } else if (fault == "leak") {
    // Many, since a stale copy of the last pointer may be left on a stack.
    for (int round = 0; round < 100; ++round) {
      tine::submit(pool, leak_an_int).get();
    }
  }
}
