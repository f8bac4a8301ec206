//! What the thread that sets the pace does while rows move, and so what limits them.

use super::{Load, Waits};
use crate::diagnosis::{Pressure, Threads, TimeUse, Use};
use crate::kinds::seatunnel::config::Setting;
use crate::kinds::seatunnel::rates::{Logged, unevenness};
use crate::kinds::seatunnel::{Facts, JobConfig, Limit};
use crate::model::Component;
use crate::stats::upper_median;

/// Where the source reads and is blocked about equally long, neither end waits for the other. That is what pauses of the
/// whole JVM look like, and full cores. So one of the two has to take this many times as long.
const CLEAR_LEAD: f64 = 1.25;

#[derive(Clone, Debug, Default)]
pub struct Budget {
    pub threads: Threads,
    /// Otherwise the source's thread sets the pace.
    is_paced_behind_the_queue: bool,
    /// `None` where the files cannot tell.
    pub limit: Option<Limit>,
    /// By samples of the threads.
    pub is_measured: bool,
}

impl Budget {
    /// Each moment of the source's thread goes to its parts, the limiter, a full queue, or else to reading. The largest
    /// of those is the limit. `rates` are the job's, over time.
    pub fn of_traces(load: &Load, rates: &[f64], facts: &Facts<'_, '_>) -> Self {
        let config = facts.files.config;
        let blocked = load.blocked_share(facts.stamper.is_in_engine());
        let sink = behind_the_queue(load, blocked);
        let is_throttled = config
            .is_some_and(|config| reaches_rate_limit(config, load.lane_rows_per_s, rates))
            || (load.limiter_waits).is_some_and(|waits| waits.are_the_limit(rates));
        let mut shares = work_in(0, load);
        if is_throttled && !load.backlog.is_full() {
            return Self::new(
                filled(shares, Use::Limiter),
                sink,
                false,
                Some(Limit::Throttle),
            );
        }
        shares.extend(load.limiter_waits.map(|waits| (Use::Limiter, waits.share)));
        let own = (1.0 - sum(&shares)).max(0.0);
        let read = (own - blocked).max(0.0);
        let (busiest, busy) = largest(&shares).unwrap_or((Use::Unseen, 0.0));
        let is_held_back = blocked >= busy && blocked >= CLEAR_LEAD * read;
        let limit = if is_held_back {
            Some(load.behind_the_queue())
        } else if busy >= read.max(blocked) {
            busiest.charged_to()
        } else {
            (read >= CLEAR_LEAD * blocked).then_some(Limit::Source)
        };
        shares.push((Use::Blocked, blocked.min(own)));
        // The engine's stamps come after the read and the limiter, so they do not tell the two apart.
        let is_read =
            load.limiter_waits.is_some() || config.is_some_and(|config| !config.limits_its_rate());
        let source = filled(shares, if is_read { Use::Read } else { Use::Unseen });
        Self::new(source, sink, is_held_back, limit)
    }

    /// A queue that most rows wait in has a consumer that never rests. Nothing else is known of the threads.
    pub fn of_waits(waits: &Waits) -> Self {
        let limit = waits.component().map(Limit::of_component);
        Self::of_one_use(
            limit,
            match limit {
                _ if waits.pressure() != Pressure::Chronic => Use::Unseen,
                Some(Limit::Transform) => Use::Transform,
                _ => Use::Write,
            },
        )
    }

    /// Its counts show only on which side of the queue the rows wait.
    pub fn of_log(logged: &Logged, config: Option<&JobConfig>) -> Self {
        let (used, limit) = if logged.doubt.is_some() || logged.is_half_full {
            (Use::Unseen, None)
        } else if logged.is_backed_up() {
            (Use::Write, Some(Limit::Sink))
        } else if config.is_some_and(|config| is_rate_limited(&logged.rates(), config)) {
            (Use::Limiter, Some(Limit::Throttle))
        } else if config
            .is_some_and(|config| config.transforms.is_empty() && !config.limits_its_rate())
        {
            (Use::Read, Some(Limit::SourceOrTransform))
        } else {
            (Use::Unseen, Some(Limit::SourceOrTransform))
        };
        Self::of_one_use(limit, used)
    }

