//! Which files held traces, and so which of the things that could not be read are damage.
//!
//! It takes the whole file to tell: a log may run for megabytes before its first value.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::sync::Arc;

use super::Reading;
use super::damage::{DamageLog, Extent};
use crate::formats::{Stray, Tally};
use crate::model::{Map, Origin};
use crate::scan::{Document, Expectation, NotText, ReadFault, describe_text};

/// The chunk, and the line in it, that a block starts after.
pub type BlockPlace = (u32, u64);

/// What one thread saw of a document.
pub struct Account {
    pub document: Document,
    bytes: u64,
    lines: u64,
    tally: Tally,
    strays: BTreeMap<Stray, DamageLog>,
    /// Faults of the file itself.
    faults: DamageLog,
    is_past_a_limit: bool,
    /// The blocks with its first value and its last zeros.
    first_value: Option<BlockPlace>,
    last_zeros: Option<BlockPlace>,
    /// Its first line shows a known format, though it is broken.
    starts_as_data: bool,
    not_text: Option<NotText>,
    appearance: Option<&'static str>,
}

impl Account {
    pub fn new(document: &Document) -> Self {
        Self {
            document: document.clone(),
            bytes: 0,
            lines: 0,
            tally: Tally::default(),
            strays: BTreeMap::new(),
            faults: DamageLog::default(),
            is_past_a_limit: false,
            first_value: None,
            last_zeros: None,
            starts_as_data: false,
            not_text: None,
            appearance: None,
        }
    }

    pub fn is_for(&self, document: &Document) -> bool {
        Arc::ptr_eq(&self.document.source, &document.source)
    }

    pub fn add_block(&mut self, block: &[u8], lines: u64, tally: Tally, place: BlockPlace) {
        self.note_places(
            (tally.values > 0).then_some(place),
            tally.has_zeros.then_some(place),
        );
        self.bytes += block.len() as u64;
        self.lines += lines;
        self.tally.add(tally);
        if place == (0, 0) && tally.values == 0 {
            self.appearance = Some(describe_text(block));
        }
    }

    fn note_places(&mut self, value: Option<BlockPlace>, zeros: Option<BlockPlace>) {
        self.first_value = self.first_value.into_iter().chain(value).min();
        self.last_zeros = self.last_zeros.max(zeros);
    }

    pub fn add_stray(&mut self, stray: Stray, origin: &Origin, cause: &dyn Display) {
        self.starts_as_data |=
            stray == Stray::Broken && origin.chunk == 0 && origin.line_in_chunk <= 2;
        self.strays
            .entry(stray)
            .or_default()
            .note(Extent::Value, origin, cause);
    }

    pub fn add_fault(&mut self, origin: &Origin, fault: &ReadFault<'_>) {
        self.is_past_a_limit |= fault.is_past_a_limit();
        self.faults.note(Extent::File, origin, fault);
    }

    pub fn set_not_text(&mut self, what: NotText) {
        self.not_text = Some(what);
    }

    fn absorb(&mut self, other: Self) {
        self.document.expectation = self.document.expectation.max(other.document.expectation);
        self.bytes += other.bytes;
        self.lines += other.lines;
        self.tally.add(other.tally);
        self.note_places(other.first_value, other.last_zeros);
        for (stray, log) in other.strays {
            self.strays.entry(stray).or_default().absorb(log);
        }
        self.faults.absorb(other.faults);
        self.is_past_a_limit |= other.is_past_a_limit;
        self.starts_as_data |= other.starts_as_data;
        self.not_text = self.not_text.take().or(other.not_text);
        self.appearance = self.appearance.or(other.appearance);
    }

    fn count_in(self, reading: &mut Reading, is_damage: impl Fn(Stray) -> bool) {
        reading.files += 1;
        reading.bytes += self.bytes;
        reading.lines += self.lines;
        reading.values += self.tally.values;
        reading.engine_layout_lines += self.tally.engine_layout_lines;
        reading.damage.absorb(self.faults);
        for (stray, log) in self.strays {
            if is_damage(stray) {
                reading.damage.absorb(log)
            } else {
                reading.other_lines += log.count()
            }
        }
    }

    /// In a log, other text and other JSON are the log's own.
    fn settle_with_values(mut self, reading: &mut Reading) {
        if self.tally.has_zeros_after_a_value || self.last_zeros > self.first_value {
            self.note_fault("it has zeros in place of some of its lines, as a power cut leaves");
        }
        let is_log = 2 * self.tally.logged_values > self.tally.values;
        let least_damage = if is_log { Stray::Torn } else { Stray::Text };
        self.count_in(reading, |stray| stray >= least_damage);
    }

