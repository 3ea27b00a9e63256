#include <utility>

#include <tine/compat/CountedCompleter.hpp>

#include "access.hpp"
#include "local_queue.hpp"

namespace tine::compat {

CountedCompleter<>* CountedCompleter<>::getRoot() noexcept {
  CountedCompleter* node = this;
  while (node->completer_) {
    node = node->getCompleter();
  }
  return node;
}

void CountedCompleter<>::helpComplete(int maxTasks) {
  const auto is_descendant = [this](ForkJoinTask<>& queued) {
    CountedCompleter* node = detail::access::as_completer(queued);
    while (node != nullptr && node != this) {
      node = node->getCompleter();
    }
    return node != nullptr;
  };
  for (; maxTasks > 0 && !isDone(); --maxTasks) {
    const detail::task_ref next = detail::take_newest_local_if(is_descendant);
    if (!next) {
      return;
    }
    detail::access::execute(*next);
  }
}

void CountedCompleter<>::on_failure(const Throwable& error) {
  CountedCompleter* caller = this;
  for (CountedCompleter* node = this; node->onExceptionalCompletion(error, caller);) {
    caller = std::exchange(node, node->getCompleter());
    if (node == nullptr || !detail::access::try_fail(*node, error)) {
      return;
    }
  }
}

void CountedCompleter<>::keep() noexcept {
  for (CountedCompleter* node = this; node->completer_ && detail::access::mark_kept(*node);
       node = node->getCompleter()) {
    node->next_kept_ = node->completer_->newest_kept_.exchange(node);
  }
}

void CountedCompleter<>::destroy_kept_children() noexcept {
  for (CountedCompleter* child = newest_kept_.load(); child != nullptr;) {
    CountedCompleter* dead = std::exchange(child, child->next_kept_);
    detail::access::destroy_kept(*dead, dead->completer_);
  }
}

}  // namespace tine::compat
