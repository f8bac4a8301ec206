//! Counts the records within each limit during the scan, which makes a verdict exact where a histogram's would not be.

use std::collections::BTreeMap;

use super::{Every, Limit, Metric, Rule};
use crate::model::{Clock, Context, Merge, Record};
use crate::summary::{
    Band, Bucket, Examples, Fold, Group, Histogram, JobSummary, Outcomes, Summary,
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GroupKey {
    All,
    Job(String),
    Table(String),
    Window { start_ns: u64, end_ns: u64 },
}

/// What one rule has seen of one group.
#[derive(Default)]
pub struct Tally {
    pub outcomes: Outcomes,
    pub durations: Histogram<10>,
    pub within: u64,
    /// From summaries: those in the same bucket as the limit.
    pub perhaps_within: u64,
    /// The nearest durations on each side of the limit, the second inverted so that 0 stands for none.
    pub longest_within_ns: u64,
    pub inverted_shortest_over_ns: u64,
    pub is_from_summary: bool,
    pub stages_within: Band,
    pub stages_over: Band,
    pub worst: Examples<3>,
}

impl Merge for Tally {
    fn merge(&mut self, other: &Self) {
        self.outcomes.merge(&other.outcomes);
        self.durations.merge(&other.durations);
        self.within += other.within;
        self.perhaps_within += other.perhaps_within;
        self.longest_within_ns = self.longest_within_ns.max(other.longest_within_ns);
        self.inverted_shortest_over_ns = self
            .inverted_shortest_over_ns
            .max(other.inverted_shortest_over_ns);
        self.is_from_summary |= other.is_from_summary;
        self.stages_within.merge(&other.stages_within);
        self.stages_over.merge(&other.stages_over);
        self.worst.merge(&other.worst);
    }
}

pub fn duration_ns(metric: Metric, record: &Record<'_>) -> Option<u64> {
    metric.stage.map_or(record.timeline.latency_ns(), |stage| {
        record.timeline.duration_ns(stage)
    })
}

impl Tally {
    fn add(&mut self, limit: Limit, record: &Record<'_>) {
        self.outcomes.add(record.timeline);
        self.offer_error(limit, record);
        let Limit::Latency { metric, most_ns } = limit else {
            return;
        };
        let Some(ns) = duration_ns(metric, record) else {
            return;
        };
        self.durations.record(ns);
        let band = if ns <= most_ns {
            self.within += 1;
            self.longest_within_ns = self.longest_within_ns.max(ns);
            &mut self.stages_within
        } else {
            self.inverted_shortest_over_ns = self.inverted_shortest_over_ns.max(!ns);
            self.worst.offer(ns, record);
            &mut self.stages_over
        };
        band.add(record.timeline);
    }

    fn offer_error(&mut self, limit: Limit, record: &Record<'_>) {
        if matches!(limit, Limit::ErrorRate(_)) && record.timeline.outcome.is_error() {
            self.worst.offer(0, record);
        }
    }

    fn add_stored<const BITS: u32>(
        &mut self,
        durations: &Histogram<BITS>,
        most_ns: u64,
        clock: Clock,
    ) {
        for (bucket, count) in durations.buckets() {
            let (low_ns, high_ns) = (bucket.lowest_ns(), bucket.highest_ns());
            // A bucket with room for only one tick of the clock holds one value.
            let is_exact = low_ns.div_ceil(clock.tick_ns()) == high_ns / clock.tick_ns()
                || durations.min_ns() == durations.max_ns();
            let only_ns = (high_ns / clock.tick_ns() * clock.tick_ns())
                .clamp(durations.min_ns(), durations.max_ns());
            let (low_ns, high_ns) = if is_exact {
                (only_ns, only_ns)
            } else {
                (low_ns, high_ns)
            };
            if high_ns <= most_ns {
                self.within += count;
            } else if low_ns <= most_ns {
                self.perhaps_within += count;
            }
        }
        self.durations.merge(&durations.at_precision());
        self.is_from_summary = true;
    }

    fn add_job(&mut self, limit: Limit, job: &JobSummary) {
        self.outcomes.merge(&job.outcomes);
        job.errors
            .records()
            .for_each(|record| self.offer_error(limit, &record.as_record()));
        let Limit::Latency { metric, most_ns } = limit else {
            return;
        };
        let Some(durations) = metric.durations(&job.profile) else {
            return;
        };
        self.add_stored(durations, most_ns, job.clock);
        match metric.stage {
            Some(stage) => job
                .extremes
                .get(stage)
                .into_iter()
                .for_each(|it| self.offer_all(metric, most_ns, it.records.records())),
            None => self.offer_all(metric, most_ns, job.slowest.records()),
        }
        if metric.stage.is_some_and(|id| {
            job.profile
                .measures
                .get(id)
                .is_some_and(|it| it.count() > 0)
        }) {
            self.offer_all(metric, most_ns, job.kept_records().into_iter());
        }
        for (bucket, band) in job.profile.bands.iter().filter(|_| metric.stage.is_none()) {
            if *bucket > Bucket::of(most_ns) {
                &mut self.stages_over
            } else {
                &mut self.stages_within
            }
            .merge(band);
        }
    }

    fn add_table(&mut self, limit: Limit, table: &Group, clock: Clock) {
        self.outcomes.merge(&table.outcomes);
        let Limit::Latency { metric, most_ns } = limit else {
            return;
        };
        self.add_stored(&table.end_to_end, most_ns, clock);
        self.offer_all(metric, most_ns, table.slowest.records());
    }

    fn offer_all<'a>(
        &mut self,
        metric: Metric,
        most_ns: u64,
        records: impl Iterator<Item = &'a crate::model::KeptRecord>,
    ) {
        for record in records.map(|record| record.as_record()) {
            self.worst.offer_if(
                duration_ns(metric, &record).filter(|&ns| ns > most_ns),
                &record,
            );
        }
    }
}

