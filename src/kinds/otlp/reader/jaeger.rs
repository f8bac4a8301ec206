//! Jaeger's own JSON, as its download button and its `/api/traces` give it.
//!
//! A span's parent is its first `CHILD_OF` reference within the trace, or else its first `FOLLOWS_FROM`.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};
use xxhash_rust::xxh3::xxh3_128;

use super::span::{self, Host, KEPT_EVENTS, SpanError};
use crate::formats::limits::{EARLIEST_TIME_NS, check_name, check_times};
use crate::formats::otlp::{Picked, pick};
use crate::formats::{Entries, List, Scalar};
use crate::model::{DAY_NS, Map, Remarks, Role, Span, SpanEvent, SymbolCache, TraceId, message};
use crate::spans::TraceSpan;

const MICROSECOND_NS: u64 = 1_000;

/// A trace, or a reply that has traces as its `data`.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "Jaeger's traces")]
pub struct Trace<'a> {
    #[serde(borrow)]
    data: List<Trace<'a>>,
    spans: List<JaegerSpan<'a>>,
    processes: Option<Entries<'a, Process<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "a span")]
struct JaegerSpan<'a> {
    #[serde(borrow, rename = "traceID")]
    trace_id: Scalar<'a>,
    #[serde(rename = "spanID")]
    span_id: Scalar<'a>,
    operation_name: Scalar<'a>,
    references: List<Reference<'a>>,
    /// Both in microseconds.
    start_time: Scalar<'a>,
    duration: Scalar<'a>,
    #[serde(deserialize_with = "span_tags")]
    tags: Tags<'a>,
    logs: List<Log<'a>>,
    #[serde(rename = "processID")]
    process_id: Scalar<'a>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "a span's reference")]
struct Reference<'a> {
    #[serde(borrow)]
    ref_type: Scalar<'a>,
    #[serde(rename = "traceID")]
    trace_id: Scalar<'a>,
    #[serde(rename = "spanID")]
    span_id: Scalar<'a>,
}

#[derive(Default)]
struct Tags<'a> {
    kind: Scalar<'a>,
    error: Scalar<'a>,
    status: Scalar<'a>,
    status_message: Scalar<'a>,
    peer: Scalar<'a>,
}

fn span_tags<'de, D: Deserializer<'de>>(list: D) -> Result<Tags<'de>, D::Error> {
    let keys = [
        "span.kind",
        "error",
        "otel.status_code",
        "otel.status_description",
        "peer.service",
    ];
    let Picked([kind, error, status, status_message, peer]) = pick(list, keys)?;
    Ok(Tags {
        kind,
        error,
        status,
        status_message,
        peer,
    })
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a span's log")]
struct Log<'a> {
    #[serde(borrow)]
    timestamp: Scalar<'a>,
    #[serde(deserialize_with = "log_fields")]
    fields: LogFields<'a>,
}

#[derive(Default)]
struct LogFields<'a> {
    event: Scalar<'a>,
    /// Of the event, or of its error.
    message: Scalar<'a>,
}

fn log_fields<'de, D: Deserializer<'de>>(list: D) -> Result<LogFields<'de>, D::Error> {
    let keys = [
        "event",
        "exception.message",
        "message",
        "error.object",
        "error",
    ];
    let Picked([event, messages @ ..]) = pick(list, keys)?;
    let message = messages
        .into_iter()
        .find(|message| message.as_text().is_some());
    Ok(LogFields {
        event,
        message: message.unwrap_or_default(),
    })
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "a process")]
struct Process<'a> {
    #[serde(borrow)]
    service_name: Scalar<'a>,
    #[serde(rename = "tags", deserialize_with = "instance_names")]
    instance_names: Picked<'a, 4>,
}

fn instance_names<'de, D: Deserializer<'de>>(list: D) -> Result<Picked<'de, 4>, D::Error> {
    pick(
        list,
        [
            "k8s.pod.name",
            "host.name",
            "hostname",
            "service.instance.id",
        ],
    )
}

impl Trace<'_> {
    /// Itself, or those that it wraps. None, if it is some other JSON.
    pub fn traces(&self) -> impl Iterator<Item = &Self> {
        let is_of_jaeger = |span: &JaegerSpan<'_>| span.span_id != Scalar::Missing;
        let candidates = std::iter::once(self).chain(self.data.iter());
        candidates.filter(move |trace| trace.spans.iter().any(is_of_jaeger))
    }

    pub fn read_spans(
        &self,
        names: &mut SymbolCache,
    ) -> impl Iterator<Item = Result<TraceSpan, SpanError>> {
        let processes = self.processes.iter().flat_map(|Entries(entries)| entries);
        let processes: Map<&str, &Process<'_>> = processes
            .filter_map(|(id, process)| Some((id.as_text()?, process)))
            .collect();
        let zero_ns = self.zero_of_times_ns();
        self.spans.iter().map(move |span| {
            let unknown = Process::default();
            let process = span.process_id.as_text().and_then(|id| processes.get(id));
            let process = process.map_or(&unknown, |process| process);
            let instance = process.instance_names.0.iter().find_map(Scalar::as_text);
            let host = Host::named(&process.service_name, instance, names)?;
            span.read(host, zero_ns, names)
        })
    }

    /// An anonymized or hand-made trace counts its times from its own start. It is put at the earliest time there is.
    fn zero_of_times_ns(&self) -> u64 {
        let is_relative =
            |span: &JaegerSpan<'_>| nanoseconds(&span.start_time).is_some_and(|ns| ns < DAY_NS);
        if self.spans.iter().all(is_relative) {
            EARLIEST_TIME_NS
        } else {
            0
        }
    }
}

