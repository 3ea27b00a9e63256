#include "dump/wait_graph.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "waits/wait_table.hpp"
#include "workers/blocked_thread.hpp"

namespace tine::detail {
namespace {

bool may_wait_for_a_wait(const task& awaited) noexcept {
  if (awaited.kind != task_kind::promised) {
    return true;
  }
  switch (awaited.subject) {
    case wait_subject::timer:
    case wait_subject::scope_end:
    case wait_subject::permit:
    case wait_subject::channel_item:
    case wait_subject::channel_room:
    case wait_subject::queue_place:
      return false;
    default:
      return true;
  }
}

const void* feeder_of(const task& awaited) noexcept {
  if (awaited.kind != task_kind::promised || awaited.subject == wait_subject::coroutine) {
    return nullptr;
  }
  if (awaited.subject == wait_subject::mutex) {
    // Relaxed: only compared.
    return static_cast<const std::atomic<const void*>*>(awaited.fed_by)
        ->load(std::memory_order_relaxed);
  }
  return awaited.fed_by;
}

/// Drops each cycle in which a wait has ended: its address may have stood for two pieces of work.
void keep_lasting(std::vector<wait_graph::cycle>& cycles) {
  absl::flat_hash_map<const noted_wait*, const void*> unconfirmed;
  for (const wait_graph::cycle& each : cycles) {
    for (const wait_graph::node* member : each) {
      unconfirmed.emplace(member->wait, member->awaited);
    }
  }
  visit_waits([&](const noted_wait& wait) {
    const auto found = unconfirmed.find(&wait);
    if (found != unconfirmed.end() && found->second == wait.awaited &&
        !wait.awaited->state.has_any(completion::done)) {
      unconfirmed.erase(found);
    }
  });
  std::erase_if(cycles, [&](const wait_graph::cycle& each) {
    return std::ranges::any_of(
        each, [&](const wait_graph::node* member) { return unconfirmed.contains(member->wait); });
  });
}

}  // namespace

void wait_graph::add(const noted_wait& wait, std::size_t group, std::string_view label,
                     std::chrono::nanoseconds age) {
  if (!may_wait_for_a_wait(*wait.awaited)) {
    return;
  }
  nodes_.push_back({&wait, wait.awaited, feeder_of(*wait.awaited), group, std::string(label), age});
  if (wait.result != nullptr) {
    note_maker(*wait.result);
  }
  if (wait.is_thread) {
    const auto& thread = static_cast<const blocked_thread&>(wait);
    if (thread.work != nullptr) {
      makers_[thread.work].push_back(nodes_.size() - 1);
    }
    for (const running_task* each = thread.tasks; each != nullptr; each = each->outer) {
      note_maker(each->work);
    }
  }
}

void wait_graph::note_maker(const task& result) {
  makers_[&result].push_back(nodes_.size() - 1);
  if (result.state.has_any(completion::watched)) {
    makers_[static_cast<const future_base&>(result).watched_by.load(std::memory_order_relaxed)]
        .push_back(nodes_.size() - 1);
  }
}

wait_graph::node_numbers wait_graph::awaited_by(const node& waiting) const {
  node_numbers all;
  for (const void* address : {waiting.awaited, waiting.fed_by}) {
    if (const auto found = makers_.find(address); address != nullptr && found != makers_.end()) {
      all.insert(all.end(), found->second.begin(), found->second.end());
    }
  }
  return all;
}

/// A depth-first search, with its path on the heap since that may be a million waits long.
std::vector<wait_graph::cycle> wait_graph::find_cycles(std::size_t most) const {
  enum class mark : std::uint8_t { unseen, on_the_path, finished };
  struct step {
    std::size_t number;
    node_numbers untried;
  };
  std::vector<mark> marks(nodes_.size(), mark::unseen);
  std::vector<step> path;
  std::vector<cycle> cycles;
  const auto enter = [&](std::size_t number) {
    marks[number] = mark::on_the_path;
    path.push_back({number, awaited_by(nodes_[number])});
  };
  const auto leave = [&] {
    const std::size_t number = path.back().number;
    marks[number] = mark::finished;
    path.pop_back();
    return &nodes_[number];
  };
  for (std::size_t start = 0; start < nodes_.size() && cycles.size() < most; ++start) {
    if (marks[start] == mark::unseen) {
      enter(start);
    }
    while (!path.empty()) {
      if (path.back().untried.empty()) {
        leave();
        continue;
      }
      const std::size_t next = path.back().untried.back();
      path.back().untried.pop_back();
      if (marks[next] == mark::unseen) {
        enter(next);
      } else if (marks[next] == mark::on_the_path && cycles.size() < most) {
        cycle& found = cycles.emplace_back();
        while (marks[next] == mark::on_the_path) {
          found.push_back(leave());
        }
        std::ranges::reverse(found);
      }
    }
  }
  if (!cycles.empty()) {
    keep_lasting(cycles);
  }
  return cycles;
}

}  // namespace tine::detail
