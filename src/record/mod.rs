//! Takes thread dumps of a running SeaTunnel on this machine, through HotSpot's attach socket.

mod attach;
mod target;

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Context;

pub use attach::Jvm;
pub use target::Target;

const USUAL_PAUSE: Duration = Duration::from_millis(500);
/// A dump stops the server's threads, so the pauses are on average this many times as long as that.
const PAUSE_TO_COST: u32 = 250;
/// A dump also waits for a collection, which is not its cost. So that is the quickest of so many.
const DUMPS_FOR_COST: usize = 4;
/// After a slow dump, whatever made it slow.
const PAUSE_TO_LATEST: u32 = 3;
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

#[derive(Debug, Default)]
pub struct Recording {
    /// How long the JVM took to answer each.
    pub dumps: Vec<Duration>,
    /// Why it ended early, unless that was asked for.
    pub failure: Option<anyhow::Error>,
}

/// Writes dumps to `out` for so long, or until `is_stopped`. `show` gets the time so far, and the count of dumps.
pub fn record(
    jvm: &Jvm,
    length: Duration,
    out: &mut impl Write,
    is_stopped: &AtomicBool,
    show: impl Fn(Duration, usize),
) -> Recording {
    let start = Instant::now();
    let mut recording = Recording::default();
    let mut due = Duration::ZERO;
    while !is_stopped.load(Ordering::Relaxed) {
        show(start.elapsed(), recording.dumps.len());
        if let Some(wait) = due.checked_sub(start.elapsed()) {
            std::thread::sleep(wait.min(BETWEEN_LOOKS));
            continue;
        }
        let kept = jvm.dump(is_stopped).and_then(|(text, took)| {
            out.write_all(&text)
                .context("cannot write the dumps")
                .and(Ok(took))
        });
        match kept {
            Ok(took) => recording.dumps.push(took),
            Err(failure) => {
                recording.failure = Some(failure).filter(|_| !is_stopped.load(Ordering::Relaxed));
                break;
            }
        }
        if start.elapsed() >= length {
            break;
        }
        // Even pauses could fall in step with checkpoints or batches. The last dump closes the CPU times.
        due = length
            .min(start.elapsed() + pause_after(&recording.dumps).mul_f64(0.5 + fastrand::f64()));
    }
    recording
}

fn pause_after(dumps: &[Duration]) -> Duration {
    let cost = dumps
        .last_chunk::<DUMPS_FOR_COST>()
        .and_then(|latest| latest.iter().min());
    let for_cost = cost.map_or(Duration::ZERO, |&cost| cost * PAUSE_TO_COST);
    let for_latest = dumps
        .last()
        .map_or(Duration::ZERO, |&latest| latest * PAUSE_TO_LATEST);
    USUAL_PAUSE.max(for_cost).max(for_latest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pause_ms(dumps_ms: &[u64]) -> u128 {
        pause_after(&Vec::from_iter(
            dumps_ms.iter().map(|&ms| Duration::from_millis(ms)),
        ))
        .as_millis()
    }

    #[test]
    fn it_backs_off_for_costly_dumps_and_only_briefly_for_a_collection() {
        assert_eq!(pause_ms(&[2, 2, 2, 2]), 500);
        assert_eq!(pause_ms(&[40, 50, 40, 45]), 10_000);
        assert_eq!(pause_ms(&[2, 2, 2, 900]), 2_700);
        assert_eq!(pause_ms(&[900, 2, 2, 2]), 500);
    }
}
