// Steps that fork and join.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <utility>
#include <vector>

#include <tine/tine.hpp>

#include "stress/actor.hpp"

namespace tine::test {

void actor::join_two(int actors) {
  if (!may_fork()) {
    submit_one(actors);
    return;
  }
  const chore left = make_child(actors / 2);
  const chore right = make_child(actors - actors / 2);
  try {
    require(join(left, right) == std::pair(left.id(), right.id()), "join gave the wrong values");
  } catch (const planted_error&) {
    program_.hear(std::current_exception());
  } catch (...) {
    program_.hear(std::current_exception());
    book_.strike_off(left.id());
    book_.strike_off(right.id());
    return;
  }
  book_.expect_done(left.id());
  book_.expect_done(right.id());
}

void actor::fork_group(int actors) {
  if (!may_fork()) {
    post_one(actors);
    return;
  }
  std::optional<task_group> local;
  const std::unique_ptr<task_group> on_heap(random_.one_in(3) ? new (std::nothrow) task_group
                                                              : nullptr);
  task_group& group = on_heap != nullptr ? *on_heap : local.emplace();
  const bool cancels = random_.one_in(6);
  std::optional<work_id> last_forked;
  for (int share = 0; actors > 0; actors -= share) {
    share = random_.between(1, actors);
    chore child = make_child(share);
    const work_id work = child.id();
    if (cancels) {
      book_.waive(work);
    }
    if (offer(work, nullptr, [&] { group.fork(std::move(child)); }) && !cancels) {
      last_forked = work;
    }
  }
  if (cancels) {
    group.cancel();
  }
  try {
    if (random_.one_in(4)) {
      return;  // The destructor joins.
    }
    group.join();
  } catch (...) {
    program_.hear(std::current_exception());
  }
  if (last_forked) {
    book_.expect_done(*last_forked);
  }
}

namespace {

void join_leaves(program& in, work_id first, int count) {
  if (count == 1) {
    in.book.run(first);
    return;
  }
  const int half = count / 2;
  try {
    join([&] { join_leaves(in, first, half); },
         [&] { join_leaves(in, first + half, count - half); });
  } catch (...) {
    in.hear(std::current_exception());
    in.book.strike_off(first, count);
  }
}

}  // namespace

void actor::fork_tree(work_id first, int count) {
  if (!may_fork()) {
    post_burst(first, count);
    return;
  }
  join_leaves(program_, first, count);
  if (program_.memory_odds == 0) {
    book_.expect_done(first, count);
  }
}

/// Each child forks one more into the group, from wherever it was stolen to.
void actor::fork_wide_group(work_id first, int count) {
  if (!may_fork()) {
    post_burst(first, count);
    return;
  }
  task_group group;
  const auto fork_leaf = [&](work_id leaf) {
    offer(leaf, nullptr, [&] { group.fork(chore(program_, leaf)); });
  };
  const bool nests = random_.one_in(2);
  for (work_id leaf = first; leaf < first + count; ++leaf) {
    if (nests) {
      offer(leaf, nullptr, [&] { group.fork([&fork_leaf, leaf] { fork_leaf(leaf); }); });
    } else {
      fork_leaf(leaf);
    }
  }
  group.join();
  if (program_.memory_odds == 0) {
    book_.expect_done(first, count);
  }
}

void actor::run_algorithm(work_id first, int count) {
  if (!may_fork()) {
    submit_burst(first, count);
    return;
  }
  const auto size = static_cast<std::size_t>(count);
  const grain cut =
      random_.one_in(2) ? grain{} : grain{static_cast<std::size_t>(random_.scaled_up_to(count))};
  const work_id thrower = random_.one_in(8) ? first + random_.between(0, count - 1) : -1;
  const auto visit = [&](work_id item) {
    book_.run(item);
    if (item == thrower) {
      program_.plant_error();
    }
    return 1;
  };
  try {
    if (random_.one_in(2)) {
      require(parallel_reduce(first, first + count, 0, visit, std::plus{}, cut) == count,
              "parallel_reduce gave the wrong sum");
    } else {
      std::vector<int> values(size);
      parallel_for(
          0, count, [&](int at) { values[static_cast<std::size_t>(at)] = visit(first + at); }, cut);
      parallel_scan(values, values.begin(), 0, std::plus{}, cut);
      parallel_sort(values, std::greater{});
      require(std::ranges::all_of(values,
                                  [left = count](int value) mutable { return value == left--; }),
              "a loop, a scan and a sort gave the wrong values");
    }
    book_.expect_done(first, count);
  } catch (...) {
    program_.hear(std::current_exception());
    book_.waive(first, count);
  }
}

}  // namespace tine::test
