#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include <tine/parallel_walk.hpp>

#include "algorithms/work_list.hpp"

namespace tine::detail {

struct walk_place {
  work_list& list;
  work_lane& lane;
};

namespace {

/// Its entries are items, which it owns.
class walk final : private work_list {
 public:
  walk(walk_body& body, const cancel_token& token) : work_list(token), body_(body) {}

  void run() {
    std::vector<item_ptr> roots;
    while (item_ptr root = body_.next_root()) {
      roots.push_back(std::move(root));
    }
    std::vector<void*> entries(roots.size());
    // Backwards, so that one thread would take them in their order.
    std::ranges::transform(roots, entries.rbegin(), [](item_ptr& root) { return root.release(); });
    if (!entries.empty()) {
      run_all(entries);
    }
  }

 private:
  void* run_entry(void* entry, work_lane& lane) override {
    const item_ptr item(static_cast<any_item*>(entry));
    walk_place place{*this, lane};
    body_.visit(*item, place);
    return nullptr;
  }

  void discard(void* entry) noexcept override { delete static_cast<any_item*>(entry); }

  walk_body& body_;
};

}  // namespace

void add_to_walk(walk_place& place, item_ptr item) {
  void* const entry = item.get();
  place.list.add(place.lane, {&entry, 1});
  static_cast<void>(item.release());
}

void run_walk(walk_body& body, const cancel_token& token) { walk(body, token).run(); }

}  // namespace tine::detail
