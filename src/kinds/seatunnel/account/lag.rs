//! How far a stream is behind its input, by the source's own figures in the latest samples.

use crate::kinds::seatunnel::rates::per_second;
use crate::kinds::seatunnel::threads::{Doing, Moment, Timeline};
use crate::model::{MILLISECOND_NS, SECOND_NS};

const LATEST_SAMPLES: usize = 12;
/// A worker whose last sample is older has died or is done, and its figures are stale.
const RECENT_NS: u64 = 30 * SECOND_NS;
/// A stream keeps up while it is no further behind than this.
const SMALL_LAG_NS: u64 = 5 * SECOND_NS;
/// So many are a backlog, whatever the other readers do.
const LARGE_LAG_MESSAGES: u64 = 10_000;

#[derive(Clone, Copy, Debug)]
pub enum Lag {
    Messages { count: u64, is_small: bool },
    Ns(u64),
    InSnapshot,
}

impl Lag {
    /// `None` where the source does not tell. A job that has ended is judged by most of its time: every batch job
    /// catches up at last.
    pub fn of(timeline: &Timeline<'_>, has_ended: bool) -> Option<Self> {
        let time_ns = timeline.time_ns()?;
        let halfway = has_ended
            .then(|| Self::at(time_ns.start.midpoint(time_ns.end), timeline))
            .flatten();
        halfway
            .filter(|lag| lag.is_small() == Some(false))
            .or_else(|| Self::at(time_ns.end, timeline))
    }

    fn at(end_ns: u64, timeline: &Timeline<'_>) -> Option<Self> {
        let mut workers = Vec::new();
        for &(jvm, offset_ns) in &timeline.jvms {
            let running = jvm.moments.iter().rposition(|moment| {
                !moment.threads.is_empty()
                    && moment.time_ns.saturating_add_signed(offset_ns) <= end_ns
            });
            let is_recent = |&last: &usize| {
                jvm.moments[last].time_ns.saturating_add_signed(offset_ns) + RECENT_NS >= end_ns
            };
            workers.extend(
                running
                    .filter(is_recent)
                    .map(|last| &jvm.moments[(last + 1).saturating_sub(LATEST_SAMPLES)..=last]),
            );
        }
        let is_seen = |doing| workers.iter().any(|latest| shows(latest, doing));
        if is_seen(Doing::Snapshot) && !is_seen(Doing::PollChanges) {
            return Some(Self::InSnapshot);
        } else if is_seen(Doing::PollChanges) {
            let behind_ms = workers
                .iter()
                .filter_map(|latest| latest.last()?.counters.behind_ms)
                .max()?;
            return Some(Self::Ns(behind_ms.saturating_mul(MILLISECOND_NS)));
        }
        let lag_of = |latest: &[Moment]| latest.last()?.counters.lag;
        let count = workers
            .iter()
            .filter_map(|latest| lag_of(latest))
            .reduce(u64::saturating_add)?;
        // A reader that has stopped still has its last figure, and one that never waits has rows fetched and unread.
        let is_whole = workers.iter().all(|latest| {
            shows(latest, Doing::Poll) == lag_of(latest).is_some() && !shows(latest, Doing::NoSplit)
        });
        let is_small = workers
            .iter()
            .all(|latest| lag_of(latest).is_none_or(|lag| is_small(lag, latest)));
        (is_whole || !is_small && count > LARGE_LAG_MESSAGES)
            .then_some(Self::Messages { count, is_small })
    }

    /// `None` where the figure cannot be trusted.
    pub fn is_small(self) -> Option<bool> {
        match self {
            Self::Messages { is_small, .. } => Some(is_small),
            // The figure stays as it is while no change comes, and the database's clock may be off.
            Self::Ns(ns) => (ns <= SMALL_LAG_NS).then_some(true),
            Self::InSnapshot => Some(false),
        }
    }
}

fn shows(moments: &[Moment], doing: Doing) -> bool {
    moments
        .iter()
        .flat_map(Moment::pacers)
        .any(|pacer| pacer.doing == doing)
}

/// One that only grows has to be far smaller.
fn is_small(lag: u64, latest: &[Moment]) -> bool {
    let (first, last) = (&latest[0], &latest[latest.len() - 1]);
    let rows = last
        .counters
        .read
        .unwrap_or(0)
        .saturating_sub(first.counters.read.unwrap_or(0));
    let lags = Vec::from_iter(latest.iter().filter_map(|moment| moment.counters.lag));
    let (earlier, later) = lags.split_at(lags.len() / 2);
    let most_ns = if later.iter().min() > earlier.iter().max() {
        SMALL_LAG_NS / 10
    } else {
        SMALL_LAG_NS
    };
    lag as f64
        <= per_second(rows as f64, last.time_ns - first.time_ns) * most_ns as f64 / SECOND_NS as f64
}
