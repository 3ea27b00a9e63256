#include "dump/work_groups.hpp"

#include <algorithm>
#include <iterator>

#include "text/formatted.hpp"

namespace tine::detail {
namespace {

// These keep a dump to about a page. The last also bounds how long a coroutine is held up.
constexpr std::size_t most_groups = 40;
constexpr std::size_t most_labels = 3;
constexpr std::size_t deepest_chain = 1000;

std::string as_age(std::chrono::nanoseconds age) {
  return with_unit(std::chrono::floor<std::chrono::milliseconds>(std::max(age, {})));
}

}  // namespace

std::size_t work_groups::add(const sighting& seen) {
  likeness key{seen.noun, seen.doing, seen.place, {}};
  auto& lines = std::get<3>(key);
  absl::InlinedVector<const source_line*, most_lines> distinct;  // A recursion repeats its lines.
  std::size_t depth = 0;
  for (const await_site* site = seen.site; site != nullptr && depth < deepest_chain;
       site = site->outer, ++depth) {
    const line_key line{site->line.file, site->line.number};
    if (lines.size() < most_lines && std::ranges::find(lines, line) == lines.end()) {
      lines.push_back(line);
      distinct.push_back(&site->line);
    }
  }
  const auto [entry, is_new] = numbers_.try_emplace(std::move(key), groups_.size());
  if (is_new) {
    std::string text;
    for (const source_line* line : distinct) {
      text += formatted("    %s %s:%d, in %s\n", text.empty() ? "at" : "awaited at", line->file,
                        line->number, line->function);
    }
    groups_.push_back({seen.noun, seen.doing, seen.place, std::move(text)});
  }
  group& into = groups_[entry->second];
  into.deepest = std::max(into.deepest, depth > distinct.size() ? depth : 0);
  add_member(into, seen);
  total_ += seen.count;
  return entry->second;
}

void work_groups::add_member(group& into, const sighting& seen) {
  into.count += seen.count;
  if (seen.age) {
    into.youngest = std::min(into.youngest.value_or(*seen.age), *seen.age);
    into.oldest = std::max(into.oldest.value_or(*seen.age), *seen.age);
  }
  if (seen.label.empty()) {
    return;
  }
  ++into.labelled;
  if (into.labels.size() < most_labels || seen.label <= into.labels.rbegin()->first) {
    ++into.labels[std::string(seen.label)];
    if (into.labels.size() > most_labels) {
      into.labels.erase(std::prev(into.labels.end()));
    }
  }
}

std::string work_groups::describe(const group& shown, const executor_names& names) {
  std::string text = formatted("%d %s%s", shown.count, shown.noun, shown.count == 1 ? "" : "s");
  if (const auto named = names.find(shown.place); named != names.end()) {
    text += " on " + in_quotes(named->second);
  } else if (shown.place != executor_id::none) {
    text += " on an executor that is gone";
  }
  text += formatted(", %s", shown.doing);
  if (shown.oldest) {
    const std::string youngest = as_age(shown.youngest.value_or(*shown.oldest));
    const std::string oldest = as_age(*shown.oldest);
    text += ", age " + (youngest == oldest ? oldest : youngest + " to " + oldest);
  }
  text += '\n';
  std::uint64_t unnamed = shown.labelled;
  for (const auto& [label, count] : shown.labels) {
    text += (unnamed == shown.labelled ? "    labelled " : ", ") + in_quotes(label) +
            (count > 1 ? formatted(" (%d)", count) : "");
    unnamed -= count;
  }
  if (shown.labelled != 0) {
    text += unnamed != 0 ? formatted(", and %d more\n", unnamed) : "\n";
  }
  text += shown.lines;
  if (shown.deepest != 0) {
    text += formatted("    in a chain of %s %d coroutines\n",
                      shown.deepest < deepest_chain ? "up to" : "at least", shown.deepest);
  }
  return text;
}

std::string work_groups::describe_one(std::size_t number, std::string_view label,
                                      std::chrono::nanoseconds age,
                                      const executor_names& names) const {
  const group& whole = groups_[number];
  group one{whole.noun, whole.doing, whole.place, whole.lines};
  add_member(one, {.noun = whole.noun, .doing = whole.doing, .label = label, .age = age});
  return describe(one, names);
}

std::string work_groups::describe_all(const executor_names& names) const {
  struct entry {
    std::chrono::nanoseconds age;
    std::string text;
    std::uint64_t count;
  };
  std::vector<entry> entries;
  entries.reserve(groups_.size());
  for (const group& each : groups_) {
    entries.push_back(
        {each.oldest.value_or(std::chrono::nanoseconds::min()), describe(each, names), each.count});
  }
  std::ranges::sort(entries, [](const entry& left, const entry& right) {
    return std::tie(right.age, left.text) < std::tie(left.age, right.text);
  });
  std::string text;
  std::uint64_t left_out = total_;
  for (std::size_t index = 0; index < std::min(entries.size(), most_groups); ++index) {
    text += entries[index].text;
    left_out -= entries[index].count;
  }
  if (left_out != 0) {
    text += formatted("%d more, in %d younger groups\n", left_out, entries.size() - most_groups);
  }
  return text;
}

}  // namespace tine::detail
