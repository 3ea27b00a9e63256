#include <algorithm>
#include <mutex>
#include <span>
#include <utility>

#include <absl/container/inlined_vector.h>

#include <tine/compat/detail/stage.hpp>
#include <tine/detail/shallow_call.hpp>
#include <tine/detail/unwinding.hpp>
#include <tine/post.hpp>

#include "access.hpp"

namespace tine::compat::detail {
namespace {

/// Drops the references of a list of readers.
void drop_readers(stage_input* first) noexcept {
  while (first != nullptr) {
    access::adopt_reference(&std::exchange(first, first->next)->reader->future());
  }
}

/// A pool's last reference waits for its tasks, and those may wait for what this thread does next.
void drop_without_waiting(Ref<Executor> executor) noexcept {
  if (access::has_one_reference(*executor) && access::waits_when_destroyed(*executor)) {
    try {
      post(io, [last = std::move(executor)] {});
    } catch (const std::exception&) {
      return;  // It has been dropped here after all.
    }
  }
}

stage_input* reversed(stage_input* first) noexcept {
  stage_input* done = nullptr;
  while (first != nullptr) {
    done = std::exchange(first, std::exchange(first->next, done));
  }
  return done;
}

/// Gives each of a list of readers its source, and puts the list ahead of `rest`.
TINE_ALWAYS_INLINE stage_input* hand_out(Ref<any_future> source, stage_input* first,
                                         stage_input* rest) noexcept {
  stage_input* last = first;
  for (; last->next != nullptr; last = last->next) {
    last->source = source;
  }
  last->source = std::move(source);
  last->next = rest;
  return first;
}

}  // namespace

void stage::start(any_future* const* sources) {
  const std::size_t count = input_count_;
  for (const any_future* source : std::span(sources, count)) {
    non_null(source, "the future");
  }
  // Relaxed: joining a future's readers publishes it.
  inputs_missing_.store(rule_ == waits_for::all ? count : 1, std::memory_order_relaxed);
  for (std::size_t index = 0; index < count; ++index) {
    inputs_[index].reader = this;
    read(*sources[index], inputs_[index]);  // If that completes the future, it has no reader yet.
  }
}

void stage::start_without_input() { hand_to_executor(); }

bool stage::read(any_future& source, stage_input& input) {
  if (source.read_outcome() == outcome::pending && try_join_readers(source, input)) {
    return false;
  }
  input.source = &source;
  return receive(input);
}

TINE_ALWAYS_INLINE bool stage::try_join_readers(any_future& source, stage_input& input) noexcept {
  Object& own = future_;
  // The list's reference. Relaxed: joining the list publishes it.
  is_alone() ? own.word_.store(status::reference, std::memory_order_relaxed)
             : static_cast<void>(own.add_reference());
  input.next = nullptr;
  if (stage_input* none = nullptr; source.readers_.compare_exchange_strong(none, &input) ||
                                   try_join_later_readers(source, input)) {
    return true;
  }
  own.drop_reference();  // The caller has another.
  return false;
}

// A future that stays pending may collect readers that have been completed in another way, such as
// those of anyOf. They are swept out whenever the list may have doubled.
bool stage::try_join_later_readers(any_future& source, stage_input& input) noexcept {
  stage_input* swept = nullptr;
  const core::scope_exit drop_swept([&] { drop_readers(swept); });
  const std::lock_guard lock(source.mutex_);
  if (source.read_outcome() != outcome::pending) {
    return false;
  }
  // The list is not empty, and so changes only under the lock.
  input.next = source.readers_.exchange(&input);
  if (source.readers_until_sweep_-- == 0) {
    constexpr std::uint32_t fewest_between_sweeps = 8;  // A guess.
    source.readers_until_sweep_ = fewest_between_sweeps;
    for (stage_input** link = &input.next; *link != nullptr;) {
      stage_input& each = **link;
      if (each.reader->future_.read_outcome() == outcome::pending) {
        ++source.readers_until_sweep_;
        link = &each.next;
      } else {
        *link = std::exchange(each.next, std::exchange(swept, &each));
      }
    }
  }
  return true;
}

TINE_ALWAYS_INLINE stage_input* stage::take_readers(any_future& completed, bool is_alone) noexcept {
  if (!is_alone) {
    return completed.readers_.exchange(completed.no_more_readers());
  }
  stage_input* newest = completed.newest_reader();
  completed.readers_.store(nullptr, std::memory_order_relaxed);  // No other thread can look.
  return newest;
}

bool stage::receive(stage_input& input) {
  if (is_following_) {
    const Ref<any_future> source = std::move(input.source);
    try {
      return pass_on(*source);
    } catch (...) {
      return future_.try_fail_wrapped(std::current_exception());
    }
  }
  return note_arrival(input) && (where_.is_async() && !is_skipped_ ? dispatch() : run(nullptr));
}

TINE_ALWAYS_INLINE bool stage::note_arrival(stage_input& input) noexcept {
  stage_input* decisive = &input;
  if (input_count_ > 1 && rule_ == waits_for::any) {
    if (inputs_missing_.exchange(0) == 0) {
      input.source = nullptr;
      return false;
    }
  } else if (input_count_ > 1) {
    if (--inputs_missing_ > 0) {
      return false;
    }
    const std::span all(inputs_, input_count_);
    const auto failed = std::ranges::find_if(
        all, [](const stage_input& each) { return each.source->read_outcome() != outcome::value; });
    decisive = failed != all.end() ? &*failed : inputs_;
  }
  decisive_ = decisive;
  const bool has_failed = decisive->source->read_outcome() != outcome::value;
  is_skipped_ = outcomes_ == (has_failed ? acts_on::value : acts_on::failure);
  return true;
}

void stage::hand_to_executor() {
  // The task lets go of where_'s reference, and may do so before this call returns.
  Ref<Executor> given = where_.executor();
  if (!given) {
    access::execute_async_stage(ForkJoinPool::commonPool(), *this);
    return;
  }
  access::execute_async_stage(*given, *this);
  drop_without_waiting(std::move(given));
}

bool stage::dispatch() {
  if (future_.read_outcome() != outcome::pending) {
    return run(nullptr);
  }
  try {
    hand_to_executor();
    return false;
  } catch (...) {
    core::rethrow_if_thread_is_ending();
    // An executor may throw although it has taken the task.
    return !has_task_begun_.exchange(true) && run(std::current_exception());
  }
}

stage* stage::run_as_task(bool may_keep_successor) {
  if (has_task_begun_.exchange(true)) {
    return nullptr;
  }
  const Ref<Executor> executor =
      where_.take_executor();  // If it ends here, no reader is left waiting.
  stage_input* const only = run(nullptr) ? take_readers(future_, is_alone()) : nullptr;
  if (only == nullptr) {
    return nullptr;
  }
  stage& next = *only->reader;
  const bool is_for_own = may_keep_successor && next.where_.is_async() && next.input_count_ == 1 &&
                          !next.is_following_ && next.where_.executor() == executor;
  if (only->next != nullptr || !is_for_own) {
    run_readers(&future_, only);
    return nullptr;
  }
  only->source = &future_;
  next.note_arrival(*only);
  return &next;
}

bool stage::run(const Throwable& refusal) {
  bool has_completed = false;
  if (try_claim()) {
    try {
      if (refusal || is_skipped_) {
        drop_action();
        has_completed = refusal ? future_.try_fail_wrapped(refusal) : pass_on(decisive());
      } else {
        has_completed = act();
      }
    } catch (...) {
      has_completed = future_.try_fail_wrapped(core::caught_exception());
      if (core::is_thread_ending()) {
        if (has_completed) {
          run_readers_of(&future_);
        }
        throw;
      }
    }
  }
  release_inputs();
  if (const Ref<any_future> next = std::move(followed_)) {
    is_following_ = true;
    return read(*next, inputs_[0]);
  }
  return has_completed;
}

TINE_ALWAYS_INLINE void stage::release_inputs() noexcept {
  if (where_.executor()) {
    drop_without_waiting(where_.take_executor());
  }
  if (rule_ == waits_for::any) {
    decisive_->source = nullptr;  // The other inputs are their own completers' to clear.
    return;
  }
  for (stage_input& each : std::span(inputs_, input_count_)) {
    each.source = nullptr;
  }
}

TINE_ALWAYS_INLINE bool stage::try_claim() noexcept {
  if (!is_alone()) {
    return !is_action_claimed_.exchange(true);
  }
  // Relaxed: is_alone() has acquired what every former holder did.
  const bool was_claimed = is_action_claimed_.load(std::memory_order_relaxed);
  is_action_claimed_.store(true, std::memory_order_relaxed);
  return !was_claimed;
}

void stage::give_up() noexcept {
  if (!is_action_claimed_.exchange(true)) {
    drop_action();
  }
}

bool stage::pass_on(any_future& source) {
  switch (source.read_outcome()) {
    case outcome::value:
      return future_.try_take_value_of(source, is_alone());
    case outcome::wrapped_failure:
      return future_.try_fail(outcome::wrapped_failure, source.error_.value);
    default:
      return future_.try_fail_wrapped(source.error_.value);
  }
}

bool stage::follow(Ref<any_future> next) {
  non_null(next.raw(), "the future that the stage returned");
  followed_ = std::move(next);
  return false;
}

// The JDK's order: the future's own readers newest first, and each one's readers before the next,
// oldest first.
void stage::run_readers_of(Ref<any_future> completed) noexcept {
  if (stage_input* newest = take_readers(*completed, false)) {
    run_readers(std::move(completed), newest);
  }
}

void stage::run_readers(Ref<any_future> completed, stage_input* newest) noexcept {
  const auto run_all = [](void* first) noexcept {
    for (auto* due = static_cast<stage_input*>(first); due != nullptr;) {
      stage_input& input = *std::exchange(due, due->next);
      Ref<any_future> reader = access::adopt_reference(&input.reader->future_);
      stage& next = *input.reader;
      if (stage_input* later =
              next.receive(input) ? take_readers(*reader, next.is_alone()) : nullptr) {
        due = hand_out(std::move(reader), reversed(later), due);
      }
    }
  };
  core::call_shallowly(run_all, hand_out(std::move(completed), newest, nullptr));
}

bool stage::leads_to(const any_future& awaited) const {
  constexpr std::size_t most_futures = 64;  // A guess.
  absl::InlinedVector<Ref<any_future>, most_futures> reached{&future_};
  for (std::size_t index = 0; index < reached.size(); ++index) {
    any_future& each = *reached[index];
    if (&each == &awaited) {
      return true;
    }
    const std::lock_guard lock(each.mutex_);
    const stage_input* input =
        each.read_outcome() == outcome::pending ? each.newest_reader() : nullptr;
    for (; input != nullptr && reached.size() < most_futures; input = input->next) {
      reached.emplace_back(&input->reader->future_);
    }
  }
  return false;
}

}  // namespace tine::compat::detail

void tine::compat::CompletableFuture<>::abandon_readers() noexcept {
  detail::drop_readers(newest_reader());
}
