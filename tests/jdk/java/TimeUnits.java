import static java.util.concurrent.TimeUnit.*;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** TimeUnit. */
final class TimeUnits extends Topic {
  @Scenario
  static void conversions() {
    var units = List.of(NANOSECONDS, MICROSECONDS, MILLISECONDS, SECONDS, MINUTES, HOURS, DAYS);
    for (var unit : units) {
      about(unit.name());
      for (long amount : List.of(-1999L, Long.MAX_VALUE, Long.MIN_VALUE)) {
        see(show(amount), List.of(unit.toNanos(amount), unit.toMicros(amount),
            unit.toMillis(amount), unit.toSeconds(amount), unit.toMinutes(amount),
            unit.toHours(amount), unit.toDays(amount)));
      }
      see("convert", unit.convert(100, MINUTES));
      see("durations", List.of(unit.convert(Duration.ofMillis(-1999)),
          unit.convert(Duration.ofDays(200_000)), unit.convert(Duration.ofDays(-200_000))));
    }
  }

  @Scenario
  static void names() {
    see("toString", SECONDS.toString());
    for (String name : List.of("DAYS", "days", "WEEKS")) {
      attempt("valueOf " + name, () -> TimeUnit.valueOf(name).name());
    }
  }

  @Scenario
  static void waits() throws Exception {
    var stop = new Stop();
    var thread = started(stop::stay);
    attemptVoid("sleep", () -> MICROSECONDS.sleep(1));
    attemptInterrupted("sleep for no time", () -> HOURS.sleep(0));
    attemptInterrupted("sleep for an hour", () -> HOURS.sleep(1));
    attemptVoid("join", () -> MICROSECONDS.timedJoin(thread, 1));
    attemptInterrupted("join for no time", () -> HOURS.timedJoin(thread, 0));
    attemptInterrupted("join for an hour", () -> HOURS.timedJoin(thread, 1));
    attemptVoid("join a new thread", () -> HOURS.timedJoin(new Thread(), 1));
    stop.released.open();
    HOURS.timedJoin(thread, 1);
    see("alive", thread.isAlive());
  }
}
