#include "dump/wait_graph.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <unordered_map>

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
    case wait_subject::any_future:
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

wait_graph::key key_of(const void* address) noexcept {
  return reinterpret_cast<std::uintptr_t>(address);
}

wait_graph::key feeder_of(const task& awaited) noexcept {
  if (awaited.kind != task_kind::promised || awaited.subject == wait_subject::coroutine) {
    return 0;
  }
  if (awaited.subject != wait_subject::mutex) {
    return key_of(awaited.fed_by);
  }
  // Acquire: pairs with semaphore_state::note_holder(). A claimed wait is being given the mutex.
  const std::uint64_t holder = static_cast<const std::atomic<std::uint64_t>*>(awaited.fed_by)
                                   ->load(std::memory_order_acquire);
  return awaited.state.is_claimed() ? 0 : holder;
}

/// Drops each cycle in which a wait has ended or changed, since its parts may never have been true
/// at once. The next wait of the same coroutine has another slot.
void keep_lasting(std::vector<wait_graph::cycle>& cycles) {
  std::unordered_map<const void*, const wait_graph::node*> unconfirmed;
  for (const wait_graph::cycle& each : cycles) {
    for (const wait_graph::node* member : each) {
      unconfirmed.emplace(member->slot, member);
    }
  }
  visit_waits([&](const noted_wait& wait, const void* slot) {
    const auto found = unconfirmed.find(slot);
    if (found != unconfirmed.end() && found->second->awaited == key_of(wait.awaited) &&
        found->second->fed_by == feeder_of(*wait.awaited) &&
        !wait.awaited->state.has_any(completion::done)) {
      unconfirmed.erase(found);
    }
  });
  std::erase_if(cycles, [&](const wait_graph::cycle& each) {
    return std::ranges::any_of(
        each, [&](const wait_graph::node* member) { return unconfirmed.contains(member->slot); });
  });
}

}  // namespace

void wait_graph::add(const noted_wait& wait, const void* slot, std::size_t group,
                     std::string_view label, std::chrono::nanoseconds age) {
  if (!may_wait_for_a_wait(*wait.awaited)) {
    return;
  }
  nodes_.push_back(
      {slot, key_of(wait.awaited), feeder_of(*wait.awaited), group, std::string(label), age});
  note_maker(wait.marks != nullptr ? wait.marks->lock_holder : 0);
  if (wait.result != nullptr) {
    note_maker(*wait.result);
  }
  if (wait.is_thread) {
    const auto& thread = static_cast<const blocked_thread&>(wait);
    note_maker(key_of(thread.coroutine));
    for (const running_task* each = thread.tasks; each != nullptr; each = each->outer) {
      note_maker(each->work);
    }
  }
}

void wait_graph::note_maker(key made) {
  if (made != 0) {
    makers_[made].push_back(nodes_.size() - 1);
  }
}

void wait_graph::note_maker(const task& result) {
  note_maker(key_of(&result));
  if (result.state.has_any(completion::watched)) {
    note_maker(
        key_of(static_cast<const future_base&>(result).watched_by.load(std::memory_order_relaxed)));
  }
}

wait_graph::node_numbers wait_graph::awaited_by(const node& waiting) const {
  node_numbers all;
  for (const key needed : {waiting.awaited, waiting.fed_by}) {
    if (const auto found = makers_.find(needed); found != makers_.end()) {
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
