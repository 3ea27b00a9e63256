// Steps that make tasks, futures and timers.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <future>
#include <new>
#include <optional>
#include <utility>
#include <vector>

#include <tine/tine.hpp>

#include "stress/actor.hpp"
#include "support/waiting.hpp"

namespace tine::test {
namespace {

std::chrono::microseconds short_time(dice& random) {
  return std::chrono::microseconds(random.scaled_up_to(1000) - 1);
}

task<work_id> run_after_moving(executor& destination, chore work) {
  co_await resume_on(destination);
  co_return work();
}

task<work_id> await_inner(task<work_id> inner) { co_return co_await inner; }

}  // namespace

void actor::post_one(int actors) {
  if (const venue* place = pick_venue()) {
    chore child = make_child(actors, place);
    if (place->end == ending::shutdown_now) {
      book_.allow_cancellation_by(child.id(), place->number);
    }
    offer(child.id(), place, [&] { post(*place->target, std::move(child)); });
  }
}

actor::order actor::place_order(const venue& place, chore work) {
  order placed{{}, work.id(), place.end == ending::shutdown_now};
  executor& target = *place.target;
  offer(placed.work, &place, [&] {
    switch (random_.between(0, 7)) {
      case 0:
        placed.may_be_cancelled = place.end != ending::none;
        work.hold_program();
        placed.result = submit_after(target, short_time(random_), std::move(work));
        break;
      case 1:
        placed.may_be_cancelled = true;
        placed.result = submit_with_deadline(
            target, std::chrono::steady_clock::now() + short_time(random_), std::move(work));
        break;
      case 2:
        placed.result = submit(
            target, [work = std::move(work)](const cancel_token& /*token*/) { return work(); });
        break;
      default:
        placed.result = submit(target, std::move(work));
    }
  });
  return placed;
}

void actor::await(future<work_id>& result) {
  const auto poll = [&] { wait_until([&] { return result.is_ready(); }); };
  const venue* own = program_.here();
  switch (random_.between(0, 7)) {
    case 0:
      result.wait_for(short_time(random_));
      break;
    case 1:
      own == nullptr || own->survives_sleepers ? poll() : managed_block(poll);
      break;
    default:
      break;
  }
}

void actor::conclude(order placed) {
  if (!placed.result.valid()) {
    return;
  }
  if (random_.one_in(8)) {
    placed.may_be_cancelled = true;
    if (placed.result.cancel()) {
      book_.strike_off(placed.work);
      require(placed.result.is_ready(), "a cancelled future is not ready");
    }
  }
  if (may_wait_ && !random_.one_in(4)) {
    await(placed.result);
    collect(program_, placed.work, placed.may_be_cancelled, [&] { return placed.result.get(); });
  } else if (placed.may_be_cancelled || program_.has_faults()) {
    book_.waive(placed.work);
  }
}

void actor::submit_one(int actors) {
  if (const venue* place = pick_venue()) {
    conclude(place_order(*place, make_child(actors, place)));
  }
}

void actor::call_async(int actors) {
  const venue* place = pick_venue();
  if (!may_wait_) {
    post_one(actors);
    return;
  }
  chore child = make_child(actors, place);
  const work_id work = child.id();
  std::future<work_id> result;
  const bool is_accepted = offer(work, place, [&] {
    result = place->owned == nullptr && random_.one_in(2) ? async(std::move(child))
                                                          : async(*place->target, std::move(child));
  });
  if (is_accepted) {
    if (random_.one_in(4)) {
      result.wait_for(short_time(random_));
    }
    collect(program_, work, place->end == ending::shutdown_now, [&] { return result.get(); });
  }
}

void actor::chain(int actors) {
  const venue* from = pick_venue();
  const venue* to = random_.one_in(2) ? from : pick_venue();
  if (from == nullptr || to == nullptr) {
    return;
  }
  order source = place_order(*from, make_child(actors / 2, from));
  if (!source.result.valid()) {
    return;
  }
  // Cancelling the continuation reaches the source, and then nobody may see what became of that.
  book_.waive(source.work);
  chore child = make_child(actors - actors / 2, to);
  order next{{}, child.id(), to->end != ending::none};
  auto step = [&in = program_, first = source.work,
               child = std::move(child)](future<work_id> ended) {
    require(ended.is_ready(), "a continuation ran before its source had ended");
    collect(in, first, true, [&] { return ended.get(); });
    return child();
  };
  offer(next.work, nullptr, [&] {
    next.result = to == from ? source.result.then(std::move(step))
                             : source.result.then(*to->target, std::move(step));
  });
  conclude(std::move(next));
}

void actor::gather(int actors) {
  std::array<order, 2> orders{};
  for (order& placed : orders) {
    if (const venue* place = pick_venue()) {
      placed = place_order(*place, make_child(actors / 2, place));
    }
  }
  auto& [left, right] = orders;
  try {
    if (may_wait_ && left.result.valid() && right.result.valid()) {
      for (const order& placed : orders) {
        if (placed.may_be_cancelled || program_.has_faults()) {
          book_.waive(placed.work);
        }
      }
      if (random_.one_in(2)) {
        const auto values = when_all(std::move(left.result), std::move(right.result)).get();
        require(values == std::tuple(left.work, right.work), "when_all gave the wrong values");
      } else {
        auto any = when_any(std::move(left.result), std::move(right.result)).get();
        std::tie(left.result, right.result) = std::move(any.futures);
        require(orders.at(any.index).result.is_ready(), "when_any named a future that is pending");
      }
    }
  } catch (...) {
    program_.hear(std::current_exception());
  }
  conclude(std::move(left));
  conclude(std::move(right));
}

void actor::keep_promise(int actors) {
  const venue* place = pick_venue();
  if (place == nullptr) {
    return;
  }
  chore child = make_child(actors, place);
  const work_id work = child.id();
  future<work_id> result;
  const bool is_accepted = offer(work, place, [&] {
    promise<work_id> answer;
    result = answer.get_future();
    post(*place->target, [answer = std::move(answer), child = std::move(child)]() mutable {
      try {
        answer.set_value(child());
      } catch (const planted_error&) {
        answer.set_exception(std::current_exception());
      }
    });
  });
  if (is_accepted && place->end == ending::shutdown_now) {
    book_.allow_cancellation_by(work, place->number);
  }
  if (is_accepted && may_wait_) {
    collect(program_, work, place->end == ending::shutdown_now, [&] {
      try {
        return result.get();
      } catch (const std::future_error&) {
        throw task_cancelled("");  // The promise went with its cancelled task.
      }
    });
  }
}

void actor::post_later(int actors) {
  const venue* place = pick_venue();
  if (place == nullptr) {
    return;
  }
  chore child = make_child(actors, place);
  const work_id work = child.id();
  if (place->end != ending::none || program_.has_faults()) {
    book_.waive(work);
  }
  timer pending;
  if (may_wait_ && random_.one_in(3)) {
    book_.waive(work);
    // Each run reads and writes plain data, so runs that overlapped would be a data race.
    auto run_once = [child = std::move(child), has_run = false]() mutable {
      if (!std::exchange(has_run, true)) {
        child();
      }
    };
    offer(work, place, [&] {
      pending = post_every(*place->target, std::chrono::microseconds(50), std::move(run_once));
    });
    managed_block([&] { std::this_thread::sleep_for(short_time(random_)); });
    pending.cancel();
    return;
  }
  offer(work, place,
        [&] { pending = post_after(*place->target, short_time(random_), std::move(child)); });
  if (random_.one_in(4) && pending.cancel()) {
    book_.strike_off(work);
  }
}

void actor::spawn_coroutine(int actors) {
  const venue* from = pick_venue();
  const venue* to = pick_venue();
  if (from == nullptr || to == nullptr) {
    return;
  }
  chore child = make_child(actors, to);
  order placed{{}, child.id(), from->end != ending::none || to->end != ending::none};
  offer(placed.work, from, [&] {
    placed.result =
        spawn(*from->target, await_inner(run_after_moving(*to->target, std::move(child))));
  });
  conclude(std::move(placed));
}

}  // namespace tine::test
