//! Lines to any `io::Write`.

use std::io::{self, Write};
use std::slice;
use std::sync::Arc;

use crate::{FinishedTrace, Sink};

/// One system call carries about this much.
pub(crate) const WRITE_BYTES: usize = 64 << 10;

/// Lines on their way to one write.
#[derive(Default)]
pub(crate) struct Lines {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

/// How far a write got.
pub(crate) struct Progress {
    pub(crate) whole_lines: usize,
    pub(crate) whole_bytes: usize,
    pub(crate) is_torn: bool,
    pub(crate) error: Option<io::Error>,
}

impl Progress {
    /// What [`Sink::write_many`] returns. An error after some whole lines comes up again with the next line.
    pub(crate) fn into_result(self) -> io::Result<usize> {
        match self.error {
            Some(error) if self.whole_lines == 0 => Err(error),
            _ => Ok(self.whole_lines),
        }
    }
}

impl Lines {
    /// Takes the first trace, and as many more as fit in one write and in `most_bytes`. Returns the bytes taken.
    pub(crate) fn fill<'a>(
        &mut self,
        traces: impl IntoIterator<Item = &'a FinishedTrace>,
        most_bytes: u64,
    ) -> u64 {
        self.bytes.clear();
        self.ends.clear();
        for trace in traces {
            trace.append_line(&mut self.bytes);
            if self.bytes.len() as u64 > most_bytes
                && let Some(&end) = self.ends.last()
            {
                self.bytes.truncate(end);
                break;
            }
            self.ends.push(self.bytes.len());
            if self.bytes.len() >= WRITE_BYTES {
                break;
            }
        }
        self.bytes.len() as u64
    }

    /// `write_all` does not say how much it wrote before it failed, and the counters need to know.
    pub(crate) fn write_to(&self, writer: &mut impl Write) -> Progress {
        let mut written = 0;
        let mut error = None;
        while written < self.bytes.len() && error.is_none() {
            match writer.write(&self.bytes[written..]) {
                Ok(0) => error = Some(io::ErrorKind::WriteZero.into()),
                Ok(count) => written += count,
                Err(failure) if failure.kind() == io::ErrorKind::Interrupted => {}
                Err(failure) => error = Some(failure),
            }
        }
        let whole_lines = self.ends.partition_point(|&end| end <= written);
        let whole_bytes = self.ends[..whole_lines].last().copied().unwrap_or(0);
        Progress {
            whole_lines,
            whole_bytes,
            is_torn: written > whole_bytes,
            error,
        }
    }
}

pub(crate) struct StreamSink<W> {
    writer: W,
    lines: Lines,
    /// A failed write left half a line, which has to be ended before it spoils the next.
    is_torn: bool,
}

impl<W: Write> StreamSink<W> {
    pub(crate) fn new(writer: W) -> Self {
        Self {
            writer,
            lines: Lines::default(),
            is_torn: false,
        }
    }

    fn write_some<'a>(
        &mut self,
        traces: impl IntoIterator<Item = &'a FinishedTrace>,
    ) -> io::Result<usize> {
        if self.is_torn {
            self.writer.write_all(b"\n")?;
        }
        self.lines.fill(traces, u64::MAX);
        let progress = self.lines.write_to(&mut self.writer);
        self.is_torn = progress.is_torn;
        progress.into_result()
    }
}

impl<W: Write + Send + 'static> Sink<FinishedTrace> for StreamSink<W> {
    fn write(&mut self, trace: &FinishedTrace) -> io::Result<()> {
        self.write_some(slice::from_ref(trace)).map(drop)
    }

    fn write_many(&mut self, traces: &[Arc<FinishedTrace>]) -> io::Result<usize> {
        self.write_some(traces.iter().map(Arc::as_ref))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
