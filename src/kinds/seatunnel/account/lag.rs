//! How far a stream is behind its input, by the source's own figures in the latest samples.

use crate::kinds::seatunnel::threads::{Doing, Moment, Timeline};
use crate::model::{MILLISECOND_NS, SECOND_NS};
use crate::stats::upper_median;

const LATEST_SAMPLES: usize = 10;
/// A stream keeps up while it is no further behind than this.
const SMALL_LAG_NS: u64 = 5 * SECOND_NS;
/// So many are a backlog, whatever the reader does.
const LARGE_LAG_MESSAGES: u64 = 10_000;

#[derive(Clone, Copy, Debug)]
pub enum Lag {
    Messages(u64),
    Ns(u64),
    InSnapshot,
}

impl Lag {
    /// `None` where the source does not tell.
    pub fn of(timeline: &Timeline<'_>) -> Option<Self> {
        let latest = || {
            let jvms = timeline.jvms.iter().map(|(jvm, _)| {
                jvm.moments
                    .iter()
                    .rev()
                    .filter(|moment| !moment.threads.is_empty())
            });
            jvms.map(|moments| moments.take(LATEST_SAMPLES))
        };
        let medians = |figure: fn(&Moment) -> Option<u64>| {
            let of_jvms = latest().filter_map(move |moments| {
                upper_median(moments.filter_map(figure).map(|value| value as f64))
            });
            of_jvms.map(|median| median as u64)
        };
        let is_seen = |doing| {
            latest()
                .flatten()
                .flat_map(Moment::pacers)
                .any(|pacer| pacer.doing == doing)
        };
        if is_seen(Doing::Snapshot) && !is_seen(Doing::PollChanges) {
            return Some(Self::InSnapshot);
        }
        // A reader that has stopped still has its last figure, and one that never waits has rows fetched and unread.
        let is_waiting =
            (is_seen(Doing::Poll) || is_seen(Doing::PollChanges)) && !is_seen(Doing::NoSplit);
        let messages = medians(|moment| moment.counters.lag)
            .reduce(u64::saturating_add)
            .filter(|&messages| is_waiting || messages > LARGE_LAG_MESSAGES);
        let behind_ms = medians(|moment| moment.counters.behind_ms)
            .max()
            .filter(|_| is_seen(Doing::PollChanges));
        messages
            .map(Self::Messages)
            .or(behind_ms.map(|ms| Self::Ns(ms.saturating_mul(MILLISECOND_NS))))
    }

    /// `None` where the figure cannot be trusted.
    pub fn is_small(self, timeline: &Timeline<'_>) -> Option<bool> {
        let end_ns = timeline.time_ns()?.end;
        let read_of_late = timeline.jvms.iter().filter_map(|(jvm, _)| {
            let from = jvm
                .moments
                .iter()
                .find(|moment| moment.time_ns + SMALL_LAG_NS >= end_ns)?;
            jvm.moments
                .last()?
                .counters
                .read?
                .checked_sub(from.counters.read?)
        });
        match self {
            Self::Messages(messages) => Some(messages <= read_of_late.sum()),
            // The figure stays as it is while no change comes, and the database's clock may be off.
            Self::Ns(ns) => (ns <= SMALL_LAG_NS).then_some(true),
            Self::InSnapshot => Some(false),
        }
    }
}
