// TimeUnit.

#include <chrono>
#include <cstdint>

#include "scenario.hpp"

namespace tine::compat::scenarios::time_units {

std::string list_of(std::initializer_list<std::int64_t> amounts) {
  event_log list;
  for (const std::int64_t amount : amounts) {
    list.add(show(amount));
  }
  return list.take();
}

SCENARIO(time_units, conversions) {
  for (const TimeUnit unit :
       {TimeUnit::NANOSECONDS, TimeUnit::MICROSECONDS, TimeUnit::MILLISECONDS, TimeUnit::SECONDS,
        TimeUnit::MINUTES, TimeUnit::HOURS, TimeUnit::DAYS}) {
    about(unit.name());
    for (const std::int64_t amount : {std::int64_t{-1999}, INT64_MAX, INT64_MIN}) {
      see(show(amount), list_of({unit.toNanos(amount), unit.toMicros(amount), unit.toMillis(amount),
                                 unit.toSeconds(amount), unit.toMinutes(amount),
                                 unit.toHours(amount), unit.toDays(amount)}));
    }
    see("convert", unit.convert(100, TimeUnit::MINUTES));
    see("durations", list_of({unit.convert(std::chrono::milliseconds(-1999)),
                              unit.convert(std::chrono::days(200'000)),
                              unit.convert(std::chrono::days(-200'000))}));
  }
}

SCENARIO(time_units, names) {
  see("toString", TimeUnit::SECONDS.toString());
  for (const std::string name : {"DAYS", "days", "WEEKS"}) {
    attempt("valueOf " + name, [&] { return TimeUnit::valueOf(name).name(); });
  }
}

SCENARIO(time_units, waits) {
  stop_point stop;
  const auto thread = started(staying(stop));
  const auto unstarted = make<Thread>();
  attempt_void("sleep", [] { TimeUnit::MICROSECONDS.sleep(1); });
  attempt_interrupted("sleep for no time", [] { TimeUnit::HOURS.sleep(0); });
  attempt_interrupted("sleep for an hour", [] { TimeUnit::HOURS.sleep(1); });
  attempt_void("join", [&] { TimeUnit::MICROSECONDS.timedJoin(thread, 1); });
  attempt_interrupted("join for no time", [&] { TimeUnit::HOURS.timedJoin(thread, 0); });
  attempt_interrupted("join for an hour", [&] { TimeUnit::HOURS.timedJoin(thread, 1); });
  attempt_void("join a new thread", [&] { TimeUnit::HOURS.timedJoin(unstarted, 1); });
  stop.released.open();
  TimeUnit::HOURS.timedJoin(thread, 1);
  see("alive", thread->isAlive());
}

}  // namespace tine::compat::scenarios::time_units
