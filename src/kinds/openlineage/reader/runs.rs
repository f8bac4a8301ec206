//! Events to runs, each with its parent and its root.

use std::ops::Range;

use rayon::prelude::*;

use super::ending::end_of_run;
use super::event::{Event, Transition};
use crate::formats::Placed;
use crate::model::{DAY_NS, Map, Name, TraceId};

const LONGEST_DAYS: u64 = 30;
/// What `Run::root` holds while the roots are being found.
const UNVISITED: usize = usize::MAX;
const ON_THE_PATH: usize = usize::MAX - 1;

pub type PlacedEvent = Placed<Event>;

pub struct Run<'a> {
    /// In order of time. There is at least one.
    pub events: &'a [&'a PlacedEvent],
    pub job: &'a Name,
    pub id: TraceId,
    /// Positions among the runs.
    pub parent: Option<usize>,
    pub root: usize,
}

/// Why a run cannot be timed.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Untimed {
    #[error("no start or end")]
    Neither,
    #[error("no start")]
    NoStart,
    #[error("no end")]
    NoEnd,
    #[error("its end is before its start")]
    EndsFirst,
    #[error("longer than {LONGEST_DAYS} days")]
    TooLong,
}

/// By id. The events come sorted by run and then by time.
pub fn of<'a>(events: &'a [&'a PlacedEvent]) -> Vec<Run<'a>> {
    let mut runs: Vec<Run<'_>> = events
        .par_chunk_by(|one, other| one.fragment.run == other.fragment.run)
        .filter_map(Run::new)
        .collect();
    find_parents(&mut runs);
    find_roots(&mut runs);
    runs
}

fn find_parents(runs: &mut [Run<'_>]) {
    let positions: Map<u128, usize> = runs
        .iter()
        .enumerate()
        .map(|(index, run)| (run.id.0, index))
        .collect();
    runs.par_iter_mut().for_each(|run| {
        let parent = run.events.iter().find_map(|event| event.fragment.parent);
        run.parent = parent.and_then(|id| positions.get(&id.0).copied());
    });
}

fn find_roots(runs: &mut [Run<'_>]) {
    for start in 0..runs.len() {
        let mut path = Vec::new();
        let mut at = start;
        while runs[at].root == UNVISITED {
            runs[at].root = ON_THE_PATH;
            path.push(at);
            at = runs[at].parent.unwrap_or(at);
        }
        // The path has met itself, at a run with no parent or in a cycle, where the earliest run counts as the root.
        if let Some(cycle) = path.iter().position(|&run| run == at) {
            at = path[cycle..]
                .iter()
                .copied()
                .min_by_key(|&run| (runs[run].events[0].fragment.time_ns, run))
                .unwrap_or(at);
            runs[at].root = at;
            runs[at].parent = None;
        }
        let root = runs[at].root;
        for run in path {
            runs[run].root = root;
        }
    }
}

fn start_or_first<'a>(events: &[&'a PlacedEvent]) -> &'a PlacedEvent {
    events
        .iter()
        .find(|event| event.fragment.transition == Transition::Start)
        .unwrap_or(&events[0])
}

impl<'a> Run<'a> {
    fn new(events: &'a [&'a PlacedEvent]) -> Option<Self> {
        let first = &start_or_first(events).fragment;
        Some(Self {
            events,
            job: first.facts.job.as_ref()?,
            id: first.run?,
            parent: None,
            root: UNVISITED,
        })
    }

    fn earliest(&self, is_wanted: impl Fn(Transition) -> bool) -> Option<&'a Event> {
        let mut events = self.events.iter().map(|event| &event.fragment);
        events.find(|event| is_wanted(event.transition))
    }

    pub fn first_event(&self) -> &'a PlacedEvent {
        start_or_first(self.events)
    }

    pub fn times_ns(&self) -> Result<Range<u64>, Untimed> {
        let start = self.earliest(|transition| transition == Transition::Start);
        let times_ns = match (start, end_of_run(self.events)) {
            (Some(start), Some(end)) => start.time_ns..end.time_ns,
            (Some(_), None) => return Err(Untimed::NoEnd),
            (None, Some(_)) => return Err(Untimed::NoStart),
            (None, None) => return Err(Untimed::Neither),
        };
        if times_ns.end < times_ns.start {
            Err(Untimed::EndsFirst)
        } else if times_ns.end - times_ns.start > LONGEST_DAYS * DAY_NS {
            Err(Untimed::TooLong)
        } else {
            Ok(times_ns)
        }
    }

    /// Its time and message. Some producers send a `COMPLETE` as well as the `FAIL`.
    pub fn failure(&self) -> Option<(u64, &'a str)> {
        let end = self.earliest(Transition::is_failure)?;
        let message = end.error.as_deref().or_else(|| {
            let mut latest_first = self.events.iter().rev();
            latest_first.find_map(|event| event.fragment.error.as_deref())
        });
        let is_aborted = end.transition == Transition::Abort;
        let unsaid = if is_aborted { "aborted" } else { "" };
        Some((end.time_ns, message.unwrap_or(unsaid)))
    }
}
