#include "harness/process.hpp"

#include <cerrno>
#include <cstddef>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

namespace bench {
namespace {

double read_clock(clockid_t which) {
  timespec now{};
  clock_gettime(which, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

std::int64_t switches(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return usage.ru_nvcsw + usage.ru_nivcsw;
}

cpu_set_t allowed_cpus() {
  cpu_set_t cpus;
  sched_getaffinity(0, sizeof(cpus), &cpus);
  return cpus;
}

/// The clock that pthread_getcpuclockid gives, for a thread known only by its Linux id.
clockid_t cpu_clock_of(pid_t thread) {
  constexpr int run_time_of_one_thread = 6;
  return ~thread * 8 + run_time_of_one_thread;
}

}  // namespace

double process_cpu_seconds() { return read_clock(CLOCK_PROCESS_CPUTIME_ID); }

double thread_cpu_seconds() { return read_clock(CLOCK_THREAD_CPUTIME_ID); }

double resident_bytes() {
  std::ifstream pages("/proc/self/statm");
  pages.exceptions(std::ios::failbit);
  double mapped = 0;
  double resident = 0;
  pages >> mapped >> resident;
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE));
}

double cpu_seconds_of_other_threads() {
  double seconds = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task")) {
    const pid_t thread = std::stoi(entry.path().filename());
    seconds += thread == gettid() ? 0 : read_clock(cpu_clock_of(thread));
  }
  return seconds;
}

int extra_threads() {
  // A directory has two links of its own and one per subdirectory, here one per thread.
  return static_cast<int>(std::filesystem::hard_link_count("/proc/self/task")) - 3;
}

std::int64_t switches_of_other_threads() { return switches(RUSAGE_SELF) - switches(RUSAGE_THREAD); }

bool is_default_count(int threads) {
  const cpu_set_t cpus = allowed_cpus();
  return CPU_COUNT(&cpus) == threads;
}

void confine_to_cpus(int count) {
  cpu_set_t cpus = allowed_cpus();
  for (std::size_t cpu = 0; CPU_COUNT(&cpus) > count; ++cpu) {
    if (static_cast<int>(cpu) != sched_getcpu()) {
      CPU_CLR(cpu, &cpus);
    }
  }
  if (sched_setaffinity(0, sizeof(cpus), &cpus) != 0) {
    throw std::system_error(errno, std::generic_category(), "sched_setaffinity");
  }
}

}  // namespace bench
