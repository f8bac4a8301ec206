//! A row for each record. The columns are fixed, since the header is written before the stages are known.

use std::borrow::Cow;
use std::io::{self, Write};

use super::{Exporter, decimal};
use crate::language::text;
use crate::model::{MILLISECOND_NS, Record, timestamp};
use crate::scan::STDIN_PATH;

const HEADER: &str = "job,trace_id,table,task,start,outcome,latency_ms,\
    dispatch_ms,transform_ms,enqueue_ms,queue_ms,sink_ms,other_stages_ms,file,line";

pub struct Csv<W: Write> {
    writer: csv::Writer<W>,
    has_header: bool,
}

impl<W: Write> Csv<W> {
    pub fn new(out: W) -> Self {
        Self {
            writer: csv::Writer::from_writer(out),
            has_header: false,
        }
    }
}

/// A spreadsheet would run a cell that starts like a formula, and a CI runner a line that starts with `::`. A leading
/// apostrophe keeps it text.
fn as_text(cell: &str) -> Cow<'_, str> {
    let start = cell.trim_start();
    let would_be_run = start.starts_with(['=', '+', '-', '@'])
        || start.starts_with("::")
        || cell.starts_with(['\t', '\r']);
    let cell = without_controls(cell);
    if would_be_run {
        format!("'{cell}").into()
    } else {
        cell
    }
}

/// The rows may go to a terminal. Tabs and line feeds are ordinary in a cell, and stay.
fn without_controls(cell: &str) -> Cow<'_, str> {
    if cell.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return cell.into();
    }
    let shown = cell.split_inclusive(['\t', '\n']).flat_map(|part| {
        let (words, separator) = part.split_at(part.trim_end_matches(['\t', '\n']).len());
        [text::printable(words), separator.to_owned()]
    });
    String::from_iter(shown).into()
}

/// Keeps the kind of an I/O error, which the crate's own conversion hides: a closed pipe is not a failure.
fn into_io(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

fn milliseconds(ns: u64) -> String {
    decimal(ns, MILLISECOND_NS)
}

#[derive(Default)]
struct StageCells {
    /// The stages that have a column of their own.
    basic: [String; 5],
    /// `name=ms;name=ms`
    others: String,
}

impl StageCells {
    fn of(record: &Record<'_>) -> Self {
        let mut cells = Self::default();
        for step in record.timeline.stages() {
            let duration = milliseconds(step.duration_ns);
            if let Some(column) = step.stage().basic_index() {
                cells.basic[column] = duration;
            } else {
                let separator = if cells.others.is_empty() { "" } else { ";" };
                cells.others += &format!("{separator}{}={duration}", step.stage());
            }
        }
        cells
    }
}

impl<W: Write> Csv<W> {
    fn write_row(&mut self, record: &Record<'_>) -> csv::Result<()> {
        if !self.has_header {
            self.has_header = true;
            self.writer.write_record(HEADER.split(','))?;
        }
        let timeline = record.timeline;
        let stages = StageCells::of(record);
        let file = match record.origin.file() {
            STDIN_PATH => STDIN_PATH.into(),
            path => as_text(path),
        };
        let writer = &mut self.writer;
        writer.write_field(&*as_text(record.job))?;
        writer.write_field(record.trace_id.to_string())?;
        writer.write_field(&*as_text(record.group))?;
        writer.write_field(record.task.to_string())?;
        writer.write_field(timestamp(timeline.start_ns()).to_string())?;
        writer.write_field(timeline.outcome.name())?;
        writer.write_field(timeline.latency_ns().map(milliseconds).unwrap_or_default())?;
        for duration in &stages.basic {
            writer.write_field(duration)?;
        }
        writer.write_field(&*as_text(&stages.others))?;
        writer.write_field(&*file)?;
        writer.write_record([record.origin.line().unwrap_or(0).to_string()])
    }
}

impl<W: Write + Send> Exporter for Csv<W> {
    fn write(&mut self, record: &Record<'_>) -> io::Result<()> {
        self.write_row(record).map_err(into_io)
    }

    fn finish(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
