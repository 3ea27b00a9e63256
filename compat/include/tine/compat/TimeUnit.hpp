#pragma once

#include <chrono>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include <tine/detail/compiler.hpp>
#include <tine/detail/timeout.hpp>

namespace tine::compat {

class Thread;

/// A parameter that takes any std::chrono::duration, in place of Java's amount and unit. A negative
/// one counts as zero, and one above 100 years as 100 years.
class Duration {
 public:
  template <class Rep, class Period>
  // NOLINTNEXTLINE(google-explicit-constructor): it exists to be converted to
  constexpr Duration(std::chrono::duration<Rep, Period> length)
      : length_(tine::detail::clamp_timeout(length)) {}

  [[nodiscard]] constexpr std::chrono::nanoseconds length() const noexcept { return length_; }

 private:
  std::chrono::nanoseconds length_;
};

/// Conversions truncate, and saturate instead of overflowing.
class TimeUnit {
 public:
  static const TimeUnit NANOSECONDS;
  static const TimeUnit MICROSECONDS;
  static const TimeUnit MILLISECONDS;
  static const TimeUnit SECONDS;
  static const TimeUnit MINUTES;
  static const TimeUnit HOURS;
  static const TimeUnit DAYS;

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

  /// How many of this unit are in a std::chrono::duration.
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

  [[nodiscard]] constexpr std::int64_t toNanos(std::int64_t amount) const noexcept {
    return NANOSECONDS.convert(amount, *this);
  }
  [[nodiscard]] constexpr std::int64_t toMicros(std::int64_t amount) const noexcept {
    return MICROSECONDS.convert(amount, *this);
  }
  [[nodiscard]] constexpr std::int64_t toMillis(std::int64_t amount) const noexcept {
    return MILLISECONDS.convert(amount, *this);
  }
  [[nodiscard]] constexpr std::int64_t toSeconds(std::int64_t amount) const noexcept {
    return SECONDS.convert(amount, *this);
  }
  [[nodiscard]] constexpr std::int64_t toMinutes(std::int64_t amount) const noexcept {
    return MINUTES.convert(amount, *this);
  }
  [[nodiscard]] constexpr std::int64_t toHours(std::int64_t amount) const noexcept {
    return HOURS.convert(amount, *this);
  }
  [[nodiscard]] constexpr std::int64_t toDays(std::int64_t amount) const noexcept {
    return DAYS.convert(amount, *this);
  }
  [[nodiscard]] constexpr std::chrono::nanoseconds toDuration(std::int64_t amount) const noexcept {
    return std::chrono::nanoseconds(toNanos(amount));
  }

  /// These return at once unless `timeout` is above zero, and throw InterruptedException.
  TINE_API void sleep(std::int64_t timeout) const;
  TINE_API void timedJoin(Thread* thread, std::int64_t timeout) const;

  /// The constant's name, such as "SECONDS".
  [[nodiscard]] TINE_API std::string name() const;
  [[nodiscard]] std::string toString() const { return name(); }

  /// The constant of that name, whatever its letter case and the spaces around it. Throws
  /// IllegalArgumentException if there is none.
  TINE_API static TimeUnit valueOf(std::string_view name);

  friend constexpr bool operator==(TimeUnit left, TimeUnit right) noexcept {
    return left.nanos_ == right.nanos_;
  }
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
