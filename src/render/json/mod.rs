//! `report --json`. It is the report itself, serialized, so scripts rely on the serde names in `report/` and
//! `diagnosis/`: add to them, and never rename or remove one.

pub mod change;
pub mod lineage;

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use crate::language::Voice;
use crate::report::Report;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<Value>,
    skipped: u64,
    #[serde(flatten)]
    report: &'a Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untimed_runs: Vec<Value>,
}

pub fn write(report: &Report, voice: Voice, out: &mut dyn Write) -> io::Result<()> {
    let comparison = report.comparison.as_ref();
    let document = Document {
        version: 1,
        kind: report.kind.name(),
        change: comparison.map(|comparison| change::what_changed(&comparison.change, voice)),
        skipped: report.input.damaged,
        report,
        comparison: comparison.map(|comparison| super::gate::checks_json(&comparison.checks)),
        untimed_runs: lineage::untimed_runs(&report.untimed_runs),
    };
    // The JSON is written in many small pieces, and each call of `out` is a dynamic one.
    let mut buffered = io::BufWriter::new(out);
    voice.serializing(|| serde_json::to_writer_pretty(&mut buffered, &document))?;
    buffered.write_all(b"\n")?;
    buffered.flush()
}
