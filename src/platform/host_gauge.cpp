#include "platform/host_gauge.hpp"

#include <algorithm>
#include <fstream>
#include <string>

namespace tine::detail::platform {

double host_gauge::read(time_point now, const char* file) {
  constexpr std::chrono::milliseconds two_ticks{20};
  constexpr std::int64_t fewest_ticks = 4;  // A guess.
  const std::lock_guard lock(mutex_);
  if (now < next_reading_) {
    return ratio_;
  }
  next_reading_ = now + two_ticks;

  // "cpu <user> <nice> <system> <idle> <iowait> <irq> <softirq> <steal> ...".
  std::ifstream line(file);
  std::string skipped;
  std::int64_t user = 0;
  std::int64_t nice = 0;
  std::int64_t system = 0;
  std::int64_t taken = 0;
  if (!(line >> skipped >> user >> nice >> system >> skipped >> skipped >> skipped >> skipped >>
        taken)) {
    return ratio_;
  }
  const ticks seen{user + nice + system, taken};
  if (!last_) {
    last_ = seen;
  } else if (seen.ran - last_->ran >= fewest_ticks) {
    ratio_ = static_cast<double>(std::max<std::int64_t>(seen.taken - last_->taken, 0)) /
             static_cast<double>(seen.ran - last_->ran);
    last_ = seen;
  }
  return ratio_;
}

}  // namespace tine::detail::platform
