#pragma once

/// @file
/// tine::compat::TimeUnit, the unit of a timeout or a delay.

#include <chrono>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include <tine/detail/compiler.hpp>
#include <tine/detail/timeout.hpp>

namespace tine::compat {

class Thread;

/// A parameter type that accepts any std::chrono::duration, in place of Java's amount and TimeUnit.
/// A negative duration counts as zero, and one above 100 years as 100 years.
class Duration {
 public:
  /// Converts from any std::chrono::duration, and limits it to the range from zero to 100 years.
  template <class Rep, class Period>
  // NOLINTNEXTLINE(google-explicit-constructor): it exists to be converted to
  constexpr Duration(std::chrono::duration<Rep, Period> length)
      : length_(tine::detail::clamp_timeout(length)) {}

  /// Returns the duration in nanoseconds, after it was limited to the range from zero to 100 years.
  [[nodiscard]] constexpr std::chrono::nanoseconds length() const noexcept { return length_; }

 private:
  std::chrono::nanoseconds length_;
};

/// The unit of an amount of time, as in `future->get(5, TimeUnit::SECONDS)`. Its conversions round
/// towards zero, and saturate: a result that does not fit becomes the largest or smallest
/// std::int64_t.
class TimeUnit {
 public:
  /// The unit of one nanosecond.
  static const TimeUnit NANOSECONDS;

  /// The unit of one microsecond, or 1,000 nanoseconds.
  static const TimeUnit MICROSECONDS;

  /// The unit of one millisecond, or 1,000 microseconds.
  static const TimeUnit MILLISECONDS;

  /// The unit of one second.
  static const TimeUnit SECONDS;

  /// The unit of 60 seconds.
  static const TimeUnit MINUTES;

  /// The unit of 60 minutes.
  static const TimeUnit HOURS;

  /// The unit of 24 hours.
  static const TimeUnit DAYS;

  /// Converts `amount` of the unit `from` to this unit, rounding towards zero. The result saturates
  /// instead of overflowing.
  [[nodiscard]] constexpr std::int64_t convert(std::int64_t amount, TimeUnit from) const noexcept {
    if (from.nanos_ <= nanos_) {
      return amount / (nanos_ / from.nanos_);
    }
    using limits = std::numeric_limits<std::int64_t>;
    std::int64_t product = 0;
    if (__builtin_mul_overflow(amount, from.nanos_ / nanos_, &product)) {
      return amount < 0 ? limits::min() : limits::max();
    }
    return product;
  }

  /// Returns how many whole units of this kind are in the std::chrono::duration `length`. The
  /// result saturates instead of overflowing.
  template <class Rep, class Period>
  [[nodiscard]] constexpr std::int64_t convert(
      std::chrono::duration<Rep, Period> length) const noexcept {
    using limits = std::numeric_limits<std::int64_t>;
    const long double amount = std::chrono::duration<long double, std::nano>(length).count() /
                               static_cast<long double>(nanos_);
    if (amount >= static_cast<long double>(limits::max())) {
      return limits::max();
    }
    return amount > static_cast<long double>(limits::min()) ? static_cast<std::int64_t>(amount)
                                                            : limits::min();
  }

  /// Converts `amount` of this unit to nanoseconds. The result saturates instead of overflowing.
  [[nodiscard]] constexpr std::int64_t toNanos(std::int64_t amount) const noexcept {
    return NANOSECONDS.convert(amount, *this);
  }

  /// Converts `amount` of this unit to whole microseconds. The result saturates instead of
  /// overflowing.
  [[nodiscard]] constexpr std::int64_t toMicros(std::int64_t amount) const noexcept {
    return MICROSECONDS.convert(amount, *this);
  }

  /// Converts `amount` of this unit to whole milliseconds. The result saturates instead of
  /// overflowing.
  [[nodiscard]] constexpr std::int64_t toMillis(std::int64_t amount) const noexcept {
    return MILLISECONDS.convert(amount, *this);
  }

  /// Converts `amount` of this unit to whole seconds. The result saturates instead of overflowing.
  [[nodiscard]] constexpr std::int64_t toSeconds(std::int64_t amount) const noexcept {
    return SECONDS.convert(amount, *this);
  }

  /// Converts `amount` of this unit to whole minutes. The result saturates instead of overflowing.
  [[nodiscard]] constexpr std::int64_t toMinutes(std::int64_t amount) const noexcept {
    return MINUTES.convert(amount, *this);
  }

  /// Converts `amount` of this unit to whole hours. The result saturates instead of overflowing.
  [[nodiscard]] constexpr std::int64_t toHours(std::int64_t amount) const noexcept {
    return HOURS.convert(amount, *this);
  }

  /// Converts `amount` of this unit to whole days, rounding towards zero.
  [[nodiscard]] constexpr std::int64_t toDays(std::int64_t amount) const noexcept {
    return DAYS.convert(amount, *this);
  }

  /// Converts `amount` of this unit to a std::chrono::duration. The result saturates instead of
  /// overflowing. Java has no such member.
  [[nodiscard]] constexpr std::chrono::nanoseconds toDuration(std::int64_t amount) const noexcept {
    return std::chrono::nanoseconds(toNanos(amount));
  }

  /// Pauses the calling thread for `timeout` of this unit, or returns at once unless `timeout` is
  /// above zero. Throws InterruptedException if the thread is interrupted.
  TINE_API void sleep(std::int64_t timeout) const;

  /// Waits up to `timeout` of this unit for `thread` to end, or returns at once unless `timeout` is
  /// above zero. Throws InterruptedException if the calling thread is interrupted, and
  /// NullPointerException for a null `thread`.
  TINE_API void timedJoin(Thread* thread, std::int64_t timeout) const;

  /// Returns the name of this unit's constant, such as "SECONDS".
  [[nodiscard]] TINE_API std::string name() const;

  /// Returns this unit as text, which is the name of its constant, such as "SECONDS".
  [[nodiscard]] std::string toString() const { return name(); }

  /// Returns the unit called `name`. Unlike Java's, it ignores letter case and surrounding spaces.
  /// Throws IllegalArgumentException if there is no such unit.
  TINE_API static TimeUnit valueOf(std::string_view name);

  /// Returns whether `left` and `right` are the same unit.
  friend constexpr bool operator==(TimeUnit left, TimeUnit right) noexcept {
    return left.nanos_ == right.nanos_;
  }

  /// Returns whether `left` and `right` are different units.
  friend constexpr bool operator!=(TimeUnit left, TimeUnit right) noexcept {
    return !(left == right);
  }

 private:
  constexpr explicit TimeUnit(std::chrono::nanoseconds length) noexcept : nanos_(length.count()) {}

  std::int64_t nanos_;
};

inline constexpr TimeUnit TimeUnit::NANOSECONDS{std::chrono::nanoseconds(1)};
inline constexpr TimeUnit TimeUnit::MICROSECONDS{std::chrono::microseconds(1)};
inline constexpr TimeUnit TimeUnit::MILLISECONDS{std::chrono::milliseconds(1)};
inline constexpr TimeUnit TimeUnit::SECONDS{std::chrono::seconds(1)};
inline constexpr TimeUnit TimeUnit::MINUTES{std::chrono::minutes(1)};
inline constexpr TimeUnit TimeUnit::HOURS{std::chrono::hours(1)};
inline constexpr TimeUnit TimeUnit::DAYS{std::chrono::hours(24)};

}  // namespace tine::compat
