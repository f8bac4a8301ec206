//! `report --json`. Scripts rely on these keys: add to them, and never rename or remove one.

mod diagnosis;
pub mod lineage;
mod record;
mod streaming;
mod throughput;

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::{Serialize, Serializer};

use diagnosis::{Diagnosis, NoteReport};
pub use record::{Example, RecordJson};

use super::words::Lang;
use crate::analysis::{Analysis, GroupFigures, Job, Latency, Scope};
use crate::ingest::Reading;
use crate::model::{MILLISECOND_NS, StageId, timestamp};
use crate::report::Comparison;
use crate::summary::Outcomes;

const SLOWEST_RECORDS: usize = 20;
const WINDOWS: usize = 60;
const DAMAGE_EXAMPLES: usize = 100;

pub fn report(
    analysis: &Analysis<'_>,
    reading: &Reading,
    comparison: Option<&Comparison>,
    lang: Lang,
) -> serde_json::Result<Vec<u8>> {
    let report = Report {
        version: 1,
        kind: analysis.kind.name(),
        skipped: reading.damage.count(),
        figures: Figures::of(&analysis.run, |stage| analysis.caused_share(stage)),
        notes: NoteReport::all(&analysis.notes(), lang),
        slowest: analysis
            .run
            .slowest
            .iter()
            .take(SLOWEST_RECORDS)
            .map(|record| Example::of(&record.as_record()))
            .collect(),
        jobs: analysis
            .jobs
            .iter()
            .map(|job| JobReport::of(job, lang))
            .collect(),
        comparison: comparison
            .map(|comparison| super::gate::checks_json(&comparison.checks))
            .unwrap_or_default(),
        untimed_runs: lineage::untimed_runs(&crate::report::lineage::untimed_runs(
            &analysis.context.lineage,
        )),
        input: InputReport::of(reading),
    };
    let mut json = serde_json::to_vec_pretty(&report)?;
    json.push(b'\n');
    Ok(json)
}

/// Written without a fraction when it has none: `100`, not `100.0`.
#[derive(Clone, Copy)]
pub struct Milliseconds(pub f64);

impl Milliseconds {
    fn of(ns: u64) -> Self {
        Self(ns as f64 / MILLISECOND_NS as f64)
    }
}

impl Serialize for Milliseconds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    kind: &'static str,
    skipped: u64,
    #[serde(flatten)]
    figures: Figures<'a>,
    notes: Vec<NoteReport>,
    slowest: Vec<Example<'a>>,
    jobs: Vec<JobReport<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    comparison: Vec<serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untimed_runs: Vec<serde_json::Value>,
    input: InputReport<'a>,
}

#[derive(Serialize)]
struct Figures<'a> {
    #[serde(flatten)]
    counts: Counts,
    start: String,
    end: String,
    end_to_end: LatencyReport,
    stages: Vec<StageReport<'a>>,
}

impl<'a> Figures<'a> {
    fn of(scope: &'a Scope<'_>, caused_share: impl Fn(StageId) -> f64) -> Self {
        let stages = scope.ranking.stages.iter().map(|stage| StageReport {
            name: &stage.name,
            share: stage.share,
            caused_share: caused_share(stage.id),
            tail_share: stage.tail_share,
            latency: LatencyReport(Some(stage.latency)),
        });
        Self {
            counts: Counts::of(&scope.outcomes),
            start: timestamp(scope.first_start_ns).to_string(),
            end: timestamp(scope.last_start_ns).to_string(),
            end_to_end: LatencyReport(scope.end_to_end),
            stages: stages.collect(),
        }
    }
}

#[derive(Serialize)]
struct Counts {
    records: u64,
    errors_routed: u64,
    errors_dropped: u64,
    failed: u64,
    truncated: u64,
    clock_stepped_back: u64,
}

impl Counts {
    fn of(outcomes: &Outcomes) -> Self {
        Self {
            records: outcomes.records,
            errors_routed: outcomes.routed,
            errors_dropped: outcomes.dropped,
            failed: outcomes.failed,
            truncated: outcomes.truncated,
            clock_stepped_back: outcomes.stepped_back,
        }
    }
}

pub struct LatencyReport(pub Option<Latency>);

