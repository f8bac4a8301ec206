//! OTLP spans that are not StainTrace, as pieces of traces.

use std::sync::Arc;

use super::limits::{check_name, check_times};
use super::otlp::{self, Time};
use super::scalar::Scalar;
use crate::model::{Remarks, Span, SpanEvent, SpanPiece, Symbol, SymbolCache, TraceId, message};

/// OpenTelemetry's own name for it.
const UNKNOWN_SERVICE: &str = "unknown_service";
const KEPT_EVENTS: usize = 32;

pub fn times_ns(span: &otlp::Span<'_>) -> Result<[u64; 2], String> {
    let time = |value: &Scalar<'_>, key: &str| match (Time::of(value), value) {
        (Some(time), _) => Ok(time),
        (_, Scalar::Missing) => Err(format!("the span has no timestamps: {key} is missing")),
        _ => Err(format!("the span has no valid time: {key} is {value}")),
    };
    let mut times = [
        time(&span.start_time_unix_nano, "startTimeUnixNano")?,
        time(&span.end_time_unix_nano, "endTimeUnixNano")?,
    ];
    Time::restore_ticks(&mut times);
    let [start_ns, end_ns] = times.map(|time| time.ns);
    check_times(start_ns, end_ns, "its start and end")?;
    if end_ns < start_ns {
        return Err(format!(
            "the span ends {} ns before it starts",
            start_ns - end_ns
        ));
    }
    Ok([start_ns, end_ns])
}

pub fn read_service(service: &Scalar<'_>, names: &mut SymbolCache) -> Result<Symbol, String> {
    let service = service.as_name().filter(|name| !name.is_empty());
    Ok(names.intern(check_name(
        service.as_deref().unwrap_or(UNKNOWN_SERVICE),
        "the service's name",
    )?))
}

pub fn read_span(
    service: Symbol,
    span: &otlp::Span<'_>,
    names: &mut SymbolCache,
) -> Result<SpanPiece, String> {
    let [start_ns, end_ns] = times_ns(span)?;
    let name = span.name.as_name().unwrap_or_default();
    let read = Span {
        id: otlp::id::<8>(&span.span_id, "spanId")? as u64,
        parent: otlp::id::<8>(&span.parent_span_id, "parentSpanId")? as u64,
        service,
        name: names.intern(check_name(&name, "the span's name")?),
        start_ns,
        end_ns,
        remarks: remarks(span, start_ns),
    };
    Ok(SpanPiece::new(
        TraceId(otlp::id::<16>(&span.trace_id, "traceId")?),
        read,
    ))
}

fn remarks(span: &otlp::Span<'_>, start_ns: u64) -> Option<Arc<Remarks>> {
    let error = span
        .status
        .as_ref()
        .filter(|status| status.is_error())
        .map(|status| {
            let of_exception = || {
                span.events
                    .iter()
                    .find_map(|event| event.exception_message().as_text())
            };
            message(
                status
                    .message
                    .as_text()
                    .filter(|text| !text.is_empty())
                    .or_else(of_exception)
                    .unwrap_or_default(),
            )
        });
    let events = span.events.iter().take(KEPT_EVENTS).map(|event| {
        let name = event.name.as_text().unwrap_or_default();
        SpanEvent {
            time_ns: Time::of(&event.time_unix_nano).map_or(start_ns, |time| time.ns),
            text: event
                .exception_message()
                .as_text()
                .map_or_else(|| message(name), |it| message(&format!("{name}: {it}"))),
        }
    });
    (error.is_some() || !span.events.is_empty()).then(|| {
        Arc::new(Remarks {
            error,
            events: events.collect(),
        })
    })
}
