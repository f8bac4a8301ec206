//! Spark Structured Streaming: a progress report, bare or in a listener event, and the events of a query's life.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::limits::{Entries, List, check_name, check_times};
use super::scalar::Scalar;
use crate::model::{
    Batch, BatchPiece, DAY_NS, MILLISECOND_NS, Operator, PHASES, Piece, QueryRun, REMAINDER,
    StageId, message, parse_time_ns,
};

const MOST_PHASES: usize = 64;
const MOST_OPERATORS: usize = 1_024;
/// Far above any count or time that is real, and low enough to be summed and turned into nanoseconds.
const LARGEST_COUNT: i64 = 1 << 50;
const LARGEST_TIME_MS: u64 = 3_650 * DAY_NS / MILLISECOND_NS;

#[derive(Default, Deserialize)]
#[serde(
    rename_all = "camelCase",
    default,
    expecting = "a Spark progress report or event"
)]
pub struct Entry<'a> {
    #[serde(borrow, rename = "Event")]
    event: Scalar<'a>,
    progress: Option<Box<Entry<'a>>>,
    id: Scalar<'a>,
    run_id: Scalar<'a>,
    name: Scalar<'a>,
    timestamp: Scalar<'a>,
    exception: Scalar<'a>,
    batch_id: Scalar<'a>,
    duration_ms: Option<Entries<'a, Scalar<'a>>>,
    num_input_rows: Scalar<'a>,
    input_rows_per_second: Scalar<'a>,
    processed_rows_per_second: Scalar<'a>,
    sources: List<Source<'a>>,
    state_operators: List<StateOperator<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "a source's progress")]
struct Source<'a> {
    #[serde(borrow)]
    num_input_rows: Scalar<'a>,
    input_rows_per_second: Scalar<'a>,
    processed_rows_per_second: Scalar<'a>,
}

#[derive(Default, Deserialize)]
#[serde(
    rename_all = "camelCase",
    default,
    expecting = "a state operator's progress"
)]
struct StateOperator<'a> {
    #[serde(borrow)]
    operator_name: Scalar<'a>,
    num_rows_total: Scalar<'a>,
    num_rows_updated: Scalar<'a>,
    num_rows_removed: Scalar<'a>,
    num_rows_dropped_by_watermark: Scalar<'a>,
    all_updates_time_ms: Scalar<'a>,
    all_removals_time_ms: Scalar<'a>,
    commit_time_ms: Scalar<'a>,
    memory_used_bytes: Scalar<'a>,
    num_shuffle_partitions: Scalar<'a>,
    #[serde(alias = "numStateStores")]
    num_state_store_instances: Scalar<'a>,
}

fn count(value: &Scalar<'_>) -> Option<u64> {
    value
        .as_integer()
        .filter(|count| (0..LARGEST_COUNT).contains(count))
        .map(|count| count as u64)
}

/// `None` also for the strings that stand for numbers that are not finite.
fn rate(value: &Scalar<'_>) -> Option<f64> {
    let rate = match *value {
        Scalar::Float(rate) => rate,
        Scalar::Integer(rate) => rate as f64,
        _ => value.as_text()?.parse().ok()?,
    };
    (0.0..LARGEST_COUNT as f64).contains(&rate).then_some(rate)
}

fn name(value: &Scalar<'_>, key: &str) -> Result<String, String> {
    let name = value
        .as_name()
        .ok_or_else(|| format!("the progress report's {key} is {value}"))?;
    check_name(&name, key).map(String::from)
}

impl Entry<'_> {
    /// Whether Spark wrote it.
    pub fn is_sparks(&self) -> bool {
        let is_event = self
            .event
            .as_text()
            .is_some_and(|it| it.contains("SparkListener") || it.contains(".spark."));
        let is_of_a_query = self.run_id != Scalar::Missing && self.id != Scalar::Missing;
        is_event
            || self.progress.as_ref().is_some_and(|it| it.is_sparks())
            || self.duration_ms.is_some() && (is_of_a_query || self.batch_id != Scalar::Missing)
            || is_of_a_query
                && (self.timestamp != Scalar::Missing || self.exception != Scalar::Missing)
    }

    /// `None` for an idle entry, and for an event of no interest.
    pub fn piece(&self) -> Result<Option<Piece>, String> {
        match (&self.progress, &self.duration_ms) {
            (Some(progress), _) => progress.piece(),
            (_, Some(durations))
                if durations
                    .0
                    .iter()
                    .any(|(key, _)| key.as_text() == Some("addBatch")) =>
            {
                self.batch(durations)
                    .map(|batch| Some(Piece::Batch(Box::new(batch))))
            }
            (_, None) if self.batch_id != Scalar::Missing && self.run_id != Scalar::Missing => {
                Err("the progress report has no durationMs".to_owned())
            }
            _ => Ok(self
                .query_event()
                .map(|run| Piece::QueryEvent(Box::new(run)))),
        }
    }

    fn query_event(&self) -> Option<QueryRun> {
        let has_start = self
            .event
            .as_text()
            .is_some_and(|name| name.ends_with("QueryStartedEvent"));
        let failure = self.exception.as_text().map(|text| message(text).into());
        (has_start || failure.is_some()).then_some(QueryRun {
            query: name(&self.id, "id").ok()?,
            run: name(&self.run_id, "runId").ok()?,
            name: name(&self.name, "name").ok(),
            has_start,
            start_ns: self.start_ns().ok(),
            end_ns: None,
            batches: None,
            failure,
        })
    }

    fn start_ns(&self) -> Result<u64, String> {
        let start_ns = self.timestamp.as_text().and_then(parse_time_ns);
        let start_ns = start_ns
            .ok_or_else(|| format!("the progress report's timestamp is {}", self.timestamp))?;
        check_times(start_ns, start_ns, "")
            .map_err(|_| format!("the timestamp {} is not from 2000 to 2099", self.timestamp))?;
        Ok(start_ns)
    }

    fn batch(&self, durations: &Entries<'_, Scalar<'_>>) -> Result<BatchPiece, String> {
        let (start_ns, phases_ns) = (self.start_ns()?, phases_ns(durations)?);
        check_times(
            start_ns,
            start_ns + phases_ns.iter().map(|&(_, ns)| ns).sum::<u64>(),
            "its start and end",
        )?;
        // The event log has these only for each source.
        let total = |own: &Scalar<'_>, of: for<'s> fn(&'s Source<'s>) -> &'s Scalar<'s>| {
            rate(own).or_else(|| {
                self.sources
                    .iter()
                    .filter_map(|it| rate(of(it)))
                    .reduce(|a, b| a + b)
            })
        };
        let batch = Batch {
            id: count(&self.batch_id)
                .ok_or_else(|| format!("the progress report's batchId is {}", self.batch_id))?,
            query_name: name(&self.name, "name")
                .ok()
                .filter(|name| !name.is_empty()),
            nth_in_run: None,
            input_rows: total(&self.num_input_rows, |it| &it.num_input_rows).unwrap_or(0.0) as u64,
            input_rows_per_s: total(&self.input_rows_per_second, |it| &it.input_rows_per_second),
            processed_rows_per_s: total(&self.processed_rows_per_second, |it| {
                &it.processed_rows_per_second
            }),
            operators: operators(&self.state_operators)?,
        };
        Ok(BatchPiece {
            query: name(&self.id, "id")?,
            run: name(&self.run_id, "runId")?,
            start_ns,
            phases_ns,
            batch,
        })
    }
}

