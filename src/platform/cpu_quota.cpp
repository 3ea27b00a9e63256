// The file formats are those of cgroups(7), cgroup_namespaces(7), proc(5) and the kernel's
// scheduler/sched-bwc and admin-guide/cgroup-v2 documents.

#include "platform/cpu_quota.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <iterator>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/string_view.h>

#include "platform/cancellation.hpp"
#include "text/formatted.hpp"

namespace tine::detail::platform {
namespace {

namespace fs = std::filesystem;

enum class cgroup_version : std::uint8_t { v1, v2 };

/// This process's place in the hierarchy that holds the CPU controller.
struct membership {
  cgroup_version version;
  fs::path cgroup;
};

/// A mount that shows the cgroup `top`, and those below it, at `mount_point`.
struct cgroup_mount {
  fs::path top;
  fs::path mount_point;
};

/// Throws std::system_error, unless the file is read whole or does not exist. A stream would leave
/// its descriptor to a program that another thread starts meanwhile.
std::vector<std::string> read_lines(const fs::path& file) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "re"),
                                                               std::fclose);
  if (stream == nullptr && errno == ENOENT) {
    return {};
  }
  std::string text;
  std::array<char, 4096> piece{};
  while (stream != nullptr && std::feof(stream.get()) == 0 && std::ferror(stream.get()) == 0) {
    text.append(piece.data(), std::fread(piece.data(), 1, piece.size(), stream.get()));
  }
  if (stream == nullptr || std::ferror(stream.get()) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
  return absl::StrSplit(text, '\n', absl::SkipEmpty());
}

std::string first_line(const fs::path& file) {
  const std::vector<std::string> lines = read_lines(file);
  return lines.empty() ? std::string{} : lines.front();
}

bool lists_cpu(absl::string_view comma_separated) {
  const std::vector<absl::string_view> names = absl::StrSplit(comma_separated, ',');
  return std::ranges::find(names, "cpu") != names.end();
}

// Each line is "id:controllers:path". A controller belongs to one hierarchy only, so on a hybrid
// system the v2 line counts only if no v1 line claims the CPU.
std::optional<membership> find_membership(const fs::path& root) {
  std::optional<membership> unified;
  for (const std::string& line : read_lines(root / "proc/self/cgroup")) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) {
      continue;
    }
    if (lists_cpu(fields[1])) {
      return membership{cgroup_version::v1, fields[2]};
    }
    if (absl::StartsWith(line, "0::")) {
      unified = membership{cgroup_version::v2, fields[2]};
    }
  }
  return unified;
}

// The kernel writes these four characters in octal, and every other byte as it is.
fs::path unescape_path(absl::string_view field) {
  std::string path(field);
  for (const auto& [octal, character] :
       {std::pair{"\\040", " "}, {"\\011", "\t"}, {"\\012", "\n"}, {"\\134", "\\"}}) {
    path = replace_all(std::move(path), octal, character);
  }
  return path;
}

// A line is "id parent device top mount-point options [optional fields] - type source options".
std::optional<cgroup_mount> parse_mount(const std::string& line, cgroup_version version) {
  const std::vector<absl::string_view> fields = absl::StrSplit(line, ' ');
  const auto dash = std::ranges::find(fields, "-");
  const std::span place(fields.begin(), dash);
  const std::span filesystem(dash == fields.end() ? dash : dash + 1, fields.end());
  if (place.size() < 5 || filesystem.size() < 3) {
    return std::nullopt;
  }
  const bool holds_cpu = version == cgroup_version::v2
                             ? filesystem[0] == "cgroup2"
                             : filesystem[0] == "cgroup" && lists_cpu(filesystem[2]);
  if (!holds_cpu) {
    return std::nullopt;
  }
  return cgroup_mount{unescape_path(place[3]), unescape_path(place[4])};
}

// The folders of `cgroup` and of its ancestors within `mount`; none if the mount does not show it.
// Both paths start at the root of the cgroup namespace and use ".." for what lies outside it, so
// they are compared name by name and never normalised.
std::vector<fs::path> visible_ancestry(const fs::path& root, const cgroup_mount& mount,
                                       const fs::path& cgroup) {
  auto [unmatched, name] =
      std::mismatch(mount.top.begin(), mount.top.end(), cgroup.begin(), cgroup.end());
  if (unmatched != mount.top.end() || std::find(name, cgroup.end(), "..") != cgroup.end()) {
    return {};
  }
  std::vector<fs::path> folders{root / mount.mount_point.relative_path()};
  for (; name != cgroup.end(); ++name) {
    folders.push_back(folders.back() / *name);
  }
  return folders;
}

// "No limit" is a quota of -1 in v1 and "max" in v2; neither is a positive number.
std::optional<int> whole_cpus(absl::string_view quota_text, absl::string_view period_text) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!absl::SimpleAtoi(quota_text, &quota) || !absl::SimpleAtoi(period_text, &period) ||
      quota <= 0 || period <= 0) {
    return std::nullopt;
  }
  const std::int64_t rounded_up = (quota - 1) / period + 1;
  return static_cast<int>(std::min<std::int64_t>(rounded_up, std::numeric_limits<int>::max()));
}

std::optional<int> quota_of(const fs::path& folder, cgroup_version version) {
  if (version == cgroup_version::v1) {
    return whole_cpus(first_line(folder / "cpu.cfs_quota_us"),
                      first_line(folder / "cpu.cfs_period_us"));
  }
  const std::pair<std::string, std::string> limit =
      absl::StrSplit(first_line(folder / "cpu.max"), ' ');
  return whole_cpus(limit.first, limit.second);
}

/// The folders that can hold a quota for `member`. A hierarchy may be mounted more than once, and
/// each mount may show different ancestors.
std::vector<fs::path> quota_folders(const fs::path& root, const membership& member) {
  std::vector<fs::path> folders;
  for (const std::string& line : read_lines(root / "proc/self/mountinfo")) {
    if (const std::optional<cgroup_mount> mount = parse_mount(line, member.version)) {
      std::ranges::move(visible_ancestry(root, *mount, member.cgroup), std::back_inserter(folders));
    }
  }
  return folders;
}

}  // namespace

quota_reading read_cpu_quota() { return read_cpu_quota("/"); }

quota_reading read_cpu_quota(const fs::path& root) try {
  const no_cancellation_scope uncancelled;
  const std::optional<membership> member = find_membership(root);
  const std::vector<fs::path> folders =
      member ? quota_folders(root, *member) : std::vector<fs::path>();
  quota_reading reading{.cpus = std::nullopt, .is_complete = !folders.empty()};
  for (const fs::path& folder : folders) {
    try {
      const std::optional<int> quota = quota_of(folder, member->version);
      if (quota && (!reading.cpus || *quota < *reading.cpus)) {
        reading.cpus = quota;
      }
    } catch (const std::system_error&) {
      reading.is_complete = false;
    }
  }
  return reading;
} catch (const std::system_error&) {
  return {.cpus = std::nullopt, .is_complete = false};
}

}  // namespace tine::detail::platform
