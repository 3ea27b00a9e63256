#pragma once

// Variables that begin with TINE_ and that nothing reads. No message holds the value of one, since
// that may be another program's secret.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <tine/tag.hpp>

namespace tine::detail {

struct unknown_variable {
  std::string name;
  std::optional<tag> missing_tag;  ///< The tag that would read it, if the program added that.
};

/// Those that are set, and that neither the process nor any of `tags` reads, in order of name. It
/// leaves out the names that are known to be meant for something else.
std::vector<unknown_variable> find_unknown_variables(std::span<const tag> tags);

/// Says that `unknown` is ignored, and what may have been meant.
std::string explain(const unknown_variable& unknown, std::span<const tag> tags);

/// Logs each variable whose name looks misspelt, whichever tags are added later. Only the first
/// call does anything. The caller must hold none of tine's locks.
void warn_of_misspelt_variables() noexcept;

/// For exit, when `tags` are all that there will be: logs the rest. Throws only std::bad_alloc.
void warn_of_variables_without_a_tag(std::span<const tag> tags);

}  // namespace tine::detail
