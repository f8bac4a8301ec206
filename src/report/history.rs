//! Many runs in order, and where they changed.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Culprit;
use super::change::wording;
use super::checks::figures::value_of;
use super::checks::names::plain_name;
use super::run_names::run_names;
use crate::compare::{self, Measure, Move, Snapshot};
use crate::language::{Message, message, text};
use crate::model::Clock;

pub struct History {
    pub kind: &'static str,
    pub clock: Clock,
    pub headline: Message,
    pub is_latest_change_worse: bool,
    /// The earliest first, as are the steps and the drifts.
    pub runs: Vec<PastRun>,
    pub trends: Vec<Trend>,
    pub steps: Vec<Shift>,
    pub drifts: Vec<Shift>,
    pub remarks: Vec<Message>,
    pub left_out: Vec<Message>,
}

pub struct PastRun {
    pub file: String,
    pub label: Option<String>,
    /// Safe to show, and unlike the other runs'.
    pub name: String,
    pub start_ns: u64,
    pub records: u64,
    /// It is unlike the runs around it.
    pub is_odd: bool,
}

pub struct Trend {
    pub measure: Measure,
    pub name: Message,
    /// For each run that has the measure.
    pub points: Vec<compare::Point>,
}

/// A step or a drift.
pub struct Shift {
    pub measure: Measure,
    /// A step has the first run after it, alone.
    pub runs: Range<usize>,
    pub before: f64,
    pub after: f64,
    pub is_worse: bool,
    pub culprit: Culprit,
    pub headline: Message,
    pub evidence: Vec<Message>,
}

impl History {
    /// Of at least one run. `left_out` are the files that could not be used, each with the reason.
    pub fn of(history: &compare::History<'_>, left_out: &[(String, String)]) -> Self {
        let clock = history
            .runs
            .iter()
            .map(|run| run.clock)
            .max()
            .unwrap_or_default();
        let names = run_names(&Vec::from_iter(history.runs));
        let runs = history.runs.iter().zip(names).enumerate();
        let runs = Vec::from_iter(
            runs.map(|(position, (run, name))| PastRun::of(run, name, history.is_odd(position))),
        );
        let shifts = |moves: &[Move]| {
            Vec::from_iter(
                moves
                    .iter()
                    .map(|moved| Shift::of(moved, history, &runs, clock)),
            )
        };
        let steps = shifts(&history.steps);
        let drifts = shifts(&history.drifts);
        // Of the measures that moved together, one that got worse speaks; and reversed, the most telling of those.
        let latest = steps
            .iter()
            .chain(&drifts)
            .rev()
            .max_by_key(|shift| (shift.runs.end, shift.is_worse));
        // Runs that are too few to be a step are still the news, if they are worse.
        let bad_ending = history.trends.iter().find_map(|trend| {
            let point = trend
                .points
                .last()
                .filter(|point| point.run + 1 == runs.len() && runs[point.run].is_odd)?;
            let is_worse = point.is_spike
                && (point.value - point.fitted) * trend.measure.sign_of_worse() > 0.0;
            let what = wording::measure_changed(trend.measure, point.fitted, point.value, clock);
            is_worse.then(|| {
                message!(
                    "history-latest-worse",
                    run = runs[point.run].name.clone(),
                    what = what
                )
            })
        });
        let is_latest_change_worse =
            bad_ending.is_some() || latest.is_some_and(|shift| shift.is_worse);
        let trends = history.trends.iter().map(|trend| Trend {
            measure: trend.measure,
            name: plain_name(trend.measure),
            points: trend.points.clone(),
        });
        Self {
            kind: history.runs[0].kind.name(),
            clock,
            headline: match bad_ending.or(latest.map(|shift| shift.headline.clone())) {
                Some(headline) => headline,
                None if runs.len() < compare::FEWEST_RUNS_FOR_A_STEP => {
                    message!(
                        "history-too-short",
                        runs = runs.len(),
                        needed = compare::FEWEST_RUNS_FOR_A_STEP
                    )
                }
                None => message!("history-no-change", runs = runs.len()),
            },
            is_latest_change_worse,
            remarks: remarks(&runs),
            left_out: on_files_left_out(left_out),
            trends: trends.collect(),
            runs,
            steps,
            drifts,
        }
    }

    /// One for each trend.
    pub fn values_of(&self, run: usize) -> impl Iterator<Item = Message> {
        self.trends.iter().map(move |trend| {
            match trend.points.binary_search_by_key(&run, |point| point.run) {
                Ok(index) => value_of(trend.measure, trend.points[index].value, self.clock),
                Err(_) => Message::verbatim("–"),
            }
        })
    }

