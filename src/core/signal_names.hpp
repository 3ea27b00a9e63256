#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tine::detail {

/// The signal that `text` names in lower case, such as "usr1", "sigusr1", "rtmin+3" or "10".
/// Nothing if there is none, or if the C library keeps it for itself.
std::optional<int> signal_named(std::string_view text);

/// Such as "SIGUSR1" or "SIGRTMIN+3", for a signal that signal_named() gave.
std::string name_of_signal(int signal);

/// False for the signals that cannot be caught, and for those that report a fault or an abort.
bool can_go_on_after(int signal) noexcept;

}  // namespace tine::detail
