//! A row for each record. The columns are fixed, since the header is written before the stages are known.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};

use super::{BUFFER_BYTES, Exporter, push_decimal};
use crate::language::text;
use crate::model::{MILLISECOND_NS, Record, Step, timestamp};
use crate::scan::STDIN_PATH;

const HEADER: &str = "job,trace_id,table,task,start,outcome,latency_ms,\
    dispatch_ms,transform_ms,enqueue_ms,queue_ms,sink_ms,other_stages_ms,file,line";

pub struct Csv<W: Write> {
    writer: csv::Writer<W>,
    has_header: bool,
    /// Holds one cell after another.
    cell: String,
}

impl<W: Write> Csv<W> {
    pub fn new(out: W) -> Self {
        Self {
            writer: csv::WriterBuilder::new()
                .buffer_capacity(BUFFER_BYTES)
                .from_writer(out),
            has_header: false,
            cell: String::new(),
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
    // With no early end, it takes many bytes at once.
    if cell.bytes().fold(true, |is_plain, byte| {
        is_plain & (b' '..=b'~').contains(&byte)
    }) {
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

/// `name=ms;name=ms`, of the stages that have no column of their own.
fn push_other_stages(cell: &mut String, stages: &[Step]) {
    for step in stages
        .iter()
        .filter(|step| step.stage().basic_index().is_none())
    {
        if !cell.is_empty() {
            cell.push(';');
        }
        match step.stage().occurrence() {
            1 => cell.push_str(step.stage().base_name()),
            _ => _ = write!(cell, "{}", step.stage()),
        }
        cell.push('=');
        push_decimal(cell, step.duration_ns, MILLISECOND_NS);
    }
}

impl<W: Write> Csv<W> {
    fn write_row(&mut self, record: &Record<'_>) -> csv::Result<()> {
        let Self {
            writer,
            has_header,
            cell,
        } = self;
        if !std::mem::replace(has_header, true) {
            writer.write_record(HEADER.split(','))?;
        }
        let timeline = record.timeline;
        let mut digits = itoa::Buffer::new();
        writer.write_field(&*as_text(record.job))?;
        writer.write_field(record.trace_id.text(&mut [0; 32]))?;
        writer.write_field(&*as_text(record.group))?;
        writer.write_field(record.task.text(&mut digits))?;
        cell.clear();
        _ = write!(cell, "{}", timestamp(timeline.start_ns()));
        writer.write_field(&cell)?;
        writer.write_field(timeline.outcome.name())?;
        let mut durations_ns = [timeline.latency_ns(), None, None, None, None, None];
        for step in timeline.stages() {
            if let Some(column) = step.stage().basic_index() {
                durations_ns[1 + column] = Some(step.duration_ns);
            }
        }
        for ns in durations_ns {
            cell.clear();
            if let Some(ns) = ns {
                push_decimal(cell, ns, MILLISECOND_NS);
            }
            writer.write_field(&cell)?;
        }
        cell.clear();
        push_other_stages(cell, timeline.stages());
        writer.write_field(&*as_text(cell))?;
        writer.write_field(&*match record.origin.file() {
            STDIN_PATH => STDIN_PATH.into(),
            path => as_text(path),
        })?;
        writer.write_record([digits.format(record.origin.line().unwrap_or(0))])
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
