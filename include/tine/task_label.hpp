#pragma once

/// @file
/// tine::task_label, which names a running task in stats, dumps and traces.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <tine/detail/compiler.hpp>

namespace tine {
namespace detail {

struct label_text {
  std::array<char, 63> bytes{};
  std::uint8_t size = 0;
};

struct scoped_label {
  const void* scope = nullptr;  ///< The task_label that set it, or null for none. Only compared.
  label_text text;
};

}  // namespace detail

/// Names what the calling task is doing, for stats(), dump_tasks(), stall warnings and traces.
///
/// The text is copied. Labels nest, and the innermost is shown. One ends with its scope, and lasts
/// while its coroutine awaits a task, a future or resume_on. Other tasks do not inherit it, unless
/// this thread runs one inside a wait for it, and nor do forks that other threads steal.
///
///   const tine::task_label label("resize " + file_name);
class TINE_API task_label {
 public:
  /// The most bytes of text that a label keeps, which is 63. Longer text is cut, between UTF-8
  /// characters.
  static constexpr std::size_t max_size = sizeof(detail::label_text::bytes);

  /// Labels the calling task with a copy of `text`, cut to max_size bytes, until this object is
  /// destroyed.
  explicit task_label(std::string_view text) noexcept;

  /// Ends this label, so that the task shows the label that it had before, if any.
  ~task_label();

  /// A task_label cannot be copied or moved.
  task_label(const task_label&) = delete;

  /// A task_label cannot be assigned to.
  task_label& operator=(const task_label&) = delete;

 private:
  detail::scoped_label outer_;
};

}  // namespace tine
