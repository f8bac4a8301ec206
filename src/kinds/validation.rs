//! Whether a value that the collector has received is one that the readers can use. Nothing is interned here: a
//! collector runs for months.

use serde::Deserialize;

use super::{openlineage, otlp};
use crate::formats::limits::{LimitError, MOST_NESTING, check_name, is_nested_deeper_than};
use crate::formats::otlp::{Resource, Span};
use crate::formats::{Text, WrongShape, parse_as, rows};
use crate::scan::MAX_VALUE_BYTES;

/// A request, a resource and a scope lie around a span, each as an object with a list.
const LEVELS_AROUND_A_SPAN: usize = 6;

#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("not {expected}: it is not a JSON object")]
    NotAnObject { expected: &'static str },
    #[error("not valid JSON: more follows the value")]
    TrailingText,
    #[error("it is nested deeper than the limit of {MOST_NESTING} levels")]
    TooDeep,
    #[error("as a line, it is longer than the limit of {} MiB", MAX_VALUE_BYTES >> 20)]
    TooLong,
    #[error(transparent)]
    Limit(#[from] LimitError),
    #[error(transparent)]
    Shape(#[from] WrongShape),
    #[error(transparent)]
    Record(#[from] rows::RecordError),
    #[error(transparent)]
    Span(#[from] otlp::SpanError),
    #[error(transparent)]
    Event(#[from] openlineage::EventError),
}

fn parse_whole<'a, T: Deserialize<'a>>(
    json: &'a str,
    expected: &'static str,
) -> Result<T, Unusable> {
    if !json.trim_start().starts_with('{') {
        return Err(Unusable::NotAnObject { expected });
    }
    let text = Text {
        bytes: json.as_bytes(),
        checked: Some(json),
    };
    let (value, length) = parse_as(text, expected)?;
    if json[length..].trim_ascii().is_empty() {
        Ok(value)
    } else {
        Err(Unusable::TrailingText)
    }
}

pub fn check_event(json: &str) -> Result<(), Unusable> {
    let event = parse_whole(json, "an OpenLineage event")?;
    Ok(openlineage::check_event(&event)?)
}

/// For a StainTrace record, returns the time of its last stamp.
pub fn check_span(json: &str) -> Result<Option<u64>, Unusable> {
    let span: Span<'_> = parse_whole(json, "a span")?;
    if is_nested_deeper_than(MOST_NESTING - LEVELS_AROUND_A_SPAN, json.as_bytes()) {
        return Err(Unusable::TooDeep);
    }
    if rows::RecordReader::claims(&span) {
        Ok(Some(rows::check_record(&span)?))
    } else {
        otlp::check_span(&span)?;
        Ok(None)
    }
}

/// A resource's StainTrace job.
pub fn job_of_resource(json: &str) -> Result<Option<String>, Unusable> {
    let resource: Resource<'_> = parse_whole(json, "a resource")?;
    let job = resource.job().as_name();
    check_name(job.as_deref().unwrap_or_default(), "the job id")?;
    check_name(
        &resource.service().as_name().unwrap_or_default(),
        "the service's name",
    )?;
    Ok(job.map(String::from))
}

/// A line whose parts have passed their own checks.
pub fn check_line(json: &str) -> Result<(), Unusable> {
    if json.len() >= MAX_VALUE_BYTES {
        Err(Unusable::TooLong)
    } else if is_nested_deeper_than(MOST_NESTING, json.as_bytes()) {
        Err(Unusable::TooDeep)
    } else {
        Ok(())
    }
}
