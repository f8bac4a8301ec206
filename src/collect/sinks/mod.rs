//! Where lines go. Each sink has a queue and a thread of its own.

mod files;
mod forward;

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use staintrace_writer::Sink;
use staintrace_writer::relay::NamedSink;

use super::parcel::{Parcel, Signal};
use super::say;
use super::settings::Settings;

const BETWEEN_WARNINGS: Duration = Duration::from_secs(10);

/// What there is to know about the sinks, by their positions.
#[derive(Default)]
pub struct Plan {
    /// The one whose result the reply waits for.
    pub files: Option<usize>,
    sinks: Vec<Entry>,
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
        let mut warned = self.sinks[sink]
            .warned
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if warned.is_none_or(|last| last.elapsed() >= BETWEEN_WARNINGS) {
            *warned = Some(Instant::now());
            say(&format!(
                "warning: sink {} failed: {error}",
                self.sinks[sink].name
            ));
        }
    }
}

pub fn all(settings: &Settings) -> Result<(Vec<NamedSink<Parcel>>, Plan)> {
    let (mut sinks, mut plan) = (
        Vec::new(),
        Plan {
            files: settings.directory.as_ref().map(|_| 0),
            ..Plan::default()
        },
    );
    let mut add = |name: String, only, sink: Box<dyn Sink<Parcel>>| {
        plan.sinks.push(Entry {
            name: name.clone(),
            only,
            warned: Mutex::default(),
        });
        sinks.push((name, sink));
    };
    if let Some(directory) = &settings.directory {
        add(
            "files".to_owned(),
            None,
            Box::new(files::Files::new(directory, settings)?),
        );
    }
    if settings.log {
        add("log".to_owned(), None, Box::new(Log));
    }
    for ((url, token), nth) in settings.forward.iter().zip(1..) {
        let sink = forward::Forward::new(url, token.as_deref(), settings)?;
        add(format!("forward-{nth}"), sink.only, Box::new(sink));
    }
    Ok((sinks, plan))
}

struct Log;

impl Sink<Parcel> for Log {
    fn write(&mut self, parcel: &Parcel) -> io::Result<()> {
        let mut out = io::stdout().lock();
        parcel
            .lines
            .iter()
            .try_for_each(|line| writeln!(out, "{}", line.json))
    }
}
