//! All that is known of one job: its records, its own files, and who stamped its rows.

use std::ops::Deref;

use super::agent::step_ended_by;
use super::{Dossier, JobFiles};
use crate::analysis::Evidence;
use crate::model::{Clock, KeptRecord, StampKind};

pub struct Facts<'a, 'b> {
    records: &'b Evidence<'a, 'b>,
    pub files: JobFiles<'a>,
    pub stamper: Stamper,
}

/// It decides the size of the queues, and what the stamps see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stamper {
    /// Its clock has milliseconds. Most sinks only hand a row on to a queue of their own, where it has no stamps.
    Engine,
    /// In the same engine, it also stamps the read, the limiter and the real write.
    Agent,
    /// Any other program, through our writer. Its queues are of any size, and its stamps time real work.
    Writer,
}

impl Stamper {
    pub fn is_in_engine(self) -> bool {
        self != Self::Writer
    }
}

impl<'a, 'b> Facts<'a, 'b> {
    pub fn of(records: &'b Evidence<'a, 'b>, dossier: &'a Dossier) -> Self {
        // Our writer's users may stamp a limiter too, but their tasks do not have the engine's ids.
        let is_the_agents = |record: &&KeptRecord| {
            record.task.parts().is_some()
                && step_ended_by(StampKind::FLOW_CONTROL_AUDIT_END, record).is_some()
        };
        let stamper = match records.summary.clock {
            _ if records.sample.first().is_some_and(is_the_agents) => Stamper::Agent,
            Clock::Millisecond => Stamper::Engine,
            _ => Stamper::Writer,
        };
        Self {
            records,
            files: dossier.files_of(records.id),
            stamper,
        }
    }
}

impl<'a, 'b> Deref for Facts<'a, 'b> {
    type Target = Evidence<'a, 'b>;

    fn deref(&self) -> &Self::Target {
        self.records
    }
}
