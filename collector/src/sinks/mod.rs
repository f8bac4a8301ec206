//! Where lines go. Each sink has a queue and a thread of its own.

mod files;
mod forward;

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use staintrace_writer::Sink;
use staintrace_writer::relay::NamedSink;

use crate::analyzer::say;
use crate::batch::{Batch, Signal};
use crate::settings::Settings;
use crate::{Analyzer, Error};

const BETWEEN_WARNINGS: Duration = Duration::from_secs(10);

/// What there is to know about the sinks, by their positions.
pub struct Plan {
    /// The one whose result the reply waits for.
    pub files: Option<usize>,
    sinks: Vec<Entry>,
    analyzer: &'static dyn Analyzer,
}

struct Entry {
    name: String,
    only: Option<Signal>,
    warned: Mutex<Option<Instant>>,
}

impl Plan {
    pub fn takes(&self, sink: usize, signal: Signal) -> bool {
        self.sinks[sink].only.is_none_or(|only| only == signal)
    }

    /// A failure tends to repeat with every request, and the metrics count them all.
    pub fn warn(&self, sink: usize, error: &io::Error) {
        let Entry { name, warned, .. } = &self.sinks[sink];
        let mut warned = warned.lock().unwrap_or_else(PoisonError::into_inner);
        if warned.is_none_or(|last| last.elapsed() >= BETWEEN_WARNINGS) {
            *warned = Some(Instant::now());
            say(
                self.analyzer,
                &format!("warning: sink {name} failed: {error}"),
            );
        }
    }
}

pub struct Sinks {
    pub named: Vec<NamedSink<Batch>>,
    pub plan: Plan,
}

impl Sinks {
    pub fn open(settings: &Settings) -> Result<Self, Error> {
        let plan = Plan {
            files: None,
            sinks: Vec::new(),
            analyzer: settings.analyzer,
        };
        let mut sinks = Self {
            named: Vec::new(),
            plan,
        };
        if let Some(directory) = &settings.directory {
            sinks.plan.files = Some(sinks.named.len());
            sinks.add("files", None, files::Files::new(directory, settings)?);
        }
        if settings.log {
            sinks.add("log", None, Log);
        }
        for (destination, position) in settings.forward.iter().zip(1..) {
            let sink = forward::Forward::new(destination, settings)?;
            sinks.add(&format!("forward-{position}"), sink.only, sink);
        }
        Ok(sinks)
    }

    fn add(&mut self, name: &str, only: Option<Signal>, sink: impl Sink<Batch> + 'static) {
        self.plan.sinks.push(Entry {
            name: name.to_owned(),
            only,
            warned: Mutex::default(),
        });
        self.named.push((name.to_owned(), Box::new(sink)));
    }
}

struct Log;

impl Sink<Batch> for Log {
    fn write(&mut self, batch: &Batch) -> io::Result<()> {
        let mut out = io::stdout().lock();
        for line in &batch.lines {
            writeln!(out, "{}", line.json)?;
        }
        Ok(())
    }
}
