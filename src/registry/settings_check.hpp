#pragma once

#include <span>
#include <string>
#include <vector>

#include "registry/directory.hpp"

namespace tine::detail {

std::vector<tag> tags_of(std::span<const directory::tag_state> states);

/// A message for each bad setting: of these tags, of tags yet to be added, and of the process.
std::vector<std::string> find_bad_settings(std::span<const directory::tag_state> states);

}  // namespace tine::detail
