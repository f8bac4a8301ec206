//! The counts, in Prometheus's text format.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use hyper::StatusCode;
use staintrace_writer::SinkCounters;

use crate::batch::Signal;
use crate::sinks::Plan;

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
        let mut refused = self.refused.lock().unwrap_or_else(PoisonError::into_inner);
        *refused.entry(status.as_u16()).or_default() += 1;
    }

    pub fn text(&self, sinks: &[SinkCounters], plan: &Plan, busy_status: StatusCode) -> String {
        let mut page = Page::default();
        self.write_requests(&mut page, busy_status);
        write_sinks(&mut page, sinks, plan);
        page.text
    }

    fn write_requests(&self, page: &mut Page, busy_status: StatusCode) {
        page.start(
            "received_total",
            "Events and spans that were queued or filtered out.",
        );
        for (signal, count) in ["lineage", "traces"].iter().zip(&self.received) {
            page.sample(&[("signal", signal)], count.load(Relaxed));
        }

        page.start("refused_total", "Requests that were refused.");
        let mut refused = self.refused.lock().unwrap_or_else(PoisonError::into_inner);
        refused.entry(busy_status.as_u16()).or_default();
        for (status, &count) in refused.iter() {
            page.sample(&[("status", &status.to_string())], count);
        }

        page.start(
            "rejected_spans_total",
            "Unusable spans in requests that were otherwise accepted.",
        );
        page.sample(&[], self.rejected_spans.load(Relaxed));
    }
}

fn write_sinks(page: &mut Page, sinks: &[SinkCounters], plan: &Plan) {
    page.start("written_total", "Events and spans that a sink has written.");
    for sink in sinks {
        page.sample(&[("sink", &sink.name)], sink.written);
    }
    page.start(
        "dropped_total",
        "Events and spans that a sink will never write.",
    );
    for sink in sinks {
        page.sample(
            &[("sink", &sink.name), ("reason", "filtered")],
            sink.dropped,
        );
        page.sample(&[("sink", &sink.name), ("reason", "failed")], sink.failed);
    }
    page.start(
        "rejected_by_target_total",
        "Written spans that a forward's target did not keep.",
    );
    for (position, sink) in sinks.iter().enumerate() {
        page.sample(
            &[("sink", &sink.name)],
            plan.spans_rejected_by_target(position),
        );
    }
    page.start("queue_depth", "Events and spans that wait for a sink.");
    for sink in sinks {
        page.sample(&[("sink", &sink.name)], sink.queued);
    }
    page.start("queue_capacity", "How many can wait.");
    for sink in sinks {
        page.sample(&[("sink", &sink.name)], sink.capacity);
    }
}

#[derive(Default)]
struct Page {
    text: String,
    /// The metric that was started last.
    metric: &'static str,
}

impl Page {
    fn start(&mut self, metric: &'static str, help: &str) {
        let kind = if metric.ends_with("_total") {
            "counter"
        } else {
            "gauge"
        };
        self.metric = metric;
        _ = writeln!(self.text, "# HELP staintrace_{metric} {help}");
        _ = writeln!(self.text, "# TYPE staintrace_{metric} {kind}");
    }

    fn sample(&mut self, labels: &[(&str, &str)], value: u64) {
        _ = write!(self.text, "staintrace_{}", self.metric);
        if !labels.is_empty() {
            let pairs: Vec<String> = labels
                .iter()
                .map(|(name, label)| format!("{name}=\"{label}\""))
                .collect();
            _ = write!(self.text, "{{{}}}", pairs.join(","));
        }
        _ = writeln!(self.text, " {value}");
    }
}
