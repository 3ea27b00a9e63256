// Steps that queue many leaves.

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include <tine/compat/RecursiveAction.hpp>
#include <tine/tine.hpp>

#include "stress/actor.hpp"
#include "stress/polled_context.hpp"

namespace tine::test {
namespace {

/// A refusal costs a hundred times as much as a task, so a burst gives up after these.
constexpr int most_refusals = 8;

class leaf_splitter : public compat::RecursiveAction {
 public:
  leaf_splitter(ledger& book, work_id first, int count)
      : book_(book), first_(first), count_(count) {}

  void compute() override {
    if (count_ == 1) {
      book_.run(first_);
      return;
    }
    const int half = count_ / 2;
    const auto left = compat::make<leaf_splitter>(book_, first_, half);
    const auto right = compat::make<leaf_splitter>(book_, first_ + half, count_ - half);
    left->fork();
    right->quietlyInvoke();
    left->join();
    right->join();
  }

 private:
  ledger& book_;
  work_id first_;
  int count_;
};

}  // namespace

void actor::post_leaves(const venue& place, work_id first, int count) {
  work_id leaf = first;
  for (int refusals = 0; leaf < first + count && refusals < most_refusals; ++leaf) {
    if (place.end == ending::shutdown_now) {
      book_.allow_cancellation_by(leaf, place.number);
    }
    refusals += offer(leaf, &place, [&] { post(*place.target, chore(program_, leaf)); }) ? 0 : 1;
  }
  book_.strike_off(leaf, first + count - leaf);
}

void actor::post_burst(work_id first, int count) {
  if (const venue* place = pick_venue()) {
    post_leaves(*place, first, count);
  } else {
    book_.strike_off(first, count);
  }
}

void actor::submit_burst(work_id first, int count) {
  const venue* place = pick_venue();
  std::array<order, 64> window{};
  const int used = place != nullptr ? std::min(count, random_.scaled_up_to(window.size())) : 0;
  const std::span orders = std::span(window).first(static_cast<std::size_t>(used));
  work_id leaf = first;
  for (order& placed : orders) {
    placed = place_order(*place, chore(program_, leaf++));
  }
  if (random_.one_in(2)) {
    std::ranges::reverse(orders);
  }
  for (order& placed : orders) {
    conclude(std::move(placed));
  }
  post_burst(leaf, count - used);
}

/// The executor is destroyed with its leaves still queued.
void actor::use_private_executor(work_id first, int count) {
  try {
    const venue place = venue::make(random_);
    post_leaves(place, first, count);
    if (place.end == ending::shutdown_now) {
      book_.waive(first, count);
      place.stop();
    }
    // A stopping pool interrupts its workers, and as in Java an interrupted close() cancels.
    const venue* own = program_.here();
    if (place.jdk_pool != nullptr && own != nullptr && own->end == ending::shutdown_now) {
      book_.waive(first, count);
    }
  } catch (...) {
    program_.hear(std::current_exception());
    book_.strike_off(first, count);
  }
}

void actor::post_to_asio(work_id first, int count) {
  if (program_.polled == nullptr) {
    post_burst(first, count);
    return;
  }
  if (!program_.polled->runs_every_handler()) {
    book_.waive(first, count);
  }
  const bool is_polled = random_.one_in(2);
  for (work_id leaf = first; leaf < first + count; ++leaf) {
    offer(leaf, nullptr, [&] { program_.polled->post(chore(program_, leaf), is_polled); });
  }
}

void actor::fork_jdk_tree(work_id first, int count) {
  const venue* place = pick_venue();
  if (!may_wait_) {
    post_burst(first, count);
    return;
  }
  if (place->jdk_pool == nullptr && !may_fork()) {
    submit_burst(first, count);
    return;
  }
  compat::Ref<leaf_splitter> root;  // It keeps what it throws until that has been read.
  try {
    root = compat::make<leaf_splitter>(book_, first, count);
    place->jdk_pool != nullptr ? place->jdk_pool->invoke(root) : root->invoke();
    book_.expect_done(first, count);
    return;
  } catch (const compat::RuntimeException& stopped) {
    // A worker of a stopping pool cancels what it joins, even on another pool.
    const venue* own = program_.here();
    if ((place->jdk_pool == nullptr || place->end == ending::none) &&
        (own == nullptr || own->end == ending::none)) {
      fail("a ported task was refused or cancelled for no reason: ", stopped.what());
    }
  } catch (...) {
    program_.hear(std::current_exception());
  }
  book_.waive(first, count);
}

}  // namespace tine::test
