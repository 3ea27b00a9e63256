//! Rayon's runner: `run_rayon WORK SIZE THREADS`. It takes a sample for each line of input.
//! Each work is that of the same name in ../../works.

mod cost;
mod fork_join;
mod loops;
mod submissions;

use std::error::Error;
use std::io::BufRead;
use std::time::Duration;

use cost::{timed, Cost};
use fork_join::{Scoped, Split};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// One run of a work: its result, and the cost of the part that counts.
type Work = Box<dyn Fn(&ThreadPool, usize) -> (u64, Cost)>;

fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e3779b97f4a7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58476d1ce4e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d049bb133111eb);
    value ^ (value >> 31)
}

#[inline(never)]
fn mix_repeatedly(value: u64, rounds: u32) -> u64 {
    (0..rounds).fold(value, |state, _| mix(state))
}

fn digest(elements: impl Iterator<Item = u64>) -> u64 {
    elements.fold(0, |hash, next| hash.wrapping_mul(31).wrapping_add(next))
}

fn find_work(name: &str) -> Option<Work> {
    match name.strip_prefix("scoped_") {
        Some(rest) => fork_join::find::<Scoped>(rest),
        None => fork_join::find::<Split>(name)
            .or_else(|| loops::find(name))
            .or_else(|| submissions::find(name)),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [name, size, threads] =
        <[String; 3]>::try_from(arguments).map_err(|_| "usage: run_rayon WORK SIZE THREADS")?;
    let work = find_work(&name).ok_or(format!("{name} is not a work"))?;
    let size = size.parse()?;
    let builder = ThreadPoolBuilder::new().num_threads(threads.parse()?);
    let pool = builder.stack_size(64 << 20).build()?;
    println!("ready {}", env!("BENCH_RAYON"));
    for _ in std::io::stdin().lock().lines() {
        let (check, mut total) = work(&pool, size);
        let mut runs = 1;
        while total.wall < Duration::from_millis(30) {
            let (result, cost) = work(&pool, size);
            assert_eq!(result, check, "two runs of the same work disagree");
            total.wall += cost.wall;
            total.cpu += cost.cpu;
            runs += 1;
        }
        let [seconds, cpu] = [total.wall, total.cpu].map(|time| time.as_secs_f64() / f64::from(runs));
        println!("check={check} cpu_seconds={cpu} seconds={seconds}");
    }
    Ok(())
}
