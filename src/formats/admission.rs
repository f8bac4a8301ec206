//! Whether a value that has been received is one that the readers can use. Nothing is interned here: a collector runs
//! for months.

use serde::Deserialize;

use super::faults::WrongShape;
pub use super::limits::{List, from_str};
use super::limits::{Text, parse};
use super::openlineage::Event;
use super::otlp::{self, Resource, Time};
use super::staintrace::is_staintrace;
use super::{limits, spans};

fn parsed<'a, T: Deserialize<'a>>(json: &'a str, expected: &'static str) -> Result<T, String> {
    if !json.trim_start().starts_with('{') {
        return Err(format!("not {expected}: it is not a JSON object"));
    }
    let text = Text {
        bytes: json.as_bytes(),
        checked: Some(json),
    };
    let (value, length) =
        parse(text).map_err(|error| WrongShape { expected, error }.to_string())?;
    if json[length..].trim_ascii().is_empty() {
        Ok(value)
    } else {
        Err("not valid JSON: more follows the value".to_owned())
    }
}

pub fn check_event(json: &str) -> Result<(), String> {
    parsed::<Event<'_>>(json, "an OpenLineage event")?.check()
}

/// For a StainTrace record, returns the time of its last stamp.
pub fn check_span(json: &str) -> Result<Option<u64>, String> {
    let span: otlp::Span<'_> = parsed(json, "a span")?;
    otlp::id::<16>(&span.trace_id, "traceId")?;
    if !is_staintrace(&span) {
        otlp::id::<8>(&span.span_id, "spanId")?;
        otlp::id::<8>(&span.parent_span_id, "parentSpanId")?;
        return spans::times_ns(&span).map(|_| None);
    }
    let (mut earliest_ns, mut latest_ns) = (u64::MAX, 0);
    for time in span.events.iter().map(|event| &event.time_unix_nano) {
        let ns = Time::of(time)
            .ok_or_else(|| format!("a stamp has no valid time: timeUnixNano is {time}"))?
            .ns;
        (earliest_ns, latest_ns) = (earliest_ns.min(ns), latest_ns.max(ns));
    }
    limits::check_times(earliest_ns, latest_ns, "its stamps").map(|()| Some(latest_ns))
}

/// A resource's StainTrace job.
pub fn job_of_resource(json: &str) -> Result<Option<String>, String> {
    Ok(parsed::<Resource<'_>>(json, "a resource")?
        .job()
        .as_name()
        .map(String::from))
}
