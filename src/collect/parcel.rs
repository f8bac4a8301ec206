//! What one request becomes: lines that are stored together or not at all.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use staintrace_writer::relay::{Item, Load};
use tokio::sync::oneshot;

use super::sinks::Plan;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Lineage,
    Traces,
}

/// Which series of files a line belongs in.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Shelf {
    Events,
    Spans,
    /// StainTrace records. The job's id is safe as a directory's name.
    Job(Arc<str>),
}

pub struct Line {
    pub shelf: Shelf,
    /// It decides the file's date: a record's own time, and otherwise that of its arrival.
    pub time_ns: u64,
    /// One JSON value, with no line ending of any kind.
    pub json: String,
    /// Of events or spans.
    pub count: u64,
}

pub type Receipt = oneshot::Receiver<Result<(), String>>;

pub struct Parcel {
    pub signal: Signal,
    pub lines: Vec<Line>,
    plan: Arc<Plan>,
    receipt: Mutex<Option<oneshot::Sender<Result<(), String>>>>,
}

impl Parcel {
    /// The receipt says what became of it in the files, if there are any.
    pub fn new(signal: Signal, lines: Vec<Line>, plan: &Arc<Plan>) -> (Self, Option<Receipt>) {
        let (sender, receipt) = plan.files.map(|_| oneshot::channel()).unzip();
        (
            Self {
                signal,
                lines,
                plan: plan.clone(),
                receipt: Mutex::new(sender),
            },
            receipt,
        )
    }
}

impl Item for Parcel {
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
        if self.plan.files == Some(sink)
            && let Some(receipt) = self
                .receipt
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .take()
        {
            // The client hears the kind of failure, and the operator the path.
            _ = receipt.send(
                result
                    .as_ref()
                    .copied()
                    .map_err(|error| error.kind().to_string()),
            );
        }
    }
}

/// Valid JSON on one line, for every reader's idea of a line and safe on a terminal. Values keep their bytes.
pub fn one_line(json: &str) -> String {
    let is_suspect = |byte: u8| byte < b' ' || byte == 0x7f || byte == 0xc2 || byte == 0xe2;
    if !json
        .bytes()
        .fold(false, |found, byte| found | is_suspect(byte))
    {
        return json.trim_ascii().to_owned();
    }
    let (mut line, mut in_string, mut is_escaped) =
        (String::with_capacity(json.len()), false, false);
    for character in json.chars() {
        match character {
            ' ' | '\t' | '\n' | '\r' if !in_string => continue,
            '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' => {
                line += &format!("\\u{:04x}", u32::from(character))
            }
            _ => line.push(character),
        }
        in_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
    }
    line.shrink_to_fit();
    line
}
