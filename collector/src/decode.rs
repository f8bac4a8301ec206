//! A request's body as lines that the analyzer can read. Events and spans keep the bytes that they came in.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::batch::{Line, Series};
use crate::json::{self, List, one_line};
use crate::refusal::{Malformed, Refusal, TooLarge};
use crate::{Analyzer, Unreadable};

/// Every line of spans starts and ends with these, so that lines can be joined into one request again.
pub const SPANS_START: &str = "{\"resourceSpans\":[";
pub const SPANS_END: &str = "]}";
/// Of the limit on a body. Each StainTrace line repeats its resource.
const MOST_GROWTH: usize = 4;
/// Spans are put on one line up to this size, which keeps any line far from the readers' limit on its parsed parts.
const SPAN_BYTES_IN_A_LINE: usize = 1 << 20;
const LONGEST_JOB_ID: usize = 200;

#[derive(Default)]
pub struct Decoded {
    pub lines: Vec<Line>,
    pub rejected: Option<RejectedSpans>,
    /// Of the lines of spans.
    bytes: usize,
}

/// Those that cannot be used, in a request with others that can.
pub struct RejectedSpans {
    pub count: u64,
    pub first_cause: Unreadable,
}

impl Decoded {
    fn of(lines: Vec<Line>) -> Self {
        Self {
            lines,
            ..Self::default()
        }
    }

    fn reject_spans(&mut self, count: u64, cause: Unreadable) {
        let rejected = self.rejected.get_or_insert(RejectedSpans {
            count: 0,
            first_cause: cause,
        });
        rejected.count += count;
    }
}

fn now_ns() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_nanos() as u64)
}

