#include "platform/thread.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>
#include <system_error>
#include <utility>

#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <absl/cleanup/cleanup.h>

#include "platform/thread_starter.hpp"

namespace tine::detail::platform {
namespace {

// Where a thread of ours began. Thread-local data takes up the stack above that.
constinit thread_local const std::byte* stack_start = nullptr;

struct launch {
  std::string name;
  const thread_traits& traits;
  absl::AnyInvocable<void()> body;
  absl::AnyInvocable<void()> epilogue;
  bool has_waited_a_round = false;
};

constinit thread_local thread_starter* starter_for_this_thread = nullptr;

void report_refusal(const thread_traits& traits, const char* trait, std::error_code cause) try {
  if (cause && traits.on_refusal) {
    traits.on_refusal(trait, cause);
  }
} catch (const std::bad_alloc&) {
  return;  // The thread matters more than the warning.
}

void end_launch(void* argument) noexcept;

constinit thread_exit_hook launch_ender(end_launch);

void end_launch(void* argument) noexcept {
  auto* mine = static_cast<launch*>(argument);
  // The destructors of the user's keys may come after this one, within a round.
  if (!std::exchange(mine->has_waited_a_round, true) && launch_ender.arm(mine)) {
    return;
  }
  const std::unique_ptr<launch> ended(mine);
  if (ended->epilogue) {
    ended->epilogue();
  }
}

void* thread_main(void* argument) {
  auto* mine = static_cast<launch*>(argument);
  stack_start = static_cast<const std::byte*>(__builtin_frame_address(0));
  const absl::Cleanup end = [mine] {
    if (!launch_ender.arm(mine)) {
      end_launch(mine);
    }
  };
  pthread_setname_np(pthread_self(), mine->name.c_str());
  report_refusal(mine->traits, "CPUs", mine->traits.cpus.apply_to_this_thread());
  report_refusal(mine->traits, "nice value", mine->traits.share.apply_to_this_thread());
  mine->traits.signals.apply_to_this_thread();
  starter_for_this_thread = mine->traits.starter.get();
  const absl::Cleanup forget = [] { starter_for_this_thread = nullptr; };  // It may go with `body`.
  mine->body();
  return nullptr;
}

/// The address below which this thread's stack counts as nearly used up.
std::uintptr_t find_stack_reserve() noexcept {
  constexpr std::size_t least_reserve = std::size_t{128} << 10;  // A guess.
  const std::span<const std::byte> stack = this_threads_stack();
  const std::size_t size = stack.size();
  return stack.empty() ? UINTPTR_MAX
                       : reinterpret_cast<std::uintptr_t>(stack.data()) +
                             std::max(size / 4, std::min(size / 2, least_reserve));
}

#ifdef __GLIBC__

/// glibc gives a thread as much stack as the user's limit gives the main thread.
constexpr std::optional<std::size_t> default_stack_size;

std::size_t eventual_size(std::span<const std::byte> stack) noexcept { return stack.size(); }

#else

/// musl's own 128 KiB would not do for a worker, which runs the tasks that it waits for on top of
/// its own. This is what glibc usually gives.
constexpr std::optional<std::size_t> default_stack_size = std::size_t{8} << 20;

/// Of the stack that the process began on, musl reports only the part that has been used so far.
std::size_t eventual_size(std::span<const std::byte> stack) noexcept {
  // The kernel leaves these random bytes just above where musl says that stack ends.
  const auto top = reinterpret_cast<std::uintptr_t>(stack.data() + stack.size());
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  const bool is_first_stack = getauxval(AT_RANDOM) + page - top < 2 * page;
  rlimit limit{};
  // The arguments and the environment take up to a quarter of the limit.
  return is_first_stack && getrlimit(RLIMIT_STACK, &limit) == 0 ? limit.rlim_cur / 4 * 3
                                                                : stack.size();
}

#endif

}  // namespace

signal_mask signal_mask::of_this_thread() noexcept {
  signal_mask mask;
  pthread_sigmask(SIG_SETMASK, nullptr, &mask.signals_);
  return mask;
}

signal_mask signal_mask::all_asynchronous() noexcept {
  signal_mask mask;
  sigfillset(&mask.signals_);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) {
    sigdelset(&mask.signals_, fault);
  }
  return mask;
}

