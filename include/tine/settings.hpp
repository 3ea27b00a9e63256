#pragma once

/// @file
/// Functions that check and describe the settings from code and from the environment.

#include <string>
#include <string_view>

#include <tine/detail/boundary.hpp>
#include <tine/detail/compiler.hpp>

namespace tine {
namespace detail {

TINE_API void read_settings_description(const receiver<std::string_view>& receive);

}  // namespace detail

/// Checks the value of every `TINE_` variable now, so that a bad one stops a service as it starts
/// and not at some later task. Throws std::invalid_argument, with a line for each bad setting.
///
/// It starts no thread and creates no file, and executors can still be configured afterwards. Call
/// it after `registry().configure` and `add`, so that it checks the variables against the options
/// from code too. A name that tine does not know is no error: describe_settings() lists those.
TINE_API void check_settings();

/// Returns the settings of each registered executor and of the process as text, a line each, with
/// where each came from: the default, code or a variable.
///
/// Bad values and ignored variables follow; they do not make it throw. The text is for people, and
/// its layout may change. The call starts no thread, and executors can still be configured
/// afterwards.
inline std::string describe_settings() {
  std::string description;
  detail::read_settings_description([&](std::string_view text) { description = text; });
  return description;
}

}  // namespace tine
