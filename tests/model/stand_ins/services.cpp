// In place of the parts of tine that the scheduler calls and that are not under test.

#include <chrono>
#include <cstddef>
#include <mutex>
#include <new>
#include <string>
#include <utility>

#include <tine/detail/block_pool.hpp>
#include <tine/dump.hpp>

#include "checker/model.hpp"
#include "diagnostics/log.hpp"
#include "sync/block_pool.hpp"
#include "trace/dump_signal.hpp"
#include "trace/environment_recording.hpp"
#include "waits/wait_table.hpp"

namespace tine::detail {

// A pool would hide a task that is used after its release, or never released.
void* allocate_block(block_kind /*kind*/, std::size_t size) {
  return model::allocate_on_loan(size, cache_line);
}
void free_block(void* block, block_kind /*kind*/) noexcept { ::operator delete(block); }
void lock_block_pool() noexcept {}
void unlock_block_pool() noexcept {}

void write_log(severity level, std::string message) {
  if (level == severity::error) {
    model::fail("logged: " + std::move(message));
  }
}

void flush_log() noexcept {}
void flush_log_for_exit() noexcept {}
void forget_log_of_parent() noexcept {}

std::string in_quotes(std::string_view text) { return std::string(text); }
std::string with_unit(std::chrono::nanoseconds duration) {
  return std::to_string(duration.count());
}
std::string replace_all(std::string text, std::string_view /*pattern*/,
                        std::string_view /*replacement*/) {
  return text;
}

std::mutex& diagnostics_mutex() noexcept {
  static constinit std::mutex mutex;
  return mutex;
}

void start_environment_recording() noexcept {}
void finish_environment_recording() noexcept {}

void watch_dump_signal() noexcept {}
void forget_waits_of_parent() noexcept {}
void list_wait(noted_wait& /*wait*/) noexcept {}
void unlist_wait(noted_wait& /*wait*/) noexcept {}

}  // namespace tine::detail

std::string tine::dump_tasks() { return {}; }
