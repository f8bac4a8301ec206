//! Takes each dimension of each kind of input to ten times a size that is large but usual. Time and memory have to
//! follow the input.

mod job_files;
mod lineage;
mod rows;
mod spans;
mod spark;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::data::{dataset, scratch};
use crate::measure::{Run, Scoreboard, run};

pub const DATASET_PREFIX: &str = "sweep-";
const FACTOR: u64 = 10;
/// Of the time or the memory for each byte. Work in the square of a dimension would come near 10.
const MOST_GROWTH: f64 = 2.0;
/// 2026-03-02 08:00 UTC
const START_MS: u64 = 1_772_438_400_000;

type Lines = Box<dyn Iterator<Item = Value>>;

struct Dimension {
    name: &'static str,
    usual: u64,
    lines: fn(u64) -> Lines,
    /// Otherwise its lines are plain text, and no summary holds them.
    has_records: bool,
}

impl Dimension {
    const fn new(name: &'static str, usual: u64, lines: fn(u64) -> Lines) -> Self {
        Self {
            name,
            usual,
            lines,
            has_records: true,
        }
    }

    const fn beside_traces(name: &'static str, usual: u64, lines: fn(u64) -> Lines) -> Self {
        Self {
            has_records: false,
            ..Self::new(name, usual, lines)
        }
    }

    fn file(&self) -> &'static str {
        if self.has_records {
            "input.jsonl"
        } else {
            "input.log"
        }
    }

    fn all() -> impl Iterator<Item = &'static Self> {
        [
            rows::DIMENSIONS,
            job_files::DIMENSIONS,
            spark::DIMENSIONS,
            spans::DIMENSIONS,
            lineage::DIMENSIONS,
        ]
        .into_iter()
        .flatten()
    }
}

pub fn every_dimension(scoreboard: &mut Scoreboard) -> Result<()> {
    for dimension in Dimension::all() {
        let Dimension { name, usual, .. } = dimension;
        let small = Cost::of(dimension, *usual)?;
        let large = Cost::of(dimension, FACTOR * usual)?;
        let growth = large.bytes / small.bytes;
        let label = format!("{name} {}", FACTOR * usual);
        let time = format!("{label}, {:.2} s: time a byte", large.seconds);
        scoreboard.at_most(&time, large.seconds / small.seconds / growth, MOST_GROWTH);
        let memory = format!("{label}, {:.0} MB: memory a byte", large.peak_mb);
        scoreboard.at_most(&memory, large.peak_mb / small.peak_mb / growth, MOST_GROWTH);
    }
    Ok(())
}

/// Of a report with its page and its JSON, a summary, and a report from that summary.
struct Cost {
    bytes: f64,
    seconds: f64,
    peak_mb: f64,
}

impl Cost {
    fn of(dimension: &Dimension, size: u64) -> Result<Self> {
        let input =
            dataset(&format!("{DATASET_PREFIX}{}-{size}", dimension.name))?.join(dimension.file());
        let summary = scratch("sweep.summary");
        let mut runs = vec![report(&input)?];
        if dimension.has_records {
            runs.extend([
                run(staintrace("summarize", &input).arg(&summary))?,
                report(&summary)?,
            ]);
        }
        Ok(Self {
            bytes: input.metadata()?.len() as f64,
            seconds: runs.iter().map(|run| run.seconds).sum(),
            peak_mb: runs.iter().map(|run| run.peak_mb).fold(0.0, f64::max),
        })
    }
}

/// It still needs the path of its output.
fn staintrace(subcommand: &str, input: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_staintrace"));
    command
        .arg(subcommand)
        .arg(input)
        .args(["--threads", "2", "--strict", "-o"]);
    command
}

fn report(input: &Path) -> Result<Run> {
    run(staintrace("report", input)
        .arg(scratch("report.html"))
        .arg("--json")
        .arg(scratch("report.json")))
}

/// `name` is a dimension's, then a dash and a size.
pub fn write(name: &str, directory: &Path) -> Result<()> {
    let (name, size) = name.rsplit_once('-').context("no size")?;
    let dimension = Dimension::all()
        .find(|dimension| dimension.name == name)
        .context("no such dimension")?;
    let mut out = BufWriter::new(File::create(directory.join(dimension.file()))?);
    for line in (dimension.lines)(size.parse()?) {
        match line {
            Value::String(text) => writeln!(out, "{text}")?,
            value => writeln!(out, "{value}")?,
        }
    }
    Ok(out.flush()?)
}

/// From 1 to 50, and the same for the same number.
fn some_ms(number: u64) -> u64 {
    fastrand::Rng::with_seed(number).u64(1..=50)
}

fn nanoseconds(ms: u64) -> String {
    ((START_MS + ms) * 1_000_000).to_string()
}

fn timestamp(ms: u64) -> String {
    let time = jiff::Timestamp::from_millisecond((START_MS + ms) as i64);
    time.expect("it is within a few years").to_string()
}

fn attribute(key: &str, value: impl ToString) -> Value {
    serde_json::json!({"key": key, "value": {"stringValue": value.to_string()}})
}

fn request(resource: Value, spans: Vec<Value>) -> Value {
    serde_json::json!({"resourceSpans": [{"resource": {"attributes": [resource]}, "scopeSpans": [{"spans": spans}]}]})
}
