// Collects what tine reports, in place of the process's exception handler and logger.

#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include <tine/errors.hpp>

namespace tine::test {

/// A list that any thread may add to.
template <class T>
class shared_list {
 public:
  void add(T item) {
    const std::lock_guard lock(mutex_);
    items_.push_back(std::move(item));
  }

  [[nodiscard]] std::vector<T> items() const {
    const std::lock_guard lock(mutex_);
    return items_;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<T> items_;
};

using strings = std::vector<std::string>;

/// Is the exception handler while it lives.
class lost_exceptions {
 public:
  lost_exceptions();
  ~lost_exceptions();
  lost_exceptions(const lost_exceptions&) = delete;
  lost_exceptions& operator=(const lost_exceptions&) = delete;

  /// The what() of each exception so far, in order of arrival.
  [[nodiscard]] strings messages() const { return messages_->items(); }

 private:
  std::shared_ptr<shared_list<std::string>> messages_;
  exception_handler previous_;
};

/// Is tine's logger while it lives.
class captured_log {
 public:
  captured_log();
  ~captured_log();
  captured_log(const captured_log&) = delete;
  captured_log& operator=(const captured_log&) = delete;

  [[nodiscard]] strings lines() const { return lines_->items(); }
  [[nodiscard]] bool contains(std::string_view text) const;

 private:
  std::shared_ptr<shared_list<std::string>> lines_;
};

/// From now on tine's logger drops every line.
void silence_log();

/// The what() of the Error that `action` throws, or "nothing was thrown".
template <class Error>
std::string message_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace tine::test

/// Expects `statement` to throw an `error_type` whose message contains `text`.
#define EXPECT_THROW_WITH(statement, error_type, text) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, text,      \
                      tine::test::message_of<error_type>([&] { statement; }))