/// A summary, and beside it each rule's tallies.
pub struct Gate<'a> {
    pub summary: Summary,
    pub rules: Vec<(&'a Rule, BTreeMap<GroupKey, Tally>)>,
}

impl<'a> Gate<'a> {
    pub fn new(rules: &'a [Rule]) -> Self {
        Self {
            summary: Summary::default(),
            rules: rules.iter().map(|rule| (rule, BTreeMap::new())).collect(),
        }
    }
}

/// A rule can name a query by its id or by its name.
fn group_of(rule: &Rule, [id, job]: [&str; 2], table: &str, start_ns: u64) -> Option<GroupKey> {
    let is_in_scope = rule.job.as_deref().is_none_or(|it| it == id || it == job)
        && rule.table.as_deref().is_none_or(|it| it == table);
    is_in_scope.then(|| match rule.every {
        None => GroupKey::All,
        Some(Every::Job) => GroupKey::Job(job.to_owned()),
        Some(Every::Table) => GroupKey::Table(table.to_owned()),
        Some(Every::Window { width_ns }) => {
            let start_ns = start_ns - start_ns % width_ns;
            GroupKey::Window {
                start_ns,
                end_ns: start_ns.saturating_add(width_ns),
            }
        }
    })
}

impl Fold for Gate<'_> {
    fn add(&mut self, record: &Record<'_>) {
        self.summary.add(record);
        for (rule, tallies) in &mut self.rules {
            if let Some(key) = group_of(
                rule,
                [record.job, record.job_name()],
                record.table,
                record.timeline.start_ns(),
            ) {
                tallies.entry(key).or_default().add(rule.limit, record);
            }
        }
    }

    fn absorb(&mut self, other: Self) {
        self.summary.absorb(other.summary);
        for ((_, tallies), (_, others)) in self.rules.iter_mut().zip(other.rules) {
            others
                .into_iter()
                .for_each(|(key, tally)| tallies.entry(key).or_default().merge(&tally));
        }
    }

    fn absorb_summary(&mut self, summary: Summary) -> Result<(), &'static str> {
        for (rule, tallies) in &mut self.rules {
            let is_by_table = rule.table.is_some() || rule.every == Some(Every::Table);
            if matches!(rule.every, Some(Every::Window { .. })) {
                return Err("cannot be cut into the windows of a rule");
            }
            if is_by_table
                && matches!(
                    rule.limit,
                    Limit::Latency {
                        metric: Metric { stage: Some(_), .. },
                        ..
                    }
                )
            {
                return Err("has no percentiles for a stage of one table");
            }
            for (id, job) in summary.jobs() {
                let names = [id, summary.context.name_of(id).unwrap_or(id)];
                if !is_by_table {
                    group_of(rule, names, "", 0)
                        .into_iter()
                        .for_each(|key| tallies.entry(key).or_default().add_job(rule.limit, job));
                } else if job.tables.is_capped() {
                    return Err("does not hold all of its tables");
                }
                for (name, table) in job.tables.sorted().into_iter().filter(|_| is_by_table) {
                    let key = group_of(rule, names, name, 0);
                    key.into_iter().for_each(|key| {
                        tallies
                            .entry(key)
                            .or_default()
                            .add_table(rule.limit, table, job.clock)
                    });
                }
            }
        }
        self.summary.absorb(summary);
        Ok(())
    }

    fn absorb_context(&mut self, context: Context) {
        self.summary.absorb_context(context);
    }

    fn is_large(&self) -> bool {
        self.summary.is_large()
    }
}
