// An object has no room for a pointer to its weak references, so a table leads to them.

#include "weak_cells.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>

#include <tine/compat/WeakReference.hpp>

#include "access.hpp"

namespace tine::compat::detail {

class weak_cell {
 public:
  explicit weak_cell(Object& referent) noexcept : referent_(&referent) {}

  Ref<Object> lock() noexcept {
    const std::lock_guard lock(mutex_);
    return referent_ != nullptr ? access::try_retain(*referent_) : nullptr;
  }

  void expire() noexcept {
    const std::lock_guard lock(mutex_);
    referent_ = nullptr;
  }

 private:
  core::adaptive_mutex mutex_;
  Object* referent_;
};

namespace {

struct alignas(core::cache_line) cell_table {
  core::adaptive_mutex mutex;
  // Not Abseil's, which points into the middle of its memory, so Valgrind takes that for lost.
  std::unordered_map<const Object*, std::shared_ptr<weak_cell>> cells;
};

cell_table& table_for(const Object& referent) {
  constexpr std::size_t count = 61;  // Prime, so that aligned addresses spread. A guess.
  static auto* const tables = new std::array<cell_table, count>;  // Objects may die during exit.
  return (*tables)[reinterpret_cast<std::uintptr_t>(&referent) % count];
}

}  // namespace

std::shared_ptr<weak_cell> weak_cell_of(Object& referent) {
  cell_table& table = table_for(referent);
  const std::lock_guard lock(table.mutex);
  if (access::has_status(referent, status::weakly_held)) {
    return table.cells.at(&referent);
  }
  auto cell = std::make_shared<weak_cell>(referent);
  table.cells.insert_or_assign(&referent, cell);
  access::set_status(referent, status::weakly_held);
  return cell;
}

Ref<Object> lock_referent(weak_cell& cell) noexcept { return cell.lock(); }

void expire_weak_references(const Object& doomed) noexcept {
  cell_table& table = table_for(doomed);
  const std::lock_guard lock(table.mutex);
  table.cells.extract(&doomed).mapped()->expire();
}

}  // namespace tine::compat::detail
