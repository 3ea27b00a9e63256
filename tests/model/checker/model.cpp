#include "checker/model.hpp"

#include <cstring>

#include "checker/execution.hpp"

namespace tine::model {
namespace {

constexpr std::chrono::nanoseconds cpu_time_per_step{10};

execution& running() noexcept { return *execution::active(); }

}  // namespace

void fail(std::string_view message) noexcept { running().fail(message); }

bool departs() noexcept { return running().choices().pick_number(2) != 0; }

void end_setup() noexcept { running().choices().keep_choices_so_far(); }

std::size_t draw(std::size_t count) noexcept { return running().choices().draw(count); }

thread_id start_thread(std::string_view name, void (*body)(void*), void* argument) noexcept {
  return running().start_thread(name, body, argument);
}

void join_thread(thread_id joined) noexcept { running().join_thread(joined); }

thread_id this_thread() noexcept { return running().current().id; }

std::span<const std::byte> this_threads_stack() noexcept {
  return running().memory.stack_of(this_thread());
}

bool is_asleep(thread_id asked) noexcept { return running().is_asleep(asked); }

std::chrono::nanoseconds cpu_time(thread_id asked) noexcept {
  return static_cast<std::int64_t>(running().steps_of(asked)) * cpu_time_per_step;
}

void allow_switch() noexcept { running().allow_switch(); }

void yield() noexcept { running().allow_switch(true); }

bool sleep_on(const void* word, std::uint32_t expected, time_point deadline) noexcept {
  execution& run = running();
  run.check({word, sizeof(expected), false, true, __builtin_return_address(0)});
  std::uint32_t value = 0;
  std::memcpy(&value, word, sizeof(value));
  run.atomics.load_newest(run.current(), {word, value}, std::memory_order_relaxed);
  return value != expected || run.sleep_on(word, deadline);
}

void wake_one(const void* word) noexcept { running().wake(word, true); }

void wake_all(const void* word) noexcept { running().wake(word, false); }

time_point now() noexcept { return running().now(); }

void allow_timeouts(int count) noexcept { running().allow_timeouts(count); }

void await_stillness() noexcept { running().await_stillness(); }

void fence_every_thread() noexcept { running().atomics.drain(); }

void start_access_log(std::span<logged_access> room) noexcept { running().start_access_log(room); }

std::size_t end_access_log() noexcept { return running().end_access_log(); }

void* allocate_on_loan(std::size_t size, std::size_t alignment) noexcept {
  return running().allocate(size, alignment, true);
}

}  // namespace tine::model
