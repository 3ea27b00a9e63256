#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <utility>

#include <tine/detail/first_failure.hpp>
#include <tine/detail/fork_context.hpp>
#include <tine/detail/loop_rhythm.hpp>
#include <tine/detail/parallelism.hpp>
#include <tine/detail/partial_value.hpp>
#include <tine/detail/rough_timer.hpp>
#include <tine/detail/simulating.hpp>
#include <tine/detail/timeout.hpp>
#include <tine/loop_options.hpp>

namespace tine::detail {

/// The members of a fold that has no value, and needs every position.
struct plain_fold {
  struct nothing {};

  static void absorb(nothing& /*left*/, nothing& /*right*/) noexcept {}
  static constexpr bool needs(std::size_t /*from*/) noexcept { return true; }
};

/// Folds the positions [0, size) in parallel and in order. `Fold` has:
///
///   value start(from, to)           folds a range that is not empty
///   void extend(value&, from, to)   folds the next range into a value
///   void absorb(value&, value&)     moves the value of the next range into a value
///   bool needs(from)                false once no position from there on matters
///
/// A thread keeps all but the piece it is running on offer, as halves, quarters and so on. That
/// takes one join per piece and moves nothing until an idle worker steals. Pieces start at one item
/// and are sized by timing the one before, so a join's cost vanishes beside any body. A piece that
/// turns out slow is split again as soon as thieves have taken the rest. Only a thief starts a new
/// value, unless the grain is fixed.
template <class Fold>
class splitter {
 public:
  using value = decltype(std::declval<Fold&>().start(0, 1));
  using partial = partial_value<value>;

  /// The result is empty if the fold needed no position.
  static partial run(Fold fold, std::size_t size, const loop_options& options) {
    return run(std::move(fold), size, options.cut(), options);
  }

  /// As that, with `cut` in place of the options' grain.
  static partial run(Fold fold, std::size_t size, grain cut, const loop_options& options) {
    partial whole;
    if (size == 0) {
      return whole;
    }
    if (is_simulating() && !grain_access::is_fixed(cut)) {
      cut = grain(1 + draw_below(grain_access::fixed_piece(cut, size) * simulated_spread));
    }
    const bool is_fixed = grain_access::is_fixed(cut);
    splitter self(std::move(fold), size, is_fixed, options);
    self.failure_.attempt(
        [&] { is_fixed ? self.split_evenly(whole, size, cut) : self.adapt(whole, size); });
    self.failure_.rethrow();
    return whole;
  }

