//! Tells which format a JSON value is in, and hands it to that format's reader.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, MapAccess};

use super::faults::WrongShape;
use super::limits::{Text, parse};
use super::openlineage::{Event, EventReader};
use super::otlp::{Request, ResourceSpans};
use super::scalar::Scalar;
use super::staintrace::{SpanReader, is_staintrace};
use super::{Receiver, spans, spark};
use crate::model::{Kind, Origin, Piece, SymbolCache};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    Otlp,
    Spark,
    OpenLineage,
    /// A line of a JSON log, whose message may hold a value.
    LogEntry,
}

/// What a key of the outermost object says about the format.
#[derive(Clone, Copy, PartialEq)]
struct Clue {
    format: Format,
    /// Other JSON has such a key too, so a value that fails to parse is not thereby a broken one.
    is_weak: bool,
}

impl Clue {
    fn of(key: &str) -> Option<Self> {
        let (format, is_weak) = match key {
            "resourceSpans" | "resource_spans" => (Format::Otlp, false),
            "batches" | "result" => (Format::Otlp, true),
            "stateOperators" | "processedRowsPerSecond" => (Format::Spark, false),
            "Event" | "durationMs" | "runId" | "progress" => (Format::Spark, true),
            "schemaURL" => (Format::OpenLineage, false),
            "eventType" | "job" | "dataset" => (Format::OpenLineage, true),
            "msg" | "message" | "log" => (Format::LogEntry, true),
            _ => return None,
        };
        Some(Self { format, is_weak })
    }
}

/// Whether the start of a file shows that it holds traces.
pub fn looks_like_traces(start: &[u8]) -> bool {
    const KEYS: [&str; 6] = [
        "\"resourceSpans\"",
        "\"resource_spans\"",
        "\"scopeSpans\"",
        "\"triggerExecution\"",
        "\"SparkListener",
        "\"schemaURL\"",
    ];
    let has = |key: &&str| memchr::memmem::find(start, key.as_bytes()).is_some();
    !start.starts_with(b"<") && KEYS.iter().any(has)
}

pub enum Value {
    Known,
    /// The message of a log entry.
    Text(String),
    Unknown,
    Broken(WrongShape),
}

/// Not JSON to its end.
pub struct Malformed {
    pub is_of_known_format: bool,
    /// How many lines the parser went through.
    pub lines: usize,
}

#[derive(Default)]
pub struct ValueReader {
    pub spans: SpanReader,
    names: SymbolCache,
    events: EventReader,
    /// That of the value before. Trying it first saves a pass over nearly every value.
    likely: Option<Format>,
}

impl ValueReader {
    /// Reads the object that `text` starts with, and returns its length.
    pub fn read(
        &mut self,
        text: Text<'_>,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) -> Result<(Value, usize), Malformed> {
        if let Some(Ok(Some(read))) = self
            .likely
            .map(|format| self.read_as(format, text, origin, receiver))
        {
            return Ok(read);
        }
        let mut clues = Vec::new();
        let length = outline(text.bytes, &mut clues).map_err(|error| Malformed {
            is_of_known_format: clues.iter().any(|clue| !clue.is_weak),
            lines: error.line(),
        })?;
        clues.sort_by_key(|clue| (clue.is_weak, clue.format == Format::LogEntry));
        for Clue { format, is_weak } in clues {
            self.likely = Some(format).filter(|&format| format != Format::LogEntry);
            match self.read_as(format, text, origin, receiver) {
                Ok(Some(read)) => return Ok(read),
                Err(fault) if !is_weak => return Ok((Value::Broken(fault), length)),
                _ => {}
            }
        }
        Ok((Value::Unknown, length))
    }

    fn read_resource(
        &mut self,
        resource: &ResourceSpans<'_>,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) {
        let mut service = None;
        for span in resource.spans() {
            if !is_staintrace(span) {
                let service = service
                    .get_or_insert_with(|| spans::read_service(resource.service(), &mut self.names))
                    .clone();
                match service.and_then(|service| spans::read_span(service, span, &mut self.names)) {
                    Ok(span) => receiver.piece(Piece::Span(span), origin),
                    Err(cause) => receiver.faulty_piece(Kind::Otlp, origin, &cause),
                }
            } else if let Err(cause) = self.spans.read_span(resource.job(), span, origin, receiver)
            {
                receiver.damage(origin, &cause);
            }
        }
    }

