#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <optional>
#include <utility>

#include <tine/detail/first_failure.hpp>
#include <tine/detail/fork_context.hpp>
#include <tine/detail/loop_rhythm.hpp>
#include <tine/detail/simulating.hpp>
#include <tine/detail/timeout.hpp>
#include <tine/grain.hpp>
#include <tine/join.hpp>

namespace tine::detail {

/// Folds the positions [0, size) in parallel and in order. `Fold` has:
///
///   value start(from, to)         folds a range that is not empty
///   void extend(value&, from, to) folds the next range into a value
///   value merge(value, value)     joins the values of two adjacent ranges
///
/// A thread keeps all but the piece it is running on offer, as halves, quarters and so on. That
/// takes one join per piece and moves nothing until an idle worker steals. Pieces start at one item
/// and are sized by timing the one before, so a join's cost vanishes beside any body. A piece that
/// turns out slow is split again as soon as thieves have taken the rest.
template <class Fold>
class splitter {
 public:
  using value = decltype(std::declval<Fold&>().start(0, 1));

  /// `size` must not be 0.
  static value run(Fold fold, std::size_t size, grain cut) {
    if (is_simulating() && !grain_access::is_fixed(cut)) {
      cut = grain(1 + draw_below(grain_access::fixed_piece(cut, size) * simulated_spread));
    }
    const bool is_fixed = grain_access::is_fixed(cut);
    splitter self(std::move(fold), size, is_fixed);
    std::optional<value> result;
    self.failure_.attempt([&] {
      if (auto whole = is_fixed ? self.split_evenly(size, cut) : self.adapt(size)) {
        result.emplace(std::move(*whole));
      }
    });
    self.failure_.rethrow();
    return std::move(*result);
  }

