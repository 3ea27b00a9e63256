#include "registry/directory.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <absl/strings/str_join.h>

#include "core/environment.hpp"
#include "core/options.hpp"
#include "core/unknown_variables.hpp"
#include "diagnostics/log.hpp"
#include "registry/process_life.hpp"
#include "scheduler/executor_access.hpp"
#include "text/formatted.hpp"

namespace tine::detail {
namespace {

constinit std::mutex directory_mutex;
constinit directory* the_directory = nullptr;  // Guarded by directory_mutex.

}  // namespace

constinit std::array<std::atomic<executor*>, built_in_tags.size()> directory::built_ins_{};
constinit observable_atomic<const directory::table*> directory::added_{nullptr};

directory::directory()
    : entries_{{compute, executor_kind::stealing, {}},
               {latency, executor_kind::fifo, {}},
               {io, executor_kind::blocking, {}}} {}

directory& directory::instance() {
  const std::lock_guard lock(directory_mutex);
  if (the_directory == nullptr) {
    the_directory = new directory;
    drain_at_exit();
  }
  return *the_directory;
}

bool directory::exists() {
  const std::lock_guard lock(directory_mutex);
  return the_directory != nullptr;
}

std::mutex& directory::mutex() noexcept { return directory_mutex; }

executor* directory::find_added(const tag& name) noexcept {
  const table* added = added_.load(std::memory_order_acquire);  // Pairs with publish().
  if (added == nullptr) {
    return nullptr;
  }
  const auto found = added->find(name);
  return found != added->end() ? found->second : nullptr;
}

directory::entry& directory::find(const tag& name) {
  const auto found = std::ranges::find(entries_, name, &entry::name);
  if (found == entries_.end()) {
    const auto append_name = [](std::string* to, const entry& known) { *to += known.name.name(); };
    throw std::invalid_argument(formatted("tine: unknown tag %s; the known tags are %s",
                                          in_quotes(name.name()),
                                          absl::StrJoin(entries_, ", ", append_name)));
  }
  return *found;
}

executor& directory::get(const tag& name) {
  std::unique_lock lock(directory_mutex);
  entry& slot = find(name);
  if (slot.current == nullptr) {
    executor_options placeholder;  // install() applies the real options, with the environment.
    placeholder.threads = 1;
    install(slot, make_executor(slot.kind, placeholder));
  }
  executor& found = *slot.current;
  lock.unlock();
  catch_up(found);
  return found;
}

void directory::configure(const tag& name, const executor_options& options) {
  if (is_simulating()) {
    get(name);  // Only its twin gets the options.
  }
  executor_options swapped = options;  // The old hooks are destroyed after the lock is released.
  const std::lock_guard lock(directory_mutex);
  entry& slot = find(name);
  settings resolved = resolve_for_tag(name, slot.kind, options);
  if (slot.current != nullptr &&
      !executor_access::scheduler_of(*slot.current)
           .threads.reconfigure(is_simulating() ? as_simulated(std::move(resolved))
                                                : std::move(resolved))) {
    throw std::logic_error(
        formatted("tine: executor %s is already in use; configure it before its first task",
                  in_quotes(name.name())));
  }
  if (!is_simulating()) {
    std::swap(slot.options, swapped);
  }
}

void directory::add(const tag& name, const std::shared_ptr<executor>& added) {
  if (added == nullptr) {
    throw std::invalid_argument(
        formatted("tine: the executor for tag %s is null", in_quotes(name.name())));
  }
  entry slot{name, executor_access::kind_of(*added), executor_access::options_of(*added)};
  std::unique_lock lock(directory_mutex);
  check_new_tag(name);
  entries_.push_back(slot);
  try {
    install(entries_.back(), added);
  } catch (...) {
    entries_.pop_back();
    throw;
  }
  lock.unlock();
  catch_up(*added);
}

void directory::check_new_tag(const tag& name) const {
  const auto refuse = [&](const std::string& cause) {
    throw std::invalid_argument("tine: cannot add tag " + in_quotes(name.name()) + ": " + cause);
  };
  if (entries_.size() >= most_tags) {
    refuse(formatted("the registry holds at most %d tags", most_tags));
  }
  const std::vector<std::string> variables = variables_of(name);
  for (const entry& known : entries_) {
    if (known.name == name) {
      refuse("it is taken");
    }
    const auto shared = std::ranges::find_first_of(variables, variables_of(known.name));
    if (shared != variables.end()) {
      refuse("it would share " + *shared + " with tag " + in_quotes(known.name.name()));
    }
  }
}

void directory::install(entry& slot, const std::shared_ptr<executor>& made) {
  scheduler& scheduler = executor_access::real_scheduler_of(*made);
  settings resolved = resolve_for_tag(slot.name, slot.kind, slot.options);
  const option_sources sources = resolved.sources;
  // An executor under two tags keeps what the first gave it, unless the second has variables.
  const bool needs_settings =
      !sources.empty() || !scheduler.is_registered.load(std::memory_order_relaxed);
  if (needs_settings && !scheduler.threads.reconfigure(std::move(resolved)) && !sources.empty()) {
    throw std::logic_error(formatted(
        "tine: %s is set, but the executor for tag %s is already in use; add it before its first "
        "task",
        sources.begin()->second, in_quotes(slot.name.name())));
  }
  owned_.push_back(made);
  scheduler.is_registered.store(true, std::memory_order_relaxed);
  if (real_.reached != phase::open) {
    // Before anyone can find it. catch_up() does the rest.
    scheduler.threads.lifecycle.advance_to(real_.reached);
  }
  publish(slot.name, *made);
  slot.current = made.get();
}

/// Not under the mutex, because a cancelled timer's captures may use the registry.
void directory::catch_up(executor& installed) noexcept {
  std::unique_lock lock(directory_mutex);
  const auto [reached, is_shut_down] = progress();
  const bool is_exiting = is_exiting_;
  lock.unlock();
  warn_of_misspelt_variables();
  scheduler& scheduler = executor_access::scheduler_of(installed);
  if (is_exiting) {
    scheduler.close_timers_for_exit();
  }
  if (is_shut_down) {
    scheduler.advance_to(reached);
  } else if (reached != phase::open) {
    scheduler.threads.lifecycle.advance_to(reached);  // For a twin, which install() has not seen.
  }
}

void directory::publish(const tag& name, executor& made) {
  // Release, on both paths: hands the executor to find_built_in() and find_added().
  const auto* built_in = std::ranges::find(built_in_tags, name.name());
  if (built_in != built_in_tags.end()) {
    auto& place = built_ins_[static_cast<std::size_t>(built_in - built_in_tags.begin())];
    sanitizer::release(&place);
    place.store(&made, std::memory_order_release);
    return;
  }
  const table* current = added_.load(std::memory_order_relaxed);  // Written under the mutex.
  table& next = current != nullptr ? tables_.emplace_back(*current) : tables_.emplace_back();
  next.emplace(name, &made);
  added_.store(&next, std::memory_order_release);
}

std::vector<tag> directory::tags() const {
  const std::lock_guard lock(directory_mutex);
  std::vector<tag> names;
  names.reserve(entries_.size());
  for (const entry& known : entries_) {
    names.push_back(known.name);
  }
  return names;
}

std::vector<directory::tag_state> directory::snapshot() {
  std::vector<tag_state> states;  // Its hooks are destroyed after the lock is released.
  const directory untouched;
  const std::lock_guard lock(directory_mutex);
  for (const entry& known : (the_directory != nullptr ? *the_directory : untouched).entries_) {
    states.push_back({known.name, known.kind, known.options, known.current, std::nullopt});
    if (known.current != nullptr) {
      states.back().in_force = executor_access::scheduler_of(*known.current).threads.config();
    }
  }
  return states;
}

directory::scheduler_list directory::schedulers() const noexcept {
  const std::lock_guard lock(directory_mutex);
  scheduler_list schedulers;
  for (const entry& known : entries_) {
    scheduler* scheduler =
        known.current != nullptr ? &executor_access::scheduler_of(*known.current) : nullptr;
    if (scheduler != nullptr && std::ranges::find(schedulers, scheduler) == schedulers.end()) {
      schedulers.push_back(scheduler);
    }
  }
  return schedulers;
}

void directory::begin_drain() noexcept {
  {
    const std::lock_guard lock(directory_mutex);
    progress().reached = std::max(progress().reached, phase::draining);
  }
  for (scheduler* scheduler : schedulers()) {
    scheduler->threads.lifecycle.advance_to(phase::draining);
  }
}

bool directory::advance_to(phase next) noexcept {
  std::unique_lock lock(directory_mutex);
  const bool is_new = progress().reached < next;
  progress() = {.reached = std::max(progress().reached, next), .is_shut_down = true};
  lock.unlock();
  for (scheduler* scheduler : schedulers()) {
    scheduler->advance_to(next);
  }
  return is_new;
}

void directory::close_timers_for_exit() noexcept {
  {
    const std::lock_guard lock(directory_mutex);
    is_exiting_ = true;
  }
  for (scheduler* scheduler : schedulers()) {
    scheduler->close_timers_for_exit();
  }
}

void directory::reopen() noexcept {
  if (the_directory != nullptr) {
    the_directory->real_ = {};
    the_directory->is_exiting_ = false;
  }
}

void directory::reopen_for_simulation() noexcept {
  const std::lock_guard lock(directory_mutex);
  if (the_directory != nullptr) {
    the_directory->simulated_ = {};
  }
}

}  // namespace tine::detail
