//! Counts, over a part of a job's time, what the lanes that set its pace depended on.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::moment::LaneId;
use super::pacing::Pacer;
use super::{Doing, Gauges, JobSamples, Jvm, Moment, Thread};
use crate::model::{MINUTE_NS, overlap, zone};

/// A lane that is at least this busy, against the busiest, also sets the pace.
const NEARLY_AS_BUSY: f64 = 0.75;

/// A job's samples on the clock of its other files.
#[derive(Clone, Debug)]
pub struct Timeline<'a> {
    pub job: &'a JobSamples,
    /// Each with what is added to its times.
    pub jvms: Vec<(&'a Jvm, i64)>,
}

/// One thread's stack, for a part of the time.
#[derive(Clone, Copy, Debug)]
pub struct Paced<'a> {
    pub thread: &'a Thread,
    pub doing: Doing,
    pub share: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Tally<'a> {
    /// How many there are, of the JVM that has the busiest lane.
    pub samples: u64,
    pub time_ns: Range<u64>,
    /// Their shares sum to 1.
    pub paced: Vec<Paced<'a>>,
    /// The part of the time for which the source could not get rid of its rows.
    pub held_back_share: f64,
    pub gauges: Gauges,
}

impl<'a> Timeline<'a> {
    /// A dump has no zone. It is taken to have the log's, which `log_offset_ns` was added to. Where that puts it
    /// outside `job_ns`, a zone that puts it within is taken instead.
    pub fn of(job: &'a JobSamples, job_ns: Option<&Range<u64>>, log_offset_ns: i64) -> Self {
        let offset_ns = |jvm: &Jvm| {
            let usual_ns = if jvm.is_agents { 0 } else { log_offset_ns };
            let Some(job_ns) = job_ns else {
                return usual_ns;
            };
            let near_ns = job_ns.start.saturating_sub(MINUTE_NS)..job_ns.end + MINUTE_NS;
            let quarters = (0..=4 * 26).flat_map(|quarters| [quarters, -quarters]);
            let mut offsets_ns =
                quarters.map(|quarters| usual_ns + quarters * zone::LEAST_OFFSET_NS as i64);
            offsets_ns
                .find(|&offset_ns| overlap(&time_of(&jvm.moments, offset_ns), &near_ns))
                .unwrap_or(usual_ns)
        };
        Self {
            job,
            jvms: job.jvms.values().map(|jvm| (jvm, offset_ns(jvm))).collect(),
        }
    }

