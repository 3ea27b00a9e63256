#include "waiting_room.hpp"

#include <array>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <new>

#include <tine/detail/timeout.hpp>

#include "current_thread.hpp"

namespace tine::compat::detail {
namespace {

struct alignas(core::cache_line) room {
  std::mutex mutex;
  std::condition_variable changed;
};

room& room_for(const void* subject) noexcept {
  constexpr std::size_t count = 127;  // Prime, so that aligned addresses spread. A guess.
  // Never destroyed, since threads may wait here during exit. Not on the heap, which may be full.
  using all_rooms = std::array<room, count>;
  alignas(all_rooms) static std::array<std::byte, sizeof(all_rooms)> storage;
  static auto* const rooms = ::new (storage.data()) all_rooms;
  return (*rooms)[reinterpret_cast<std::uintptr_t>(subject) % count];
}

}  // namespace

bool sleep_in_room(const void* subject, absl::FunctionRef<bool()> ready,
                   clock::time_point deadline) {
  Thread& self = current_thread();
  room& chosen = room_for(subject);
  std::unique_lock lock(chosen.mutex);
  access::waiting_for(self) = subject;
  const bool in_time = chosen.changed.wait_until(lock, core::within_reach(deadline),
                                                 [&] { return ready() || self.isInterrupted(); });
  access::waiting_for(self) = nullptr;
  return in_time;
}

bool await_in_room(const void* subject, absl::FunctionRef<bool()> ready, on_interrupt reaction,
                   clock::time_point deadline) {
  bool owes_interrupt = false;
  while (sleep_in_room(subject, ready, deadline) && !ready()) {
    if (reaction == on_interrupt::throw_exception) {
      throw_if_interrupted();
    }
    owes_interrupt = Thread::interrupted() || owes_interrupt;
  }
  if (owes_interrupt) {
    current_thread().interrupt();
  }
  return ready();
}

void wake_room(const void* subject) noexcept {
  room& chosen = room_for(subject);
  // A waiter that has looked and is not yet asleep holds the mutex.
  chosen.mutex.lock();
  chosen.mutex.unlock();
  chosen.changed.notify_all();
}

std::mutex& mutex_of_room(const void* subject) noexcept { return room_for(subject).mutex; }

}  // namespace tine::compat::detail
