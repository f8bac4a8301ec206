//! The one rule for what a gate did not get to see: a run passes only if that could not change the result.
//!
//! Each check that passes says how many unseen records it could take at their worst, which is its [`Spare`]. A hole of
//! no known size is too much for any check.

use std::path::PathBuf;

use super::{Check, Doubt, Judgement, Side, Stat, Subject};
use crate::analysis::Analysis;
use crate::diagnosis::State;
use crate::ingest::Reading;
use crate::model::Clock;

/// How many unseen records of each side a check could take, and still pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spare {
    pub this_run: u64,
    pub baseline: u64,
}

impl Spare {
    pub const ANY: Self = Self::of_this_run(u64::MAX);

    pub const fn of_this_run(records: u64) -> Self {
        Self {
            this_run: records,
            baseline: u64::MAX,
        }
    }

    /// For a statistic that `within` of `count` records keep under a bound. One record can take a mean anywhere.
    pub fn under_a_bound(stat: Stat, within: u64, count: u64) -> u64 {
        match stat {
            Stat::Min => u64::MAX,
            Stat::Mean | Stat::Max => 0,
            Stat::PerMille(per_mille) => (within * 1_000 / per_mille).saturating_sub(count),
        }
    }

    /// For a statistic that stays over a bound, with `under` of `count` records under it. Times are not negative, so
    /// a mean falls only by the share of the unseen records.
    pub fn over_a_bound(stat: Stat, under: u64, count: u64) -> u64 {
        match stat {
            Stat::PerMille(per_mille) => {
                (count * per_mille).saturating_sub(under * 1_000) / (1_000 - per_mille)
            }
            _ => Self::of_a_total(count),
        }
    }

    /// For a figure that each record moves by no more than its share, such as the rows a second.
    pub fn of_a_total(count: u64) -> u64 {
        count.div_ceil(100)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Hole {
    Damaged {
        side: Side,
        values: u64,
        /// That they may have held, or been part of.
        records: u64,
    },
    /// Nothing says how many records they held.
    UnreadFiles {
        side: Side,
        files: u64,
    },
    EmptyDirectory {
        path: PathBuf,
    },
    /// Far more records than before never reached their end.
    Unfinished {
        count: u64,
    },
    GoneTable {
        name: String,
    },
    /// As many lanes as before wrote to fewer sink tasks.
    GoneSinks {
        now: usize,
        before: usize,
    },
    CutShort {
        /// Of the smallest earlier run.
        share: f64,
    },
    /// The baseline holds this run's records, and they cannot be taken out.
    OwnRecords {
        file: String,
    },
    NoHistory,
    /// The job's log shows that its records are of less than the whole job.
    Halted {
        job: String,
        state: State,
    },
}

impl Hole {
    /// Of the run that is being checked.
    pub fn in_run(reading: &Reading, analysis: &Analysis<'_>) -> Vec<Self> {
        let halted = analysis.jobs.iter().filter_map(|job| {
            Some(Self::Halted {
                state: job
                    .diagnosis
                    .state
                    .filter(|state| state.is_failure() || state.stands_still())?,
                job: job.name.clone(),
            })
        });
        halted
            .chain(Self::in_reading(reading, Side::ThisRun))
            .collect()
    }

    pub fn in_reading(reading: &Reading, side: Side) -> Vec<Self> {
        let files = reading.damage.files() + reading.vanished;
        let values = reading.damage.count() - reading.damage.files();
        let records = values.saturating_mul(reading.records_in_a_value.max(1));
        let mut holes = Vec::new();
        holes.extend((files > 0).then_some(Self::UnreadFiles { side, files }));
        holes.extend((values > 0).then_some(Self::Damaged {
            side,
            values,
            records,
        }));
        holes.extend(
            reading
                .empty_directories
                .iter()
                .cloned()
                .map(|path| Self::EmptyDirectory { path }),
        );
        holes
    }

    pub fn could_change(&self, checks: &[Check]) -> bool {
        // It may only be idle, which matters to its rate alone.
        if matches!(
            self,
            Self::Halted {
                state: State::Quiet,
                ..
            }
        ) {
            return checks.iter().any(Check::is_of_rate);
        }
        let Self::Damaged { side, records, .. } = self else {
            return true;
        };
        checks.iter().any(|check| match side {
            Side::ThisRun => *records > check.spare.this_run,
            Side::Baseline => *records > check.spare.baseline,
        })
    }

    /// It leaves no doubt that the run went wrong.
    pub fn fails(&self) -> bool {
        matches!(self, Self::Halted { state, .. } if state.is_failure())
    }

    pub fn is_among(&self, checks: &[Check]) -> bool {
        checks
            .iter()
            .any(|check| matches!(&check.subject, Subject::Hole(known) if known == self))
    }

    pub fn into_check(self, records: u64, clock: Clock) -> Check {
        Check {
            judgement: if self.fails() {
                Judgement::Fail
            } else {
                Judgement::Inconclusive(Doubt::Hole)
            },
            subject: Subject::Hole(self),
            blame: None,
            spare: Spare::ANY,
            records,
            clock,
        }
    }
}