    /// Of the moments whose time is wanted. `None` where no thread was seen in them.
    pub fn tally(&self, is_wanted: impl Fn(u64) -> bool) -> Option<Tally<'a>> {
        self.tally_of_lanes(is_wanted, |_| true)
    }

    /// Of a short time, with the samples next to it: it may lie between two, and collections show only in a pair.
    pub fn tally_around(
        &self,
        time_ns: &Range<u64>,
        is_lane_wanted: impl Fn(LaneId) -> bool,
    ) -> Option<Tally<'a>> {
        let gaps_ns = self.jvms.iter().map(|(jvm, _)| {
            let all_ns = time_of(&jvm.moments, 0);
            (all_ns.end - all_ns.start) / jvm.moments.len().max(1) as u64
        });
        let margin_ns = (5 * gaps_ns.max()? / 2).saturating_sub(time_ns.end - time_ns.start) / 2;
        let near_ns = time_ns.start.saturating_sub(margin_ns)..time_ns.end + margin_ns;
        self.tally_of_lanes(|time_ns| near_ns.contains(&time_ns), is_lane_wanted)
    }

    /// Those in which a source was seen with rows, each with its number in its pipeline.
    pub fn reading_lanes(&self) -> Vec<(LaneId, i64)> {
        let threads = self.job.moments().flat_map(|moment| &moment.threads);
        let reading = threads.filter(|thread| thread.stack.has("SourceSeaTunnelTask."));
        let ids = Vec::from_iter(BTreeSet::from_iter(
            reading.filter_map(|thread| thread.lane),
        ));
        let pipelines = ids.chunk_by(|one, next| one.0 == next.0);
        let numbered = pipelines.flat_map(|ids| ids.iter().zip(0..));
        numbered
            .map(|(&id, place)| match id.1 {
                10_000.. => (id, id.1 as i64 % 10_000),
                _ => (id, place),
            })
            .collect()
    }

    fn tally_of_lanes(
        &self,
        is_wanted: impl Fn(u64) -> bool,
        is_lane_wanted: impl Fn(LaneId) -> bool,
    ) -> Option<Tally<'a>> {
        let mut lanes = BTreeMap::<(usize, LaneId), Vec<(Pacer<'a>, f64)>>::new();
        let mut runs_of_jvms = Vec::new();
        for (index, &(jvm, offset_ns)) in self.jvms.iter().enumerate() {
            let is_left_out = |moment: &Moment| {
                moment.threads.is_empty()
                    || !is_wanted(moment.time_ns.saturating_add_signed(offset_ns))
            };
            let runs = Vec::from_iter(jvm.moments.split(is_left_out).filter(|run| !run.is_empty()));
            // Workers need not be sampled equally often.
            let samples: u64 = jvm.moments.iter().map(|moment| moment.weight).sum();
            let all_ns = time_of(&jvm.moments, 0);
            let sample_ns = (all_ns.end - all_ns.start) as f64 / samples as f64;
            for moment in runs.iter().flat_map(|run| run.iter()) {
                for pacer in moment.pacers().filter(|pacer| is_lane_wanted(pacer.lane)) {
                    lanes
                        .entry((index, pacer.lane))
                        .or_default()
                        .push((pacer, moment.weight as f64 * sample_ns));
                }
            }
            runs_of_jvms.push(runs);
        }
        let busy_ns = |lane: &[(Pacer<'_>, f64)]| {
            lane.iter()
                .map(|(pacer, ns)| ns * busyness(pacer.doing))
                .sum::<f64>()
        };
        let (&(index, _), busiest) = lanes
            .iter()
            .max_by(|(_, one), (_, other)| busy_ns(one).total_cmp(&busy_ns(other)))?;
        let least_ns = NEARLY_AS_BUSY * busy_ns(busiest);
        let deciding = Vec::from_iter(
            lanes
                .values()
                .filter(|lane| busy_ns(lane) >= least_ns)
                .flatten(),
        );
        let whole_ns: f64 = deciding.iter().map(|(_, ns)| ns).sum();
        let held_back = deciding.iter().filter(|(pacer, _)| pacer.is_held_back);
        let ((jvm, offset_ns), runs) = (self.jvms[index], &runs_of_jvms[index]);
        let paced = deciding
            .iter()
            .map(|&&(Pacer { thread, doing, .. }, ns)| Paced {
                thread,
                doing,
                share: ns / whole_ns,
            });
        Some(Tally {
            samples: runs
                .iter()
                .flat_map(|run| run.iter())
                .map(|moment| moment.weight)
                .sum(),
            time_ns: time_of(runs.first()?, offset_ns).start..time_of(runs.last()?, offset_ns).end,
            paced: paced.collect(),
            held_back_share: held_back.map(|(_, ns)| ns).sum::<f64>() / whole_ns,
            gauges: Gauges::of(jvm, runs),
        })
    }

    pub fn time_ns(&self) -> Option<Range<u64>> {
        let times_ns = self
            .jvms
            .iter()
            .map(|&(jvm, offset_ns)| time_of(&jvm.moments, offset_ns));
        times_ns.reduce(|one, other| one.start.min(other.start)..one.end.max(other.end))
    }
}

impl<'a> Paced<'a> {
    /// The stacks that are alike by some key: each group's most frequent one, with the group's share, the largest first.
    pub fn grouped<K: Ord>(
        paced: impl Iterator<Item = Self>,
        key: impl Fn(&Self) -> K,
    ) -> Vec<Self> {
        let mut groups = BTreeMap::<K, BTreeMap<_, Self>>::new();
        for one in paced {
            let stack = &one.thread.stack;
            let alike = groups.entry(key(&one)).or_default().entry((
                stack.call(),
                stack.waits_on,
                stack.request(),
            ));
            alike.or_insert(Paced { share: 0.0, ..one }).share += one.share;
        }
        let whole = |group: BTreeMap<_, Self>| {
            let usual = group
                .values()
                .max_by(|one, other| one.share.total_cmp(&other.share))?;
            Some(Paced {
                share: group.values().map(|one| one.share).sum(),
                ..*usual
            })
        };
        let mut groups = Vec::from_iter(groups.into_values().filter_map(whole));
        groups.sort_by(|one, other| other.share.total_cmp(&one.share));
        groups
    }

    /// Of a chain's transforms, the one that it is in.
    pub fn transform(&self) -> Option<&'a str> {
        self.thread
            .stack
            .transform()
            .filter(|_| self.doing == Doing::Transform)
    }
}

impl Tally<'_> {
    pub fn share_where(&self, is_wanted: impl Fn(&Paced<'_>) -> bool) -> f64 {
        self.paced
            .iter()
            .filter(|paced| is_wanted(paced))
            .map(|paced| paced.share)
            .sum()
    }

    pub fn share_of(&self, doing: Doing) -> f64 {
        self.share_where(|paced| paced.doing == doing)
    }
}

/// A lane that only polls may be idle, so it yields to one that certainly works.
fn busyness(doing: Doing) -> f64 {
    match doing {
        Doing::Idle => 0.0,
        _ if doing <= Doing::PollChanges => 0.5,
        _ => 1.0,
    }
}

fn time_of(moments: &[Moment], offset_ns: i64) -> Range<u64> {
    let at = |moment: Option<&Moment>| {
        moment.map_or(0, |moment| moment.time_ns.saturating_add_signed(offset_ns))
    };
    at(moments.first())..at(moments.last()) + 1
}