impl Serialize for LatencyReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("count", &self.0.map_or(0, |latency| latency.count))?;
        if let Some(latency) = self.0 {
            map.serialize_entry("min_ms", &Milliseconds::of(latency.min_ns))?;
            map.serialize_entry(
                "mean_ms",
                &Milliseconds(latency.mean_ns / MILLISECOND_NS as f64),
            )?;
            let Latency {
                p50_ns,
                p90_ns,
                p95_ns,
                p99_ns,
                p999_ns,
                max_ns,
                ..
            } = latency;
            let keys = ["p50_ms", "p90_ms", "p95_ms", "p99_ms", "p999_ms", "max_ms"];
            for (key, ns) in keys
                .into_iter()
                .zip([p50_ns, p90_ns, p95_ns, p99_ns, p999_ns, max_ns])
            {
                map.serialize_entry(key, &Milliseconds::of(ns))?;
            }
        }
        map.end()
    }
}

#[derive(Serialize)]
struct StageReport<'a> {
    name: &'a str,
    share: f64,
    caused_share: f64,
    tail_share: f64,
    latency: LatencyReport,
}

#[derive(Serialize)]
struct JobReport<'a> {
    id: &'a str,
    name: &'a str,
    #[serde(flatten)]
    figures: Figures<'a>,
    #[serde(flatten)]
    diagnosis: Diagnosis<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    streaming: Option<serde_json::Value>,
    tables: Vec<GroupReport>,
    tasks: Vec<GroupReport>,
    groups_capped: bool,
    windows: Vec<WindowReport>,
}

impl<'a> JobReport<'a> {
    fn of(job: &'a Job<'_>, lang: Lang) -> Self {
        let series = job.scope.across(&job.scope.windows, WINDOWS);
        let windows = series
            .windows()
            .into_iter()
            .map(|(start_ns, window)| WindowReport {
                start: timestamp(start_ns).to_string(),
                end: timestamp(start_ns + series.width_ns()).to_string(),
                end_to_end: LatencyReport(Latency::of(&window.end_to_end)),
            });
        let tasks = job.tasks.iter().map(|it| GroupReport {
            worker: job.worker(*it.key).map(String::from),
            ..GroupReport::of(it)
        });
        Self {
            id: job.id,
            name: &job.name,
            streaming: job.query.as_ref().map(streaming::query),
            figures: Figures::of(&job.scope, |stage| job.caused_share(stage)),
            diagnosis: Diagnosis::of(job, lang),
            tables: job.tables.iter().map(GroupReport::of).collect(),
            tasks: tasks.collect(),
            groups_capped: job.summary.tables.is_capped() || job.summary.tasks.is_capped(),
            windows: windows.collect(),
        }
    }
}

#[derive(Serialize)]
struct GroupReport {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    worker: Option<String>,
    #[serde(flatten)]
    counts: Counts,
    end_to_end: LatencyReport,
}

impl GroupReport {
    fn of<K: Display>(figures: &GroupFigures<'_, K>) -> Self {
        let counts = Counts::of(&figures.group.outcomes);
        Self {
            name: figures.key.to_string(),
            worker: None,
            counts,
            end_to_end: LatencyReport(figures.latency),
        }
    }
}

#[derive(Serialize)]
struct WindowReport {
    start: String,
    end: String,
    end_to_end: LatencyReport,
}

#[derive(Serialize)]
struct InputReport<'a> {
    files: u64,
    summaries: u64,
    bytes: u64,
    lines: u64,
    fast_path_lines: u64,
    other_lines: u64,
    filtered: u64,
    pruned_directories: u64,
    left_out: BTreeMap<&'static str, u64>,
    damage: Vec<DamageReport<'a>>,
}

#[derive(Serialize)]
struct DamageReport<'a> {
    file: &'a str,
    line: Option<u64>,
    cause: &'a str,
}

impl<'a> InputReport<'a> {
    fn of(reading: &'a Reading) -> Self {
        let damage = reading.damage.examples(DAMAGE_EXAMPLES).into_iter();
        Self {
            files: reading.files,
            summaries: reading.summaries,
            bytes: reading.bytes,
            lines: reading.lines,
            fast_path_lines: reading.engine_layout_lines,
            other_lines: reading.other_lines,
            filtered: reading.filtered,
            pruned_directories: reading.pruned_directories,
            left_out: reading
                .left_out
                .iter()
                .map(|(kind, &count)| (kind.name(), count))
                .collect(),
            damage: damage
                .map(|(origin, cause)| DamageReport {
                    file: origin.file(),
                    line: origin.line(),
                    cause,
                })
                .collect(),
        }
    }
}
