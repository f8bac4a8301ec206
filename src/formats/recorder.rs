//! A receiver that keeps what it is given, to compare one way of reading with another.

use std::fmt::Display;

use jiff::civil::Date;

use super::{Receiver, Stray, TextReader};
use crate::model::{KeptRecord, Kind, Origin, Record, Source};

#[derive(Debug, PartialEq)]
pub enum Found {
    Record(KeptRecord),
    Fragment(Kind),
    Damage(String),
    /// All that one kind's reader holds at the end.
    Kept(String),
}

impl Receiver for Vec<Found> {
    fn record(&mut self, record: &Record<'_>) {
        self.push(Found::Record(record.keep()));
    }

    fn fragment(&mut self, kind: Kind) -> bool {
        self.push(Found::Fragment(kind));
        true
    }

    fn directory_date(&self) -> Option<Date> {
        None
    }

    fn faulty_fragment(&mut self, _: Kind, origin: &Origin, cause: &dyn Display) {
        self.damage(origin, cause);
    }

    fn damage(&mut self, origin: &Origin, cause: &dyn Display) {
        self.push(Found::Damage(format!("{}: {cause}", origin.line_in_chunk)));
    }

    fn stray(&mut self, stray: Stray, origin: &Origin, cause: &dyn Display) {
        self.damage(origin, &format_args!("{stray:?}: {cause}"));
    }
}

/// What was found, and how many lines took the fast path.
pub fn read(block: &[u8]) -> (Vec<Found>, u64) {
    read_with(false, block)
}

pub fn read_with_serde_alone(block: &[u8]) -> Vec<Found> {
    read_with(true, block).0
}

fn read_with(skips_fast_path: bool, block: &[u8]) -> (Vec<Found>, u64) {
    let mut reader = TextReader::new(crate::kinds::PRODUCERS.new_readers());
    reader.skips_fast_path = skips_fast_path;
    let mut found = Vec::new();
    let mut origin = Origin::whole_file(Source::new("test".into()));
    let tally = reader.read(block, &mut origin, &mut found);
    for of_kind in reader.into_readers() {
        found.push(Found::Kept(of_kind.reader.describe_kept()));
    }
    (found, tally.engine_layout_lines)
}

/// `expected` has each record's stages, each fragment's kind and each fault's cause.
#[cfg(test)]
#[track_caller]
pub fn check(text: &str, expected: &[&str]) {
    let describe = |found| match found {
        Found::Record(record) => {
            let steps = record.timeline.stages().iter();
            Some(
                steps
                    .map(|step| format!("{}={}", step.stage(), step.duration_ns))
                    .collect(),
            )
        }
        Found::Fragment(kind) => Some(kind.name().to_owned()),
        Found::Damage(cause) => Some(cause),
        Found::Kept(_) => None,
    };
    let (found, _) = read(text.as_bytes());
    let described: Vec<String> = found.into_iter().filter_map(describe).collect();
    assert_eq!(described, expected);
}