    /// Hands nothing over unless the whole value is of this format.
    fn read_as(
        &mut self,
        format: Format,
        text: Text<'_>,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) -> Result<Option<(Value, usize)>, WrongShape> {
        let wrong = |expected| move |error| WrongShape { expected, error };
        match format {
            Format::Otlp => {
                let (request, length) =
                    parse::<Request<'_>>(text).map_err(wrong("an OTLP trace export"))?;
                let Some(resources) = request.resources() else {
                    return Ok(None);
                };
                resources
                    .iter()
                    .for_each(|resource| self.read_resource(resource, origin, receiver));
                Ok(Some((Value::Known, length)))
            }
            Format::Spark => {
                let (entry, length) =
                    parse::<spark::Entry<'_>>(text).map_err(wrong("a Spark progress report"))?;
                if !entry.is_sparks() {
                    return Ok(None);
                }
                match entry.piece() {
                    Ok(piece) => piece
                        .into_iter()
                        .for_each(|piece| receiver.piece(piece, origin)),
                    Err(cause) => receiver.faulty_piece(Kind::Spark, origin, &cause),
                }
                Ok(Some((Value::Known, length)))
            }
            Format::OpenLineage => {
                let (event, length) =
                    parse::<Event<'_>>(text).map_err(wrong("an OpenLineage event"))?;
                if !event.is_openlineage() {
                    return Ok(None);
                }
                match self.events.read(&event) {
                    Ok(event) => receiver.piece(Piece::Lineage(event), origin),
                    Err(cause) => receiver.faulty_piece(Kind::Openlineage, origin, &cause),
                }
                Ok(Some((Value::Known, length)))
            }
            Format::LogEntry => {
                let (entry, length) = parse::<LogEntry<'_>>(text).map_err(wrong("a log entry"))?;
                if let Some(line) = entry
                    .msg
                    .as_text()
                    .filter(|line| line.ends_with("terminated with error"))
                {
                    let exception = parse::<FailureEntry<'_>>(text)
                        .map(|(it, _)| it.exception)
                        .unwrap_or_default();
                    let failure = spark::failure_in_log(
                        line.as_bytes(),
                        exception.msg.as_text().unwrap_or_default().as_bytes(),
                    );
                    failure
                        .into_iter()
                        .for_each(|failure| receiver.piece(failure, origin));
                }
                let texts = [&entry.msg, &entry.message, &entry.log]
                    .into_iter()
                    .filter_map(Scalar::as_text);
                Ok(texts
                    .into_iter()
                    .find(|text| text.contains('{'))
                    .map(|text| (Value::Text(text.to_owned()), length)))
            }
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LogEntry<'a> {
    #[serde(borrow)]
    msg: Scalar<'a>,
    #[serde(borrow)]
    message: Scalar<'a>,
    /// Docker's name for it.
    #[serde(borrow)]
    log: Scalar<'a>,
}

#[derive(Deserialize)]
struct FailureEntry<'a> {
    #[serde(borrow)]
    exception: LogEntry<'a>,
}

/// The length of the object. `clues` are those among its keys, as far as they could be read.
fn outline(text: &[u8], clues: &mut Vec<Clue>) -> serde_json::Result<usize> {
    struct Keys<'a>(&'a mut Vec<Clue>);

    impl<'de> de::Visitor<'de> for Keys<'_> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
            while let Some(key) = object.next_key::<Scalar<'de>>()? {
                let clue = key
                    .as_text()
                    .and_then(Clue::of)
                    .filter(|clue| !self.0.contains(clue));
                self.0.extend(clue);
                object.next_value::<IgnoredAny>()?;
            }
            Ok(())
        }
    }

    let mut deserializer = serde_json::Deserializer::from_slice(text);
    deserializer.deserialize_map(Keys(clues))?;
    Ok(deserializer.into_iter::<IgnoredAny>().byte_offset())
}
