//! The smaller folds, for the commands that need something other than a whole summary.

use std::collections::BTreeSet;

use super::profile::PRECISE;
use super::{Examples, Fold, Histogram, Profile, Series, Summary};
use crate::model::{Map, Merge, PerStage, Record, TraceId};

/// The slowest records, as many as are asked for.
pub struct Slowest(pub Examples<{ usize::MAX }>);

impl Fold for Slowest {
    fn add(&mut self, record: &Record<'_>) {
        self.0.offer_if(record.timeline.latency_ns(), record);
    }

    fn absorb_summary(&mut self, summary: Summary) -> Result<(), &'static str> {
        for (_, job) in summary.jobs() {
            if self.0.limit() > job.slowest.len()
                && job.profile.end_to_end.count() > job.slowest.len() as u64
            {
                return Err("holds only the 100 slowest records of each job");
            }
            job.slowest
                .records()
                .for_each(|record| self.add(&record.as_record()));
        }
        Ok(())
    }

    fn absorb(&mut self, other: Self) {
        self.0.merge(&other.0);
    }
}

/// Precise histograms for each window of time.
pub struct Intervals(pub Series<Interval>);

#[derive(Clone, Default)]
pub struct Interval {
    pub end_to_end: Histogram<PRECISE>,
    pub stages: PerStage<Histogram<PRECISE>>,
}

impl Default for Intervals {
    fn default() -> Self {
        Self(Series::new(1_024))
    }
}

impl Merge for Interval {
    fn merge(&mut self, other: &Self) {
        self.end_to_end.merge(&other.end_to_end);
        self.stages.merge(&other.stages);
    }
}

impl Fold for Intervals {
    fn add(&mut self, record: &Record<'_>) {
        let Some(latency_ns) = record.timeline.latency_ns() else {
            return;
        };
        let interval = self.0.at(record.timeline.start_ns());
        interval.end_to_end.record(latency_ns);
        for step in record.timeline.stages() {
            interval.stages.entry(step.stage()).record(step.duration_ns);
        }
    }

    fn absorb(&mut self, other: Self) {
        self.0.merge(&other.0);
    }
}

/// A trace id as a user gives it: whole, its first digits, or in decimal.
#[derive(Clone, Debug)]
pub struct TraceQuery {
    pub text: String,
    whole: Vec<TraceId>,
    /// A value and its number of hexadecimal digits.
    prefix: Option<(u128, u32)>,
}

impl TraceQuery {
    pub fn parse(text: &str) -> Option<Self> {
        let run_id = uuid::Uuid::try_parse(text).map(|id| id.simple().to_string());
        let digits = run_id
            .as_deref()
            .unwrap_or(text.strip_prefix("0x").unwrap_or(text));
        let is_hex = digits.len() <= 32 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        let prefix = u128::from_str_radix(digits, 16)
            .ok()
            .filter(|_| is_hex)
            .map(|value| (value, digits.len() as u32));
        // SeaTunnel's page prints the low 64 bits as a signed number.
        let decimal = text
            .parse::<u64>()
            .ok()
            .or_else(|| Some(text.parse::<i64>().ok()? as u64))
            .map(u128::from);
        let whole = match prefix {
            Some((value, 32)) => vec![value],
            _ => prefix
                .map(|(value, _)| value)
                .into_iter()
                .chain(decimal)
                .collect(),
        };
        (!whole.is_empty()).then(|| Self {
            text: text.to_owned(),
            whole: whole.into_iter().map(TraceId).collect(),
            prefix,
        })
    }

    /// The engine's ids start with 16 zeros, which a prefix may leave out.
    fn starts(&self, TraceId(id): TraceId) -> bool {
        self.prefix.is_some_and(|(value, digits)| {
            id >> (128 - 4 * digits) == value
                || digits <= 16 && id >> 64 == 0 && id >> (64 - 4 * digits) == value
        })
    }
}

/// The records of one trace, and what to compare them with.
pub struct TraceSearch<'a> {
    query: &'a TraceQuery,
    whole: Matches,
    by_prefix: Matches,
    pub peers: Map<String, Profile>,
}

#[derive(Default)]
pub struct Matches {
    pub count: u64,
    /// The lowest few.
    pub ids: BTreeSet<TraceId>,
    pub slowest: Examples<20>,
}

impl Matches {
    fn add_id(&mut self, id: TraceId) {
        if self.ids.insert(id) && self.ids.len() > 10 {
            self.ids.pop_last();
        }
    }

    fn absorb(&mut self, other: &Self) {
        self.count += other.count;
        other.ids.iter().for_each(|&id| self.add_id(id));
        self.slowest.merge(&other.slowest);
    }
}

impl<'a> TraceSearch<'a> {
    pub fn new(query: &'a TraceQuery) -> Self {
        Self {
            query,
            whole: Matches::default(),
            by_prefix: Matches::default(),
            peers: Map::default(),
        }
    }

    fn look_at(&mut self, record: &Record<'_>) {
        let matches = match record.trace_id {
            id if self.query.whole.contains(&id) => &mut self.whole,
            id if self.query.starts(id) => &mut self.by_prefix,
            _ => return,
        };
        matches.count += 1;
        matches.add_id(record.trace_id);
        matches
            .slowest
            .offer(record.timeline.latency_ns().unwrap_or(0), record);
    }

    /// A whole id counts before a prefix.
    pub fn matches(&self) -> &Matches {
        if self.whole.count > 0 {
            &self.whole
        } else {
            &self.by_prefix
        }
    }
}

impl Fold for TraceSearch<'_> {
    fn add(&mut self, record: &Record<'_>) {
        let job = self.peers.get_index_of(record.job);
        let job = job.unwrap_or_else(|| {
            self.peers
                .insert_full(record.job.to_owned(), Profile::default())
                .0
        });
        record
            .timeline
            .latency_ns()
            .into_iter()
            .for_each(|ns| self.peers[job].add(record.timeline, ns));
        self.look_at(record);
    }

    fn absorb_summary(&mut self, summary: Summary) -> Result<(), &'static str> {
        for (id, job) in summary.jobs() {
            self.peers
                .entry(id.to_owned())
                .or_default()
                .merge(&job.profile);
            job.kept_records()
                .into_iter()
                .for_each(|record| self.look_at(&record.as_record()));
        }
        Ok(())
    }

    fn absorb(&mut self, other: Self) {
        self.whole.absorb(&other.whole);
        self.by_prefix.absorb(&other.by_prefix);
        for (job, profile) in other.peers {
            self.peers.entry(job).or_default().merge(&profile);
        }
    }
}
