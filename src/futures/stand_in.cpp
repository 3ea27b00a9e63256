#include "futures/stand_in.hpp"

#include <exception>
#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/errors.hpp>

#include "diagnostics/error_from.hpp"

namespace tine::detail {
namespace {

class stand_in final : public task, public pooled<stand_in> {
 public:
  explicit stand_in(future_base& work) noexcept
      : task(task_kind::posted, block_kind_of<stand_in>), work_(work) {
    set_mode(work.mode());
  }

  void run_scheduled() override {
    const task_ref reference(&work_);
    if (work_.state.try_claim()) {
      const absl::Cleanup end = [this] { settle(work_); };
      work_.run_scheduled();
    }
  }

  /// The reason is null after a shutdown, and otherwise a refusal.
  void cancel(std::exception_ptr reason) noexcept override {
    unstarted_future unstarted(&work_);
    if (reason != nullptr) {
      fail_unstarted(std::move(unstarted), std::move(reason));
    }
  }

 private:
  future_base& work_;
};

}  // namespace

void unstarted_canceller::operator()(future_base* held) const noexcept {
  if (held->state.try_claim()) {
    held->cancel(error_from([] {
      return task_cancelled("tine: the task's executor was shut down before the task started");
    }));
    settle(*held);
  }
  held->release();
}

void fail_unstarted(unstarted_future work, std::exception_ptr refusal) noexcept {
  if (work->state.try_claim()) {
    work->cancel(std::move(refusal));
    work->state.word.fetch_and(~completion::cancelled);
    settle(*work);
  }
}

task_ref make_stand_in(unstarted_future&& work) {
  task_ref made(new stand_in(*work));
  static_cast<void>(work.release());
  return made;
}

}  // namespace tine::detail
