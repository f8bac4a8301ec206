//! What one request becomes: lines that are stored together or not at all.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use staintrace_writer::relay::{Item, Load};
use tokio::sync::oneshot;

use crate::refusal::NotStored;
use crate::sinks::Plan;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Lineage,
    Traces,
}

/// The series of files that a line belongs in.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Series {
    Events,
    Spans,
    /// StainTrace records. The job's id is safe as a directory's name.
    Job(Arc<str>),
}

pub struct Line {
    pub series: Series,
    /// It decides the file's date: a record's own time, and otherwise that of its arrival.
    pub time_ns: u64,
    /// One JSON value, with no line ending of any kind.
    pub json: String,
    /// Of events or spans.
    pub count: u64,
}

pub type Receipt = oneshot::Receiver<Result<(), NotStored>>;

pub struct Batch {
    pub signal: Signal,
    pub lines: Vec<Line>,
    plan: Arc<Plan>,
    receipt: Mutex<Option<oneshot::Sender<Result<(), NotStored>>>>,
}

impl Batch {
    /// The receipt says what became of it in the files, if there are any.
    pub fn new(signal: Signal, lines: Vec<Line>, plan: &Arc<Plan>) -> (Self, Option<Receipt>) {
        let (sender, receipt) = plan.files.map(|_| oneshot::channel()).unzip();
        let batch = Self {
            signal,
            lines,
            plan: plan.clone(),
            receipt: Mutex::new(sender),
        };
        (batch, receipt)
    }
}

impl Item for Batch {
    /// Chosen with `cargo bench --bench analyzer -- collect`.
    const LINGER: Duration = Duration::from_micros(200);

    fn load(&self) -> Load {
        let bytes = self
            .lines
            .iter()
            .map(|line| line.json.capacity() + size_of::<Line>())
            .sum::<usize>();
        Load {
            count: self.lines.iter().map(|line| line.count).sum(),
            bytes: bytes as u64,
        }
    }

    fn goes_to(&self, sink: usize) -> bool {
        self.plan.takes(sink, self.signal)
    }

    fn settled(&self, sink: usize, result: &io::Result<()>) {
        if let Err(error) = result {
            self.plan.warn(sink, error);
        }
        if self.plan.files != Some(sink) {
            return;
        }
        let mut receipt = self.receipt.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(receipt) = receipt.take() {
            _ = receipt.send(match result {
                Ok(()) => Ok(()),
                Err(error) => Err(NotStored::Write(error.kind())),
            });
        }
    }
}
