//! What the data cannot support.

use super::{Cause, Finding, Query, Scope};
use crate::model::{Clock, Context, Irregularities, Kind, StageId};
use crate::stats::median;
use crate::summary::{JobSummary, MAX_GROUPS};

/// A percentile is trusted once this many records lie beyond it.
const RECORDS_BEYOND: u64 = 10;
/// The engine's default for each worker.
const RATE_CAP: u64 = 50;
const MOST_OF_A_KIND: usize = 5;

#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    /// `percentile` is the lowest of p50, p95 and p99 that has too few records, and `needed` is enough for p99.
    FewRecords {
        records: u64,
        percentile: u64,
        needed: u64,
        kind: Kind,
    },
    /// At least half the times of these stages read as 0.
    CoarseClock {
        clock: Clock,
        stages: Vec<StageId>,
    },
    Truncated {
        records: u64,
    },
    /// Too rarely to be a skew.
    ClockSteppedBack {
        records: u64,
    },
    RateCap {
        records_per_second: u64,
    },
    /// Their times lie so far from the others that the charts over time leave them out.
    FarInTime {
        records: u64,
    },
    GroupsCapped {
        limit: usize,
    },
    /// The first batch of a run.
    WarmUp {
        batch: u64,
        latency_ns: u64,
        typical_ns: u64,
    },
    /// `batch` is the first after the latest restart.
    Restarted {
        times: u64,
        time_ns: Option<u64>,
        batch: Option<u64>,
    },
    FailedBeforeAnyBatch {
        query: String,
        failure: String,
    },
    /// Summaries cannot tell their batches apart, but a run has only so many ids.
    CountedTwice {
        batches: u64,
    },
    /// The trace ids hold no row numbers, or the summary was saved without them.
    RatesUnknown,
    Irregular(Irregularities),
    /// With the latest few, each as its job and what it lacks.
    UntimedRuns {
        runs: u64,
        latest: Vec<String>,
    },
}

impl Note {
    /// It comes before the verdict.
    pub fn is_urgent(&self) -> bool {
        matches!(self, Self::FailedBeforeAnyBatch { .. })
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::FewRecords { .. } => "few_records",
            Self::CoarseClock { .. } => "coarse_clock",
            Self::Truncated { .. } => "truncated",
            Self::ClockSteppedBack { .. } => "clock_stepped_back",
            Self::RateCap { .. } => "rate_cap",
            Self::FarInTime { .. } => "far_in_time",
            Self::GroupsCapped { .. } => "groups_capped",
            Self::WarmUp { .. } => "warm_up",
            Self::Restarted { .. } => "restart",
            Self::FailedBeforeAnyBatch { .. } => "query_failed",
            Self::UntimedRuns { .. } => "untimed_runs",
            Self::CountedTwice { .. } => "counted_twice",
            Self::RatesUnknown => "rates_unknown",
            Self::Irregular(_) => "irregular_traces",
        }
    }
}

pub fn of_scope(scope: &Scope<'_>, kind: Kind) -> Vec<Note> {
    if scope.outcomes.records == 0 {
        return Vec::new();
    }
    let records = scope.profile.end_to_end.count();
    let needed_for = |percentile: u64| RECORDS_BEYOND * 100 / (100 - percentile);
    let few = [50, 95, 99]
        .into_iter()
        .find(|&percentile| records < needed_for(percentile));

    // A stage that is too quick for the clock matters only where the whole latency is a few ticks.
    let is_quick = scope
        .end_to_end
        .is_some_and(|latency| latency.p50_ns < 10 * scope.clock.tick_ns());
    let unseen = scope
        .ranking
        .in_pipeline_order()
        .into_iter()
        .filter(|stage| {
            stage.latency.p50_ns == 0 && stage.latency.p99_ns < 10 * scope.clock.tick_ns()
        });
    let stages: Vec<StageId> = unseen.map(|stage| stage.id).collect();
    let is_coarse = is_quick && scope.clock != Clock::Nanosecond && !stages.is_empty();

    let truncated = scope.outcomes.truncated;
    let notes = [
        few.map(|percentile| Note::FewRecords {
            records,
            percentile,
            needed: needed_for(99),
            kind,
        }),
        is_coarse.then_some(Note::CoarseClock {
            clock: scope.clock,
            stages,
        }),
        (truncated > 0).then_some(Note::Truncated { records: truncated }),
        (scope.uncharted_records > 0).then_some(Note::FarInTime {
            records: scope.uncharted_records,
        }),
    ];
    notes.into_iter().flatten().collect()
}

