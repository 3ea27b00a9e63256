#pragma once

#include <chrono>
#include <exception>
#include <functional>

namespace tine {

/// How often tine::retry tries, how long it pauses in between, and after which errors.
struct retry_policy {
  /// The most tries, the first included. At least 1.
  int attempts = 3;

  /// The pause after the first failure. Not negative.
  std::chrono::nanoseconds first_delay = std::chrono::milliseconds(100);

  /// What each pause is multiplied by to give the next. At least 1.
  double multiplier = 2;

  /// No pause is longer than this. Not negative.
  std::chrono::nanoseconds max_delay = std::chrono::seconds(10);

  /// Each pause is cut by a random share of up to this, so that callers that failed together do not
  /// come back together. From 0 to 1.
  double jitter = 0.5;

  /// Whether an error is worth another try. If it is empty, every error is. An exception from it
  /// becomes the result.
  std::function<bool(const std::exception_ptr&)> should_retry = nullptr;
};

}  // namespace tine