 private:
  // A piece's join and two clock readings take some 60 ns, as measured, and sharing a loop with
  // a sleeping worker about 10 us. The rest are guesses.
  static constexpr std::chrono::nanoseconds piece_time{20'000};
  static constexpr std::size_t short_loops_per_piece = 2;
  static constexpr std::size_t shares_per_piece = 8;  // With a worker that is awake, 1 us.
  static constexpr std::size_t looks_per_piece = 32;
  // A look breaks the body's loop, which a trivial body feels. A long loop needs fewer.
  static constexpr std::size_t looks_per_loop = 2048;
  // In a simulation the seed, and not the clock, sizes the pieces: up to this many fixed ones.
  static constexpr std::size_t simulated_spread = 8;
  static constexpr double fastest_growth = 32;
  static constexpr double largest_piece = 1 << 20;

  splitter(Fold fold, std::size_t size, bool is_fixed)
      : fold_(std::move(fold)), shortest_step_(size / looks_per_loop), is_fixed_(is_fixed) {}

  std::optional<value> split_evenly(std::size_t size, grain cut) {
    const algorithm_scope scope;
    std::size_t piece = first_piece_ = grain_access::fixed_piece(cut, size);
    return split(0, size, piece);
  }

  std::optional<value> adapt(std::size_t size) {
    // One of each for a body type, which mostly means a call site. Relaxed: it is only a hint.
    static std::atomic<std::size_t> remembered_piece{0};
    static thread_local loop_rhythm rhythm;
    const std::size_t remembered = remembered_piece.load(std::memory_order_relaxed);
    const bool has_rhythm = this_fork_context == nullptr && size > remembered / shares_per_piece;
    const clock::time_point start = has_rhythm ? clock::now() : clock::time_point();
    const loop_rhythm::advice advice = has_rhythm ? rhythm.advise(start) : loop_rhythm::advice();
    std::size_t piece = remembered;
    std::optional<value> whole = advice.equal_shares > 1
                                     ? share_equally(size, advice.equal_shares, piece)
                                     : feel_the_way(size, piece, advice.runs_alone);
    // Written seldom, since every thread that runs this loop reads it.
    if (piece < remembered / 2 || piece / 2 > remembered) {
      remembered_piece.store(piece, std::memory_order_relaxed);
    }
    if (has_rhythm) {
      rhythm.record(start);
    }
    return whole;
  }

  /// For a loop that was brief a moment ago. `piece` comes in as it was then.
  std::optional<value> share_equally(std::size_t size, std::size_t shares, std::size_t& piece) {
    const std::size_t shortest_share = piece / (2 * shares_per_piece);
    shortest_step_ = std::min(piece / shares_per_piece, size / shares / 2);
    piece = first_piece_ = std::max((size - 1) / shares + 1, shortest_share);
    return split(0, size, piece);
  }

  /// A loop that was not worth sharing the last time it ran starts out on the caller alone, waking
  /// nobody, and is shared only if it proves slower. `piece` comes in as it was then.
  std::optional<value> feel_the_way(std::size_t size, std::size_t& piece, bool runs_alone) {
    std::optional<value> head;
    std::size_t done = 0;
    if (runs_alone || size <= piece / short_loops_per_piece) {
      const clock::duration patience = runs_alone ? loop_rhythm::longest_brief_loop : piece_time;
      const clock::time_point start = clock::now();
      bool is_quick = true;
      while (is_quick && done < size) {
        const std::size_t end = std::min(size, done == 0 ? 1 : done * looks_per_piece);
        fold_into(head, done, end);
        done = end;
        is_quick = clock::now() - start < patience;
      }
      if (is_quick) {
        return head;
      }
    }
    const algorithm_scope scope;
    piece = 1;
    std::optional<value> tail = done < size ? split(done, size, piece) : std::nullopt;
    return merge(std::move(head), std::move(tail));
  }

  /// Empty only after a failure. `piece` belongs to this thread, and follows what it measures.
  std::optional<value> split(std::size_t from, std::size_t to, std::size_t& piece) {
    if (failure_.has_failed()) {
      return std::nullopt;
    }
    if (to - from <= piece) {
      return run_piece(from, to, piece);
    }
    if (this_fork_context == nullptr) {
      const guest_scope guest;
      return split(from, to, piece);
    }
    const std::size_t middle = from + left_part(to - from, piece);
    auto halves =
        tine::join([this, from, middle, &piece] { return split(from, middle, piece); },
                   [this, middle, to, &piece, forker = this_fork_context,
                    stolen_piece = first_piece_]() mutable {
                     return split(middle, to, this_fork_context == forker ? piece : stolen_piece);
                   });
    return merge(std::move(halves.first), std::move(halves.second));
  }

  std::optional<value> run_piece(std::size_t from, std::size_t to, std::size_t& piece) {
    std::optional<value> folded;
    if (is_fixed_) {
      fold_into(folded, from, to);
      return folded;
    }
    const std::size_t step = std::max(piece / looks_per_piece, shortest_step_) + 1;
    const clock::time_point start = clock::now();
    std::size_t next = from;
    do {
      const std::size_t end = next + std::min(step, to - next);
      fold_into(folded, next, end);
      next = end;
    } while (next < to && !failure_.has_failed() &&
             !(has_nothing_on_offer() && clock::now() - start > 2 * piece_time));
    piece = resized(piece, next - from, clock::now() - start);
    return next == to ? std::move(folded) : merge(std::move(folded), split(next, to, piece));
  }

  /// Half, except that equal shares stay whole when their number is odd.
  [[nodiscard]] std::size_t left_part(std::size_t items, std::size_t piece) const noexcept {
    if (is_fixed_ || piece == 1 || piece != first_piece_) {
      return items / 2;
    }
    return ((items - 1) / piece + 1) / 2 * piece;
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

  void fold_into(std::optional<value>& folded, std::size_t from, std::size_t to) {
    failure_.attempt([&] {
      if (folded) {
        fold_.extend(*folded, from, to);
      } else {
        folded.emplace(fold_.start(from, to));
      }
    });
  }

  std::optional<value> merge(std::optional<value> left, std::optional<value> right) {
    if (!left || !right) {
      return left ? std::move(left) : std::move(right);
    }
    std::optional<value> merged;
    failure_.attempt([&] { merged.emplace(fold_.merge(std::move(*left), std::move(*right))); });
    return merged;
  }

  Fold fold_;
  std::size_t shortest_step_;
  std::size_t first_piece_ = 1;  // What a thief starts with.
  bool is_fixed_;
  first_failure failure_;
};

}  // namespace tine::detail