    /// For a document in which no value of a known format was found.
    fn settle_without_values(mut self, reading: &mut Reading) {
        if !self.may_have_held_traces() {
            return reading.passed_over.add(self.document.source.name());
        }
        if let Some(appearance) = self.foreign_appearance() {
            self.note_as_foreign(appearance, &mut reading.damage);
            self.strays.clear();
        } else if self.is_blank() && self.faults.count() == 0 {
            reading.empty_files += 1;
            self.note_fault("it is empty, or holds only zeros");
        }
        // However few its lines, nothing tells how many records belonged here.
        let is_counted_as_file = self.faults.count() > 0 || self.strays.is_empty();
        self.count_in(reading, |_| true);
        reading
            .damage
            .count_as_files(u64::from(!is_counted_as_file));
    }

    fn note_fault(&mut self, cause: &str) {
        let origin = Origin::whole_file(self.document.source.clone());
        self.faults.note(Extent::File, &origin, &cause);
    }

    fn is_blank(&self) -> bool {
        self.strays.is_empty() && self.not_text.is_none()
    }

    fn has(&self, stray: Stray) -> bool {
        self.strays.contains_key(&stray)
    }

    /// A file is passed over only if what was read of it shows that it is something else.
    fn may_have_held_traces(&self) -> bool {
        let is_sealed =
            matches!(&self.not_text, Some(NotText::Foreign(appearance)) if appearance.is_sealed);
        let is_unread =
            is_sealed || self.is_past_a_limit || self.faults.count() > 0 && self.strays.is_empty();
        match self.document.expectation {
            Expectation::Named => true,
            Expectation::TraceName => {
                let is_sound = !self.has(Stray::Broken) && !self.has(Stray::Torn);
                // Only the producers' own files are named so, and any other JSON there is a server's error.
                let is_other_json =
                    self.has(Stray::Json) && !is_named_by_a_producer(self.document.source.name());
                !(is_sound && (is_other_json || self.has(Stray::Companion)))
            }
            Expectation::PackedName | Expectation::Anything => {
                let holds_json = self.has(Stray::Json) || self.has(Stray::Companion);
                let is_named_as_json = self.document.source.name().ends_with(".json");
                is_unread || self.starts_as_data || is_named_as_json && !holds_json
            }
        }
    }

    /// What it looks like, where that says more than its faults do.
    fn foreign_appearance(&self) -> Option<&str> {
        if let Some(NotText::Foreign(appearance)) = &self.not_text {
            return Some(&appearance.description);
        }
        let is_named = self.document.expectation == Expectation::Named;
        self.appearance
            .filter(|_| is_named && !self.strays.is_empty() && !self.has(Stray::Broken))
    }

    fn note_as_foreign(&self, appearance: &str, damage: &mut DamageLog) {
        let cause = format!("it is in no known format, and looks like {appearance}");
        match self.strays.values().flat_map(|log| log.examples(1)).min() {
            Some((origin, detail)) => {
                damage.note(Extent::File, origin, &format_args!("{cause} ({detail})"));
            }
            None => {
                let origin = Origin::whole_file(self.document.source.clone());
                damage.note(Extent::File, &origin, &cause);
            }
        }
    }
}

fn is_named_by_a_producer(path: &str) -> bool {
    path.rsplit(std::path::is_separator)
        .next()
        .is_some_and(|name| name.starts_with("traces-"))
}

/// What follows from the accounts, by position among the discovered files.
#[derive(Default)]
pub struct Settlement {
    pub files_with_values: BTreeSet<usize>,
    pub summaries: BTreeSet<(usize, Option<Member>)>,
}

/// The name and the contents of a summary in an archive.
type Member = (String, Arc<[u8]>);

pub fn settle(accounts: impl Iterator<Item = Account>, reading: &mut Reading) -> Settlement {
    let mut whole = Map::<_, Box<Account>>::default();
    let mut settlement = Settlement::default();
    for account in accounts {
        match whole.get_mut(&Arc::as_ptr(&account.document.source)) {
            Some(known) => known.absorb(account),
            None => _ = whole.insert(Arc::as_ptr(&account.document.source), Box::new(account)),
        }
    }
    for account in whole.into_values() {
        let file = account.document.file;
        match account.not_text {
            Some(NotText::Summary(contents)) => {
                let name = account.document.source.name().to_owned();
                settlement
                    .summaries
                    .insert((file, contents.map(|contents| (name, contents))));
            }
            Some(NotText::Unopened) => reading.passed_over.add(account.document.source.name()),
            Some(NotText::Vanished) => reading.vanished += 1,
            _ if account.tally.values == 0 => account.settle_without_values(reading),
            _ => {
                settlement.files_with_values.insert(file);
                account.settle_with_values(reading);
            }
        }
    }
    settlement
}
