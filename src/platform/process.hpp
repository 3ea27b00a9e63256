#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <tine/detail/process_generation.hpp>

namespace tine::detail::platform {

/// `in_child` must advance process_generation.
void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept;

/// Runs `handler` at exit, before the destructors of the static objects that exist by now. If the
/// program's shared libraries are still being initialised, it runs only when tine is finalised.
void on_exit(void (*handler)()) noexcept;

int process_id() noexcept;

/// Nothing in a program that gained privilege when it was started, as a set-user-ID one does: its
/// caller must not choose the files that it writes.
std::optional<std::string> environment_variable(const std::string& name);

}  // namespace tine::detail::platform
