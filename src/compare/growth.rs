//! How the time of each service or stage of work has grown, in the records that pass it.
//!
//! A path that few records take can get ten times slower and move no percentile of the run.

use std::ops::RangeInclusive;

use super::snapshot::Pool;
use super::{Doubt, Judgement};
use crate::analysis::{Member, Work};
use crate::stats::{upper_median, variance};
use crate::summary::{Moments, difference_variance};

/// How far the level of one piece of work differs between two sound runs, in doublings. With few runs it is taken from
/// how far most other work differs between the sides, within these bounds: a fault can slow all of it.
const RUN_NOISE: RangeInclusive<f64> = 0.15..=0.45;
/// Where there is too little other work to tell.
const ASSUMED_RUN_NOISE: f64 = 0.25;
const FEWEST_WITNESSES: usize = 3;
/// Where enough runs show it.
const LEAST_LEARNED_NOISE: f64 = 0.1;
/// In standard errors: enough to name a cause, where something else has shown that there is a change.
const TELLING_SEPARATION: f64 = 3.0;
/// Work that takes this many doublings more does not pass, if that is at all unlikely to be chance.
const GLARING_LEVELS: f64 = 1.5;
const GLARING_CERTAINTY: f64 = 3.2;
/// Work counts as new where the other side should have had this many records of it, and has none.
const EXPECTED_RECORDS: f64 = 7.0;

#[derive(Clone, Debug)]
pub struct Growth {
    /// Of the service or the stage.
    pub name: String,
    /// Where it is of one table, task or instance alone.
    pub member: Option<Member>,
    pub slow: Moments,
    /// Empty for new work.
    pub fast: Moments,
    /// Of the records that pass it, on the faster side if they do.
    pub latency_ns: f64,
    /// The variance of its level between sound runs.
    run_variance: f64,
}

impl Growth {
    pub fn rise_ns(&self) -> f64 {
        self.slow.mean_ns() - self.fast.mean_ns()
    }

    /// In doublings.
    pub fn rise_in_level(&self) -> f64 {
        self.slow.level() - self.fast.level()
    }

    pub fn is_new(&self) -> bool {
        self.fast.count == 0
    }

    /// In standard errors, given this much variance beyond that of the records.
    fn separation(&self, further_variance: f64) -> f64 {
        let of_records = difference_variance(&self.slow, &self.fast, self.fast.level_variance());
        self.rise_in_level() / (of_records + further_variance).sqrt()
    }

    /// Whether it has grown, leaving aside that runs differ anyway.
    pub fn is_telling(&self) -> bool {
        self.is_new() || (self.rise_ns() > 0.0 && self.separation(0.0) >= TELLING_SEPARATION)
    }
}

/// The growth of all work from one side to the other.
pub struct Growths {
    /// Each whole piece of work, and then those of its members that both sides have.
    pub all: Vec<Growth>,
    least_rise_ns: f64,
    tolerance: f64,
}

impl Growths {
    pub fn of(slow: &Pool<'_>, fast: &Pool<'_>, tolerance: f64) -> Self {
        let common_noise = common_noise(slow, fast);
        let mut all = Vec::new();
        for (name, work) in &slow.whole.work {
            match fast.whole.work.get(name) {
                Some(before) => all.extend(with_members(
                    name,
                    work,
                    before,
                    run_variance(name, [slow, fast], common_noise),
                )),
                None if is_missed(work.times.count, slow, fast) => all.push(Growth {
                    name: name.clone(),
                    member: None,
                    slow: work.times,
                    fast: Moments::default(),
                    latency_ns: work.latency.mean_ns(),
                    run_variance: 0.0,
                }),
                None => {}
            }
        }
        Self {
            all,
            least_rise_ns: 2.0 * slow.whole.clock.max(fast.whole.clock).tick_ns() as f64,
            tolerance,
        }
    }

    /// Whether it adds more to the records that pass it than this share of their latency.
    pub fn matters(&self, growth: &Growth, share: f64) -> bool {
        growth.rise_ns() > (share * growth.latency_ns).max(self.least_rise_ns)
    }

