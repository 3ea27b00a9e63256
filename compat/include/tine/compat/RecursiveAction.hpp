#pragma once

#include <tine/compat/ForkJoinTask.hpp>

namespace tine::compat {

class RecursiveAction : public ForkJoinTask<Void> {
 public:
  TINE_ALWAYS_INLINE Void join() {
    join_with(*this, [this] { return exec(); });
    return nullptr;
  }

  Void getRawResult() final { return nullptr; }

 protected:
  virtual void compute() = 0;

  void setRawResult(Void /*mustBeNull*/) final {}

  bool exec() final {
    compute();
    return true;
  }
};

}  // namespace tine::compat
