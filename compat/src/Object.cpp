#include <new>
#include <utility>
#include <vector>

#include <tine/compat/Object.hpp>

#include "weak_cells.hpp"

namespace tine::compat {
namespace {

/// Set while this thread is in destroy_without_nesting().
constinit thread_local std::vector<Object*>* postponed = nullptr;

bool try_postpone(Object& doomed) noexcept {
  try {
    postponed->push_back(&doomed);
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

}  // namespace

__thread int detail::destruction_depth = 0;

void Object::retain_keepers() noexcept {
  for (Object* above = keeper(); above->add_reference() < 0;) {
    above = above->keeper();
  }
}

void Object::released_last() noexcept {
  Object* released = this;
  while (released->has(detail::status::kept)) {
    released = released->keeper();
    if (!released->drop_reference()) {
      return;
    }
  }
  released->destroy_unreferenced();
}

void Object::destroy_unreferenced() noexcept {
  if (has(detail::status::weakly_held)) {
    detail::expire_weak_references(*this);
    word_.fetch_and(~detail::status::weakly_held);
  }
  add_reference();
  destroy();
}

void Object::destroy_without_nesting() noexcept {
  if (postponed != nullptr && try_postpone(*this)) {
    return;
  }
  std::vector<Object*> waiting;
  std::vector<Object*>* const outer = std::exchange(postponed, &waiting);
  const int depth = std::exchange(detail::destruction_depth, 0);
  for (destroy(); !waiting.empty();) {
    Object* next = waiting.back();
    waiting.pop_back();
    next->destroy();
  }
  detail::destruction_depth = depth;
  postponed = outer;
}

}  // namespace tine::compat