    /// The positions of the latest runs and of those at which a step begins, the earliest first.
    pub fn listed_runs(&self, latest: usize) -> BTreeSet<usize> {
        let steps = self
            .steps
            .iter()
            .rev()
            .take(latest)
            .map(|step| step.runs.start);
        steps
            .chain(self.runs.len().saturating_sub(latest)..self.runs.len())
            .collect()
    }

    /// A word on a run that stands out.
    pub fn mark_of(&self, run: usize) -> Option<Message> {
        let steps = self.steps.iter().filter(|step| step.runs.start == run);
        match steps.max_by_key(|step| step.is_worse) {
            Some(step) if step.is_worse => Some(message!("history-mark-worse")),
            Some(_) => Some(message!("history-mark-better")),
            None => self.runs[run].is_odd.then(|| message!("history-mark-odd")),
        }
    }

    /// One shift in each direction for each run at which any began: the latest first, and the worse before the better.
    pub fn leading_shifts(&self) -> Vec<&Shift> {
        let mut shifts = Vec::from_iter(self.steps.iter().chain(&self.drifts));
        shifts.sort_by_key(|shift| std::cmp::Reverse((shift.runs.end, shift.is_worse)));
        shifts.dedup_by_key(|shift| (shift.runs.end, shift.is_worse, shift.runs.len() == 1));
        shifts
    }
}

fn on_files_left_out(left_out: &[(String, String)]) -> Vec<Message> {
    const NAMED: usize = 5;
    let named = left_out.iter().take(NAMED).map(|(file, reason)| {
        message!(
            "history-left-out",
            file = text::path(file),
            reason = text::path(reason)
        )
    });
    let more = left_out.len().checked_sub(NAMED + 1);
    named
        .chain(more.map(|more| message!("history-more-left-out", count = more + 1)))
        .collect()
}

fn remarks(runs: &[PastRun]) -> Vec<Message> {
    let mut remarks = Vec::new();
    let odd_at_the_end = runs.iter().rev().take_while(|run| run.is_odd).count();
    if odd_at_the_end > 0 {
        let run = runs[runs.len() - odd_at_the_end].name.clone();
        remarks.push(message!("history-not-lasting-yet", run = run));
    }
    let odd = runs[..runs.len() - odd_at_the_end]
        .iter()
        .filter(|run| run.is_odd);
    let odd = Vec::from_iter(odd.map(|run| Message::verbatim(run.name.clone())));
    if !odd.is_empty() {
        remarks.push(message!("history-odd-runs", runs = Message::first_few(odd)));
    }
    remarks
}

impl PastRun {
    fn of(run: &Snapshot, name: String, is_odd: bool) -> Self {
        Self {
            name,
            file: run.file.clone(),
            label: run.label.clone(),
            start_ns: run.first_start_ns,
            records: run.counts.records,
            is_odd,
        }
    }
}

impl Shift {
    fn of(moved: &Move, history: &compare::History<'_>, runs: &[PastRun], clock: Clock) -> Self {
        let is_worse = moved.is_worse();
        let cause = history.cause_of(moved);
        let mut what = wording::measure_changed(moved.measure, moved.before, moved.after, clock);
        let mut evidence = Vec::new();
        if let Some(cause) = &cause {
            what = message!("change-because-of", what = what, who = wording::who(cause));
            evidence.extend(wording::own_time(cause, is_worse, clock));
            evidence.extend(wording::manner(cause, is_worse));
        }
        let first = runs[moved.runs.start].name.clone();
        let last = runs[moved.runs.end - 1].name.clone();
        let headline = match (moved.runs.len(), is_worse) {
            (1, true) => message!("history-step-worse", run = first, what = what),
            (1, false) => message!("history-step-better", run = first, what = what),
            (_, true) => message!(
                "history-drift-worse",
                first = first,
                last = last,
                what = what
            ),
            (_, false) => message!(
                "history-drift-better",
                first = first,
                last = last,
                what = what
            ),
        };
        Self {
            measure: moved.measure,
            runs: moved.runs.clone(),
            before: moved.before,
            after: moved.after,
            is_worse,
            culprit: Culprit::of(cause.as_ref()),
            headline,
            evidence,
        }
    }

    pub fn text(&self) -> Message {
        Message::paragraph(
            [self.headline.clone()]
                .into_iter()
                .chain(self.evidence.clone()),
        )
    }
}