pub fn text(body: &[u8]) -> Result<&str, Refusal> {
    let text = str::from_utf8(body).map_err(Malformed::Utf8)?;
    Ok(text.trim_start_matches('\u{feff}'))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct Request<'a> {
    #[serde(borrow, default, alias = "resource_spans", alias = "batches")]
    resource_spans: List<ResourceSpans<'a>>,
    /// Unknown keys are ignored, so an OpenLineage event would be acknowledged and lost.
    event_time: Option<&'a RawValue>,
    /// So would the reply of Tempo's or Jaeger's API.
    #[serde(alias = "result", alias = "data")]
    trace: Option<&'a RawValue>,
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

#[derive(Clone, Copy)]
pub struct Decoder {
    pub analyzer: &'static dyn Analyzer,
    /// The limit on a body.
    pub most_bytes: usize,
}

impl Decoder {
    pub fn event(self, json: &str) -> Result<Decoded, Refusal> {
        Ok(Decoded::of(vec![self.event_line(json)?]))
    }

    pub fn events(self, json: &str) -> Result<Decoded, Refusal> {
        let events: List<&RawValue> = json::parse(json, "an array of OpenLineage events")?;
        let mut lines = Vec::new();
        for (event, position) in events.iter().zip(1..) {
            let line = self
                .event_line(event.get())
                .map_err(|cause| Malformed::EventOfMany { position, cause })?;
            lines.push(line);
        }
        Ok(Decoded::of(lines))
    }

    fn event_line(self, json: &str) -> Result<Line, Unreadable> {
        self.analyzer.check_event(json)?;
        let json = one_line(json);
        self.analyzer.check_line(&json)?;
        Ok(Line {
            series: Series::Events,
            time_ns: now_ns(),
            json,
            count: 1,
        })
    }

    pub fn spans(self, json: &str) -> Result<Decoded, Refusal> {
        if !json.trim_start().starts_with('{') {
            return Err(Malformed::ExportIsNoObject.into());
        }
        let request: Request<'_> = json::parse(json, "an OTLP trace export")?;
        if request.event_time.is_some() && request.resource_spans.is_empty() {
            return Err(Malformed::EventForSpans.into());
        }
        if request.trace.is_some() && request.resource_spans.is_empty() {
            return Err(Malformed::ReplyOfAnApi.into());
        }
        let mut decoded = Decoded::default();
        for resource in request.resource_spans.iter() {
            self.add_resource(resource, &mut decoded)?;
        }
        match decoded.rejected {
            Some(rejected) if decoded.lines.is_empty() => Err(rejected.first_cause.into()),
            _ => Ok(decoded),
        }
    }

    /// A line for each StainTrace record, as the engine writes them, and lines for the other spans of each scope.
    fn add_resource(
        self,
        resource: &ResourceSpans<'_>,
        decoded: &mut Decoded,
    ) -> Result<(), Refusal> {
        let scopes = if resource.scope_spans.is_empty() {
            &resource.instrumentation_library_spans
        } else {
            &resource.scope_spans
        };
        let job = match resource
            .resource
            .map(|json| self.analyzer.job_of_resource(json.get()))
        {
            None => None,
            Some(Ok(job)) => job,
            Some(Err(cause)) => {
                let spans: usize = scopes.iter().map(|scope| scope.spans.len()).sum();
                decoded.reject_spans(spans as u64, cause);
                return Ok(());
            }
        };
        let of_records = job
            .filter(|id| is_safe_as_a_directory(id))
            .map(|id| Series::Job(id.into()));
        for scope in scopes.iter() {
            let line = |series: &Series, time_ns: u64, spans: &[&str]| Line {
                series: series.clone(),
                time_ns,
                json: one_line(&wrap(resource, scope, spans)),
                count: spans.len() as u64,
            };
            let mut others = Vec::new();
            for span in scope.spans.iter().map(|span| span.get()) {
                match (self.analyzer.check_span(span), &of_records) {
                    (Ok(Some(time_ns)), Some(series)) => {
                        self.add_line(line(series, time_ns, &[span]), decoded)?
                    }
                    (Ok(_), _) => others.push(span),
                    (Err(cause), _) => decoded.reject_spans(1, cause),
                }
            }
            for spans in lineful_at_a_time(&others) {
                self.add_line(line(&Series::Spans, now_ns(), spans), decoded)?;
            }
        }
        Ok(())
    }

    fn add_line(self, line: Line, decoded: &mut Decoded) -> Result<(), TooLarge> {
        let most_bytes = MOST_GROWTH * self.most_bytes;
        decoded.bytes += line.json.len();
        if decoded.bytes > most_bytes {
            return Err(TooLarge::AsLines { most_bytes });
        }
        match self.analyzer.check_line(&line.json) {
            Ok(()) => decoded.lines.push(line),
            Err(cause) => decoded.reject_spans(line.count, cause),
        }
        Ok(())
    }
}

fn lineful_at_a_time<'a>(mut spans: &'a [&'a str]) -> impl Iterator<Item = &'a [&'a str]> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let fitting = spans.iter().take_while(|span| {
            bytes += span.len();
            bytes <= SPAN_BYTES_IN_A_LINE
        });
        spans.split_off(..fitting.count().max(1))
    })
}

/// The engine's own rule for a job id. No other part of a request reaches a path.
fn is_safe_as_a_directory(id: &str) -> bool {
    let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    (1..=LONGEST_JOB_ID).contains(&id.len()) && id.bytes().all(is_safe)
}

fn wrap(resource: &ResourceSpans<'_>, scope: &ScopeSpans<'_>, spans: &[&str]) -> String {
    let key = |name: &str, value: Option<&RawValue>| {
        value
            .map(|value| format!("\"{name}\":{},", value.get()))
            .unwrap_or_default()
    };
    let of_resource = key("resource", resource.resource) + &key("schemaUrl", resource.schema_url);
    let of_scope = key("scope", scope.scope) + &key("schemaUrl", scope.schema_url);
    format!(
        "{SPANS_START}{{{of_resource}\"scopeSpans\":[{{{of_scope}\"spans\":[{}]}}]}}{SPANS_END}",
        spans.join(",")
    )
}
