// In place of those files of src/platform that sleep, start threads or watch them.

#include "stand_ins/platform.hpp"

#include <atomic>
#include <memory>
#include <system_error>
#include <utility>

#include "checker/model.hpp"
#include "platform/cpu_quota.hpp"
#include "platform/futex.hpp"
#include "platform/heavy_fence.hpp"
#include "platform/host_gauge.hpp"
#include "platform/process.hpp"
#include "platform/signal_thread.hpp"
#include "platform/thread.hpp"
#include "platform/thread_probe.hpp"

constinit std::uint8_t tine::detail::process_generation = 0;

namespace tine::detail::platform {

bool futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
                clock::time_point deadline) noexcept {
  model::allow_switch();
  const bool returns_for_no_reason = model::departs();
  return returns_for_no_reason ||
         model::sleep_on(&word, expected, model::never_if_endless(deadline));
}

void futex_wake_one(const std::atomic<std::uint32_t>* word) noexcept {
  model::allow_switch();
  model::wake_one(word);
}

void futex_wake_all(const std::atomic<std::uint32_t>* word) noexcept {
  model::allow_switch();
  model::wake_all(word);
}

bool prepare_heavy_fence(bool /*is_asked_for*/) noexcept { return model::has_heavy_fence; }
bool may_use_heavy_fence() noexcept { return true; }

void heavy_fence() noexcept {
  model::allow_switch();
  model::fence_every_thread();
}

thread::thread(std::string name, const thread_traits& /*traits*/, absl::AnyInvocable<void()> body,
               absl::AnyInvocable<void()> epilogue) {
  // The pool's pause doubles with each refusal, so more would outlast a scenario's timeouts.
  constexpr int most_refusals = 8;
  static constinit std::atomic<int> refusals{0};  // Relaxed: it must not order the threads.
  if (model::threads_may_be_refused && model::departs() &&
      refusals.fetch_add(1, std::memory_order_relaxed) < most_refusals) {
    throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again));
  }
  struct launch {
    std::string name;
    absl::AnyInvocable<void()> body;
    absl::AnyInvocable<void()> epilogue;
  };
  auto* start = new launch{std::move(name), std::move(body), std::move(epilogue)};
  id_ = model::start_thread(
      start->name,
      [](void* argument) {
        const std::unique_ptr<launch> mine(static_cast<launch*>(argument));
        mine->body();
        if (mine->epilogue) {
          mine->epilogue();
        }
      },
      start);
}

thread::thread(thread&& other) noexcept { id_.swap(other.id_); }

thread& thread::operator=(thread&& other) noexcept {
  thread(std::move(other)).id_.swap(id_);
  return *this;
}

thread::~thread() {
  if (id_ && *id_ != model::this_thread()) {
    model::join_thread(*id_);
  }
}

std::string thread_name(std::string_view base, std::string_view suffix) {
  return std::string(base).append("-").append(suffix);
}

punctual_scope::punctual_scope() noexcept = default;
// Defaulted, it would have clang-tidy ask for the real one to be trivial.
punctual_scope::~punctual_scope() {}  // NOLINT(modernize-use-equals-default)

signal_mask signal_mask::of_this_thread() noexcept { return {}; }
signal_mask signal_mask::all_asynchronous() noexcept { return {}; }

cpu_mask cpu_mask::of(std::span<const int> /*cpus*/) noexcept { return {}; }
cpu_mask cpu_mask::of_process() noexcept { return {}; }
double host_gauge::read(time_point /*now*/, const char* /*file*/) {
  return ratio_;
}  // NOLINT(*-const)

int cpu_mask::count() const noexcept { return 2; }  // NOLINT(*-to-static)
quota_reading read_cpu_quota() { return {}; }
int configured_cpus() noexcept { return 2; }
scheduling scheduling::of_process() noexcept { return {}; }

std::span<const std::byte> this_threads_stack() noexcept { return model::this_threads_stack(); }
bool stack_has_room() noexcept { return true; }

void thread_probe::attach_to_this_thread() noexcept {
  id_.store(static_cast<pid_t>(model::this_thread()), std::memory_order_relaxed);
}

std::optional<std::chrono::nanoseconds> thread_probe::cpu_time() const noexcept {
  return model::cpu_time(static_cast<model::thread_id>(id_.load(std::memory_order_relaxed)));
}

std::optional<thread_probe::awake_time> thread_probe::time_awake(
    const awake_time& /*last*/) const noexcept {
  return std::nullopt;
}

thread_probe::state thread_probe::read_state() const noexcept {
  return model::is_asleep(static_cast<model::thread_id>(id_.load(std::memory_order_relaxed)))
             ? state::asleep
             : state::runnable;
}

std::optional<mutex_address> thread_probe::awaited_mutex() const noexcept { return std::nullopt; }
bool thread_probe::may_await_condition() const noexcept { return true; }

std::chrono::nanoseconds process_cpu_time() noexcept { return {}; }
int count_process_threads() noexcept { return 0; }

void on_fork(void (* /*before*/)(), void (* /*in_parent*/)(), void (* /*in_child*/)()) noexcept {}
void watch_main_thread(void (* /*at_exit*/)(), void (* /*at_own_end*/)()) noexcept {}
void stop_signal_thread() noexcept {}
void on_exit(void (* /*handler*/)()) noexcept {}
std::optional<std::string> environment_variable(const std::string& /*name*/) { return {}; }
std::vector<std::string> environment_names(const char* /*prefix*/) { return {}; }

}  // namespace tine::detail::platform
