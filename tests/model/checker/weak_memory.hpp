#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "checker/schedule.hpp"
#include "checker/vector_clock.hpp"

namespace tine::model {

/// Keeps the stores made to each atomic, so that a load can return an old one where C++ lets it.
/// That includes all that a store buffer does.
///
/// A load may go back until it meets a store that it is bound to see: one that was written or read
/// by something that happens before the load or, if the load is sequentially consistent, by an
/// earlier operation that is too. Stores take effect in the order of the execution, and a
/// read-modify-write reads the newest.
class weak_memory {
 public:
  /// An atomic, and what the real memory holds there.
  struct cell {
    const void* address;
    std::uint64_t value;
  };

  void reset();

  std::uint64_t load(observer& reader, cell source, std::memory_order order, schedule& choices);
  void load_newest(observer& reader, cell source, std::memory_order order);
  void store(observer& writer, cell target, std::uint64_t value, std::memory_order order);

  /// With load_newest() before it, this makes a read-modify-write.
  void complete_modification(observer& writer, cell target, std::uint64_t value,
                             std::memory_order order);

  /// Binds every later load to see the stores so far, without ordering anything else.
  void drain() noexcept { drained_ = stores_.size(); }

 private:
  using store_index = std::size_t;

  struct past_store {
    std::uint64_t value;
    store_index previous;  ///< Its own index, if it is the first.
    vector_clock released{};
    vector_clock first_seen{};  ///< In which stretch each thread met it, or zero.
    bool is_in_total_order = false;
  };

  store_index& newest_at(cell place);
  [[nodiscard]] bool must_see(const observer& reader, store_index index,
                              std::memory_order order) const;
  void append(observer& writer, store_index& newest, past_store added, std::memory_order order);
  static void read(observer& reader, past_store& source, std::memory_order order);
  static void note_seen(const observer& witness, past_store& seen, std::memory_order order);

  std::vector<past_store> stores_;
  absl::flat_hash_map<const void*, store_index> newest_;
  store_index drained_ = 0;
};

}  // namespace tine::model
