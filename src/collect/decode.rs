//! A request's body as lines that the analyzer can read. Events and spans keep the bytes that they came in.

use std::time::{SystemTime, UNIX_EPOCH};

use hyper::StatusCode;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::parcel::{Line, Shelf, one_line};
use super::reply::Refusal;
use crate::formats::{List, ParseError, from_str};
use crate::kinds::validation::{Unusable, check_event, check_span, job_of_resource};
use crate::scan::layout::is_spelled_as_a_job_id;

/// Every line of spans starts and ends with these, so that lines can be joined into one request again.
pub const SPANS_START: &str = "{\"resourceSpans\":[";
pub const SPANS_END: &str = "]}";
/// Of the limit on a body. Each StainTrace line repeats its resource.
pub const MOST_GROWTH: usize = 4;
const LONGEST_JOB_ID: usize = 200;

#[derive(Default)]
pub struct Decoded {
    pub lines: Vec<Line>,
    /// Spans that cannot be used, and why the first of them cannot.
    pub rejected: Option<(u64, String)>,
}

fn now_ns() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_nanos() as u64)
}

pub fn text(body: &[u8]) -> Result<&str, Refusal> {
    let text = str::from_utf8(body)
        .map_err(|error| Refusal::malformed(format!("the body is not UTF-8: {error}")))?;
    Ok(text.trim_start_matches('\u{feff}'))
}

fn event_line(json: &str) -> Result<Line, Unusable> {
    check_event(json).map(|()| Line {
        shelf: Shelf::Events,
        time_ns: now_ns(),
        json: one_line(json),
        count: 1,
    })
}

pub fn event(json: &str) -> Result<Decoded, Refusal> {
    Ok(Decoded {
        lines: vec![event_line(json).map_err(unusable)?],
        rejected: None,
    })
}

pub fn events(json: &str) -> Result<Decoded, Refusal> {
    let events: List<&RawValue> =
        from_str(json).map_err(|error| not_a("an array of OpenLineage events", &error))?;
    let lines = events.iter().zip(1..).map(|(event, nth)| {
        event_line(event.get()).map_err(|cause| format!("event {nth}: {cause}"))
    });
    Ok(Decoded {
        lines: lines
            .collect::<Result<_, _>>()
            .map_err(Refusal::malformed)?,
        rejected: None,
    })
}

fn unusable(cause: Unusable) -> Refusal {
    Refusal::malformed(cause.to_string())
}

fn not_a(expected: &str, error: &ParseError) -> Refusal {
    let cause = error.to_string();
    match error {
        ParseError::TooLarge(_) | ParseError::TooDeep => {
            Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, cause)
        }
        ParseError::Shape(_) => Refusal::malformed(format!("not {expected}: {cause:.200}")),
        ParseError::Syntax(_) => Refusal::malformed(format!("not valid JSON: {cause}")),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct Request<'a> {
    #[serde(borrow, default, alias = "resource_spans", alias = "batches")]
    resource_spans: List<ResourceSpans<'a>>,
    /// Unknown keys are ignored, so an OpenLineage event would be acknowledged and lost.
    event_time: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a resource with its spans")]
struct ResourceSpans<'a> {
    #[serde(borrow)]
    resource: Option<&'a RawValue>,
    #[serde(default, alias = "scope_spans")]
    scope_spans: List<ScopeSpans<'a>>,
    #[serde(default, alias = "instrumentation_library_spans")]
    instrumentation_library_spans: List<ScopeSpans<'a>>,
    #[serde(alias = "schema_url")]
    schema_url: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a scope with its spans")]
struct ScopeSpans<'a> {
    #[serde(
        borrow,
        alias = "instrumentationLibrary",
        alias = "instrumentation_library"
    )]
    scope: Option<&'a RawValue>,
    #[serde(default)]
    spans: List<&'a RawValue>,
    #[serde(alias = "schema_url")]
    schema_url: Option<&'a RawValue>,
}

/// A line for each StainTrace record, as the engine writes them, and one for the other spans of each scope.
pub fn spans(json: &str, most_bytes: usize) -> Result<Decoded, Refusal> {
    if !json.trim_start().starts_with('{') {
        return Err(Refusal::malformed(
            "not an OTLP trace export: it is not a JSON object".to_owned(),
        ));
    }
    let request: Request<'_> =
        from_str(json).map_err(|error| not_a("an OTLP trace export", &error))?;
    if request.event_time.is_some() && request.resource_spans.is_empty() {
        return Err(Refusal::malformed(
            "this is an OpenLineage event; post it to /api/v1/lineage".to_owned(),
        ));
    }
    let (mut decoded, mut room) = (Decoded::default(), MOST_GROWTH * most_bytes);
    for resource in request.resource_spans.iter() {
        let job = resource
            .resource
            .map_or(Ok(None), |it| job_of_resource(it.get()))
            .map_err(unusable)?;
        let of_records = job
            .filter(|id| is_safe_as_a_directory(id))
            .map_or(Shelf::Spans, |id| Shelf::Job(id.into()));
        let scopes = if resource.scope_spans.is_empty() {
            &resource.instrumentation_library_spans
        } else {
            &resource.scope_spans
        };
        for scope in scopes.iter() {
            let mut others = Vec::new();
            let mut add = |shelf: &Shelf, time_ns, spans: &[&str]| {
                let json = one_line(&wrap(resource, scope, spans));
                room = room.checked_sub(json.len()).ok_or_else(|| {
                    Refusal::too_large("once written as lines", MOST_GROWTH * most_bytes)
                })?;
                decoded.lines.push(Line {
                    shelf: shelf.clone(),
                    time_ns,
                    json,
                    count: spans.len() as u64,
                });
                Ok(())
            };
            for span in scope.spans.iter().map(|span| span.get()) {
                match check_span(span) {
                    Ok(Some(time_ns)) if of_records != Shelf::Spans => {
                        add(&of_records, time_ns, &[span])?
                    }
                    Ok(_) => others.push(span),
                    Err(cause) => {
                        decoded
                            .rejected
                            .get_or_insert_with(|| (0, cause.to_string()))
                            .0 += 1
                    }
                }
            }
            if !others.is_empty() {
                add(&Shelf::Spans, now_ns(), &others)?;
            }
        }
    }
    match decoded.rejected {
        Some((_, cause)) if decoded.lines.is_empty() => Err(Refusal::malformed(cause)),
        _ => Ok(decoded),
    }
}

/// The engine's own rule for a job id. No other part of a request reaches a path.
fn is_safe_as_a_directory(id: &str) -> bool {
    (1..=LONGEST_JOB_ID).contains(&id.len()) && is_spelled_as_a_job_id(id)
}

fn wrap(resource: &ResourceSpans<'_>, scope: &ScopeSpans<'_>, spans: &[&str]) -> String {
    let key = |name: &str, value: Option<&RawValue>| {
        value
            .map(|it| format!("\"{name}\":{},", it.get()))
            .unwrap_or_default()
    };
    let of_resource = key("resource", resource.resource) + &key("schemaUrl", resource.schema_url);
    let of_scope = key("scope", scope.scope) + &key("schemaUrl", scope.schema_url);
    format!(
        "{SPANS_START}{{{of_resource}\"scopeSpans\":[{{{of_scope}\"spans\":[{}]}}]}}{SPANS_END}",
        spans.join(",")
    )
}
