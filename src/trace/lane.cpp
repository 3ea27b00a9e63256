#include "trace/lane.hpp"

#include <algorithm>
#include <utility>

namespace tine::detail {

void lane::note(worker_event event, std::string_view text, elapsed now) {
  using enum trace_event::kind;
  switch (event) {
    case worker_event::task_begin:
      return begin(task, now);
    case worker_event::task_end:
      return end(task, now);
    case worker_event::block_begin:
      return begin(blocked, now);
    case worker_event::block_end:
      return end(blocked, now);
    case worker_event::label:
      return note_label(text, now);
    case worker_event::steal:
      ++activity.at(now).steals;
      return keep({steal, now});
    case worker_event::rescued:
      ++activity.at(now).rescues;
      return keep({rescued, now});
  }
}

void lane::close(elapsed now) {
  while (!open_.empty()) {
    end(open_.back().what, now);
  }
  activity.cover(now);
}

void lane::close_within_task(std::string_view label, elapsed now) {
  close(now);
  end_unseen(trace_event::kind::task, label, now);
}

void lane::begin(trace_event::kind what, elapsed now) {
  if (!open_.empty()) {
    account_until(now, open_.back().what);
  }
  accounted_until_ = now;
  open_.push_back({what, now});
}

void lane::end(trace_event::kind what, elapsed now) {
  if (open_.empty()) {
    return end_unseen(what, {}, now);
  }
  account_until(now, what);
  trace_event ended = std::move(open_.back());
  open_.pop_back();
  conclude(std::move(ended), now);
}

/// What began before the recording fills all the time that nothing inside it took.
void lane::end_unseen(trace_event::kind what, std::string_view label, elapsed now) {
  activity.cover(now);
  for (elapsed time{}; time < now; time += activity.width()) {
    activity_slice& slice = activity.at(time);
    (what == trace_event::kind::task ? slice.in_tasks : slice.blocked) +=
        std::min(activity.width(), now - time) - slice.in_tasks - slice.blocked;
  }
  accounted_until_ = now;
  conclude({what, elapsed::zero(), {}, std::string(label)}, now);
}

void lane::conclude(trace_event ended, elapsed now) {
  ended.length = now - ended.begin;
  if (ended.what == trace_event::kind::task) {
    const bool has_room = labels.size() < max_labels || labels.contains(ended.label);
    (has_room ? labels[ended.label] : further_labels).absorb({1, ended.length, ended.length});
  }
  keep(std::move(ended));
}

/// A task is named by its first label. Any other is a mark within it.
void lane::note_label(std::string_view label, elapsed now) {
  if (label.empty()) {
    return;
  }
  const auto running = std::find_if(open_.rbegin(), open_.rend(), [](const trace_event& open) {
    return open.what == trace_event::kind::task;
  });
  if (running != open_.rend() && (running->label.empty() || running->label == label)) {
    running->label = label;
  } else {
    keep({trace_event::kind::label, now, {}, std::string(label)});
  }
}

void lane::account_until(elapsed now, trace_event::kind spent_in) noexcept {
  activity.spread(
      std::exchange(accounted_until_, now), now,
      spent_in == trace_event::kind::task ? &activity_slice::in_tasks : &activity_slice::blocked);
}

void lane::keep(trace_event event) {
  if (budget_.take_one()) {
    events.push_back(std::move(event));
  } else {
    ++dropped_events;
  }
}

}  // namespace tine::detail
