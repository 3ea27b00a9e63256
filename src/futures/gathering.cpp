// when_all and when_any.

#include <algorithm>
#include <stdexcept>

#include <tine/detail/gathering.hpp>

#include "futures/cancellation.hpp"
#include "futures/settling.hpp"

namespace tine::detail {

gathering::gathering(until awaited, array_view<future_base*> sources)
    : awaited_(awaited), sources_(sources), unheard_(sources_.size() + 1) {
  if (awaited == until::one_ends && sources_.size() == 0) {
    throw std::invalid_argument("tine: when_any needs at least one future");
  }
}

executor_id gathering::home() const noexcept {
  return sources_.size() == 0 ? executor_id::none : (*sources_.begin())->scheduler_id;
}

void gathering::start(future_base& gathered) noexcept {
  gathered_ = &gathered;
  awaited_ == until::all_end
      ? gathered.describe(wait_subject::several_futures, static_cast<watcher*>(this))
      : gathered.describe(wait_subject::any_future);
  depend_on_all(gathered, sources_);
  for (future_base* source : sources_) {
    if (!try_watch(*source, *this)) {
      notify(*source);
    }
  }
  stop_watching_if_second();
  count_down();
}

void gathering::notify(future_base& source) noexcept {
  future_base* none = nullptr;
  if (awaited_ == until::one_ends && first_.compare_exchange_strong(none, &source)) {
    stop_watching_if_second();
  }
  count_down();
}

/// The watches can be taken back once all have been made and one source has ended, in either order.
void gathering::stop_watching_if_second() noexcept {
  if (half_decided_.exchange(true)) {
    const auto taken_back =
        std::ranges::count_if(sources_, [](future_base* source) { return try_unwatch(*source); });
    unheard_.fetch_sub(static_cast<std::size_t>(taken_back));
  }
}

void gathering::count_down() noexcept {
  if (unheard_.fetch_sub(1) != 1) {
    return;
  }
  future_base& gathered = *gathered_;
  deliver(gathered,
          static_cast<std::size_t>(std::ranges::find(sources_, first_.load()) - sources_.begin()));
  delete this;
  end_promised(gathered);
}

}  // namespace tine::detail
