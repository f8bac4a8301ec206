//! Whether a value that the collector has received is one that the readers can use. Nothing is interned here: a
//! collector runs for months.

use serde::Deserialize;

use super::reading::DirectReader;
use super::{openlineage, otlp, seatunnel};
use crate::formats::otlp::{Resource, Span};
use crate::formats::{Text, WrongShape, parse_as};

#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("not {expected}: it is not a JSON object")]
    NotAnObject { expected: &'static str },
    #[error("not valid JSON: more follows the value")]
    TrailingText,
    #[error(transparent)]
    Shape(#[from] WrongShape),
    #[error(transparent)]
    Record(#[from] seatunnel::RecordError),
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
    if seatunnel::RecordReader::claims(&span) {
        Ok(Some(seatunnel::check_record(&span)?))
    } else {
        otlp::check_span(&span)?;
        Ok(None)
    }
}

/// A resource's StainTrace job.
pub fn job_of_resource(json: &str) -> Result<Option<String>, Unusable> {
    let resource: Resource<'_> = parse_whole(json, "a resource")?;
    Ok(resource.job().as_name().map(String::from))
}
