// How an actor chooses its steps.

#include "stress/actor.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <thread>

#include <tine/managed_block.hpp>

namespace tine::test {

void actor::act(int descendants) {
  note_progress();
  const int place_in_order = program_.actors_started.fetch_add(1, std::memory_order_relaxed) + 1;
  for (const venue& place : program_.venues) {
    if (place.ends_at_actor == place_in_order) {
      place.stop();
    }
  }
  const bool bursts_first = random_.one_in(2);
  if (bursts_first) {
    burst();
  }
  while (descendants > 0) {
    const int share = random_.between(1, descendants);
    take_step(share);
    descendants -= share;
  }
  if (!bursts_first) {
    burst();
  }
  if (random_.one_in(8)) {
    dawdle();
  }
  if (random_.one_in(10)) {
    program_.plant_error();
  }
}

void actor::take_step(int actors) {
  // The dice are split, so that what a step finds does not change the steps after it.
  actor stepper(program_, random_.split(), may_wait_);
  const auto for_one = random_.one_of({&actor::post_one, &actor::submit_one, &actor::submit_one,
                                       &actor::call_async, &actor::keep_promise, &actor::post_later,
                                       &actor::spawn_coroutine, &actor::fork_group});
  const auto for_several =
      random_.one_of({&actor::chain, &actor::gather, &actor::join_two, &actor::fork_group});
  (stepper.*(random_.one_in(2) && actors > 1 ? for_several : for_one))(actors);
}

void actor::burst() {
  actor stepper(program_, random_.split(), may_wait_);
  const int count = random_.scaled_up_to(program_.largest_burst);
  const auto common =
      random_.one_of({&actor::post_burst, &actor::post_burst, &actor::submit_burst,
                      &actor::fork_tree, &actor::fork_wide_group, &actor::run_algorithm,
                      &actor::fork_jdk_tree, &actor::post_to_asio});
  (stepper.*(random_.one_in(64) ? &actor::use_private_executor : common))(book_.open(count), count);
}

void actor::dawdle() {
  const auto sleep = [pause = std::chrono::microseconds(random_.scaled_up_to(2000))] {
    std::this_thread::sleep_for(pause);
  };
  random_.one_in(2) ? managed_block(sleep) : sleep();
}

const venue* actor::pick_venue() {
  const int last = static_cast<int>(program_.venues.size()) - 1;
  const venue* place = &program_.venues[static_cast<std::size_t>(random_.between(0, last))];
  if (const venue* own = program_.here(); random_.one_in(3) && own != nullptr) {
    place = own;
  }
  return may_wait_ || !place->blocks_when_full ? place : nullptr;
}

chore actor::make_child(int actors, const venue* runs_at) {
  return {program_, random_.split(), actors,
          may_wait_ && (runs_at == nullptr || !runs_at->is_capped)};
}

bool actor::may_fork() const {
  const venue* own = program_.here();
  return program_.uses_compute || (own != nullptr && own->pool != nullptr);
}

}  // namespace tine::test
