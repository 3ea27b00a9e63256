use std::os::raw::{c_int, c_long};
use std::time::{Duration, Instant};

/// What a run took: on the wall clock, and of CPU time in all the process's threads.
pub struct Cost {
    pub wall: Duration,
    pub cpu: Duration,
}

#[repr(C)]
struct Timespec {
    seconds: c_long,
    nanoseconds: c_long,
}

const CLOCK_PROCESS_CPUTIME_ID: c_int = 2;

extern "C" {
    fn clock_gettime(clock: c_int, now: &mut Timespec) -> c_int;
}

fn process_cpu_time() -> Duration {
    let mut now = Timespec { seconds: 0, nanoseconds: 0 };
    // SAFETY: `Timespec` has the layout of Linux's `timespec`, and the call writes nothing else.
    assert_eq!(unsafe { clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &mut now) }, 0);
    Duration::new(now.seconds as u64, now.nanoseconds as u32)
}

pub fn timed<T>(run: impl FnOnce() -> T) -> (T, Cost) {
    let cpu_before = process_cpu_time();
    let start = Instant::now();
    let result = run();
    (result, Cost { wall: start.elapsed(), cpu: process_cpu_time() - cpu_before })
}
