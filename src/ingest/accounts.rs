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
use crate::scan::{Document, Expectation, NotText, describe_text};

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
            starts_as_data: false,
            not_text: None,
            appearance: None,
        }
    }

    pub fn is_for(&self, document: &Document) -> bool {
        Arc::ptr_eq(&self.document.source, &document.source)
    }

    pub fn add_block(&mut self, block: &[u8], lines: u64, tally: Tally, is_first: bool) {
        self.bytes += block.len() as u64;
        self.lines += lines;
        self.tally.add(tally);
        if is_first && tally.values == 0 {
            self.appearance = Some(describe_text(block));
        }
    }

    pub fn add_stray(&mut self, stray: Stray, origin: &Origin, cause: &dyn Display) {
        self.starts_as_data |=
            stray == Stray::Broken && origin.chunk == 0 && origin.line_in_chunk <= 2;
        self.strays
            .entry(stray)
            .or_default()
            .note(Extent::Value, origin, cause);
    }

    pub fn add_fault(&mut self, expectation: Expectation, origin: &Origin, cause: &str) {
        self.document.expectation = self.document.expectation.max(expectation);
        self.is_past_a_limit |= cause.contains("the limit of");
        self.faults.note(Extent::File, origin, &cause);
    }

    pub fn set_not_text(&mut self, what: NotText) {
        self.not_text = Some(what);
    }

    fn absorb(&mut self, other: Self) {
        self.document.expectation = self.document.expectation.max(other.document.expectation);
        self.bytes += other.bytes;
        self.lines += other.lines;
        self.tally.add(other.tally);
        other
            .strays
            .into_iter()
            .for_each(|(stray, log)| self.strays.entry(stray).or_default().absorb(log));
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

    /// For a document in which no value of a known format was found.
    fn settle_without_values(mut self, reading: &mut Reading) {
        let is_named = self.document.expectation == Expectation::Named;
        let has = |stray| self.strays.contains_key(&stray);
        let appearance = match &self.not_text {
            Some(NotText::Foreign(appearance)) => Some(&**appearance),
            _ => self
                .appearance
                .filter(|_| is_named && !self.strays.is_empty() && !has(Stray::Broken)),
        };
        let is_other_json = has(Stray::Json) && !has(Stray::Broken) && !has(Stray::Torn);
        let is_expected = match self.document.expectation {
            Expectation::Named => true,
            Expectation::TraceName => !is_other_json && appearance != Some("an HTML page"),
            Expectation::Anything => self.starts_as_data || self.is_past_a_limit,
        };
        match appearance {
            _ if !is_expected => reading.passed_over += 1,
            Some(appearance) => {
                let first = self.strays.values().flat_map(|log| log.examples(1)).min();
                let origin = first.map_or(Origin::whole_file(self.document.source.clone()), |it| {
                    it.0.clone()
                });
                let detail = first
                    .map(|(_, cause)| format!(" ({cause})"))
                    .unwrap_or_default();
                let cause =
                    format!("it is in no known format, and looks like {appearance}{detail}");
                reading.damage.note(Extent::File, &origin, &cause);
                self.strays.clear();
                self.count_in(reading, |_| true);
            }
            None => self.count_in(reading, |_| true),
        }
    }
}

/// What follows from the accounts, by position among the discovered files.
#[derive(Default)]
pub struct Settlement {
    pub files_with_values: BTreeSet<usize>,
    pub summaries: BTreeSet<usize>,
}

pub fn settle(accounts: impl Iterator<Item = Account>, reading: &mut Reading) -> Settlement {
    let (mut whole, mut settlement) = (Map::<_, Box<Account>>::default(), Settlement::default());
    for account in accounts {
        match whole.get_mut(&Arc::as_ptr(&account.document.source)) {
            Some(known) => known.absorb(account),
            None => _ = whole.insert(Arc::as_ptr(&account.document.source), Box::new(account)),
        }
    }
    for account in whole.into_values() {
        let Document {
            file, is_member, ..
        } = account.document;
        match account.not_text {
            Some(NotText::Summary) if !is_member => _ = settlement.summaries.insert(file),
            Some(NotText::Summary) => reading.passed_over += 1,
            Some(NotText::Vanished) => reading.vanished += 1,
            _ if account.tally.values == 0 => account.settle_without_values(reading),
            _ => {
                settlement.files_with_values.insert(file);
                let is_log = 2 * account.tally.logged_values > account.tally.values;
                account.count_in(reading, |stray| {
                    stray >= if is_log { Stray::Torn } else { Stray::Text }
                });
            }
        }
    }
    settlement
}
