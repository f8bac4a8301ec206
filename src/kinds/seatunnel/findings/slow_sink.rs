//! One of several sinks that holds the others back. All get the same rows at the same rate, so only the queues tell.

use std::collections::BTreeMap;

use super::{MOST_OF_A_KIND, RateFinding, Subject};
use crate::kinds::seatunnel::rates::{Backlog, Lanes};
use crate::kinds::seatunnel::{Advice, Evidence};
use crate::language::{Message, message, units};
use crate::model::{Component, TaskId};
use crate::report::{Exhibit, Unit};

/// One sink, over all the lanes that it is in.
struct Sink {
    tasks: Vec<TaskId>,
    backlog: Backlog,
}

pub fn find(lanes: &Lanes<'_>, evidence: &Evidence<'_, '_>) -> Vec<RateFinding> {
    let mut findings = Vec::new();
    for pipeline in lanes.pipelines() {
        // A sink has the same place among the tasks of every lane.
        let mut by_place = BTreeMap::<usize, Vec<(TaskId, Backlog)>>::new();
        for lane in pipeline
            .iter()
            .filter(|lane| lane.copies_rows && lanes.runs_to_the_end(lane))
        {
            for (place, route) in lane.routes.iter().enumerate() {
                by_place
                    .entry(place)
                    .or_default()
                    .push((route.id.sink, lanes.backlog(route)));
            }
        }
        let sinks: Vec<Sink> = by_place.values().map(|tasks| Sink::of(tasks)).collect();
        let idlest = sinks
            .iter()
            .min_by(|one, other| one.backlog.rows.total_cmp(&other.backlog.rows));
        let Some(idlest) = idlest.filter(|sink| sink.backlog.is_empty()) else {
            continue;
        };
        // The engine makes a lane's sink tasks in the order of the config.
        let plugins = evidence.files().config.map(|config| &config.sinks);
        let plugins = plugins.filter(|plugins| plugins.len() == sinks.len());
        for (place, sink) in sinks
            .iter()
            .enumerate()
            .filter(|(_, sink)| sink.backlog.is_mostly_full())
        {
            let name = match plugins {
                Some(plugins) => message!(
                    "sink-in-config",
                    place = place + 1,
                    plugin = plugins[place].name.as_str()
                ),
                None => message!("sink-of-task", task = sink.tasks[0].to_string()),
            };
            findings.push(sink.finding(name, sinks.len(), idlest));
        }
    }
    findings.truncate(MOST_OF_A_KIND);
    findings
}

impl Sink {
    fn of(tasks: &[(TaskId, Backlog)]) -> Self {
        let backlog = Backlog::mean_of(tasks.iter().map(|&(_, backlog)| backlog));
        Self {
            tasks: tasks.iter().map(|&(task, _)| task).collect(),
            backlog,
        }
    }

    fn finding(&self, name: Message, sinks: usize, idlest: &Self) -> RateFinding {
        let task = self.tasks[0].to_string();
        RateFinding {
            subject: Subject::SlowSink {
                tasks: self.tasks.clone(),
            },
            component: Some(Component::Sink),
            contrast: None,
            clause: message!("slow-sink", sinks = sinks, sink = name.clone()),
            evidence: message!(
                "slow-sink-evidence",
                queued = units::rough_count(self.backlog.rows),
                others = units::rough_count(idlest.backlog.rows),
            ),
            exhibit: Exhibit::new(message!("measure-rows-waiting"), Unit::Count)
                .with_bar(
                    message!("tasks-by-id", count = 1, ids = &*task),
                    self.backlog.rows,
                )
                .with_bar(message!("bar-quickest-sink"), idlest.backlog.rows),
            advice: Advice::without_key(message!("advice-slow-sink", sink = name)),
            what_if: None,
        }
    }
}
