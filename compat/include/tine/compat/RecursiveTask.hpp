#pragma once

#include <utility>

#include <tine/compat/ForkJoinTask.hpp>
#include <tine/compat/detail/result_cell.hpp>

namespace tine::compat {

template <class V>
class RecursiveTask : public ForkJoinTask<V> {
 public:
  TINE_ALWAYS_INLINE V join() {
    ForkJoinTask<>::join_with(*this, [this] { return exec(); });
    return getRawResult();
  }

  V getRawResult() final { return result_.get(); }

 protected:
  virtual V compute() = 0;

  void setRawResult(V value) final { result_.set(std::move(value)); }

  bool exec() final {
    result_.set(compute());
    return true;
  }

 private:
  [[nodiscard]] bool is_recursive_task() const noexcept final { return true; }

  detail::result_cell<V> result_;
};

}  // namespace tine::compat
