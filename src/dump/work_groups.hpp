#pragma once

// Gathers pieces of work that are alike, and words each group.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include <absl/container/inlined_vector.h>
#include <absl/hash/hash.h>

#include <tine/detail/noted_wait.hpp>

namespace tine::detail {

using executor_names = std::map<executor_id, std::string>;

/// A piece of work, or several that nothing tells apart. `noun` and `doing` are string literals.
struct sighting {
  const char* noun;
  const char* doing;
  executor_id place = executor_id::none;
  const await_site* site = nullptr;
  std::string_view label = {};
  std::optional<std::chrono::nanoseconds> age = {};
  std::uint64_t count = 1;
};

class work_groups {
 public:
  /// Copies what it needs of `seen`, and returns the number of its group.
  std::size_t add(const sighting& seen);

  /// The groups, oldest first, as far as they fit on a page.
  [[nodiscard]] std::string describe_all(const executor_names& names) const;

  /// One member of a group.
  [[nodiscard]] std::string describe_one(std::size_t number, std::string_view label,
                                         std::chrono::nanoseconds age,
                                         const executor_names& names) const;

  [[nodiscard]] std::uint64_t total() const noexcept { return total_; }

 private:
  static constexpr std::size_t most_lines = 16;

  struct group {
    const char* noun;
    const char* doing;
    executor_id place;
    std::string lines;  // As they are shown.
    std::uint64_t count = 0;
    std::size_t deepest = 0;  // Of the chains that are longer than `lines` shows.
    std::optional<std::chrono::nanoseconds> youngest = {};
    std::optional<std::chrono::nanoseconds> oldest = {};
    std::map<std::string, std::uint64_t, std::less<>> labels = {};  // The first few in order.
    std::uint64_t labelled = 0;
  };

  using line_key = std::pair<const void*, int>;
  using likeness =
      std::tuple<const void*, const void*, executor_id, absl::InlinedVector<line_key, most_lines>>;

  static void add_member(group& into, const sighting& seen);
  static std::string describe(const group& shown, const executor_names& names);

  std::vector<group> groups_;
  std::unordered_map<likeness, std::size_t, absl::Hash<likeness>> numbers_;
  std::uint64_t total_ = 0;
};

}  // namespace tine::detail
