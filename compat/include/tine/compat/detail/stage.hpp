// The link between completable futures. A stage and the future that it completes are one object.
//
// A pending future owns the stages that read it, and a stage owns an input only once that is
// complete. So futures form no cycle, whether or not they are ever completed.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <tine/compat/detail/completable_base.hpp>

namespace tine::compat::detail {

/// One of a stage's inputs. While it is among a future's readers, it holds a reference to the
/// stage.
struct stage_input {
  stage* reader = nullptr;
  stage_input* next = nullptr;
  Ref<any_future> source;  ///< From the source's completion until the stage has run.
};

enum class waits_for : std::uint8_t { all, any };

/// Which outcomes of its inputs a stage's action is for. Any other passes through.
enum class acts_on : std::uint8_t { value, failure, either };

class TINE_API stage {
 public:
  stage(const stage&) = delete;
  stage& operator=(const stage&) = delete;

  [[nodiscard]] any_future& future() const noexcept { return future_; }

  /// The input that decides the outcome: the first to complete, or of all, the leftmost that
  /// failed.
  [[nodiscard]] any_future& decisive() const noexcept { return *decisive_->source.raw(); }
  [[nodiscard]] std::size_t decisive_index() const noexcept {
    return static_cast<std::size_t>(decisive_ - inputs_);
  }
  [[nodiscard]] any_future& input(std::size_t index) const noexcept {
    return *inputs_[index].source.raw();
  }

  /// Call once, holding the only reference. It takes as many sources as the stage has inputs.
  void start(any_future* const* sources);

  /// As start(), for a stage with no input. It throws what the executor throws.
  void start_without_input();

  /// What an executor is given. Its caller holds a reference.
  ///
  /// With `may_keep_successor`, if its last act would be to hand a stage to the same executor, it
  /// returns that stage and a reference to it instead, for the caller to run.
  stage* run_as_task(bool may_keep_successor = false);

  /// Runs the stages that read a future, and those that this completes in turn, in constant stack.
  static void run_readers_of(Ref<any_future> completed) noexcept;

  /// Whether running this stage would bring `awaited` closer, as far as a short search shows.
  [[nodiscard]] bool leads_to(const any_future& awaited) const;

 protected:
  stage(any_future& future, waits_for rule, acts_on outcomes, placement where) noexcept
      : future_(future), where_(std::move(where)), rule_(rule), outcomes_(outcomes) {}
  ~stage() = default;

  void set_inputs(stage_input* inputs, std::size_t count) noexcept {
    inputs_ = inputs;
    input_count_ = count;
  }

  /// Whether the running thread's reference is the only one, so that it needs no lock.
  [[nodiscard]] bool is_alone() const noexcept {
    return static_cast<const Object&>(future_).read_status() < status::kept;
  }

  // An action's outcome. Each returns whether it completed the future.
  bool pass_on(any_future& source);
  bool follow(Ref<any_future> next);

  void give_up() noexcept;

 private:
  /// Calls the action, destroys it, and then uses its result.
  virtual bool act() = 0;
  virtual void drop_action() noexcept = 0;

  // Each returns whether it completed the future.
  bool read(any_future& source, stage_input& input);
  bool receive(stage_input& input);
  bool dispatch();
  /// False unless `input` was the last that the stage waited for.
  bool note_arrival(stage_input& input) noexcept;
  static void run_readers(Ref<any_future> completed, stage_input* newest) noexcept;
  bool run(const Throwable& refusal);

  bool try_claim() noexcept;
  void hand_to_executor();
  void release_inputs() noexcept;
  bool try_join_readers(any_future& source, stage_input& input) noexcept;
  static bool try_join_later_readers(any_future& source, stage_input& input) noexcept;
  static stage_input* take_readers(any_future& completed, bool is_alone) noexcept;

  any_future& future_;
  stage_input* inputs_ = nullptr;
  std::size_t input_count_ = 0;
  stage_input* decisive_ = nullptr;
  Ref<any_future> followed_;  // From the action's return until this reads it.
  placement where_;
  std::atomic<std::size_t> inputs_missing_{0};
  const waits_for rule_;
  const acts_on outcomes_;
  bool is_skipped_ = false;  // Its action is not for the outcome that came.
  bool is_following_ = false;
  std::atomic<bool> is_action_claimed_{false};
  std::atomic<bool> has_task_begun_{false};
};

}  // namespace tine::compat::detail
