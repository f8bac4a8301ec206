//! The JSON trace format that Perfetto and `chrome://tracing` open: a process for each job, and a slice for each record
//! with its stages inside.

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};

use serde::Serialize;
use serde_json::json;

use super::{BUFFER_BYTES, Exporter};
use crate::model::{MICROSECOND_NS, Map, Record};
use crate::report::record::RecordHead;

pub struct Perfetto<W: Write> {
    out: BufWriter<W>,
    /// For each job. Slices on one track must not overlap, and records do.
    tracks: Map<String, BTreeSet<Track>>,
}

/// Ordered by when they become free.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Track {
    busy_until_ns: u64,
    thread: usize,
}

#[derive(Clone, Copy)]
struct Slice {
    process: usize,
    thread: usize,
    start_ns: u64,
    duration_ns: u64,
}

impl<W: Write> Perfetto<W> {
    pub fn new(out: W) -> Self {
        Self {
            out: BufWriter::with_capacity(BUFFER_BYTES, out),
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
        let process = self.tracks.len();
        let event = json!({"ph": "M", "name": "process_name", "pid": process, "args": {"name": format!("job {job}")}});
        write!(self.out, "{separator}\n{event}")?;
        Ok(process)
    }

    /// On the track that was the last to become free, or on a new one.
    fn place(&mut self, head: &RecordHead) -> io::Result<Slice> {
        let process = self.process_of(&head.job_name)?;
        let tracks = &mut self.tracks[process - 1];
        let first_busy = Track {
            busy_until_ns: head.start_ns,
            thread: 0,
        };
        let thread = match tracks.range(..first_busy).next_back().copied() {
            Some(free) => {
                tracks.remove(&free);
                free.thread
            }
            None => tracks.len() + 1,
        };
        let duration_ns = head.latency_ns.unwrap_or(0);
        tracks.insert(Track {
            busy_until_ns: head.start_ns.saturating_add(duration_ns),
            thread,
        });
        Ok(Slice {
            process,
            thread,
            start_ns: head.start_ns,
            duration_ns,
        })
    }

    /// It leaves the slice's `args` open. A serialized struct would have each of its keys searched for escapes.
    fn open_slice(
        &mut self,
        slice: Slice,
        category: &str,
        name: &impl Serialize,
    ) -> io::Result<()> {
        // Viewers read these as 64-bit floats, which hold a time since 1970 only to a quarter of a microsecond. Fractions
        // would make neighbouring slices overlap, and such slices are not drawn.
        let start = slice.start_ns / MICROSECOND_NS;
        let duration = slice.start_ns.saturating_add(slice.duration_ns) / MICROSECOND_NS - start;
        self.put(",\n{\"ph\":\"X\",\"cat\":", &category)?;
        self.put(r#","name":"#, name)?;
        self.put(r#","pid":"#, &slice.process)?;
        self.put(r#","tid":"#, &slice.thread)?;
        self.put(r#","ts":"#, &start)?;
        self.put(r#","dur":"#, &duration)?;
        self.put(r#","args":{"duration_ns":"#, &slice.duration_ns)
    }

    #[inline(always)]
    fn put(&mut self, before: &str, value: &impl Serialize) -> io::Result<()> {
        self.out.write_all(before.as_bytes())?;
        Ok(serde_json::to_writer(&mut self.out, value)?)
    }
}

impl<W: Write + Send> Exporter for Perfetto<W> {
    fn write(&mut self, record: &Record<'_>) -> io::Result<()> {
        let head = RecordHead::of(record);
        let mut slice = self.place(&head)?;
        match head.number {
            Some(number) => self.open_slice(slice, "record", &format!("batch {number}"))?,
            None => self.open_slice(slice, "record", &head.group)?,
        }
        self.put(r#","file":"#, &head.file)?;
        self.put(r#","line":"#, &head.line)?;
        self.put(r#","outcome":"#, &head.outcome.name())?;
        self.put(r#","task":"#, &head.task)?;
        self.put(r#","trace_id":"#, &head.trace_id)?;
        self.out.write_all(b"}}")?;
        // Laid end to end, so that a clock that stepped back cannot push a stage out of its record.
        for step in record.timeline.stages() {
            slice.duration_ns = step.duration_ns;
            self.open_slice(slice, "stage", &step.stage())?;
            self.put(r#","task":"#, &step.task)?;
            self.out.write_all(b"}}")?;
            slice.start_ns = slice.start_ns.saturating_add(step.duration_ns);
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