impl JaegerSpan<'_> {
    fn read(
        &self,
        host: Host,
        zero_ns: u64,
        names: &mut SymbolCache,
    ) -> Result<TraceSpan, SpanError> {
        let times_ns = self.times_ns(zero_ns)?;
        let name = self.operation_name.as_name().unwrap_or_default();
        let parent = self.parent();
        let role = match self.tags.kind.as_text() {
            _ if parent.is_some_and(Reference::only_follows) => Role::Follower,
            Some("client") => Role::Client,
            Some("server") => Role::Server,
            Some("producer") => Role::Producer,
            Some("consumer") => Role::Consumer,
            _ => Role::Unknown,
        };
        let logs = self.logs.iter().take(KEPT_EVENTS);
        let remarks = Remarks {
            error: self.error(),
            events: logs.map(|log| log.read(zero_ns, times_ns.start)).collect(),
            peer: span::peer(role, self.tags.peer.as_text(), names),
        };
        let read = Span {
            id: id(&self.span_id) as u64,
            parent: parent.map_or(0, |parent| id(&parent.span_id) as u64),
            service: host.service,
            name: names.intern(check_name(&name, "the span's name")?),
            start_ns: times_ns.start,
            end_ns: times_ns.end,
            role,
            instance: host.instance,
            remarks: (remarks != Remarks::default()).then(|| Arc::new(remarks)),
        };
        Ok(TraceSpan::new(TraceId(id(&self.trace_id)), read))
    }

    fn times_ns(&self, zero_ns: u64) -> Result<Range<u64>, SpanError> {
        let time = |value, key| nanoseconds(value).ok_or_else(|| SpanError::time(key, value));
        let start_ns = zero_ns + time(&self.start_time, "startTime")?;
        let end_ns = start_ns.saturating_add(time(&self.duration, "duration")?);
        check_times(start_ns, end_ns, "its start and end")?;
        Ok(start_ns..end_ns)
    }

    /// A reference to another trace is a link, and no parent.
    fn parent(&self) -> Option<&Reference<'_>> {
        let is_in_trace = |reference: &&Reference<'_>| {
            reference.trace_id == Scalar::Missing || id(&reference.trace_id) == id(&self.trace_id)
        };
        let references = self.references.iter().filter(is_in_trace);
        references.min_by_key(|reference| reference.only_follows())
    }

    /// The message of a span that failed, which may be empty.
    fn error(&self) -> Option<Box<str>> {
        let Tags {
            error,
            status,
            status_message,
            ..
        } = &self.tags;
        let has_failed = *error == Scalar::Bool(true)
            || error.as_text() == Some("true")
            || status.as_text() == Some("ERROR");
        let of_logs = || {
            self.logs
                .iter()
                .rev()
                .find_map(|log| log.fields.message.as_text())
        };
        has_failed.then(|| {
            message(
                status_message
                    .as_text()
                    .or_else(of_logs)
                    .unwrap_or_default(),
            )
        })
    }
}

impl Reference<'_> {
    fn only_follows(&self) -> bool {
        self.ref_type.as_text() == Some("FOLLOWS_FROM")
    }
}

impl Log<'_> {
    fn read(&self, zero_ns: u64, span_start_ns: u64) -> SpanEvent {
        let parts = [&self.fields.event, &self.fields.message];
        let parts: Vec<&str> = parts.into_iter().filter_map(Scalar::as_text).collect();
        SpanEvent {
            time_ns: nanoseconds(&self.timestamp)
                .map_or(span_start_ns, |ns| zero_ns.saturating_add(ns)),
            text: message(&parts.join(": ")),
        }
    }
}

fn nanoseconds(microseconds: &Scalar<'_>) -> Option<u64> {
    u64::try_from(microseconds.as_integer()?)
        .ok()?
        .checked_mul(MICROSECOND_NS)
}

/// 0 for none. Jaeger's own ids are hexadecimal, but its viewer takes any text, and so anonymized traces have others.
fn id(value: &Scalar<'_>) -> u128 {
    match value.as_name().filter(|text| !text.is_empty()) {
        Some(text) => u128::from_str_radix(&text, 16).unwrap_or_else(|_| xxh3_128(text.as_bytes())),
        None => 0,
    }
}
