//! One thread's share of a pass: it filters what the readers find, and folds the rest.

use std::collections::BTreeMap;
use std::fmt::Display;

use jiff::civil::Date;

use super::accounts::Account;
use super::damage::{DamageLog, Extent};
use super::overlap::{Cover, Holdings};
use super::repeats::{Once, Sightings};
use super::{Filter, Reading};
use crate::formats::{Receiver, Stray, TextReader};
use crate::model::{Kind, Map, Origin, Record};
use crate::scan::{BlockConsumer, Document, NotText, ReadFault};
use crate::summary::Fold;

pub struct Worker<'a, 'h, F> {
    pub reader: TextReader,
    pub part: Part<'a, F>,
    pub hand_in: &'h (dyn Fn(&mut F) + Sync),
}

pub struct Part<'a, F> {
    pub fold: F,
    pub reading: Reading,
    /// The last is for the document being read.
    pub accounts: Vec<Account>,
    /// How many were found, whether they were kept or not.
    pub fragments: BTreeMap<Kind, u64>,
    pub faults: BTreeMap<Kind, DamageLog>,
    pub sightings: Sightings,
    /// Where rows may come twice.
    pub once: Option<Once>,
    /// The summaries that stand in for some of the records, and one that turned out not to.
    pub covers: &'a [Holdings],
    pub false_cover: Option<&'a Holdings>,
    filter: &'a Filter,
    warm_from_ns: Option<&'a Map<String, u64>>,
    accepts_all: bool,
    file_date: Option<Date>,
}

impl<'a, F> Part<'a, F> {
    pub fn new(fold: F, filter: &'a Filter, warm_from_ns: Option<&'a Map<String, u64>>) -> Self {
        Self {
            fold,
            reading: Reading::default(),
            accounts: Vec::new(),
            fragments: BTreeMap::new(),
            faults: BTreeMap::new(),
            sightings: Sightings::default(),
            once: None,
            covers: &[],
            false_cover: None,
            filter,
            warm_from_ns,
            accepts_all: filter.accepts_all() && warm_from_ns.is_none(),
            file_date: None,
        }
    }

    fn account(&mut self, document: &Document) -> &mut Account {
        if !self
            .accounts
            .last()
            .is_some_and(|account| account.is_for(document))
        {
            self.accounts.push(Account::new(document));
        }
        self.file_date = document.date;
        let last = self.accounts.len() - 1;
        let account = &mut self.accounts[last];
        account.document.expectation = account.document.expectation.max(document.expectation);
        account
    }
}

impl<F: Fold> BlockConsumer for Worker<'_, '_, F> {
    fn opened(&mut self, document: &Document) {
        self.part.account(document);
    }

    fn text(&mut self, document: &Document, block: &[u8], origin: &mut Origin) {
        let line_before = origin.line_in_chunk;
        self.part.account(document);
        let tally = self.reader.read(block, origin, &mut self.part);
        let lines = origin.line_in_chunk - line_before;
        self.part
            .account(document)
            .add_block(block, lines, tally, (origin.chunk, line_before));
        if self.part.fold.is_large() {
            (self.hand_in)(&mut self.part.fold);
        }
    }

    fn not_text(&mut self, document: &Document, what: NotText) {
        self.part.account(document).set_not_text(what);
    }

    fn unreadable(&mut self, document: &Document, origin: &Origin, fault: ReadFault<'_>) {
        self.part.account(document).add_fault(origin, &fault);
    }

    fn is_finished(&self) -> bool {
        self.part.fold.is_finished()
    }
}

impl<F: Fold> Part<'_, F> {
    /// `date` is that of the record's date directory.
    #[inline(always)]
    pub fn offer(&mut self, record: &Record<'_>, date: Option<Date>) {
        self.sightings.note(record);
        if (self.once.is_some() || !self.covers.is_empty()) && self.is_repeat(record) {
            self.reading.repeats += 1;
            return;
        }
        let is_warm = |ends: &Map<String, u64>| {
            ends.get(record.job)
                .is_some_and(|&end| record.timeline.start_ns() >= end)
        };
        if self.accepts_all
            || self.filter.accepts(record, date) && self.warm_from_ns.is_none_or(is_warm)
        {
            self.reading.records += 1;
            self.fold.add(record);
        } else {
            self.reading.filtered += 1;
            if self.reading.records == 0 {
                self.reading.rejected.note(record, date);
            }
        }
    }
}

impl<F> Part<'_, F> {
    #[inline(never)]
    fn is_repeat(&mut self, record: &Record<'_>) -> bool {
        for summary in self.covers {
            match summary.covers(record) {
                Some(Cover::Held) => return true,
                Some(Cover::Lacking) => self.false_cover = Some(summary),
                None => {}
            }
        }
        self.once.as_mut().is_some_and(|once| !once.is_new(record))
    }
}

impl<F: Fold> Receiver for Part<'_, F> {
    #[inline(always)]
    fn record(&mut self, record: &Record<'_>) {
        if self.filter.kind.is_some_and(|kind| kind != Kind::Rows) {
            self.reading.leave_out(Kind::Rows, 1);
        } else {
            self.offer(record, self.file_date);
        }
    }

    fn fragment(&mut self, kind: Kind) -> bool {
        *self.fragments.entry(kind).or_default() += 1;
        let may_be_timed = match self.filter.kind {
            Some(wanted) => wanted == kind,
            None => !self.reading.has_met_records(),
        };
        may_be_timed || kind.holds_lineage()
    }

    fn directory_date(&self) -> Option<Date> {
        self.file_date
    }

    fn faulty_fragment(&mut self, kind: Kind, origin: &Origin, cause: &dyn Display) {
        self.faults
            .entry(kind)
            .or_default()
            .note(Extent::Value, origin, cause);
    }

    fn damage(&mut self, origin: &Origin, cause: &dyn Display) {
        self.reading.damage.note(Extent::Value, origin, cause);
    }

    fn stray(&mut self, stray: Stray, origin: &Origin, cause: &dyn Display) {
        if let Some(account) = self.accounts.last_mut() {
            account.add_stray(stray, origin, cause);
        }
    }
}
