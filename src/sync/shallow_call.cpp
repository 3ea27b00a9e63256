#include <new>

#include <absl/container/inlined_vector.h>

#include <tine/detail/shallow_call.hpp>

#include "platform/thread.hpp"
#include "sync/stack_state.hpp"

namespace tine::detail {

struct postponed_call {
  void (*function)(void*) noexcept;
  void* argument;
};

struct postponed_calls : absl::InlinedVector<postponed_call, 4> {};

namespace {

/// A guess: more than ordinary code nests, and little of even the smallest stack.
constexpr int deepest_nesting = 8;

/// A large stack would hold more, but ThreadSanitizer aborts at 65,536 frames.
constexpr int deepest_nesting_of_waits = 1000;

bool try_postpone(postponed_call call) noexcept try {
  this_stack.postponed->push_back(call);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

void make_newest_call() noexcept {
  const postponed_call next = this_stack.postponed->back();
  this_stack.postponed->pop_back();
  next.function(next.argument);
}

void start_postponing(postponed_call first) noexcept {
  postponed_calls calls{{first}};
  this_stack.postponed = &calls;
  while (!calls.empty()) {
    make_newest_call();
  }
  this_stack.postponed = nullptr;
}

}  // namespace

void make_postponed_calls() noexcept {
  // Each may wait in its turn, and so come back here.
  while (this_stack.postponed != nullptr && !this_stack.postponed->empty() &&
         this_stack.shallow_calls < deepest_nesting_of_waits && platform::stack_has_room()) {
    ++this_stack.shallow_calls;
    make_newest_call();
    --this_stack.shallow_calls;
  }
}

void call_shallowly(void (*function)(void*) noexcept, void* argument) noexcept {
  if (this_stack.postponed != nullptr) {
    if (!try_postpone({function, argument})) {
      function(argument);
    }
  } else if (this_stack.shallow_calls == deepest_nesting) {
    start_postponing({function, argument});
  } else {
    ++this_stack.shallow_calls;
    function(argument);
    --this_stack.shallow_calls;
  }
}

}  // namespace tine::detail
