//! What the thread that sets the pace does while rows move, and so what limits them.

use super::load::Load;
use crate::kinds::seatunnel::job_files::Setting;
use crate::kinds::seatunnel::rates::{Lanes, Logged, unevenness};
use crate::kinds::seatunnel::{Evidence, JobConfig, Limit};
use crate::model::Component;
use crate::report::{OverTime, Use};
use crate::stats::upper_median;

/// Where the source reads and is blocked about equally long, neither end waits for the other. That is what pauses of the
/// whole JVM look like, and full cores. So one of the two has to take this many times as long.
const CLEAR_LEAD: f64 = 1.25;

#[derive(Clone, Debug)]
pub struct Budget {
    /// They sum to 1.
    pub shares: Vec<(Use, f64)>,
    /// `None` where the files cannot tell.
    pub limit: Option<Limit>,
}

impl Budget {
    /// Each moment of the source's thread goes to its parts, the limiter, a full queue, or else to reading. The largest
    /// of those is the limit.
    pub fn of_traces(load: &Load, lanes: &Lanes<'_>, evidence: &Evidence<'_, '_>) -> Self {
        let config = evidence.files().config;
        let rates = OverTime::of_lanes(lanes, &lanes.time_ns).total;
        let is_throttled = config
            .is_some_and(|config| reaches_rate_limit(config, load.lane_rows_per_s, &rates))
            || load
                .limiter_waits
                .is_some_and(|waits| waits.are_the_limit(&rates));
        if is_throttled && !load.backlog.is_full() {
            return Self::filled(work_in(0, load), Use::Limiter, Some(Limit::Throttle));
        }

        let blocked = load.blocked_share(lanes.is_engine);
        let mut shares = work_in(0, load);
        shares.extend(load.limiter_waits.map(|waits| (Use::Limiter, waits.share)));
        let own = (1.0 - sum(&shares)).max(0.0);
        let read = (own - blocked).max(0.0);
        let (busiest, busy) = largest(&shares).unwrap_or((Use::Unseen, 0.0));
        if blocked >= busy && blocked >= CLEAR_LEAD * read {
            return Self::behind_the_queue(load, blocked);
        }
        let limit = if busy >= read.max(blocked) {
            busiest.charged_to()
        } else {
            (read >= CLEAR_LEAD * blocked).then_some(Limit::Source)
        };
        shares.push((Use::Blocked, blocked.min(own)));
        // The engine's stamps come after the read and the limiter, so they do not tell the two apart.
        let is_read =
            load.limiter_waits.is_some() || config.is_some_and(|config| !config.limits_its_rate());
        Self::filled(shares, if is_read { Use::Read } else { Use::Unseen }, limit)
    }

    /// That thread is busy whenever it holds the source back. What its stamps do not show of that time is the sink's.
    fn behind_the_queue(load: &Load, blocked: f64) -> Self {
        let mut shares = work_in(load.consumer_segment.unwrap_or(0), load);
        let is_all_seen = load
            .part(Component::Sink)
            .is_some_and(|sink| sink.busy.is_some());
        let limit = load.behind_the_queue();
        let hidden = if limit == Limit::Sink {
            Use::Write
        } else {
            Use::Unseen
        };
        shares.push((hidden, (blocked - sum(&shares)).max(0.0)));
        Self::filled(
            shares,
            if is_all_seen { Use::Idle } else { Use::Unseen },
            Some(limit),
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
        Self::filled(Vec::new(), used, limit)
    }

    /// Sampled shares can add up to more than the whole.
    fn filled(mut shares: Vec<(Use, f64)>, rest: Use, limit: Option<Limit>) -> Self {
        let known = sum(&shares);
        shares
            .iter_mut()
            .for_each(|(_, share)| *share /= known.max(1.0));
        shares.push((rest, (1.0 - known).max(0.0)));
        Self { shares, limit }
    }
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
    shares.iter().map(|(_, share)| share).sum()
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
