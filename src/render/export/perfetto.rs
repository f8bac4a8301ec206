//! The JSON trace format that Perfetto and `chrome://tracing` open: a process for each job, and a slice for each record
//! with its stages inside.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde_json::json;

use super::{Exporter, decimal};
use crate::model::{MICROSECOND_NS, Map, Record};

pub struct Perfetto<W> {
    out: W,
    /// For each job, its tracks by when they become free. Slices on one track must not overlap, and records do.
    tracks: Map<String, BTreeSet<(u64, usize)>>,
}

impl<W: Write> Perfetto<W> {
    pub fn new(out: W) -> Self {
        Self {
            out,
            tracks: Map::default(),
        }
    }

    fn process_of(&mut self, job: &str) -> io::Result<usize> {
        if let Some(index) = self.tracks.get_index_of(job) {
            return Ok(index + 1);
        }
        let separator = if self.tracks.is_empty() {
            "{\"displayTimeUnit\":\"ms\",\"traceEvents\":["
        } else {
            ","
        };
        self.tracks.insert(job.to_owned(), BTreeSet::new());
        let pid = self.tracks.len();
        let event = json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": format!("job {job}")}});
        write!(self.out, "{separator}\n{event}").map(|()| pid)
    }
}

impl<W: Write + Send> Exporter for Perfetto<W> {
    fn write(&mut self, record: &Record<'_>) -> io::Result<()> {
        let pid = self.process_of(record.job_name())?;
        let (start_ns, latency_ns) = (
            record.timeline.start_ns(),
            record.timeline.latency_ns().unwrap_or(0),
        );
        let tracks = &mut self.tracks[pid - 1];
        let free = tracks
            .range(..(start_ns, 0))
            .next_back()
            .copied()
            .inspect(|track| _ = tracks.remove(track));
        let tid = free.map_or(tracks.len() + 1, |(_, tid)| tid);
        tracks.insert((start_ns.saturating_add(latency_ns), tid));

        let mut slice = |category: &str,
                         name: &str,
                         start_ns: u64,
                         duration_ns: u64,
                         args: serde_json::Value| {
            let ([ts, dur], name) = (
                [start_ns, duration_ns].map(|ns| decimal(ns, MICROSECOND_NS)),
                json!(name),
            );
            let place = format_args!(r#""pid":{pid},"tid":{tid},"ts":{ts},"dur":{dur}"#);
            write!(
                self.out,
                ",\n{{\"ph\":\"X\",\"cat\":\"{category}\",\"name\":{name},{place},\"args\":{args}}}"
            )
        };
        let args = json!({
            "trace_id": record.trace_id.to_string(),
            "task": record.task.to_string(),
            "outcome": record.timeline.outcome.name(),
            "file": record.origin.file(),
            "line": record.origin.line(),
        });
        let name = record.timeline.batch().map_or_else(
            || record.table.to_owned(),
            |batch| format!("batch {}", batch.id),
        );
        slice("record", &name, start_ns, latency_ns, args)?;
        // Laid end to end, so that a clock that stepped back cannot push a stage out of its record.
        let mut at_ns = start_ns;
        for step in record.timeline.stages() {
            slice(
                "stage",
                &step.stage().to_string(),
                at_ns,
                step.duration_ns,
                json!({"task": step.task.to_string()}),
            )?;
            at_ns = at_ns.saturating_add(step.duration_ns);
        }
        Ok(())
    }

    fn finish(&mut self) -> io::Result<()> {
        if !self.tracks.is_empty() {
            self.out.write_all(b"\n]}\n")?;
        }
        self.out.flush()
    }
}
