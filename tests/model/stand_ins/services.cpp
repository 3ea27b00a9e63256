// In place of the parts of tine that the scheduler calls and that are not under test.

#include <cstddef>
#include <mutex>
#include <new>
#include <string>

#include <tine/detail/block_pool.hpp>

#include "checker/model.hpp"
#include "diagnostics/log.hpp"
#include "sync/block_pool.hpp"
#include "timers/timer_queue.hpp"
#include "trace/environment_recording.hpp"
#include "trace/recorder.hpp"

namespace tine::detail {

// A pool would hide a task that is used after its release, or never released.
void* allocate_block(block_kind /*kind*/, std::size_t size) {
  return model::allocate_on_loan(size, cache_line);
}
void free_block(void* block, block_kind /*kind*/) noexcept { ::operator delete(block); }
void lock_block_pool() noexcept {}
void unlock_block_pool() noexcept {}

void write_log(severity level, const std::string& message) {
  if (level == severity::error) {
    model::fail("logged: " + message);
  }
}

std::string in_quotes(std::string_view text) { return std::string(text); }

std::mutex& diagnostics_mutex() noexcept {
  static constinit std::mutex mutex;
  return mutex;
}

std::optional<timer_id> add_timer(clock::time_point /*due*/, timer_group* /*group*/,
                                  timer_callback /*callback*/) {
  model::fail("timers are not modelled");
}
void cancel_timer(timer_id /*pending*/) noexcept {}
void timer_group::close() noexcept {}

void start_environment_recording() noexcept {}
void finish_environment_recording() noexcept {}
void record_last_stats(const scheduler& /*ending*/) noexcept {}

}  // namespace tine::detail
