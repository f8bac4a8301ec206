//! What one sink has to tell the operator.

use std::fmt::Display;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::Analyzer;
use crate::analyzer::say;

const BETWEEN_WARNINGS: Duration = Duration::from_secs(10);

pub struct Troubles {
    pub sink: String,
    analyzer: &'static dyn Analyzer,
    warned: Mutex<Option<Instant>>,
    /// By the target of a forward, in requests that it otherwise took.
    rejected_spans: AtomicU64,
}

impl Troubles {
    pub fn new(sink: String, analyzer: &'static dyn Analyzer) -> Self {
        Self {
            sink,
            analyzer,
            warned: Mutex::default(),
            rejected_spans: AtomicU64::default(),
        }
    }

    /// A trouble tends to repeat with every request, and the metrics count them all. `what` completes "sink NAME …".
    pub fn warn(&self, what: impl Display) {
        let mut warned = self.warned.lock().unwrap_or_else(PoisonError::into_inner);
        if warned.is_none_or(|last| last.elapsed() >= BETWEEN_WARNINGS) {
            *warned = Some(Instant::now());
            say(
                self.analyzer,
                &format!("warning: sink {} {what}", self.sink),
            );
        }
    }

    pub fn count_rejected(&self, spans: u64) {
        self.rejected_spans.fetch_add(spans, Relaxed);
    }

    pub fn rejected_spans(&self) -> u64 {
        self.rejected_spans.load(Relaxed)
    }
}
