//! What an entry says of a batch or of a run.

use std::collections::BTreeMap;

use super::entry::{Entry, Source, StateOperator};
use crate::formats::limits::{LimitError, check_count, check_name, check_times, is_plausible_time};
use crate::formats::{Entries, Scalar};
use crate::kinds::spark::batch::{BACKGROUND_PHASES, Batch, Operator, PHASES, REMAINDER};
use crate::model::{DAY_NS, JobRun, MILLISECOND_NS, StageId, message, parse_time_ns, secrets};

const MOST_PHASES: usize = 64;
const MOST_OPERATORS: usize = 1_024;
/// Far above any count or time that is real, and low enough to be summed and turned into nanoseconds.
const LARGEST_COUNT: i64 = 1 << 50;
const LARGEST_TIME_MS: u64 = 3_650 * DAY_NS / MILLISECOND_NS;
/// The duration that all the phases are part of.
const TRIGGER: &str = "triggerExecution";

#[derive(Debug, thiserror::Error)]
pub enum ProgressError {
    #[error("the progress report's {key} is {value}")]
    Field { key: &'static str, value: String },
    #[error("the progress report has no durationMs")]
    NoDurations,
    #[error("durationMs.{phase:.40} is {value}")]
    Duration { phase: String, value: String },
    #[error("the timestamp {0} is not from 2000 to 2099")]
    ImplausibleTimestamp(String),
    #[error("the progress report's lines do not follow it, or break off")]
    LinesDoNotFollow,
    #[error(transparent)]
    Limit(#[from] LimitError),
}

impl ProgressError {
    fn field(key: &'static str, value: &Scalar<'_>) -> Self {
        let value = value.to_string();
        Self::Field { key, value }
    }
}

/// The report of one finished batch.
#[derive(Debug)]
pub struct Progress {
    pub query: String,
    pub run: String,
    pub start_ns: u64,
    pub end_ns: u64,
    /// They sum to the trigger's time.
    pub phases_ns: Vec<(StageId, u64)>,
    pub batch: Batch,
}

pub enum Meaning {
    Batch(Box<Progress>),
    StartOrFailure(Box<JobRun>),
    /// An idle report, or an event of no interest.
    Nothing,
}

pub fn interpret(entry: &Entry<'_>) -> Result<Meaning, ProgressError> {
    if let Some(report) = &entry.progress {
        return interpret(report);
    }
    let names_a_batch = entry.batch_id != Scalar::Missing && entry.run_id != Scalar::Missing;
    match &entry.duration_ms {
        Some(durations) if has_run_a_batch(durations) => {
            Ok(Meaning::Batch(Box::new(progress(entry, durations)?)))
        }
        None if names_a_batch => Err(ProgressError::NoDurations),
        _ => Ok(match start_or_failure(entry) {
            Some(run) => Meaning::StartOrFailure(Box::new(run)),
            None => Meaning::Nothing,
        }),
    }
}

fn has_run_a_batch(Entries(durations): &Entries<'_, Scalar<'_>>) -> bool {
    durations
        .iter()
        .any(|(phase, _)| phase.as_text() == Some("addBatch"))
}

fn start_or_failure(entry: &Entry<'_>) -> Option<JobRun> {
    let has_start = entry
        .event
        .as_text()
        .is_some_and(|name| name.ends_with("QueryStartedEvent"));
    let failure = entry.exception.as_text().map(|text| message(text).into());
    if !has_start && failure.is_none() {
        return None;
    }
    Some(JobRun {
        job: name(&entry.id, "id").ok()?,
        id: name(&entry.run_id, "runId").ok()?,
        name: name(&entry.name, "name").ok(),
        has_start,
        start_ns: start_ns(entry).ok(),
        end_ns: None,
        numbers: None,
        failure,
    })
}

fn start_ns(entry: &Entry<'_>) -> Result<u64, ProgressError> {
    let timestamp = &entry.timestamp;
    match timestamp.as_text().and_then(parse_time_ns) {
        Some(start_ns) if is_plausible_time(start_ns) => Ok(start_ns),
        Some(_) => Err(ProgressError::ImplausibleTimestamp(timestamp.to_string())),
        None => Err(ProgressError::field("timestamp", timestamp)),
    }
}

fn progress(
    entry: &Entry<'_>,
    durations: &Entries<'_, Scalar<'_>>,
) -> Result<Progress, ProgressError> {
    let start_ns = start_ns(entry)?;
    let (mut phases_ns, trigger_ns) = phases_and_trigger_ns(durations)?;
    let cut_phases_ms = fit_into(trigger_ns, &mut phases_ns);
    let end_ns = start_ns + phases_ns.iter().map(|&(_, ns)| ns).sum::<u64>();
    check_times(start_ns, end_ns, "its start and end")?;
    let batch = Batch {
        cut_phases_ms,
        ..batch(entry)?
    };
    Ok(Progress {
        query: name(&entry.id, "id")?,
        run: name(&entry.run_id, "runId")?,
        start_ns,
        end_ns,
        phases_ns,
        batch,
    })
}

fn batch(entry: &Entry<'_>) -> Result<Batch, ProgressError> {
    // The event log has these only for each source.
    let total = |own: &Scalar<'_>, of_source: for<'s> fn(&'s Source<'s>) -> &'s Scalar<'s>| {
        rate(own).or_else(|| {
            let rates = entry
                .sources
                .iter()
                .filter_map(|source| rate(of_source(source)));
            rates.reduce(|sum, rate| sum + rate)
        })
    };
    let input_rows = total(&entry.num_input_rows, |source| &source.num_input_rows);
    let metrics = entry
        .sources
        .iter()
        .filter_map(|source| source.metrics.as_ref());
    let backlogs = metrics.filter_map(|metrics| {
        rate(&metrics.max_offsets_behind_latest).or(rate(&metrics.num_files_outstanding))
    });
    Ok(Batch {
        backlog: backlogs.map(|backlog| backlog as u64).max(),
        id: count(&entry.batch_id)
            .ok_or_else(|| ProgressError::field("batchId", &entry.batch_id))?,
        query_name: name(&entry.name, "name")
            .ok()
            .filter(|name| !name.is_empty()),
        nth_in_run: None,
        input_rows: input_rows.unwrap_or(0.0) as u64,
        input_rows_per_s: total(&entry.input_rows_per_second, |source| {
            &source.input_rows_per_second
        }),
        processed_rows_per_s: total(&entry.processed_rows_per_second, |source| {
            &source.processed_rows_per_second
        }),
        operators: operators(&entry.state_operators)?,
        cut_phases_ms: BTreeMap::new(),
    })
}

fn phases_and_trigger_ns(
    Entries(durations): &Entries<'_, Scalar<'_>>,
) -> Result<(Vec<(StageId, u64)>, u64), ProgressError> {
    check_count(durations.len(), MOST_PHASES, "phases")?;
    let durations: BTreeMap<_, _> = durations
        .iter()
        .filter_map(|(phase, value)| Some((phase.as_text()?, value)))
        .collect();
    let duration_ns = |phase: &str| {
        let value = durations.get(phase).copied().unwrap_or(&Scalar::Missing);
        match time_ms(value) {
            Some(ms) => Ok(ms * MILLISECOND_NS),
            None => Err(ProgressError::Duration {
                phase: phase.to_owned(),
                value: value.to_string(),
            }),
        }
    };
    let known = PHASES
        .into_iter()
        .filter(|&phase| durations.contains_key(phase));
    let unknown = durations
        .keys()
        .copied()
        .filter(|phase| !PHASES.contains(phase) && ![TRIGGER, REMAINDER].contains(phase));
    let trigger_ns = duration_ns(TRIGGER)?;
    let mut phases_ns = Vec::new();
    for phase in known.chain(unknown) {
        let stage = StageId::parse(check_name(phase, "a phase's name")?);
        phases_ns.push((stage, duration_ns(phase)?));
    }
    Ok((phases_ns, trigger_ns))
}

/// Makes the phases sum to the trigger's time, and returns the whole times of those that had to be cut. Those that can
/// run in the background give way first, and then the later ones.
fn fit_into(trigger_ns: u64, phases_ns: &mut Vec<(StageId, u64)>) -> BTreeMap<String, u64> {
    let mut by_claim = Vec::from_iter(phases_ns.iter_mut());
    by_claim.sort_by_key(|(phase, _)| BACKGROUND_PHASES.contains(&phase.base_name()));
    let mut left_ns = trigger_ns;
    let mut cut_ms = BTreeMap::new();
    for (phase, phase_ns) in by_claim {
        if *phase_ns > left_ns {
            cut_ms.insert(phase.to_string(), *phase_ns / MILLISECOND_NS);
            *phase_ns = left_ns;
        }
        left_ns -= *phase_ns;
    }
    phases_ns.push((StageId::parse(REMAINDER), left_ns));
    cut_ms
}

fn operators(reported: &[StateOperator<'_>]) -> Result<Vec<Operator>, LimitError> {
    check_count(reported.len(), MOST_OPERATORS, "state operators")?;
    let operators = reported.iter().enumerate().map(|(index, state)| {
        let namesakes = reported[..=index]
            .iter()
            .filter(|other| other.operator_name == state.operator_name);
        operator(state, namesakes.count())
    });
    operators.collect()
}

/// `nth` counts, from 1, among the operators of its name.
fn operator(state: &StateOperator<'_>, nth: usize) -> Result<Operator, LimitError> {
    let name = state.operator_name.as_text().unwrap_or("state");
    check_name(name, "an operator's name")?;
    Ok(Operator {
        name: if nth > 1 {
            format!("{name}#{nth}")
        } else {
            name.to_owned()
        },
        rows_total: count(&state.num_rows_total),
        rows_updated: count(&state.num_rows_updated),
        rows_removed: count(&state.num_rows_removed),
        rows_dropped_by_watermark: count(&state.num_rows_dropped_by_watermark),
        update_ms: time_ms(&state.all_updates_time_ms),
        removal_ms: time_ms(&state.all_removals_time_ms),
        commit_ms: time_ms(&state.commit_time_ms),
        memory_bytes: count(&state.memory_used_bytes),
        shuffle_partitions: count(&state.num_shuffle_partitions),
        state_store_instances: count(&state.num_state_store_instances),
    })
}

fn name(value: &Scalar<'_>, key: &'static str) -> Result<String, ProgressError> {
    let name = value
        .as_name()
        .ok_or_else(|| ProgressError::field(key, value))?;
    Ok(secrets::mask(check_name(&name, key)?).into_owned())
}

fn time_ms(value: &Scalar<'_>) -> Option<u64> {
    count(value).filter(|&ms| ms <= LARGEST_TIME_MS)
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
