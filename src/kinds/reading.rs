//! What the reading of the input asks of each kind.
//!
//! Most kinds write *fragments*: spans, reports or events that have to be joined with others, or may repeat one. Each
//! thread's [`Reader`] keeps them until the scan ends, and [`Reads::join`] then makes records of them.

use std::any::Any;
use std::fmt::Display;

use jiff::civil::Date;

use crate::formats::otlp::{AttributeKeys, ResourceSpans, Span};
use crate::formats::{Receiver, Signature, Text, WrongShape};
use crate::ingest::{Filter, Reading};
use crate::kinds::Kind;
use crate::model::{Context, Namesakes, Origin, Record};

pub trait Reads: Sync {
    /// How its own JSON is told from other JSON. `None` for a kind that comes only as OTLP spans.
    fn signature(&self) -> Option<&'static Signature> {
        None
    }

    /// One for each thread. `None` for the kind of the [`DirectReader`].
    fn new_reader(&self) -> Option<Box<dyn Reader>> {
        None
    }

    /// Makes records of what its own readers kept, and adds what belongs to no record to the context. Every kind is
    /// asked, whichever is timed. The result must not depend on which reader found what.
    fn join(
        &self,
        _readers: Readers,
        _request: &JoinRequest<'_>,
        _context: &mut Context,
    ) -> Vec<Shard> {
        Vec::new()
    }

    /// Whether its fragments hold lineage. That extends the graph of any kind, so they matter whichever is timed.
    fn holds_lineage(&self) -> bool {
        false
    }

    /// Whether its values usually lie in a log, so that other lines around them are not worth a mention.
    fn is_mostly_other_text(&self) -> bool {
        false
    }

    /// Whether a log's line that ends like this can be understood only together with the next line.
    fn needs_next_line(&self, _line_end: &[u8]) -> bool {
        false
    }

    /// Why there are no records, if what it read shows the reason.
    fn explain_no_records(&self, _context: &Context, _reading: &Reading) -> Option<String> {
        None
    }

    /// Whole sentences to add when there are no records.
    fn advise(&self, _absence: Absence) -> Option<String> {
        None
    }
}

/// What an input without records is like.
#[derive(Clone, Copy)]
pub enum Absence {
    NoFiles,
    EmptyFiles,
    /// It has values of a known format, and none makes a record.
    NoRecordInValues,
    /// It has records, and none of the kind that is asked.
    OnlyOtherKinds,
}

/// Finds one kind's fragments, and keeps them.
pub trait Reader: Any + Send {
    /// Reads the object that `text` starts with, and returns its length. For an object of another kind it keeps
    /// nothing, and returns `None` or an error.
    fn read_value(
        &mut self,
        _text: Text<'_>,
        _intake: &mut Intake<'_>,
    ) -> Result<Option<usize>, WrongShape> {
        Ok(None)
    }

    /// The spans of a resource that the [`DirectReader`] does not claim.
    fn read_spans(
        &mut self,
        _resource: &ResourceSpans<'_>,
        _spans: &[&Span<'_>],
        _intake: &mut Intake<'_>,
    ) {
    }

    fn read_log_text(&mut self, _text: &LogText<'_>, _intake: &mut Intake<'_>) {}

    /// An entry of a JSON log, and its `msg`.
    fn read_log_entry(&mut self, _message: &str, _entry: Text<'_>) {}

    /// All that it has kept, to compare one way of parsing with another.
    #[cfg(any(test, fuzzing))]
    fn describe_kept(&self) -> String;
}

/// The reader of the one kind whose every span is a whole record. There are millions of those, so it is called without
/// dynamic dispatch, and its records go straight to the fold.
pub trait DirectReader: Default {
    const ATTRIBUTES: AttributeKeys;

    /// Reads one or more lines in exactly its producer's layout, and returns the text after them. `origin` is the first
    /// of them, and is left at the last.
    fn read_lines<'a>(
        &mut self,
        text: &'a [u8],
        origin: &mut Origin,
        receiver: &mut impl Receiver,
    ) -> Option<&'a [u8]>;

    fn claims(span: &Span<'_>) -> bool;

    fn read_span(
        &mut self,
        resource: &ResourceSpans<'_>,
        span: &Span<'_>,
        origin: &Origin,
        receiver: &mut impl Receiver,
    );
}

/// The part of a line that is no JSON.
pub struct LogText<'a> {
    pub words: &'a [u8],
    /// An object follows it on its line.
    pub precedes_object: bool,
    /// To the end of the block.
    pub next_lines: &'a [u8],
}

/// Where a reader reports what it finds in one value.
pub struct Intake<'a> {
    pub kind: Kind,
    pub origin: &'a Origin,
    pub receiver: &'a mut dyn Receiver,
}

impl Intake<'_> {
    /// Counts a fragment, and returns whether it is worth keeping.
    pub fn count(&mut self) -> bool {
        self.receiver.fragment(self.kind)
    }

    pub fn directory_date(&self) -> Option<Date> {
        self.receiver.directory_date()
    }

    /// Counts a fragment, and adds it to `kept` if it is worth keeping.
    pub fn keep<T>(&mut self, fragment: T, kept: &mut Vec<Placed<T>>) {
        if self.count() {
            let place = Place {
                origin: self.origin.clone(),
                date: self.directory_date(),
            };
            kept.push(Placed { fragment, place });
        }
    }

    pub fn fault(&mut self, cause: &dyn Display) {
        self.receiver.faulty_fragment(self.kind, self.origin, cause);
    }
}

/// Where a fragment was found.
#[derive(Debug)]
pub struct Place {
    pub origin: Origin,
    /// That of its date directory.
    pub date: Option<Date>,
}

#[derive(Debug)]
pub struct Placed<T> {
    pub fragment: T,
    pub place: Place,
}

/// Every thread's reader of one kind.
#[derive(Default)]
pub struct Readers(Vec<Box<dyn Reader>>);

impl Readers {
    pub fn push(&mut self, reader: Box<dyn Reader>) {
        self.0.push(reader);
    }

    /// `T` is the type that the kind's [`Reads::new_reader`] makes.
    pub fn downcast<T: Reader>(self) -> impl Iterator<Item = T> {
        self.0.into_iter().map(|reader| {
            let reader: Box<dyn Any> = reader;
            *reader.downcast().expect("a kind joins its own readers")
        })
    }
}

pub struct JoinRequest<'a> {
    /// The kind whose records are wanted. `None` if the input has none of any kind.
    pub timed: Option<Kind>,
    /// Asks for a single shard, whose records come by start time.
    pub in_order: bool,
    pub needs_lineage: bool,
    /// For the context. Records are filtered by whoever receives them.
    pub filter: &'a Filter,
    /// Those that it takes the input's summaries to see.
    pub namesakes: &'a Namesakes,
}

/// Takes a record, and the date of its directory.
pub type Emit<'a> = &'a mut dyn FnMut(&Record<'_>, Option<Date>);

/// A share of the joining, which any thread can turn into records.
pub type Shard = Box<dyn FnOnce(Emit<'_>) + Send>;