/// Where the phases claim more than the trigger took, the later ones give way.
fn phases_ns(Entries(durations): &Entries<'_, Scalar<'_>>) -> Result<Vec<(StageId, u64)>, String> {
    const WHOLE: &str = "triggerExecution";
    if durations.len() > MOST_PHASES {
        return Err(format!(
            "it has {} phases (the limit is {MOST_PHASES})",
            durations.len()
        ));
    }
    let durations: BTreeMap<_, _> = durations
        .iter()
        .filter_map(|(key, value)| Some((key.as_text()?, value)))
        .collect();
    let ns = |key: &str| {
        let value = durations.get(key).copied().unwrap_or(&Scalar::Missing);
        let ms = count(value).filter(|&ms| ms <= LARGEST_TIME_MS);
        ms.map(|ms| ms * MILLISECOND_NS)
            .ok_or_else(|| format!("durationMs.{key:.40} is {value}"))
    };
    let unknown = durations
        .keys()
        .copied()
        .filter(|key| !PHASES.contains(key) && ![WHOLE, REMAINDER].contains(key));
    let (mut left_ns, mut phases) = (ns(WHOLE)?, Vec::new());
    for key in PHASES
        .into_iter()
        .filter(|&key| durations.contains_key(key))
        .chain(unknown)
    {
        let phase_ns = ns(key)?.min(left_ns);
        left_ns -= phase_ns;
        phases.push((StageId::parse(check_name(key, "a phase's name")?), phase_ns));
    }
    phases.push((StageId::parse(REMAINDER), left_ns));
    Ok(phases)
}

fn operators(reported: &[StateOperator<'_>]) -> Result<Vec<Operator>, String> {
    if reported.len() > MOST_OPERATORS {
        return Err(format!(
            "it has {} state operators (the limit is {MOST_OPERATORS})",
            reported.len()
        ));
    }
    let time_ms = |value| count(value).filter(|&ms| ms <= LARGEST_TIME_MS);
    let operators = reported.iter().enumerate().map(|(index, it)| {
        let name = check_name(
            it.operator_name.as_text().unwrap_or("state"),
            "an operator's name",
        )?;
        let nth = reported[..=index]
            .iter()
            .filter(|other| other.operator_name == it.operator_name)
            .count();
        Ok(Operator {
            name: if nth > 1 {
                format!("{name}#{nth}")
            } else {
                name.to_owned()
            },
            rows_total: count(&it.num_rows_total),
            rows_updated: count(&it.num_rows_updated),
            rows_removed: count(&it.num_rows_removed),
            rows_dropped_by_watermark: count(&it.num_rows_dropped_by_watermark),
            update_ms: time_ms(&it.all_updates_time_ms),
            removal_ms: time_ms(&it.all_removals_time_ms),
            commit_ms: time_ms(&it.commit_time_ms),
            memory_bytes: count(&it.memory_used_bytes),
            shuffle_partitions: count(&it.num_shuffle_partitions),
            state_store_instances: count(&it.num_state_store_instances),
        })
    });
    operators.collect()
}

/// The driver's `Query NAME [id = …, runId = …] terminated with error`. `exception` is the text that follows it.
pub fn failure_in_log(line: &[u8], exception: &[u8]) -> Option<Piece> {
    let line = str::from_utf8(
        line.trim_ascii_end()
            .strip_suffix(b"] terminated with error")?,
    )
    .ok()?;
    let (before, ids) = line.rsplit_once("[id = ")?;
    let (query, run) = ids.split_once(", runId = ")?;
    let exception = exception
        .split(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default();
    Some(Piece::QueryEvent(Box::new(QueryRun {
        query: query.to_owned(),
        run: run.to_owned(),
        name: Some(before.split_once("Query ")?.1.trim().to_owned())
            .filter(|name| !name.is_empty()),
        failure: Some(message(&String::from_utf8_lossy(exception)).into()),
        ..QueryRun::default()
    })))
}
