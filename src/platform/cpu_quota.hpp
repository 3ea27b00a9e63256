#pragma once

#include <filesystem>
#include <optional>

namespace tine::detail::platform {

/// The tightest cgroup (v1 or v2) CPU quota on this process's cgroup or an ancestor, in CPUs,
/// rounded up. Empty if there is none. A quota that cannot be read counts as none, and so does one
/// on an ancestor above the mounted part of the hierarchy.
std::optional<int> cpu_quota();

/// As cpu_quota(), with `/proc` and the mount points looked up below `root`.
std::optional<int> cpu_quota(const std::filesystem::path& root);

}  // namespace tine::detail::platform
