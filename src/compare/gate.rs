//! The fold that `check` reads into: it hands each record to the tallies of the rules that cover it.

use std::collections::BTreeMap;

use super::tally::Tally;
use super::{Every, Rule};
use crate::kinds;
use crate::kinds::new_summary;
use crate::model::{Context, Merge, Namesakes, Record};
use crate::summary::{Fold, Lack, Summary};

/// A summary, and beside it each rule's tallies.
pub struct Gate<'a> {
    pub summary: Summary,
    pub(super) tallies: Vec<RuleTallies<'a>>,
}

pub(super) struct RuleTallies<'a> {
    pub rule: &'a Rule,
    pub groups: BTreeMap<GroupKey, Tally>,
}

/// The records that a rule is judged on together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GroupKey {
    All,
    Job(String),
    Table(String),
    Window { start_ns: u64, end_ns: u64 },
}

/// All that decides which group a record is in.
#[derive(Clone, Copy)]
struct Place<'a> {
    job_id: &'a str,
    job_name: &'a str,
    table: &'a str,
    start_ns: u64,
}

impl Place<'_> {
    fn group_for(self, every: Option<Every>) -> GroupKey {
        match every {
            None => GroupKey::All,
            Some(Every::Job) => {
                GroupKey::Job(Namesakes::label(self.job_id, self.job_name).to_owned())
            }
            Some(Every::Table) => GroupKey::Table(self.table.to_owned()),
            Some(Every::Window { width_ns }) => {
                let start_ns = self.start_ns - self.start_ns % width_ns;
                let end_ns = start_ns.saturating_add(width_ns);
                GroupKey::Window { start_ns, end_ns }
            }
        }
    }
}

impl<'a> Gate<'a> {
    pub fn new(rules: &'a [Rule]) -> Self {
        let tallies = rules.iter().map(|rule| RuleTallies {
            rule,
            groups: BTreeMap::new(),
        });
        Self {
            summary: new_summary(),
            tallies: tallies.collect(),
        }
    }

    /// Call it once, when all the input is read.
    pub fn add_loose_ends(&mut self) {
        let context = &self.summary.context;
        for end in kinds::producer(context.kind).loose_ends(context) {
            let place = Place {
                job_id: &end.job,
                job_name: &end.job_name,
                table: &end.group,
                start_ns: end.start_ns,
            };
            for tallies in &mut self.tallies {
                let limit = tallies.rule.limit;
                if let Some(tally) = tallies.tally_at(place) {
                    tally.loose.add(limit, &end);
                }
            }
        }
    }
}

impl RuleTallies<'_> {
    /// `None` where the rule does not apply.
    #[inline]
    fn tally_at(&mut self, place: Place<'_>) -> Option<&mut Tally> {
        let rule = self.rule;
        if !rule.covers_job(place.job_id, place.job_name) || !rule.covers_table(place.table) {
            return None;
        }
        Some(self.groups.entry(place.group_for(rule.every)).or_default())
    }

    fn add_summary(&mut self, summary: &Summary) -> Result<(), Lack> {
        let rule = self.rule;
        let is_by_table = rule.table.is_some() || rule.every == Some(Every::Table);
        if matches!(rule.every, Some(Every::Window { .. })) {
            return Err(Lack::WindowsOfARule);
        }
        if is_by_table && rule.limit.stage().is_some() {
            return Err(Lack::StagesOfATable);
        }
        for (job_id, job) in summary.jobs() {
            let whole_job = Place {
                job_id,
                job_name: summary.context.name_of(job_id).unwrap_or(job_id),
                table: "",
                start_ns: 0,
            };
            if !is_by_table {
                if let Some(tally) = self.tally_at(whole_job) {
                    tally.add_job(rule.limit, job);
                }
                continue;
            }
            if job.by_group.is_capped() {
                return Err(Lack::EveryTable);
            }
            for (table, figures) in job.by_group.sorted() {
                if let Some(tally) = self.tally_at(Place { table, ..whole_job }) {
                    tally.add_table(rule.limit, figures, job.clock);
                }
            }
        }
        Ok(())
    }
}

impl Fold for Gate<'_> {
    fn add(&mut self, record: &Record<'_>) {
        self.summary.add(record);
        for tallies in &mut self.tallies {
            let limit = tallies.rule.limit;
            let place = Place {
                job_id: record.job,
                job_name: record.job_name(),
                table: record.group,
                start_ns: record.timeline.start_ns(),
            };
            if let Some(tally) = tallies.tally_at(place) {
                tally.add(limit, record);
            }
        }
    }

    fn absorb(&mut self, other: Self) {
        self.summary.absorb(other.summary);
        for (own, theirs) in self.tallies.iter_mut().zip(other.tallies) {
            for (key, tally) in theirs.groups {
                own.groups.entry(key).or_default().merge(&tally);
            }
        }
    }

    fn absorb_summary(&mut self, summary: Summary) -> Result<(), Lack> {
        for tallies in &mut self.tallies {
            tallies.add_summary(&summary)?;
        }
        self.summary.absorb(summary);
        Ok(())
    }

    fn absorb_context(&mut self, context: Context) {
        self.summary.absorb_context(context);
    }

    fn is_large(&self) -> bool {
        self.summary.is_large()
    }
}
