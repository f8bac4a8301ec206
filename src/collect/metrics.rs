//! The counts, in Prometheus's text format.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use hyper::StatusCode;
use staintrace_writer::SinkCounters;

use super::parcel::Signal;

#[derive(Default)]
pub struct Metrics {
    /// By [`Signal`].
    received: [AtomicU64; 2],
    rejected_spans: AtomicU64,
    refused: Mutex<BTreeMap<u16, u64>>,
}

impl Metrics {
    pub fn count_received(&self, signal: Signal, count: u64, rejected_spans: u64) {
        self.received[signal as usize].fetch_add(count, Relaxed);
        self.rejected_spans.fetch_add(rejected_spans, Relaxed);
    }

    pub fn count_refused(&self, status: StatusCode) {
        *self
            .refused
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(status.as_u16())
            .or_default() += 1;
    }

    pub fn text(&self, sinks: &[SinkCounters], busy_status: StatusCode) -> String {
        let mut out = String::new();
        let mut family = |name: &str, help: &str, values: Vec<(String, u64)>| {
            let kind = if name.ends_with("_total") {
                "counter"
            } else {
                "gauge"
            };
            _ = writeln!(
                out,
                "# HELP staintrace_{name} {help}\n# TYPE staintrace_{name} {kind}"
            );
            values
                .iter()
                .for_each(|(labels, value)| _ = writeln!(out, "staintrace_{name}{labels} {value}"));
        };
        let received = ["lineage", "traces"]
            .iter()
            .zip(&self.received)
            .map(|(name, count)| (format!("{{signal=\"{name}\"}}"), count.load(Relaxed)));
        family(
            "received_total",
            "Events and spans that were queued or filtered out.",
            received.collect(),
        );
        let mut refused = self
            .refused
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        refused.entry(busy_status.as_u16()).or_default();
        family(
            "refused_total",
            "Requests that were refused.",
            refused
                .iter()
                .map(|(status, &count)| (format!("{{status=\"{status}\"}}"), count))
                .collect(),
        );
        family(
            "rejected_spans_total",
            "Unusable spans in requests that were otherwise accepted.",
            vec![(String::new(), self.rejected_spans.load(Relaxed))],
        );
        let each = |value: fn(&SinkCounters) -> u64| {
            Vec::from_iter(
                sinks
                    .iter()
                    .map(|it| (format!("{{sink=\"{}\"}}", it.name), value(it))),
            )
        };
        family(
            "written_total",
            "Events and spans that a sink has written.",
            each(|it| it.written),
        );
        let dropped = sinks.iter().flat_map(|it| {
            [("filtered", it.dropped), ("failed", it.failed)].map(|(reason, count)| {
                (
                    format!("{{sink=\"{}\",reason=\"{reason}\"}}", it.name),
                    count,
                )
            })
        });
        family(
            "dropped_total",
            "Events and spans that a sink will never write.",
            dropped.collect(),
        );
        family(
            "queue_depth",
            "Events and spans that wait for a sink.",
            each(|it| it.queued),
        );
        family(
            "queue_capacity",
            "How many can wait.",
            each(|it| it.capacity),
        );
        out
    }
}
