#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include <absl/strings/ascii.h>

#include <tine/compat/Thread.hpp>
#include <tine/compat/TimeUnit.hpp>

namespace tine::compat {
namespace {

struct named_unit {
  std::string_view name;
  TimeUnit unit;
};

constexpr std::array<named_unit, 7> all_units{{{"NANOSECONDS", TimeUnit::NANOSECONDS},
                                               {"MICROSECONDS", TimeUnit::MICROSECONDS},
                                               {"MILLISECONDS", TimeUnit::MILLISECONDS},
                                               {"SECONDS", TimeUnit::SECONDS},
                                               {"MINUTES", TimeUnit::MINUTES},
                                               {"HOURS", TimeUnit::HOURS},
                                               {"DAYS", TimeUnit::DAYS}}};

}  // namespace

void TimeUnit::sleep(std::int64_t timeout) const {
  if (timeout > 0) {
    Thread::sleep(toDuration(timeout));
  }
}

void TimeUnit::timedJoin(Thread* thread, std::int64_t timeout) const {
  if (timeout > 0 && detail::non_null(thread, "the thread")->isAlive()) {
    thread->join(toDuration(timeout));
  }
}

std::string TimeUnit::name() const {
  return std::string(std::ranges::find(all_units, *this, &named_unit::unit)->name);
}

TimeUnit TimeUnit::valueOf(std::string_view name) {
  std::string clean(name);
  absl::StripAsciiWhitespace(&clean);
  std::ranges::transform(clean, clean.begin(), absl::ascii_toupper);
  const auto* found = std::ranges::find(all_units, clean, &named_unit::name);
  if (found == all_units.end()) {
    throw IllegalArgumentException("tine: \"" + std::string(name) +
                                   "\" is not a TimeUnit, such as SECONDS");
  }
  return found->unit;
}

}  // namespace tine::compat