    /// The largest growth that is a regression by itself, or else that may be one.
    pub fn worst(&self) -> Option<(&Growth, Judgement)> {
        // Bonferroni's correction, with the normal tail bounded by exp(-z²/2). It is 4 for up to 30 comparisons.
        let needed = (2.0 * (100.0 * self.all.len().max(30) as f64).ln()).sqrt();
        let weighty = self
            .all
            .iter()
            .filter(|growth| !growth.is_new() && self.matters(growth, self.tolerance));
        let judged = weighty.filter_map(|growth| {
            let certainty = growth.separation(growth.run_variance);
            if certainty >= needed {
                Some((growth, Judgement::Fail))
            } else {
                let is_glaring = certainty >= GLARING_CERTAINTY
                    && growth.rise_in_level() >= GLARING_LEVELS
                    && growth.member.is_none();
                is_glaring.then_some((growth, Judgement::Inconclusive(Doubt::Unsteady)))
            }
        });
        judged.max_by(|(one, one_judgement), (other, other_judgement)| {
            let by_status = one_judgement.status().cmp(&other_judgement.status());
            let whole_first = one.member.is_none().cmp(&other.member.is_none());
            by_status
                .then(whole_first)
                .then(one.rise_ns().total_cmp(&other.rise_ns()))
        })
    }
}

/// Whether `lacking` would have had some records of what `having` has this many of.
pub fn is_missed(records: u64, having: &Pool<'_>, lacking: &Pool<'_>) -> bool {
    let share = records as f64 / having.whole.counts.records.max(1) as f64;
    let expected = share * lacking.whole.counts.records as f64;
    // Where a run is one record, such as a nightly job, what every record has on one side is missed on the other.
    !lacking.whole.is_trimmed && (share >= 1.0 || expected.min(records as f64) >= EXPECTED_RECORDS)
}

fn with_members(name: &str, slow: &Work, fast: &Work, run_variance: f64) -> Vec<Growth> {
    let whole = Growth {
        name: name.to_owned(),
        member: None,
        slow: slow.times,
        fast: fast.times,
        latency_ns: fast.latency.mean_ns(),
        run_variance,
    };
    let members = slow.members.iter().filter_map(|(member, &times)| {
        let is_part_of_it =
            !matches!(member, Member::Operator(_)) && times.count < slow.times.count;
        Some(Growth {
            member: Some(member.clone()),
            slow: times,
            fast: *fast.members.get(member).filter(|_| is_part_of_it)?,
            ..whole.clone()
        })
    });
    [whole.clone()].into_iter().chain(members).collect()
}

/// How far the typical piece of work differs between the sides, as a standard deviation.
fn common_noise(slow: &Pool<'_>, fast: &Pool<'_>) -> f64 {
    /// Of a normal distribution: the median distance from the middle.
    const MEDIAN_DISTANCE: f64 = 0.674;
    const FEWEST_RECORDS: u64 = 20;
    let distances = slow.whole.work.iter().filter_map(|(name, work)| {
        let before = fast.whole.work.get(name)?;
        let is_known = work.times.count.min(before.times.count) >= FEWEST_RECORDS;
        is_known.then(|| (work.times.level() - before.times.level()).abs())
    });
    let distances = Vec::from_iter(distances);
    let has_witnesses = distances.len() >= FEWEST_WITNESSES;
    match upper_median(distances).filter(|_| has_witnesses) {
        Some(distance) => (distance / MEDIAN_DISTANCE).clamp(*RUN_NOISE.start(), *RUN_NOISE.end()),
        None => ASSUMED_RUN_NOISE,
    }
}

/// From the side that has more runs.
fn run_variance(name: &str, sides: [&Pool<'_>; 2], common_noise: f64) -> f64 {
    let levels_of = |side: &Pool<'_>| {
        Vec::from_iter(
            side.runs
                .iter()
                .filter_map(|run| Some(run.work.get(name)?.times.level())),
        )
    };
    let levels = sides
        .into_iter()
        .map(levels_of)
        .max_by_key(Vec::len)
        .unwrap_or_default();
    let least_noise = if levels.len() < super::FEWEST_RUNS_TO_LEARN_FROM {
        common_noise
    } else {
        LEAST_LEARNED_NOISE
    };
    // Twice, since both sides vary, and a variance from a few runs is often too low.
    (2.0 * variance(&levels)).max(least_noise * least_noise)
}
