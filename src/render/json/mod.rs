//! `report --json`. Scripts rely on these keys: add to them, and never rename or remove one.

pub mod change;
mod diagnosis;
mod figures;
mod input;
pub mod lineage;
mod record;
mod throughput;

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::Value;

pub use record::{Example, RecordJson};

use crate::language::Voice;
use crate::report::{Job, Report};
use diagnosis::{DiagnosisReport, NoteReport};
use figures::{FiguresReport, GroupReport, WindowReport};
use input::InputReport;

pub fn write(report: &Report, voice: Voice, out: &mut dyn Write) -> io::Result<()> {
    let checks = report
        .comparison
        .as_ref()
        .map(|comparison| &comparison.checks);
    let whole = WholeReport {
        version: 1,
        kind: report.kind,
        change: report
            .comparison
            .as_ref()
            .map(|comparison| change::what_changed(&comparison.change, voice)),
        skipped: report.input.damaged,
        figures: FiguresReport::of(&report.run),
        notes: NoteReport::all(&report.notes, voice),
        slowest: report
            .slowest
            .iter()
            .map(|record| Example::of(&record.as_record()))
            .collect(),
        jobs: JobReports {
            jobs: &report.jobs,
            voice,
        },
        comparison: checks.map(super::gate::checks_json).unwrap_or_default(),
        untimed_runs: lineage::untimed_runs(&report.untimed_runs),
        input: InputReport::of(&report.input),
    };
    // The JSON is written in many small pieces, and each call of `out` is a dynamic one.
    let mut buffered = io::BufWriter::new(out);
    serde_json::to_writer_pretty(&mut buffered, &whole)?;
    buffered.write_all(b"\n")?;
    buffered.flush()
}

#[derive(Serialize)]
struct WholeReport<'a> {
    version: u32,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<Value>,
    skipped: u64,
    #[serde(flatten)]
    figures: FiguresReport<'a>,
    notes: Vec<NoteReport>,
    slowest: Vec<Example<'a>>,
    jobs: JobReports<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    comparison: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untimed_runs: Vec<Value>,
    input: InputReport<'a>,
}

/// Each is made when its turn comes, so that thousands of them are never held at once.
struct JobReports<'a> {
    jobs: &'a [Job],
    voice: Voice,
}

impl Serialize for JobReports<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.jobs.iter().map(|job| JobReport::of(job, self.voice)))
    }
}

#[derive(Serialize)]
struct JobReport<'a> {
    id: &'a str,
    name: &'a str,
    #[serde(flatten)]
    figures: FiguresReport<'a>,
    #[serde(flatten)]
    diagnosis: DiagnosisReport<'a>,
    tables: Vec<GroupReport<'a>>,
    tasks: Vec<GroupReport<'a>>,
    groups_capped: bool,
    windows: Vec<WindowReport>,
}

impl<'a> JobReport<'a> {
    fn of(job: &'a Job, voice: Voice) -> Self {
        Self {
            id: &job.id,
            name: &job.name,
            figures: FiguresReport::of(&job.figures),
            diagnosis: DiagnosisReport::of(&job.diagnosis, voice),
            tables: job.tables.iter().map(GroupReport::of_table).collect(),
            tasks: job.tasks.iter().map(GroupReport::of_task).collect(),
            groups_capped: job.has_capped_groups,
            windows: job.windows.iter().map(WindowReport::of).collect(),
        }
    }
}
