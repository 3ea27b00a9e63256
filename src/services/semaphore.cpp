// While nobody waits, a permit is taken and given back by changing one word. A waiter sets a flag
// in that word, which sends both through the mutex, so that nobody overtakes it.

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <stdexcept>

#include <tine/detail/adaptive_mutex.hpp>
#include <tine/detail/waiter.hpp>
#include <tine/semaphore.hpp>

#include "scheduler/work_marks.hpp"
#include "text/formatted.hpp"

namespace tine {
namespace detail {

class semaphore_state : public std::enable_shared_from_this<semaphore_state> {
 public:
  /// `subject` says whether it is a mutex.
  semaphore_state(std::uint64_t permits, wait_subject subject) noexcept
      : permits_(permits), subject_(subject), free_(permits) {}

  permit try_take() noexcept {
    // Acquire: pairs with give_back(), so a holder sees what the last one wrote.
    std::uint64_t seen = free_.load(std::memory_order_relaxed);
    while (seen != 0 && (seen & under_mutex) == 0) {
      if (free_.compare_exchange_strong(seen, seen - 1, std::memory_order_acquire,
                                        std::memory_order_relaxed)) {
        return permit_for(asker());
      }
    }
    return {};
  }

  future<permit> wait_in_line() {
    auto* made = new permit_waiter(shared_from_this(), asker());
    made->describe(subject_, &holder_);
    future<permit> awaited{future_handle<permit>(made)};
    const std::lock_guard lock(mutex);
    // Acquire: as in try_take().
    if (const std::uint64_t free =
            free_.fetch_or(under_mutex, std::memory_order_acquire) & ~under_mutex;
        free == 0) {
      waiters_.join(*made);
    } else {
      free_.store(free - 1, std::memory_order_release);  // Passes on what it has acquired.
      made->result().capture([&] { return permit_for(made->asked_by); });
      made->end_unshared();
    }
    return awaited;
  }

  void give_back() noexcept {
    note_holder(0);
    // Release: pairs with try_take() and wait_in_line(). This object may be gone afterwards.
    std::uint64_t seen = free_.load(std::memory_order_relaxed);
    while ((seen & under_mutex) == 0 || !try_pass_on()) {
      seen &= ~under_mutex;
      if (free_.compare_exchange_strong(seen, seen + 1, std::memory_order_release,
                                        std::memory_order_relaxed)) {
        return;
      }
    }
  }

  /// For the semaphore's destructor.
  void close() noexcept {
    served_waiters<permit_waiter> served;
    {
      const std::lock_guard lock(mutex);
      // Acquire: pairs with give_back(), whose last touch must come before the destruction.
      if ((free_.fetch_or(under_mutex, std::memory_order_acquire) & ~under_mutex) != permits_) {
        for_last_permit_ = shared_from_this();
      }
      served.take_all(waiters_);
    }
    served.for_each([](permit_waiter& each) { each.set_cancelled(broken_promise_error()); });
  }

  [[nodiscard]] std::uint64_t available() const noexcept {
    return free_.load(std::memory_order_relaxed) & ~under_mutex;  // It carries no data.
  }

  adaptive_mutex mutex;

 private:
  struct permit_waiter final : waiter<permit, semaphore_state>, pooled<permit_waiter> {
    permit_waiter(std::shared_ptr<semaphore_state> of, std::uint64_t holder) noexcept
        : waiter(std::move(of), block_kind_of<permit_waiter>), asked_by(holder) {}

    const std::uint64_t asked_by;
  };

  /// In free_: only a holder of the mutex may change the word. No permit is free then, unless the
  /// semaphore has been destroyed.
  static constexpr std::uint64_t under_mutex = std::uint64_t{1} << 63;

  [[nodiscard]] std::uint64_t asker() const noexcept {
    return subject_ == wait_subject::mutex ? become_lock_holder() : 0;
  }

  void note_holder(std::uint64_t holder) noexcept {
    if (subject_ == wait_subject::mutex) {
      holder_.store(holder, std::memory_order_release);
    }
  }

  permit permit_for(std::uint64_t holder) noexcept {
    note_holder(holder);
    return permit(*this);
  }

  /// False if the flag has been cleared meanwhile, which leaves the permit with the caller.
  bool try_pass_on() noexcept {
    std::shared_ptr<semaphore_state> last_reference;
    served_waiters<permit_waiter> served;
    const std::lock_guard lock(mutex);
    const std::uint64_t seen = free_.load(std::memory_order_relaxed);  // The mutex orders it.
    if ((seen & under_mutex) == 0) {
      return false;
    }
    if (for_last_permit_ != nullptr) {
      free_.store(seen + 1, std::memory_order_relaxed);
      if (seen + 1 == (permits_ | under_mutex)) {
        last_reference = std::move(for_last_permit_);
      }
      return true;
    }
    // One whose future has been dropped would only give it back, one stack frame deeper.
    permit_waiter* next = served.take_first(waiters_);
    while (next != nullptr && next->state.is_abandoned()) {
      next = served.take_first(waiters_);
    }
    if (next != nullptr) {
      next->result().capture([&] { return permit_for(next->asked_by); });
    }
    if (waiters_.empty()) {
      free_.store(next != nullptr ? 0 : 1, std::memory_order_release);  // As in give_back().
    }
    return true;
  }

  const std::uint64_t permits_;
  const wait_subject subject_;
  observable_atomic<std::uint64_t> free_;
  /// The lock_holder that has a mutex, or zero. Release: pairs with the dump's feeder_of(), which
  /// then sees that the holder's own wait has been claimed.
  std::atomic<std::uint64_t> holder_{0};
  wait_line<permit_waiter> waiters_;
  std::shared_ptr<semaphore_state> for_last_permit_;  // Keeps this once the semaphore has gone.
};

}  // namespace detail

void permit::give_back(detail::semaphore_state& from) noexcept { from.give_back(); }

semaphore::semaphore(std::ptrdiff_t permits)
    : state_(std::make_shared<detail::semaphore_state>(static_cast<std::uint64_t>(permits),
                                                       detail::wait_subject::permit)) {
  if (permits < 1) {
    throw std::invalid_argument(
        detail::formatted("tine: a semaphore was given %d permits, but needs at least 1", permits));
  }
}

semaphore::semaphore(as_mutex /*tag*/)
    : state_(std::make_shared<detail::semaphore_state>(1, detail::wait_subject::mutex)) {}

semaphore::~semaphore() { state_->close(); }

future<permit> semaphore::acquire() {
  permit taken = state_->try_take();
  return taken ? make_ready_future(std::move(taken)) : state_->wait_in_line();
}

std::optional<permit> semaphore::try_acquire() noexcept {
  permit taken = state_->try_take();
  return taken ? std::optional(std::move(taken)) : std::nullopt;
}

std::size_t semaphore::available() const noexcept { return state_->available(); }

}  // namespace tine
