#include <tine/compat/CountDownLatch.hpp>
#include <tine/compat/exceptions.hpp>

namespace tine::compat {

CountDownLatch::CountDownLatch(int count) : count_(count) {
  if (count < 0) {
    throw IllegalArgumentException("tine: a latch's count is negative");
  }
}

void CountDownLatch::countDown() {
  for (int seen = count_; seen > 1;) {
    if (count_.compare_exchange_weak(seen, seen - 1)) {
      return;
    }
  }
  const detail::wait_guard guard(lock_);
  count_ = 0;
}

std::int64_t CountDownLatch::getCount() const {
  const detail::wait_guard guard(lock_);
  return count_;
}

bool CountDownLatch::await_with(detail::patience allowed) {
  detail::wait_guard guard(lock_, allowed);
  return guard.await(lock_.lines[0], false, [this] { return count_ == 0; });
}

}  // namespace tine::compat
