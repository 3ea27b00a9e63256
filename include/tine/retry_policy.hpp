#pragma once

/// @file
/// tine::retry_policy, the settings of tine::retry.

#include <chrono>
#include <exception>
#include <functional>

#include <tine/detail/requirements.hpp>

namespace tine {

/// How often tine::retry tries, how long it pauses in between, and after which errors.
struct retry_policy {
  /// The most attempts to make, the first included. It must be at least 1.
  int attempts = 3;

  /// The pause after the first failure. It must not be negative.
  std::chrono::nanoseconds first_delay = std::chrono::milliseconds(100);

  /// What each pause is multiplied by to give the next. It must be at least 1.
  double multiplier = 2;

  /// The longest pause between two attempts. It must not be negative.
  std::chrono::nanoseconds max_delay = std::chrono::seconds(10);

  /// The largest fraction, from 0 to 1, by which each pause is shortened at random, so that callers
  /// that failed together do not all try again together.
  double jitter = 0.5;

  /// Decides whether an error is worth another attempt. If it is empty, every error is. An
  /// exception from it becomes the result of tine::retry.
  std::function<bool(const std::exception_ptr&)> should_retry = nullptr;
};

}  // namespace tine
