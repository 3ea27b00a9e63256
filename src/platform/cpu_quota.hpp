#pragma once

#include <filesystem>
#include <optional>

namespace tine::detail::platform {

struct quota_reading {
  /// The tightest quota that was found, in CPUs, rounded up.
  std::optional<int> cpus;
  /// False if a file that might have shown a tighter one could not be read.
  bool is_complete = true;
};

/// The cgroup (v1 or v2) CPU quota on this process's cgroup and its ancestors, up to the mounted
/// part of the hierarchy.
quota_reading read_cpu_quota();

/// The same, with `/proc` and the mount points looked up below `root`.
quota_reading read_cpu_quota(const std::filesystem::path& root);

}  // namespace tine::detail::platform
