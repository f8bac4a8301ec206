//! Hands a JSON value to the reader of its format.

use serde::Deserialize;

use super::otlp::{self, Request, ResourceSpans};
use super::outline::{Format, Outline};
use super::rows::RecordReader;
use super::{
    Intake, KindReader, LogText, Reader, Receiver, Scalar, Signature, Text, WrongShape, non_finite,
    parse_as, signature,
};
use crate::model::Origin;

pub enum Value {
    Known,
    /// The message of a log entry.
    Text(String),
    /// See [`Signature::companion_keys`].
    Companion,
    Unknown,
    Broken(WrongShape),
}

/// Not JSON to its end.
pub struct Malformed {
    pub is_of_known_format: bool,
    /// How many lines the parser went through.
    pub lines: usize,
}

pub struct ValueReader {
    pub rows: RecordReader,
    pub readers: Vec<KindReader>,
    signatures: Vec<(Format, &'static Signature)>,
    /// That of the value before. Trying it first saves a pass over nearly every value.
    likely: Option<Format>,
}

impl ValueReader {
    pub fn new(readers: Vec<KindReader>) -> Self {
        let of_kinds = signature::OF_KINDS.iter().filter_map(|(kind, signature)| {
            let position = readers.iter().position(|reader| reader.kind == *kind)?;
            Some((Format::Own(position), signature))
        });
        Self {
            signatures: [(Format::Otlp, &otlp::SIGNATURE)]
                .into_iter()
                .chain(of_kinds)
                .collect(),
            rows: RecordReader::default(),
            readers,
            likely: None,
        }
    }

    /// Reads the object that `text` starts with, and returns its length.
    pub fn read(
        &mut self,
        text: Text<'_>,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) -> Result<(Value, usize), Malformed> {
        if let Some(format) = self.likely
            && let Ok(Some(read)) = self.read_as(format, text, origin, receiver)
        {
            return Ok(read);
        }
        let outline = Outline::of(text.bytes, &self.signatures);
        let error = match outline.length {
            Ok(length) => {
                return Ok((self.read_outlined(&outline, text, origin, receiver), length));
            }
            Err(ref error) => error,
        };
        if let Some(quoted) = non_finite::quote(text.bytes, error)
            && let mended = Outline::of(&quoted.json, &self.signatures)
            && mended.length.is_ok()
        {
            let value = self.read_outlined(&mended, Text::new(&quoted.json), origin, receiver);
            return Ok((value, quoted.original_length));
        }
        Err(Malformed {
            is_of_known_format: outline.clues.iter().any(|clue| clue.is_sure),
            lines: error.line(),
        })
    }

    /// Tries each format that the value's keys suggest.
    fn read_outlined(
        &mut self,
        outline: &Outline,
        text: Text<'_>,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) -> Value {
        let mut is_companion = outline.has_companion_key;
        for clue in &outline.clues {
            self.likely = Some(clue.format).filter(|&format| format != Format::LogEntry);
            match self.read_as(clue.format, text, origin, receiver) {
                Ok(Some((value, _))) => return value,
                Ok(None) => {}
                Err(fault) if clue.is_sure => return Value::Broken(fault),
                Err(_) => is_companion = false,
            }
        }
        if is_companion {
            Value::Companion
        } else {
            Value::Unknown
        }
    }

    pub fn read_log_text(
        &mut self,
        text: &LogText<'_>,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) {
        self.for_each_reader(origin, receiver, |reader, intake| {
            reader.read_log_text(text, intake);
        });
    }

    fn for_each_reader(
        &mut self,
        origin: &Origin,
        receiver: &mut impl Receiver,
        mut visit: impl FnMut(&mut dyn Reader, &mut Intake<'_>),
    ) {
        for KindReader { kind, reader } in &mut self.readers {
            let mut intake = Intake {
                kind: *kind,
                origin,
                receiver,
            };
            visit(reader.as_mut(), &mut intake);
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
        let length = match format {
            Format::LogEntry => return self.read_log_entry(text),
            Format::Otlp => self.read_otlp(text, origin, receiver)?,
            Format::Own(index) => {
                let KindReader { kind, reader } = &mut self.readers[index];
                let mut intake = Intake {
                    kind: *kind,
                    origin,
                    receiver,
                };
                reader.read_value(text, &mut intake)?
            }
        };
        Ok(length.map(|length| (Value::Known, length)))
    }

    fn read_otlp(
        &mut self,
        text: Text<'_>,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) -> Result<Option<usize>, WrongShape> {
        let (request, length) = parse_as::<Request<'_>>(text, "an OTLP trace export")?;
        let Some(resources) = request.resources() else {
            return Ok(None);
        };
        for resource in resources {
            self.read_resource(resource, origin, receiver);
        }
        Ok(Some(length))
    }

    fn read_resource(
        &mut self,
        resource: &ResourceSpans<'_>,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) {
        let mut unclaimed = Vec::new();
        for span in resource.spans() {
            if RecordReader::claims(span) {
                self.rows.read_span(resource, span, origin, receiver);
            } else {
                unclaimed.push(span);
            }
        }
        if !unclaimed.is_empty() {
            self.for_each_reader(origin, receiver, |reader, intake| {
                reader.read_spans(resource, &unclaimed, intake);
            });
        }
    }

    fn read_log_entry(&mut self, text: Text<'_>) -> Result<Option<(Value, usize)>, WrongShape> {
        let (entry, length) = parse_as::<LogEntry<'_>>(text, "a log entry")?;
        if let Some(message) = entry.msg.as_text() {
            for KindReader { reader, .. } in &mut self.readers {
                reader.read_log_entry(message, text);
            }
        }
        let message = [&entry.msg, &entry.message, &entry.log]
            .into_iter()
            .filter_map(Scalar::as_text)
            .find(|message| message.contains('{'));
        Ok(message.map(|message| (Value::Text(message.to_owned()), length)))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LogEntry<'a> {
    #[serde(borrow)]
    msg: Scalar<'a>,
    #[serde(borrow)]
    message: Scalar<'a>,
    /// Docker's name for it, journald's and Google Cloud's.
    #[serde(borrow, alias = "MESSAGE", alias = "textPayload")]
    log: Scalar<'a>,
}
