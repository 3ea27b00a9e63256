#include "threads/guest_seats.hpp"

#include "threads/thread_set.hpp"

namespace tine::detail {

worker* guest_seats::swap_with_own_seat(worker* left) noexcept {
  return seats_[this_threads_shard()].record.exchange(left, std::memory_order_acq_rel);
}

worker& guest_seats::admit() {
  set_.mark_used();
  worker* guest = swap_with_own_seat(nullptr);
  if (guest == nullptr) {
    const thread_lock held(set_);
    guest = &set_.records.take(held);
    guest->wake_signal = &must_check_in;
  }
  // Relaxed: those who act on it read `doing` first, which end_block() stores after this.
  guest->guest_visits.fetch_add(1, std::memory_order_relaxed);
  guest->probe.attach_to_this_thread();
  guest->meter.guest_arrived();
  guest->before_block = activity::running;
  set_.places.end_block(*guest);
  set_.monitor.retry_failed_start();
  return *guest;
}

void guest_seats::dismiss(worker& guest) noexcept {
  guest.meter.guest_left();
  set_.places.begin_block(guest);
  guest.doing = activity::idle;
  guest.guest_visits.fetch_add(1, std::memory_order_relaxed);  // The seat publishes it.
  if (worker* displaced = swap_with_own_seat(&guest)) {
    const thread_lock held(set_);
    set_.records.give_back(held, *displaced);
  }
}

}  // namespace tine::detail