    /// `time` is of whichever thread the rows depended on.
    pub fn of_samples(time: TimeUse, limit: Option<Limit>) -> Self {
        Self {
            is_measured: true,
            ..Self::new(time, TimeUse::default(), false, limit)
        }
    }

    fn of_one_use(limit: Option<Limit>, used: Use) -> Self {
        Self::new(filled(Vec::new(), used), TimeUse::default(), false, limit)
    }

    fn new(
        source: TimeUse,
        sink: TimeUse,
        is_paced_behind_the_queue: bool,
        limit: Option<Limit>,
    ) -> Self {
        Self {
            threads: Threads { source, sink },
            is_paced_behind_the_queue,
            limit,
            is_measured: false,
        }
    }

    /// Of the thread that sets the pace: each use, its share, and the part that it is charged to.
    pub fn shares(&self) -> impl Iterator<Item = (Use, f64, Option<Limit>)> {
        let (thread, of_unseen) = match self.limit {
            _ if self.is_measured => (&self.threads.source, None),
            limit if self.is_paced_behind_the_queue => (&self.threads.sink, limit),
            Some(Limit::Transform) => (&self.threads.source, Some(Limit::Source)),
            limit => (&self.threads.source, limit),
        };
        (thread.0.iter()).map(move |&(used, share)| match used {
            Use::Unseen => (used, share, of_unseen),
            _ => (used, share, used.charged_to()),
        })
    }
}

/// That thread is busy whenever it holds the source back. What its stamps do not show of that time is the sink's.
fn behind_the_queue(load: &Load, blocked: f64) -> TimeUse {
    let Some(segment) = load.consumer_segment.or((blocked > 0.0).then_some(0)) else {
        return TimeUse::default();
    };
    let mut shares = work_in(segment, load);
    let is_all_seen = (load.part(Component::Sink)).is_some_and(|sink| sink.busy.is_some());
    let hidden = match load.behind_the_queue() {
        Limit::Sink => Use::Write,
        _ => Use::Unseen,
    };
    shares.push((hidden, blocked - sum(&shares)));
    filled(shares, if is_all_seen { Use::Idle } else { Use::Unseen })
}

/// Sampled shares can add up to more than the whole, and then leave nothing.
fn filled(shares: Vec<(Use, f64)>, rest: Use) -> TimeUse {
    let rest = (rest, 1.0 - sum(&shares));
    shares.into_iter().chain([rest]).collect()
}

fn work_in(segment: usize, load: &Load) -> Vec<(Use, f64)> {
    let parts = load.parts.iter().filter(|part| part.segment == segment);
    let work = parts.filter_map(|part| match part.component {
        Component::Sink => Some((Use::Write, part.busy?)),
        _ => Some((Use::Transform, part.busy?)),
    });
    work.collect()
}

fn sum(shares: &[(Use, f64)]) -> f64 {
    shares.iter().map(|(_, share)| share.max(0.0)).sum()
}

fn largest(shares: &[(Use, f64)]) -> Option<(Use, f64)> {
    shares
        .iter()
        .copied()
        .max_by(|(_, one), (_, other)| one.total_cmp(other))
}

/// The size of the rows is not known, so a limit on bytes shows only in a rate that is as even as a clock.
fn reaches_rate_limit(config: &JobConfig, lane_rows_per_s: f64, rates_over_time: &[f64]) -> bool {
    let is_even = unevenness(rates_over_time).is_some_and(|unevenness| unevenness < 0.01);
    let reaches_rows = match config.rows_per_second {
        Setting::Is(limit) => (0.93..1.2).contains(&(lane_rows_per_s / limit as f64)),
        Setting::Unknown => is_even,
        Setting::Unset => false,
    };
    let reaches_bytes = config.bytes_per_second != Setting::Unset && is_even;
    reaches_rows || reaches_bytes
}

/// The log does not say how many lanes are reading, so the rate has to be close to that of all, or of one.
fn is_rate_limited(rates: &[f64], config: &JobConfig) -> bool {
    let rows_per_s = upper_median(rates.iter().copied()).unwrap_or(0.0);
    let lanes = [1, config.lanes().unwrap_or(1)];
    (lanes.into_iter()).any(|lanes| reaches_rate_limit(config, rows_per_s / lanes as f64, rates))
}
