//! One of several sinks that holds the others back. All get the same rows at the same rate, so only the queues tell.
//!
//! It cannot see sinks that are all slow.

use std::collections::BTreeMap;

use super::{Finding, MOST_OF_A_KIND, Subject};
use crate::diagnosis::{Exhibit, Unit};
use crate::kinds::seatunnel::Facts;
use crate::kinds::seatunnel::rates::{Backlog, Lanes, Route};
use crate::language::{Message, message, units};
use crate::model::{Component, TaskId};
use crate::stats::peers::Standing;

/// Of several sinks' backlogs, the smallest. One sink that keeps up shows that the others could.
#[derive(Clone, Copy)]
struct Least(Backlog);

impl std::iter::Sum for Least {
    fn sum<I: Iterator<Item = Self>>(sinks: I) -> Self {
        let least = sinks.min_by(|one, other| one.0.rows.total_cmp(&other.0.rows));
        least.unwrap_or(Self(Backlog::default()))
    }
}

pub fn find(lanes: &Lanes<'_>, facts: &Facts<'_, '_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for pipeline in lanes.pipelines() {
        // The engine makes a lane's sink tasks in the order of the config.
        let mut by_place = BTreeMap::<usize, Vec<&Route<'_>>>::new();
        for lane in (pipeline.iter()).filter(|lane| lane.copies_rows && lanes.runs_to_the_end(lane))
        {
            for (place, route) in lane.routes.iter().enumerate() {
                by_place.entry(place).or_default().push(route);
            }
        }
        let sinks = by_place.iter().map(|(&place, routes)| {
            let backlogs = routes.iter().map(|route| lanes.backlog(route));
            (place, Least(Backlog::mean_of(backlogs)))
        });
        let is_slower = |own: &Least, others: &Least| own.0.is_mostly_full() && others.0.is_empty();
        let Standing { slow, usual, .. } = Standing::of(sinks, |sink| -sink.0.rows, is_slower);
        let plugins = facts.files.config.map(|config| &config.sinks);
        for (place, own) in slow {
            let tasks = Vec::from_iter(by_place[&place].iter().map(|route| route.id.sink));
            let name = match plugins.filter(|plugins| plugins.len() == by_place.len()) {
                Some(plugins) => message!(
                    "sink-in-config",
                    place = place + 1,
                    plugin = &*plugins[place].name
                ),
                None => message!("task-further-sink", index = (place + 1).to_string()),
            };
            findings.push(finding(
                tasks,
                name,
                by_place.len(),
                [own.0.rows, usual.0.rows],
            ));
        }
    }
    findings.truncate(MOST_OF_A_KIND);
    findings
}

fn finding(tasks: Vec<TaskId>, name: Message, sinks: usize, [queued, others]: [f64; 2]) -> Finding {
    let task = name.clone();
    Finding::new(
        Subject::SlowSink { tasks },
        message!("slow-sink", sinks = sinks, sink = name.clone()),
        message!(
            "slow-sink-evidence",
            queued = units::rough_count(queued),
            others = units::rough_count(others)
        ),
        Exhibit::new(message!("measure-rows-waiting"), Unit::Count)
            .with_bar(task, queued)
            .with_bar(message!("bar-quickest-sink"), others),
        message!("advice-slow-sink", sink = name),
    )
    .lying_in(Some(Component::Sink))
}
