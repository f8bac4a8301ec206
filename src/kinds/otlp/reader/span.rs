//! One parsed OTLP span to the form in which it is kept.

use std::ops::Range;
use std::sync::Arc;

use crate::formats::Scalar;
use crate::formats::limits::{LimitError, check_name, check_times};
use crate::formats::otlp::{self, IdError, Time};
use crate::model::{Remarks, Role, Span, SpanEvent, Symbol, SymbolCache, message};
use crate::spans::TraceSpan;

/// OpenTelemetry's own name for it.
const UNKNOWN_SERVICE: &str = "unknown_service";
pub const KEPT_EVENTS: usize = 32;

#[derive(Debug, thiserror::Error)]
pub enum SpanError {
    #[error("the span has no timestamps: {key} is missing")]
    MissingTime { key: &'static str },
    #[error("the span has no valid time: {key} is {value}")]
    InvalidTime { key: &'static str, value: String },
    #[error("the span ends {by_ns} ns before it starts")]
    EndsFirst { by_ns: u64 },
    #[error(transparent)]
    Id(#[from] IdError),
    #[error(transparent)]
    Limit(#[from] LimitError),
}

impl SpanError {
    pub(super) fn time(key: &'static str, value: &Scalar<'_>) -> Self {
        match value {
            Scalar::Missing => Self::MissingTime { key },
            _ => Self::InvalidTime {
                key,
                value: value.to_string(),
            },
        }
    }
}

/// Where spans ran.
#[derive(Clone, Copy)]
pub struct Host {
    pub service: Symbol,
    pub instance: Symbol,
}

impl Host {
    pub fn named(
        service: &Scalar<'_>,
        instance: Option<&str>,
        names: &mut SymbolCache,
    ) -> Result<Self, LimitError> {
        let service = service.as_name().filter(|name| !name.is_empty());
        let service = service.as_deref().unwrap_or(UNKNOWN_SERVICE);
        Ok(Self {
            service: names.intern(check_name(service, "the service's name")?),
            instance: optional_name(instance, names).unwrap_or(Symbol::none()),
        })
    }
}

/// The service that a span says it calls.
pub fn peer(role: Role, name: Option<&str>, names: &mut SymbolCache) -> Option<Symbol> {
    optional_name(name.filter(|_| role == Role::Client), names)
}

/// A span is whole without it, so one that is too long is left out and is no fault.
fn optional_name(name: Option<&str>, names: &mut SymbolCache) -> Option<Symbol> {
    let name = check_name(name.filter(|name| !name.is_empty())?, "a name").ok()?;
    Some(names.intern(name))
}

pub fn read(
    host: Host,
    span: &otlp::Span<'_>,
    names: &mut SymbolCache,
) -> Result<TraceSpan, SpanError> {
    let times_ns = times_ns(span)?;
    let name = span.name.as_name().unwrap_or_default();
    let role = span.role();
    let peer = peer(role, span.peer(), names);
    let read = Span {
        id: span.span_id()?,
        parent: span.parent_span_id()?,
        service: host.service,
        name: names.intern(check_name(&name, "the span's name")?),
        start_ns: times_ns.start,
        end_ns: times_ns.end,
        role,
        instance: host.instance,
        remarks: remarks(span, times_ns.start, peer),
    };
    Ok(TraceSpan::new(span.trace_id()?, read))
}

/// Whether the span can be read, without interning any name.
#[cfg(feature = "collect")]
pub fn check_span(span: &otlp::Span<'_>) -> Result<(), SpanError> {
    span.trace_id()?;
    span.span_id()?;
    span.parent_span_id()?;
    times_ns(span)?;
    check_name(&span.name.as_name().unwrap_or_default(), "the span's name")?;
    Ok(())
}

fn times_ns(span: &otlp::Span<'_>) -> Result<Range<u64>, SpanError> {
    let mut times = [
        time(&span.start_time_unix_nano, "startTimeUnixNano")?,
        time(&span.end_time_unix_nano, "endTimeUnixNano")?,
    ];
    Time::restore_ticks(&mut times);
    let start_ns = times[0].ns;
    let end_ns = times[1].ns;
    check_times(start_ns, end_ns, "its start and end")?;
    if end_ns < start_ns {
        let by_ns = start_ns - end_ns;
        return Err(SpanError::EndsFirst { by_ns });
    }
    Ok(start_ns..end_ns)
}

fn time(value: &Scalar<'_>, key: &'static str) -> Result<Time, SpanError> {
    Time::of(value).ok_or_else(|| SpanError::time(key, value))
}

fn remarks(span: &otlp::Span<'_>, start_ns: u64, peer: Option<Symbol>) -> Option<Arc<Remarks>> {
    let error = error(span);
    if error.is_none() && peer.is_none() && span.events.is_empty() {
        return None;
    }
    let events = span.events.iter().take(KEPT_EVENTS);
    let events = events.map(|event| read_event(event, start_ns)).collect();
    Some(Arc::new(Remarks {
        error,
        events,
        peer,
    }))
}

/// The message of a span that failed, which may be empty.
fn error(span: &otlp::Span<'_>) -> Option<Box<str>> {
    let status = span.status.as_ref().filter(|status| status.is_error())?;
    let of_status = status.message.as_text().filter(|text| !text.is_empty());
    let text = of_status.or_else(|| {
        let mut events = span.events.iter();
        events.find_map(|event| event.exception_message().as_text())
    });
    Some(message(text.unwrap_or_default()))
}

fn read_event(event: &otlp::Event<'_>, span_start_ns: u64) -> SpanEvent {
    let name = event.name.as_text().unwrap_or_default();
    let text = match event.exception_message().as_text() {
        Some(exception) => message(&format!("{name}: {exception}")),
        None => message(name),
    };
    let time_ns = Time::of(&event.time_unix_nano).map_or(span_start_ns, |time| time.ns);
    SpanEvent { time_ns, text }
}