void signal_mask::apply_to_this_thread() const noexcept {
  pthread_sigmask(SIG_SETMASK, &signals_, nullptr);
}

std::string thread_name(std::string_view base, std::string_view suffix) {
  constexpr std::size_t longest = 15;
  return std::string(base.substr(0, longest - 1 - suffix.size())).append("-").append(suffix);
}

thread::thread(std::string name, const thread_traits& traits, absl::AnyInvocable<void()> body,
               absl::AnyInvocable<void()> epilogue) {
  if (traits.starter) {
    traits.starter->prepare();
  }
  auto start = std::make_unique<launch>(
      launch{std::move(name), traits, std::move(body), std::move(epilogue)});
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  // The thread inherits this mask, so no signal can land on it before it has set its own.
  const signal_mask callers_signals = signal_mask::of_this_thread();
  signal_mask::all_asynchronous().apply_to_this_thread();
  const absl::Cleanup restore = [&] {
    callers_signals.apply_to_this_thread();
    pthread_attr_destroy(&attributes);
  };
  // glibc's minimum is 128 KiB on AArch64. musl's is too small for thread_main().
  const auto smallest_stack =
      std::max(static_cast<std::size_t>(PTHREAD_STACK_MIN), std::size_t{64} << 10);
  const std::optional<std::size_t> size =
      traits.stack_size ? traits.stack_size : default_stack_size;
  int error = size ? pthread_attr_setstacksize(&attributes, std::max(*size, smallest_stack)) : 0;
  pthread_t id{};
  const auto create = [&] { error = pthread_create(&id, &attributes, thread_main, start.get()); };
  if (error == 0) {
    starter_for_this_thread != nullptr ? starter_for_this_thread->run(create) : create();
  }
  if (error != 0) {
    throw std::system_error(error, std::generic_category(),
                            "tine: cannot start thread " + start->name);
  }
  static_cast<void>(start.release());  // thread_main owns it.
  id_ = id;
}

thread::thread(thread&& other) noexcept : id_(std::exchange(other.id_, std::nullopt)) {}

thread& thread::operator=(thread&& other) noexcept {
  thread replaced(std::move(other));
  std::swap(id_, replaced.id_);
  return *this;
}

thread::~thread() {
  if (!id_) {
    return;
  }
  if (pthread_equal(*id_, pthread_self()) != 0) {
    pthread_detach(*id_);
  } else {
    pthread_join(*id_, nullptr);
  }
}

bool is_tines_thread() noexcept { return stack_start != nullptr; }

// A scope, since a thread that this one starts would inherit the slack. Zero restores the default.
punctual_scope::punctual_scope() noexcept { prctl(PR_SET_TIMERSLACK, 1UL, 0UL, 0UL, 0UL); }
punctual_scope::~punctual_scope() { prctl(PR_SET_TIMERSLACK, 0UL, 0UL, 0UL, 0UL); }

std::span<const std::byte> this_threads_stack() noexcept {
  if (!borrowed_stack.empty()) {
    return borrowed_stack;
  }
  // With no limit set, the main thread's stack is said to reach the next mapping, wherever that is.
  constexpr std::size_t largest = std::size_t{1} << 30;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) {
    return {};
  }
  void* lowest = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  const std::span reported(static_cast<const std::byte*>(lowest), size);
  const std::byte* const top = reported.data() + size;
  const std::byte* const bottom = top - std::min(eventual_size(reported), largest);
  return {bottom, stack_start != nullptr ? stack_start : top};
}

bool stack_has_room() noexcept {
  static constinit thread_local std::uintptr_t own_reserve = 0;
  const bool is_own = borrowed_stack.empty();
  if (is_own && own_reserve == 0) {
    own_reserve = find_stack_reserve();
  }
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) >
         (is_own ? own_reserve : find_stack_reserve());
}

bool thread_exit_hook::arm(void* value) noexcept {
  // Acquire and release: the winner's key is made before another thread uses it.
  pthread_key_t key = key_.load(std::memory_order_acquire);
  pthread_key_t made{};
  if (key == no_key && pthread_key_create(&made, cleanup_) == 0) {
    if (key_.compare_exchange_strong(key, made, std::memory_order_acq_rel)) {
      key = made;
    } else {
      pthread_key_delete(made);
    }
  }
  return key != no_key && pthread_setspecific(key, value) == 0;
}

}  // namespace tine::detail::platform
