#include "checker/execution.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

namespace tine::model {
namespace {

/// After this many steps in a row a thread yields, so that a busy wait can end.
constexpr std::uint64_t longest_turn = 2000;

/// No scenario comes near this, unless it never ends.
constexpr std::uint64_t most_accesses = 5'000'000;

constexpr std::chrono::microseconds time_per_reading{30};

template <class Visit>
void for_each_in(thread_set members, Visit visit) {
  for (; members != 0; members &= members - 1) {
    visit(first_of(members));
  }
}

}  // namespace

execution::execution(const subject_image& subject) : image(subject) {
  races_.watch(memory.all());
  races_.watch(image.statics());
}

std::optional<std::string> execution::run(void (*body)(), schedule& choices, bool is_traced) {
  image.reset_statics();
  memory.reset();
  atomics.reset();
  races_.reset();
  choices_ = &choices;
  is_traced_ = is_traced;
  started_ = current_ = 0;
  runnable_ = asleep_ = timed_ = 0;
  awaits_stillness_.reset();
  now_ = time_point(std::chrono::hours(1));
  timeouts_allowed_ = 0;
  log_ = {};
  accesses_ = steps_in_turn_ = 0;
  threads_[0].clock = {};

  start_thread(
      "main", [](void* scenario_body) { (*static_cast<void (**)()>(scenario_body))(); }, &body);
  under_way = this;
  image.swap_threads(driver_.state, threads_[0].state);
  swapcontext(&driver_.context, &threads_[0].context);
  return std::exchange(failure_, std::nullopt);
}

void execution::fail(std::string_view message) noexcept {
  failure_ = message;
  finish();
}

void execution::finish() noexcept {
  under_way = nullptr;
  image.swap_threads(threads_[current_].state, driver_.state);
  setcontext(&driver_.context);
  std::abort();
}

thread_id execution::start_thread(std::string_view name, void (*body)(void*), void* argument) {
  if (started_ == max_threads) {
    fail(absl::StrCat("more than ", max_threads, " threads were started"));
  }
  model_thread& fresh = threads_[started_];
  fresh.id = started_++;
  fresh.clock = current().release();
  fresh.clock[fresh.id] = 1;
  fresh.name = name;
  fresh.body = body;
  fresh.argument = argument;
  fresh.steps = 0;
  fresh.last_caller = nullptr;
  image.make_fresh(fresh.state);
  getcontext(&fresh.context);
  fresh.context.uc_stack.ss_sp = memory.stack_of(fresh.id).data();
  fresh.context.uc_stack.ss_size = memory.stack_of(fresh.id).size();
  makecontext(&fresh.context, thread_main, 0);
  runnable_ |= only(fresh.id);
  return fresh.id;
}

void execution::thread_main() noexcept {
  execution& self = *under_way;
  model_thread& ending = self.threads_[self.current_];
  ending.body(ending.argument);
  self.wake(&ending, false);
  self.runnable_ &= ~only(ending.id);
  self.pass_on();
}

void execution::join_thread(thread_id joined) {
  if (((runnable_ | asleep_) & only(joined)) != 0) {
    sleep_on(&threads_[joined], never);
  }
  current().clock.merge(threads_[joined].clock);
}

void execution::allow_switch(bool yields) {
  ++threads_[current_].steps;
  run_next(yields || ++steps_in_turn_ > longest_turn ? next_in_turn() : current_);
}

bool execution::sleep_on(const void* word, time_point deadline) {
  model_thread& sleeper = threads_[current_];
  trace("sleeps on", word, 0, sleeper.last_caller);
  sleeper.sleeps_on = word;
  sleeper.deadline = deadline;
  sleeper.has_timed_out = false;
  runnable_ &= ~only(current_);
  asleep_ |= only(current_);
  timed_ |= deadline != never ? only(current_) : 0;
  pass_on();
  return !sleeper.has_timed_out;
}

void execution::wake(const void* word, bool only_one) {
  std::array<thread_id, max_threads> sleepers{};
  std::size_t count = 0;
  for_each_in(asleep_, [&](thread_id sleeper) {
    if (threads_[sleeper].sleeps_on == word) {
      sleepers[count++] = sleeper;
    }
  });
  if (only_one && count > 1) {
    make_runnable(sleepers[choices_->pick_number(count)]);
  } else {
    std::for_each_n(sleepers.begin(), count, [this](thread_id woken) { make_runnable(woken); });
  }
}

void execution::await_stillness() {
  awaits_stillness_ = current_;
  sleep_on(&awaits_stillness_, never);
  for (thread_id other = 0; other < started_; ++other) {
    current().clock.merge(threads_[other].release());
  }
}

time_point execution::now() noexcept { return now_ += time_per_reading; }

/// The current thread cannot go on.
void execution::pass_on() {
  if (runnable_ == 0) {
    break_stillness();
  }
  run_next(next_in_turn());
}

void execution::break_stillness() {
  atomics.drain();
  if (timed_ != 0 && timeouts_allowed_ > 0) {
    --timeouts_allowed_;
    auto earliest = first_of(timed_);
    for_each_in(timed_, [&](thread_id sleeper) {
      earliest = threads_[sleeper].deadline < threads_[earliest].deadline ? sleeper : earliest;
    });
    time_out(earliest);
  } else if (awaits_stillness_) {
    make_runnable(*std::exchange(awaits_stillness_, std::nullopt));
  } else if (asleep_ != 0) {
    std::string message = "deadlock:";
    for_each_in(asleep_, [&](thread_id sleeper) {
      absl::StrAppend(&message, " ", threads_[sleeper].name, " sleeps after ",
                      image.describe(threads_[sleeper].last_caller), ";");
    });
    message.pop_back();
    fail(message);
  } else if (memory.open_loans() != 0) {
    fail(absl::StrCat("leak: ", memory.open_loans(), " pooled blocks were never freed"));
  } else {
    finish();
  }
}

void execution::make_runnable(thread_id sleeper) {
  asleep_ &= ~only(sleeper);
  timed_ &= ~only(sleeper);
  runnable_ |= only(sleeper);
}

void execution::time_out(thread_id sleeper) {
  make_runnable(sleeper);
  threads_[sleeper].has_timed_out = true;
  now_ = std::max(now_, threads_[sleeper].deadline);
}

thread_id execution::next_in_turn() const {
  const thread_set later = runnable_ & ~(only(current_ + 1) - 1);
  return first_of(later != 0 ? later : runnable_);
}

void execution::run_next(thread_id by_default) {
  const thread_id next = choices_->pick_thread({current_, by_default, runnable_, timed_});
  if (is_asleep(next)) {
    time_out(next);
  }
  if (next != current_) {
    switch_to(next);
  }
}

void execution::switch_to(thread_id next) {
  model_thread& leaving = threads_[std::exchange(current_, next)];
  steps_in_turn_ = 0;
  image.swap_threads(leaving.state, threads_[next].state);
  swapcontext(&leaving.context, &threads_[next].context);
}

void execution::check(const memory_access& access) {
  const auto describe = [this](thread_id accessor, bool is_write, const void* caller) {
    return absl::StrCat(threads_[accessor].name, is_write ? " writes at " : " reads at ",
                        image.describe(caller));
  };
  if (++accesses_ > most_accesses) {
    fail("livelock: " + describe(current_, access.is_write, access.caller));
  }
  if (log_.of == current_ && !image.is_thread_local(access.address)) {
    if (log_.used == log_.room.size()) {
      fail("the access log is full");
    }
    log_.room[log_.used++] = {access.address, access.is_write};
  }
  if (memory.is_vacant(access.address)) {
    fail("use after free: " + describe(current_, access.is_write, access.caller));
  }
  if (const race_detector::past_access* rival = races_.record(current(), access)) {
    fail("data race: " + describe(rival->thread, rival->is_write, rival->caller) + ", and " +
         describe(current_, access.is_write, access.caller));
  }
}

void* execution::allocate(std::size_t size, std::size_t alignment, bool is_loan) {
  void* block = memory.allocate(size, alignment, is_loan);
  if (block == nullptr) {
    fail("the heap is used up");
  }
  return block;
}

void execution::release(const void* block, const void* caller) {
  if (memory.is_vacant(block)) {
    fail("double free at " + image.describe(caller));
  }
  check({block, memory.size_of(block), true, false, caller, true});
  memory.release(block);
}

void execution::print_step(const char* action, const void* address, std::uint64_t value,
                           const void* caller) const {
  absl::PrintF("%-12s %-10s %p %#-18x %s\n", threads_[current_].name, action, address, value,
               image.describe(caller));
}

}  // namespace tine::model
