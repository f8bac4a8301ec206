//! A receiver that keeps what it is given, to compare one way of reading with another.

use std::fmt::Display;

use super::{Receiver, Stray, TextReader};
use crate::model::{KeptRecord, Kind, Origin, Piece, Record, Source};

#[derive(Debug, PartialEq)]
pub enum Found {
    Record(KeptRecord),
    Piece(Piece),
    Damage(String),
}

impl Receiver for Vec<Found> {
    fn record(&mut self, record: &Record<'_>) {
        self.push(Found::Record(record.keep()));
    }

    fn piece(&mut self, piece: Piece, _: &Origin) {
        self.push(Found::Piece(piece));
    }

    fn faulty_piece(&mut self, _: Kind, origin: &Origin, cause: &dyn Display) {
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
    read_with(TextReader::default(), block)
}

pub fn read_with_serde_alone(block: &[u8]) -> Vec<Found> {
    read_with(TextReader::without_fast_path(), block).0
}

fn read_with(mut reader: TextReader, block: &[u8]) -> (Vec<Found>, u64) {
    let mut found = Vec::new();
    let tally = reader.read(
        block,
        &mut Origin::whole_file(Source::new("test".into())),
        &mut found,
    );
    (found, tally.engine_layout_lines)
}
