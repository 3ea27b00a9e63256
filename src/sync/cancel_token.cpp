#include <array>
#include <mutex>
#include <utility>

#include <tine/detail/adaptive_mutex.hpp>

#include "sync/per_process.hpp"
#include "sync/shards.hpp"
#include "sync/stop_state.hpp"

namespace tine {
namespace detail {

/// The tokens that the threads of one shard have tied to executors.
struct alignas(cache_line) tied_tokens {
  adaptive_mutex mutex;
  intrusive_list<stop_state> states;
  const std::uint8_t generation = process_generation;
};

namespace {

constinit per_process<std::array<tied_tokens, shard_count>> all_tied_tokens;

}  // namespace

stop_state::~stop_state() {
  // The list of a fork()'s parent may be locked for good, and is never read again.
  if (listed_in != nullptr && listed_in->generation == process_generation) {
    const std::lock_guard lock(listed_in->mutex);
    unlink();
  }
  sanitizer::drop_unchecked([this] { source = std::stop_source(std::nostopstate); });
}

void token_access::tie(const cancel_token& token, executor_id runs_on) {
  if (stop_state* state = token.state_.get()) {
    tied_tokens& shard = all_tied_tokens.get()[this_threads_shard()];
    const std::lock_guard lock(shard.mutex);
    state->listed_in = &shard;
    state->tied_to = runs_on;
    shard.states.push_back(*state);
  }
}

void token_access::cancel_all_tied_to(executor_id stopped) noexcept {
  auto* shards = all_tied_tokens.find();
  if (shards == nullptr) {
    return;
  }
  for (tied_tokens& shard : *shards) {
    intrusive_list<stop_state>
        found;  // The shard's mutex guards this too, so a token may still go.
    std::unique_lock lock(shard.mutex);
    shard.states.move_to(found,
                         [stopped](const stop_state& state) { return state.tied_to == stopped; });
    while (stop_state* state = found.pop_front()) {
      cancel_token token;
      token.state_ = state->weak_from_this().lock();
      lock.unlock();
      cancel(std::exchange(token, {}));
      lock.lock();
    }
  }
}

}  // namespace detail

bool cancel_token::is_cancelled() const noexcept {
  const bool is_requested = state_ != nullptr && state_->source.stop_requested();
  if (is_requested) {
    detail::sanitizer::acquire(state_.get());  // Pairs with token_access::cancel().
  }
  return is_requested;
}

std::stop_token cancel_token::to_stop_token(
    void (*request_stop)(std::stop_source&)) const noexcept {
  if (state_ == nullptr) {
    return {};
  }
  if (request_stop != nullptr) {
    state_->instrumented_request.store(request_stop);
  }
  static_cast<void>(is_cancelled());  // The sanitizer has not seen a request that came before this.
  return state_->source.get_token();
}

cancel_source::cancel_source() : token_(detail::make_cancel_token()) {}

void cancel_source::cancel() const noexcept {
  detail::token_access::cancel(cancel_token(token_));  // A copy, since a callback may destroy this.
}

cancel_token detail::make_cancel_token() {
  cancel_token made;
  token_access::state_of(made) = std::make_shared<stop_state>();
  return made;
}

}  // namespace tine