pub fn of_job(
    kind: Kind,
    summary: &JobSummary,
    scope: &Scope<'_>,
    findings: &[Finding<'_>],
) -> Vec<Note> {
    let has_skew = findings
        .iter()
        .any(|finding| matches!(finding.cause, Cause::ClockSkew { .. }));
    let stepped_back = summary.outcomes.stepped_back;
    let own = [
        (stepped_back > 0 && !has_skew).then_some(Note::ClockSteppedBack {
            records: stepped_back,
        }),
        held_rate(summary)
            .filter(|_| kind == Kind::Staintrace)
            .map(|records_per_second| Note::RateCap { records_per_second }),
        Some(summary.section.irregularities)
            .filter(|it| *it != Irregularities::default())
            .map(Note::Irregular),
        (summary.tables.is_capped() || summary.tasks.is_capped())
            .then_some(Note::GroupsCapped { limit: MAX_GROUPS }),
    ];
    of_scope(scope, kind)
        .into_iter()
        .chain(own.into_iter().flatten())
        .collect()
}

pub fn of_query(query: &Query<'_>, summary: &JobSummary) -> Vec<Note> {
    let firsts = query
        .batches
        .iter()
        .filter(|it| it.batch.is_first_of_run() && !query.is_scheduled)
        .take(MOST_OF_A_KIND);
    let typical_ns = query.typical_ns();
    let warm_ups = firsts.map(|it| Note::WarmUp {
        batch: it.batch.id,
        latency_ns: it.record.latency_ns(),
        typical_ns,
    });
    let restart = query.runs.get(1..).and_then(|restarts| {
        let latest = restarts.last()?;
        Some(Note::Restarted {
            times: restarts.len() as u64,
            time_ns: latest.start_ns,
            batch: latest.batches.map(|it| it.0),
        })
    });
    let surplus = query.runs.iter().filter_map(|run| {
        let (first, last) = run.batches?;
        summary
            .tables
            .get(&run.run.as_str().into())?
            .outcomes
            .records
            .checked_sub(last.checked_sub(first)? + 1)
    });
    let repeated = Some(surplus.sum())
        .filter(|&batches| batches > 0)
        .map(|batches| Note::CountedTwice { batches });
    repeated
        .into_iter()
        .chain(restart)
        .chain(warm_ups)
        .collect()
}

/// What belongs to no job, since it has no record.
pub fn of_context(context: &Context) -> Vec<Note> {
    let queries = context.query_runs.chunk_by(|a, b| a.query == b.query);
    let without_batches = queries
        .filter(|runs| runs.iter().all(|run| run.batches.is_none()))
        .flatten();
    let failed = without_batches.filter_map(|run| {
        Some(Note::FailedBeforeAnyBatch {
            query: run.label().to_owned(),
            failure: run.failure.clone()?,
        })
    });
    let latest = context
        .lineage
        .untimed
        .iter()
        .rev()
        .take(3)
        .map(|run| format!("{} ({})", run.job.name, run.reason));
    let runs = context.lineage.untimed_runs;
    failed
        .take(MOST_OF_A_KIND)
        .chain(
            (runs > 0 && context.kind == Kind::Openlineage).then(|| Note::UntimedRuns {
                runs,
                latest: latest.collect(),
            }),
        )
        .collect()
}

/// A multiple of the cap that nearly every second has. Uncapped counts wander further than this.
fn held_rate(summary: &JobSummary) -> Option<u64> {
    let seconds = summary.recent.seconds();
    let whole_seconds = seconds
        .get(1..seconds.len().checked_sub(1)?)
        .filter(|seconds| seconds.len() >= 5)?;
    let counts = || whole_seconds.iter().map(|(_, second)| second.records);
    let rate = (median(counts())? + RATE_CAP / 2) / RATE_CAP * RATE_CAP;
    let held = counts()
        .filter(|&count| count <= rate && count + rate / RATE_CAP >= rate)
        .count();
    (rate > 0 && held * 10 >= whole_seconds.len() * 7).then_some(rate)
}
