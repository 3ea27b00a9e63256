// How a stress run fails: by a broken check, a crash, a sanitizer's report or a hang. Each ends the
// process and prints the seed of the program that was running.

#pragma once

#include <cstdint>
#include <thread>

namespace tine::test {

[[noreturn]] void fail(const char* what, const char* detail = "");

inline void require(bool holds, const char* what_if_not) {
  if (!holds) {
    fail(what_if_not);
  }
}

/// From now on, any abnormal end of the process prints `seed`.
void blame_seed(std::uint64_t seed);

/// What the main thread is waiting for, which a hang prints. It counts as progress.
void now_waiting_for(const char* what);

void note_progress();

/// Fails the run when nothing makes progress for a minute. It counts its own ticks and reads no
/// clock, so a process that was stopped for a while is not taken for hung.
std::jthread watch_progress();

}  // namespace tine::test
