#include "checker/weak_memory.hpp"

#include <array>

namespace tine::model {
namespace {

/// How many stores a load chooses from, the newest included.
constexpr std::size_t visible_stores = 4;

bool acquires(std::memory_order order) {
  return order != std::memory_order_relaxed && order != std::memory_order_release;
}

bool releases(std::memory_order order) {
  return order == std::memory_order_release || order == std::memory_order_acq_rel ||
         order == std::memory_order_seq_cst;
}

}  // namespace

void weak_memory::reset() {
  stores_.clear();
  newest_.erase(newest_.begin(), newest_.end());  // clear() would give up the table.
  drained_ = 0;
}

std::uint64_t weak_memory::load(observer& reader, cell source, std::memory_order order,
                                schedule& choices) {
  std::array<store_index, visible_stores> visible{newest_at(source)};
  std::size_t count = 1;
  for (; count < visible.size() && !must_see(reader, visible[count - 1], order); ++count) {
    visible[count] = stores_[visible[count - 1]].previous;
  }
  past_store& chosen = stores_[visible[count > 1 ? choices.pick_number(count) : 0]];
  read(reader, chosen, order);
  return chosen.value;
}

void weak_memory::load_newest(observer& reader, cell source, std::memory_order order) {
  const store_index newest = newest_at(source);
  read(reader, stores_[newest], order);
}

void weak_memory::store(observer& writer, cell target, std::uint64_t value,
                        std::memory_order order) {
  store_index& newest = newest_at(target);
  append(writer, newest, {value, newest}, order);
}

void weak_memory::complete_modification(observer& writer, cell target, std::uint64_t value,
                                        std::memory_order order) {
  store_index& newest = newest_at(target);
  // It continues the release sequence, which a plain store ends.
  append(writer, newest, {value, newest, stores_[newest].released}, order);
}

weak_memory::store_index& weak_memory::newest_at(cell place) {
  const auto [entry, is_new] = newest_.try_emplace(place.address);
  // Another value means that a new atomic was constructed where an old one was.
  if (is_new || stores_[entry->second].value != place.value) {
    entry->second = stores_.size();
    stores_.push_back({place.value, entry->second});
  }
  return entry->second;
}

bool weak_memory::must_see(const observer& reader, store_index index,
                           std::memory_order order) const {
  const past_store& candidate = stores_[index];
  if (candidate.previous == index || index < drained_ ||
      (candidate.is_in_total_order && order == std::memory_order_seq_cst) ||
      candidate.first_seen[reader.id] != 0) {
    return true;
  }
  for (thread_id witness = 0; witness < max_threads; ++witness) {
    const std::uint32_t seen = candidate.first_seen[witness];
    if (seen != 0 && seen <= reader.clock[witness]) {
      return true;
    }
  }
  return false;
}

void weak_memory::append(observer& writer, store_index& newest, past_store added,
                         std::memory_order order) {
  note_seen(writer, added, order);
  if (releases(order)) {
    added.released.merge(writer.release());
  }
  newest = stores_.size();
  stores_.push_back(added);
}

void weak_memory::read(observer& reader, past_store& source, std::memory_order order) {
  note_seen(reader, source, order);
  if (acquires(order)) {
    reader.clock.merge(source.released);
  }
}

void weak_memory::note_seen(const observer& witness, past_store& seen, std::memory_order order) {
  if (seen.first_seen[witness.id] == 0) {
    seen.first_seen[witness.id] = witness.stretch();
  }
  seen.is_in_total_order = seen.is_in_total_order || order == std::memory_order_seq_cst;
}

}  // namespace tine::model
