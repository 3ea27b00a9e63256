#pragma once

#include <span>
#include <string>

#include <tine/tag.hpp>

namespace tine::detail {

/// What to tell someone who has set `name`, which neither the process nor any of `tags` reads: such
/// as "did you mean TINE_TRACE?". Empty if no name is near enough to suggest.
std::string hint_for_variable(const std::string& name, std::span<const tag> tags);

}  // namespace tine::detail
