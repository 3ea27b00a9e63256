#include "sync/shallow_call.hpp"

#include <new>

#include <absl/container/inlined_vector.h>

#include "platform/thread.hpp"

namespace tine::detail {
namespace {

/// A guess: more than ordinary code nests, and little of even the smallest stack.
constexpr int deepest_nesting = 8;

struct postponed_call {
  void (*function)(void*) noexcept;
  void* argument;
};
using postponed_calls = absl::InlinedVector<postponed_call, 4>;

constinit thread_local int nesting = 0;
constinit thread_local postponed_calls* postponed = nullptr;

bool try_postpone(postponed_call call) noexcept try {
  postponed->push_back(call);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

void make_newest_call() noexcept {
  const postponed_call next = postponed->back();
  postponed->pop_back();
  next.function(next.argument);
}

void start_postponing(postponed_call first) noexcept {
  postponed_calls calls{first};
  postponed = &calls;
  while (!calls.empty()) {
    make_newest_call();
  }
  postponed = nullptr;
}

}  // namespace

void make_postponed_calls() noexcept {
  // Each may wait in its turn, and so come back here.
  while (postponed != nullptr && !postponed->empty() && platform::stack_has_room()) {
    make_newest_call();
  }
}

void call_shallowly(void (*function)(void*) noexcept, void* argument) noexcept {
  if (postponed != nullptr) {
    if (!try_postpone({function, argument})) {
      function(argument);
    }
  } else if (nesting == deepest_nesting) {
    start_postponing({function, argument});
  } else {
    ++nesting;
    function(argument);
    --nesting;
  }
}

}  // namespace tine::detail