 private:
  // A piece's join and two clock readings take some 60 ns, as measured, and sharing a loop with
  // a sleeping worker about 10 us. The rest are guesses.
  static constexpr std::chrono::nanoseconds piece_time{20'000};
  static constexpr std::size_t short_loops_per_piece = 2;
  static constexpr std::size_t shares_per_piece = 8;  // With a worker that is awake, 1 us.
  static constexpr std::size_t looks_per_piece = 32;
  // Any item may be the first slow one, so no estimate is trusted for more than a part of the loop.
  // A look that reads the clock each time is worth it after 150 ns of work, or at these few parts.
  static constexpr std::size_t fewest_looks = 64;
  static constexpr std::size_t timed_looks_per_piece = 128;
  static constexpr std::size_t fewest_timed_looks = 8;
  static constexpr std::size_t items_between_looks_at_token = 16;
  // A look breaks the body's loop, which a trivial body feels. A long loop needs fewer.
  static constexpr std::size_t looks_per_loop = 2048;
  // In a simulation the seed, and not the clock, sizes the pieces: up to this many fixed ones.
  static constexpr std::size_t simulated_spread = 8;
  static constexpr double fastest_growth = 32;
  static constexpr double largest_piece = 1 << 20;

  splitter(Fold fold, std::size_t size, bool is_fixed, const loop_options& options)
      : fold_(std::move(fold)),
        options_(options),
        shortest_step_(size / looks_per_loop),
        longest_step_(options.has_token() ? items_between_looks_at_token - 1
                                          : static_cast<std::size_t>(largest_piece)),
        is_fixed_(is_fixed) {}

  void split_evenly(partial& whole, std::size_t size, grain cut) {
    const algorithm_scope scope;
    std::size_t piece = first_piece_ = grain_access::fixed_piece(cut, size);
    split(whole, 0, size, piece);
  }

  void adapt(partial& whole, std::size_t size) {
    // One of each for a body type, which mostly means a call site. Relaxed: it is only a hint.
    static std::atomic<std::size_t> remembered_piece{0};
    static thread_local loop_rhythm rhythm;
    const std::size_t remembered = remembered_piece.load(std::memory_order_relaxed);
    const bool has_rhythm = this_fork_context == nullptr && size > remembered / shares_per_piece;
    const clock::time_point start = has_rhythm ? clock::now() : clock::time_point();
    const loop_rhythm::advice advice = has_rhythm ? rhythm.advise(start) : loop_rhythm::advice();
    std::size_t piece = remembered;
    advice.equal_shares > 1 ? share_equally(whole, size, advice.equal_shares, piece)
                            : feel_the_way(whole, size, piece, advice.runs_alone);
    // Written seldom, since every thread that runs this loop reads it.
    if (piece < remembered / 2 || piece / 2 > remembered) {
      remembered_piece.store(piece, std::memory_order_relaxed);
    }
    if (has_rhythm) {
      rhythm.record(start);
    }
  }

  /// For a loop that was brief a moment ago. `piece` comes in as it was then.
  void share_equally(partial& whole, std::size_t size, std::size_t shares, std::size_t& piece) {
    const std::size_t shortest_share = piece / (2 * shares_per_piece);
    longest_step_ = std::min(longest_step_, size / std::max(fewest_timed_looks, 2 * shares));
    shortest_step_ = piece / shares_per_piece;
    piece = first_piece_ = std::max((size - 1) / shares + 1, shortest_share);
    split(whole, 0, size, piece);
  }

  /// A loop that was not worth sharing the last time it ran starts out on the caller alone, waking
  /// nobody, and is shared only if it proves slower. `piece` comes in as it was then.
  void feel_the_way(partial& whole, std::size_t size, std::size_t& piece, bool runs_alone) {
    const rough_timer timer;
    std::size_t done = 0;
    if (runs_alone || size <= piece / short_loops_per_piece) {
      const clock::duration patience = runs_alone ? loop_rhythm::longest_brief_loop : piece_time;
      const std::size_t longest =
          std::min({longest_step_, size / fewest_timed_looks,
                    std::max(size / fewest_looks, piece / timed_looks_per_piece)});
      bool is_quick = true;
      while (is_quick && done < size) {
        const std::size_t step = std::min(done * looks_per_piece, longest) + 1;
        const std::size_t end = done + std::min(step, size - done);
        fold_into(whole, done, end);
        done = end;
        is_quick = timer.elapsed() < patience;
      }
      if (is_quick) {
        return;
      }
    }
    const algorithm_scope scope;
    longest_step_ = std::min(longest_step_, size / fewest_looks);
    piece = 1;
    if (done < size) {
      split(whole, done, size, piece);
    }
    // Cheap items at the end must not pass for the whole loop next time.
    piece = std::min(piece, resized(1, size, timer.elapsed()));
  }

  /// `piece` belongs to this thread, and follows what it measures.
  void split(partial& into, std::size_t from, std::size_t to, std::size_t& piece) {
    if (!goes_on(from)) {
      return;
    }
    if (to - from <= piece) {
      is_fixed_ ? fold_into(into, from, to) : run_piece(into, from, to, piece);
      return;
    }
    if (this_fork_context == nullptr) {
      const guest_scope guest;
      split(into, from, to, piece);
      return;
    }
    const std::size_t middle = from + left_part(to - from, piece);
    partial right;
    forks_.join([this, &into, from, middle, &piece] { split(into, from, middle, piece); },
                [this, &into, &right, middle, to, &piece, forker = this_fork_context] {
                  // On the forker's own thread, the left side has ended.
                  const bool follows_left = !is_fixed_ && this_fork_context == forker;
                  std::size_t own_piece = first_piece_;
                  split(follows_left ? into : right, middle, to, follows_left ? piece : own_piece);
                });
    if (right) {
      absorb(into, right);
    }
  }

  void run_piece(partial& into, std::size_t from, std::size_t to, std::size_t& piece) {
    const std::size_t step =
        std::min(std::max(piece / looks_per_piece, shortest_step_), longest_step_) + 1;
    const clock::time_point start = clock::now();
    std::size_t next = from;
    do {
      const std::size_t end = next + std::min(step, to - next);
      fold_into(into, next, end);
      next = end;
    } while (next < to && goes_on(next) &&
             !(has_nothing_on_offer() && clock::now() - start > 2 * piece_time));
    piece = resized(piece, next - from, clock::now() - start);
    if (next < to) {
      split(into, next, to, piece);
    }
  }

  /// Half, except that equal shares stay whole when their number is odd.
  [[nodiscard]] std::size_t left_part(std::size_t items, std::size_t piece) const noexcept {
    if (is_fixed_ || piece == 1 || piece != first_piece_) {
      return items / 2;
    }
    return ((items - 1) / piece + 1) / 2 * piece;
  }

  [[nodiscard]] bool goes_on(std::size_t from) const noexcept {
    return !failure_.has_failed() && fold_.needs(from);
  }

  static bool has_nothing_on_offer() noexcept {
    const fork_context* context = this_fork_context;  // Null if the body has called fork().
    return context != nullptr && context->has_no_forks_left();
  }

  /// How many items should fill piece_time, given that `items` took `spent`.
  static std::size_t resized(std::size_t piece, std::size_t items, clock::duration spent) noexcept {
    const double scale = std::chrono::duration<double>(piece_time) / (spent + clock::duration(1));
    const double fitting = static_cast<double>(items) * std::min(scale, fastest_growth);
    const auto bounded = static_cast<std::size_t>(std::clamp(fitting, 1.0, largest_piece));
    return scale > 1 ? std::max(piece, bounded) : bounded;
  }

  void fold_into(partial& folded, std::size_t from, std::size_t to) {
    if (TINE_UNLIKELY(options_.is_cancelled()) && fold_.needs(from)) {
      failure_.cut_short();
    }
    detail::call_as_leaf<value>([&] {
      failure_.attempt([&] {
        if (folded) {
          fold_.extend(*folded, from, to);
        } else {
          detail::fill(folded, [&] { return fold_.start(from, to); });
        }
      });
    });
  }

  void absorb(partial& left, partial& right) {
    if (!left) {
      left = std::move(right);
      return;
    }
    detail::call_as_leaf<value>([&] { failure_.attempt([&] { fold_.absorb(*left, *right); }); });
  }

  Fold fold_;
  const loop_options& options_;
  const algorithm_forks forks_;
  std::size_t shortest_step_;
  std::size_t longest_step_;
  std::size_t first_piece_ = 1;  // What a thief starts with.
  bool is_fixed_;
  first_failure failure_;
};

}  // namespace tine::detail
