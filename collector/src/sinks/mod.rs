//! Where lines go. Each sink has a queue and a thread of its own.

mod files;
mod forward;
mod reply_of_target;
mod strict_otlp;
mod troubles;

use std::io::{self, Write};
use std::sync::Arc;

use staintrace_writer::Sink;
use staintrace_writer::relay::NamedSink;

use crate::Error;
use crate::batch::{Batch, Signal};
use crate::settings::Settings;
use troubles::Troubles;

/// For each sink, by its position: which requests it gets, and where its troubles go.
#[derive(Default)]
pub struct Plan {
    /// The one whose result the reply waits for.
    pub files: Option<usize>,
    sinks: Vec<Entry>,
}

struct Entry {
    only: Option<Signal>,
    troubles: Arc<Troubles>,
}

impl Plan {
    pub fn takes(&self, sink: usize, signal: Signal) -> bool {
        self.sinks[sink].only.is_none_or(|only| only == signal)
    }

    pub fn warn(&self, sink: usize, error: &io::Error) {
        self.sinks[sink]
            .troubles
            .warn(format_args!("failed: {error}"));
    }

    pub fn spans_rejected_by_target(&self, sink: usize) -> u64 {
        self.sinks[sink].troubles.rejected_spans()
    }
}

#[derive(Default)]
pub struct Sinks {
    pub named: Vec<NamedSink<Batch>>,
    pub plan: Plan,
}

impl Sinks {
    pub fn open(settings: &Settings) -> Result<Self, Error> {
        let troubles_of = |name: &str| Arc::new(Troubles::new(name.to_owned(), settings.analyzer));
        let mut sinks = Self::default();
        if let Some(directory) = &settings.directory {
            sinks.plan.files = Some(sinks.named.len());
            sinks.add(
                troubles_of("files"),
                None,
                files::Files::new(directory, settings)?,
            );
        }
        if settings.log {
            sinks.add(troubles_of("log"), None, Log);
        }
        for (destination, position) in settings.forward.iter().zip(1..) {
            let troubles = troubles_of(&format!("forward-{position}"));
            let sink = forward::Forward::new(destination, settings, troubles.clone())?;
            sinks.add(troubles, sink.only, sink);
        }
        Ok(sinks)
    }

    fn add(
        &mut self,
        troubles: Arc<Troubles>,
        only: Option<Signal>,
        sink: impl Sink<Batch> + 'static,
    ) {
        self.named.push((troubles.sink.clone(), Box::new(sink)));
        self.plan.sinks.push(Entry { only, troubles });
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
