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
use crate::scan::{Document, Expectation, HTML_PAGE, NotText, ReadFault, describe_text};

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
    is_cut_off: bool,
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
            is_cut_off: false,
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

    pub fn add_fault(&mut self, expectation: Expectation, origin: &Origin, fault: &ReadFault<'_>) {
        self.document.expectation = self.document.expectation.max(expectation);
        self.is_past_a_limit |= fault.is_past_a_limit();
        self.is_cut_off |= fault.is_cut_off();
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
        for (stray, log) in other.strays {
            self.strays.entry(stray).or_default().absorb(log);
        }
        self.faults.absorb(other.faults);
        self.is_past_a_limit |= other.is_past_a_limit;
        self.is_cut_off |= other.is_cut_off;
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
    fn settle_with_values(self, reading: &mut Reading) {
        let is_log = 2 * self.tally.logged_values > self.tally.values;
        let least_damage = if is_log { Stray::Torn } else { Stray::Text };
        self.count_in(reading, |stray| stray >= least_damage);
    }

    /// For a document in which no value of a known format was found.
    fn settle_without_values(mut self, reading: &mut Reading) {
        if self.is_stump_of_a_summary() {
            let origin = Origin::whole_file(self.document.source.clone());
            let cause =
                "it is cut off too early to tell what it held; if it was a summary, make it again";
            reading.files += 1;
            return reading.damage.note(Extent::File, &origin, &cause);
        }
        if !self.should_hold_traces() {
            return reading.passed_over.add(self.document.source.name());
        }
        if let Some(appearance) = self.foreign_appearance() {
            self.note_as_foreign(appearance, &mut reading.damage);
            self.strays.clear();
        }
        self.count_in(reading, |_| true);
    }

    /// A summary is known by its first words, and a cut one may not have got that far.
    fn is_stump_of_a_summary(&self) -> bool {
        const MOST_BYTES: u64 = 32;
        let is_named_so = self.document.source.name().ends_with(".summary");
        let is_unnamed_stump =
            self.is_cut_off && self.document.expectation == Expectation::Anything;
        self.bytes < MOST_BYTES && (is_named_so || is_unnamed_stump)
    }

    fn has(&self, stray: Stray) -> bool {
        self.strays.contains_key(&stray)
    }

    fn should_hold_traces(&self) -> bool {
        match self.document.expectation {
            Expectation::Named => true,
            Expectation::TraceName => {
                let is_other_json = (self.has(Stray::Json) || self.has(Stray::Companion))
                    && !self.has(Stray::Broken)
                    && !self.has(Stray::Torn);
                !is_other_json && self.foreign_appearance() != Some(HTML_PAGE)
            }
            Expectation::Anything => self.starts_as_data || self.is_past_a_limit,
        }
    }

    /// What it looks like, where that says more than its faults do.
    fn foreign_appearance(&self) -> Option<&str> {
        if let Some(NotText::Foreign(appearance)) = &self.not_text {
            return Some(appearance);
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

/// What follows from the accounts, by position among the discovered files.
#[derive(Default)]
pub struct Settlement {
    pub files_with_values: BTreeSet<usize>,
    pub summaries: BTreeSet<usize>,
}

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
            Some(NotText::Summary) if !account.document.is_member => {
                _ = settlement.summaries.insert(file)
            }
            Some(NotText::Summary | NotText::Unopened) => {
                reading.passed_over.add(account.document.source.name())
            }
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
