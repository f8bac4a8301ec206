//! A row for each record. The columns are fixed, since the header is written before the stages are known.

use std::borrow::Cow;
use std::io::{self, Write};

use super::{Exporter, decimal};
use crate::model::{MILLISECOND_NS, Record, timestamp};
use crate::render::text;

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

/// A spreadsheet would run a cell that starts like a formula. A leading apostrophe keeps it text.
fn as_text(cell: &str) -> Cow<'_, str> {
    let is_like_a_formula =
        cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']);
    let cell = without_controls(cell);
    if is_like_a_formula {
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

impl<W: Write + Send> Exporter for Csv<W> {
    fn write(&mut self, record: &Record<'_>) -> io::Result<()> {
        if !std::mem::replace(&mut self.has_header, true) {
            self.writer
                .write_record(HEADER.split(','))
                .map_err(into_io)?;
        }
        let (timeline, ms) = (record.timeline, |ns| decimal(ns, MILLISECOND_NS));
        let (mut basic, mut others) = (<[String; 5]>::default(), Vec::new());
        for step in timeline.stages() {
            match step.stage().basic_index() {
                Some(index) => basic[index] = ms(step.duration_ns),
                None => others.push(format!("{}={}", step.stage(), ms(step.duration_ns))),
            }
        }
        let head = [
            as_text(record.job),
            record.trace_id.to_string().into(),
            as_text(record.table),
            record.task.to_string().into(),
            timestamp(timeline.start_ns()).to_string().into(),
            timeline.outcome.name().into(),
            timeline.latency_ns().map(ms).unwrap_or_default().into(),
        ];
        let (others, file) = (others.join(";"), record.origin.file());
        let file = if file == crate::scan::STDIN_PATH {
            file.into()
        } else {
            as_text(file)
        };
        let tail = [
            as_text(&others),
            file,
            record.origin.line().unwrap_or(0).to_string().into(),
        ];
        let cells = head.into_iter().chain(basic.map(Cow::from)).chain(tail);
        self.writer
            .write_record(cells.map(Cow::into_owned))
            .map_err(into_io)
    }

    fn finish(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
