//! Adds the saved summaries to a pass.

use std::collections::BTreeSet;

use super::overlap::{Holdings, SummaryId};
use super::pass::Lessons;
use super::saved::{self, Opened};
use super::{Filter, InputError, Reading};
use crate::model::{Kind, Name};
use crate::scan::InputFile;
use crate::summary::{Fold, Summarizers};

pub struct Loader<'a> {
    filter: &'a Filter,
    lessons: &'a Lessons,
    summarizers: Summarizers,
    pub timed: Option<Kind>,
    loaded: Loaded,
}

/// What came of the summaries of the kind that is timed so far. All of it is dropped if that kind gives way to another,
/// so that the order of the files does not matter.
#[derive(Default)]
pub struct Loaded {
    /// Also of those that were not folded.
    pub holdings: Vec<Holdings>,
    pub root_jobs: BTreeSet<Name>,
    records: u64,
    reading: Reading,
    first_error: Option<InputError>,
}

impl<'a> Loader<'a> {
    pub fn new(
        filter: &'a Filter,
        lessons: &'a Lessons,
        summarizers: Summarizers,
        timed: Option<Kind>,
    ) -> Self {
        Self {
            filter,
            lessons,
            summarizers,
            timed,
            loaded: Loaded::default(),
        }
    }

    /// A fault in one that lies beside traces is only damage, since nobody asked for it.
    pub fn load<F: Fold>(
        &mut self,
        file: &InputFile,
        is_beside_traces: bool,
        fold: &mut F,
        new_fold: impl Fn() -> F,
        reading: &mut Reading,
    ) -> Result<(), InputError> {
        let mut position = 0;
        let read = saved::for_each(file, |saved| {
            let id = (file.path.clone(), position);
            position += 1;
            if !is_beside_traces && self.switch_kind_if_earlier(&saved, reading) {
                *fold = new_fold();
            }
            let records = saved.records;
            match records {
                1.. if self.timed == Some(saved.kind) => {}
                _ if is_beside_traces => return reading.passed_over.add(file.path.display()),
                0 => {}
                _ => return reading.leave_out(saved.kind, records),
            }
            if let Err(error) = self.add(saved, id, is_beside_traces, fold, reading) {
                self.loaded.first_error.get_or_insert(error);
            }
        });
        match read {
            Err(InputError::SlimSummary { path }) if is_beside_traces => {
                reading.passed_over.add(path.display())
            }
            Err(error) if is_beside_traces => reading.damage.note_file(&file.path, &error),
            read => read?,
        }
        reading.files += u64::from(!is_beside_traces);
        Ok(())
    }

    /// Makes the summary's kind the one that is timed, if it comes first. Returns whether others have to be unfolded.
    fn switch_kind_if_earlier(&mut self, saved: &Opened<'_>, reading: &mut Reading) -> bool {
        let comes_first =
            self.filter.kind.is_none() && self.timed.is_none_or(|kind| saved.kind < kind);
        if saved.records == 0 || !comes_first {
            return false;
        }
        // Only summaries of the kind that now gives way have been folded so far.
        let Some(earlier) = self
            .timed
            .replace(saved.kind)
            .filter(|_| self.loaded.records > 0)
        else {
            return false;
        };
        reading.leave_out(earlier, std::mem::take(&mut self.loaded).records);
        true
    }

    fn add(
        &mut self,
        saved: Opened<'_>,
        id: SummaryId,
        is_beside_traces: bool,
        fold: &mut impl Fold,
        reading: &mut Reading,
    ) -> Result<(), InputError> {
        let plan = &self.lessons.summaries;
        let counts = if is_beside_traces {
            plan.further_parts.contains(&id)
        } else {
            !plan.copies.contains(&id)
        };
        let (kind, records, path) = (saved.kind, saved.records, id.0.clone());
        let mut uncounted = Reading::default();
        let of_summary = match records {
            _ if !counts => &mut uncounted,
            // One without records belongs to no kind, so its damage counts whichever is timed.
            0 => reading,
            _ => &mut self.loaded.reading,
        };
        self.loaded.records += if counts { records } else { 0 };
        if counts || !is_beside_traces {
            saved.account_in(of_summary, self.filter)?;
        }
        let summary = saved.load(
            self.filter,
            &self.lessons.namesakes,
            self.summarizers,
            of_summary,
        )?;
        if summary.records() > 0 {
            self.loaded
                .holdings
                .push(Holdings::of(&summary, kind, id, is_beside_traces));
        }
        if !counts {
            // What it could not read may be in no other.
            self.loaded.reading.damage.absorb(uncounted.damage);
            self.loaded.reading.repeats += if is_beside_traces {
                0
            } else {
                summary.records()
            };
            return Ok(());
        }
        self.loaded
            .root_jobs
            .extend(summary.context.root_jobs.iter().cloned());
        fold.absorb_summary(summary)
            .map_err(|lack| InputError::SummaryLacks { path, lack })
    }

    pub fn finish(mut self, reading: &mut Reading) -> Result<Loaded, InputError> {
        reading.absorb(std::mem::take(&mut self.loaded.reading));
        self.loaded.first_error.take().map_or(Ok(self.loaded), Err)
    }
}
