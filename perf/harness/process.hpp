#pragma once

// What the kernel says about this process, and the CPUs that it may use.

#include <cstdint>

namespace bench {

double process_cpu_seconds();
double thread_cpu_seconds();
double resident_bytes();

/// Every thread but the main one.
int extra_threads();

/// How often threads other than the caller have been switched out. Each wake-up ends in a switch.
std::int64_t switches_of_other_threads();

/// Holds this thread, and those that it starts, to `count` of the CPUs that it may use now.
void confine_to_cpus(int count);

}  // namespace bench
