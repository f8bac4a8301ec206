//! A table whose turn is slow, in a job that copies one table after another.
//!
//! It cannot see a table of under about three batches. Tables whose rows mix need the agent, and are `costly_table`'s.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::{Finding, MOST_OF_A_KIND, Subject};
use crate::diagnosis::Estimate;
use crate::kinds::seatunnel::rates::{LEAST_LOST_NS, Lanes, Pace, Step};
use crate::language::{Message, message, text, units};
use crate::model::{Component, overlap};
use crate::stats::peers::Standing;

const LEAST_LOST_SHARE: f64 = 0.05;

pub struct SlowTable<'a> {
    pub name: &'a str,
    pace: Pace,
    usual: Pace,
    is_in_sink: bool,
    /// How many lanes shared its rows.
    lanes: usize,
    time_ns: Range<u64>,
}

pub fn find<'a>(lanes: &Lanes<'a>) -> Vec<SlowTable<'a>> {
    let mut found = Vec::new();
    for pipeline in lanes.pipelines() {
        let mut steps = BTreeMap::<&str, Vec<&Step<'a>>>::new();
        for step in pipeline.iter().flat_map(|lane| &lane.slowest_route().steps) {
            if let Some(table) = step.table {
                steps.entry(table).or_default().push(step);
            }
        }
        let paces = steps
            .iter()
            .map(|(&table, steps)| (table, Pace::of(steps.iter().copied())));
        let Standing { slow, usual, .. } = Pace::standing(paces);
        for (name, pace) in slow {
            let waiting_ns: f64 = steps[name].iter().map(|step| step.waiting_ns as f64).sum();
            let has_table = |steps: &[Step<'_>]| steps.iter().any(|step| step.table == Some(name));
            let lanes_of_table = pipeline
                .iter()
                .filter(|lane| has_table(&lane.slowest_route().steps));
            let is_backed_up = lanes_of_table.clone().any(|lane| lanes.is_backed_up(lane));
            let is_in_sink = waiting_ns * 2.0 > pace.ns as f64 || is_backed_up;
            let times_ns = steps[name]
                .iter()
                .flat_map(|step| [step.time_ns.start, step.time_ns.end]);
            let time_ns = times_ns.clone().min().unwrap_or(0)..times_ns.max().unwrap_or(0);
            let table = SlowTable {
                name,
                pace,
                usual,
                is_in_sink,
                lanes: lanes_of_table.count(),
                time_ns,
            };
            let least_lost_ns =
                LEAST_LOST_NS.max((LEAST_LOST_SHARE * lanes.running_ns as f64) as u64);
            if table.lost_ns() >= least_lost_ns {
                found.push(table);
            }
        }
    }
    found.sort_by_key(|table| Reverse(table.lost_ns()));
    found.truncate(MOST_OF_A_KIND);
    found
}

impl SlowTable<'_> {
    fn lost_ns(&self) -> u64 {
        self.pace.lost_ns(self.usual.rows_per_s()) / self.lanes as u64
    }

    /// A batch can hold the rows of two tables, so a table's first and last writes may be timed as its neighbours'.
    pub fn borders_on(&self, time_ns: &Range<u64>) -> bool {
        let batch_ns = self.pace.longest_step_ns();
        let widened_ns = self.time_ns.start.saturating_sub(batch_ns)..self.time_ns.end + batch_ns;
        overlap(&widened_ns, time_ns)
    }

    pub fn finding(&self, lanes: &Lanes<'_>) -> Finding {
        let contrast = self.pace.against(&self.usual);
        let table = text::name(self.name);
        // The other lanes still need their time.
        let other_lanes = lanes.lanes.iter().filter(|lane| {
            lane.slowest_route()
                .steps
                .iter()
                .all(|step| step.table != Some(self.name))
        });
        let least_ns = other_lanes.map(|lane| lane.running_ns()).max().unwrap_or(0);
        let saved_ns = self
            .lost_ns()
            .min(lanes.running_ns.saturating_sub(least_ns));
        Finding::new(
            Subject::SlowTable {
                table: self.name.to_owned(),
            },
            message!(
                "slow-table",
                table = &*table,
                ratio = units::significant(contrast.ratio(), 2)
            ),
            message!(
                "slow-table-evidence",
                slow = units::rough_count(contrast.slow_rows_per_s),
                usual = units::rough_count(contrast.usual_rows_per_s),
                lost = units::rough_duration(self.lost_ns()),
            ),
            contrast.exhibit(Message::verbatim(&*table), message!("bar-other-tables")),
            match self.is_in_sink {
                true => message!("advice-slow-table-in-sink", table = &*table),
                false => message!("advice-slow-table-in-source", table = &*table),
            },
        )
        .lying_in(self.is_in_sink.then_some(Component::Sink))
        .comparing(contrast)
        .saving(
            message!("if-table-as-fast", table = table),
            saved_ns,
            Estimate::About,
        )
    }
}
