//! What the reading of the input asks of each kind. The kinds are handed down, as [`Producers`].

use std::any::Any;

use jiff::civil::Date;

use super::{Filter, Reading};
use crate::formats::{KindReader, Reader};
use crate::model::{Context, Kind, Namesakes, Record};
use crate::summary::Summarizers;

#[derive(Clone, Copy)]
pub struct Producers {
    pub reads: fn(Kind) -> &'static dyn Reads,
    pub summarizers: Summarizers,
}

impl Producers {
    pub fn all(self) -> impl Iterator<Item = &'static dyn Reads> {
        Kind::ALL.into_iter().map(self.reads)
    }

    /// For one thread.
    pub fn new_readers(self) -> Vec<KindReader> {
        let of_kind = |kind| {
            Some(KindReader {
                kind,
                reader: (self.reads)(kind).new_reader()?,
            })
        };
        Kind::ALL.into_iter().filter_map(of_kind).collect()
    }
}

pub trait Reads: Sync {
    /// One for each thread. `None` for rows, which go straight to the fold.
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

/// A share of the joining, which any thread can turn into records. It may have to read them from a temporary file.
pub type Shard = Box<dyn FnOnce(Emit<'_>) -> std::io::Result<()> + Send>;
