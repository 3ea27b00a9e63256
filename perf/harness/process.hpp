#pragma once

// What the kernel says about this process, and the CPUs that it may use.

#include <cstdint>

namespace bench {

double process_cpu_seconds();
double thread_cpu_seconds();
double resident_bytes();

/// The CPU time of the living threads but the caller. It is exact even for one that is running,
/// where the process's clock lags by up to a tick of the kernel.
double cpu_seconds_of_other_threads();

/// Every thread but the main one.
int extra_threads();

/// How often threads other than the caller have been switched out. Each wake-up ends in a switch.
std::int64_t switches_of_other_threads();

/// Whether `threads` is one for each CPU that this thread may use. A runner then sets no thread
/// count, and leaves its library to choose.
bool is_default_count(int threads);

/// Holds this thread, and those that it starts, to `count` of the CPUs that it may use now.
void confine_to_cpus(int count);

}  // namespace bench
