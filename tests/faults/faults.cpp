#include "faults.hpp"

#include <atomic>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <limits>
#include <string_view>

#include <fcntl.h>
#include <pthread.h>

#include "original.hpp"

namespace tine::test {
namespace {

constexpr int unlimited = std::numeric_limits<int>::max();

std::atomic<int> threads_allowed{unlimited};
std::atomic<int> refused_threads{0};
std::atomic<const std::string*> proc_parent{nullptr};
std::atomic<int> proc_lookups{0};

/// Allocates, in `storage`, only for a path that has moved.
const char* moved(const char* path, std::string& storage) {
  const std::string* const parent = proc_parent.load();
  if (parent == nullptr || !std::string_view{path}.starts_with("/proc/")) {
    return path;
  }
  ++proc_lookups;
  storage = *parent + path;
  return storage.c_str();
}

}  // namespace

thread_shortage::thread_shortage(int allowed) {
  refused_threads = 0;
  threads_allowed = allowed;
}

thread_shortage::~thread_shortage() { threads_allowed = unlimited; }

int thread_shortage::refusals() { return refused_threads; }

void move_proc_below(const std::string& folder) { proc_parent = new std::string(folder); }

int moved_proc_lookups() { return proc_lookups; }

// The labels give these the C library's names without clashing with its declarations.
int create_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                  void* argument) __asm__("pthread_create");
int open_file(const char* path, int flags, ...) __asm__("open");
std::FILE* open_stream(const char* path, const char* mode) __asm__("fopen64");
std::FILE* open_stream_by_plain_name(const char* path, const char* mode) __asm__("fopen");

int create_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                  void* argument) {
  static auto* const next = original<decltype(create_thread)>("pthread_create");
  if (threads_allowed-- <= 0) {
    ++refused_threads;
    return EAGAIN;
  }
  return next(thread, attributes, start, argument);
}

int open_file(const char* path, int flags, ...) {
  static auto* const next = original<decltype(open_file)>("open");
  std::va_list rest;
  va_start(rest, flags);
  const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  std::string storage;
  return next(moved(path, storage), flags, mode);
}

std::FILE* open_stream(const char* path, const char* mode) {
  static auto* const next = original<decltype(open_stream)>("fopen64");
  std::string storage;
  return next(moved(path, storage), mode);
}

// Which of the two names a file stream calls depends on how libstdc++ was built.
std::FILE* open_stream_by_plain_name(const char* path, const char* mode) {
  return open_stream(path, mode);
}

}  // namespace tine::test
