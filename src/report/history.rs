//! Many runs in order, and where they changed.

use std::ops::Range;

use super::Culprit;
use super::change::wording;
use super::checks::figures::value_of;
use super::checks::names::measure_name;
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
}

pub struct PastRun {
    pub file: String,
    pub label: Option<String>,
    /// Its label, or else its file's name.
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
    /// Of at least one run.
    pub fn of(history: &compare::History<'_>) -> Self {
        let clock = history
            .runs
            .iter()
            .map(|run| run.clock)
            .max()
            .unwrap_or_default();
        let runs = history.runs.iter().enumerate();
        let runs =
            Vec::from_iter(runs.map(|(position, run)| PastRun::of(run, history.is_odd(position))));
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
                    run = text::name(&runs[point.run].name),
                    what = what
                )
            })
        });
        let is_latest_change_worse =
            bad_ending.is_some() || latest.is_some_and(|shift| shift.is_worse);
        let trends = history.trends.iter().map(|trend| Trend {
            measure: trend.measure,
            name: measure_name(trend.measure),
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
            trends: trends.collect(),
            runs,
            steps,
            drifts,
        }
    }

    /// One for each trend.
    pub fn values_of(&self, run: usize) -> impl Iterator<Item = Message> {
        self.trends.iter().map(move |trend| {
            match trend.points.iter().find(|point| point.run == run) {
                Some(point) => value_of(trend.measure, point.value, self.clock),
                None => Message::verbatim("–"),
            }
        })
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

fn remarks(runs: &[PastRun]) -> Vec<Message> {
    let mut remarks = Vec::new();
    let odd_at_the_end = runs.iter().rev().take_while(|run| run.is_odd).count();
    if odd_at_the_end > 0 {
        let run = text::name(&runs[runs.len() - odd_at_the_end].name);
        remarks.push(message!("history-not-lasting-yet", run = run));
    }
    let odd = runs[..runs.len() - odd_at_the_end]
        .iter()
        .filter(|run| run.is_odd);
    let odd = Vec::from_iter(odd.map(|run| Message::verbatim(text::name(&run.name))));
    if !odd.is_empty() {
        remarks.push(message!("history-odd-runs", runs = Message::first_few(odd)));
    }
    remarks
}

impl PastRun {
    fn of(run: &Snapshot, is_odd: bool) -> Self {
        let file_name = run
            .file
            .rsplit(std::path::is_separator)
            .next()
            .unwrap_or_default();
        Self {
            name: run.label.clone().unwrap_or_else(|| file_name.to_owned()),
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
        let first = text::name(&runs[moved.runs.start].name);
        let last = text::name(&runs[moved.runs.end - 1].name);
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
