//! This run against earlier ones: before and after.

use super::change::wording;
use super::checks::figures::{difference, signed, value_of};
use super::checks::names::plain_name;
use super::run_names::run_names;
use super::{Checks, Limit, WhatChanged};
use crate::analysis::Owner;
use crate::compare::{self, Cause, Change, Durations, Judgement, Manner, Measure, Snapshot, Times};
use crate::language::{Message, message, units};
use crate::model::{Clock, KeptRecord, StageId};

const MOST_STAGES: usize = 8;

pub struct Comparison {
    pub change: WhatChanged,
    /// What the run is compared with, by name.
    pub baseline: Option<Message>,
    /// What the rows of `stages` measure.
    pub heading: Message,
    pub checks: Checks,
    pub clock: Clock,
    pub measures: Vec<ComparedMeasure>,
    /// The one that grew most first; after an improvement, the one that shrank most.
    pub stages: Vec<ComparedStage>,
    pub unlisted_stages: usize,
    /// End to end, and then of the stage in which the change shows.
    pub distributions: Vec<ComparedDurations>,
    /// Typical for that stage, where there is one. A slim summary keeps no records.
    pub typical_before: Option<KeptRecord>,
    pub typical_now: Option<KeptRecord>,
}

pub struct ComparedMeasure {
    pub name: Message,
    pub before: Message,
    pub now: Message,
    pub change: String,
    pub outcome: Message,
    pub is_worse: bool,
    pub interval: Message,
}

/// A stage's mean in the records that pass it, or a part's time for a row. `None` on a side that lacks it.
pub struct ComparedStage {
    pub name: Message,
    pub stage: Option<StageId>,
    pub before_ns: Option<f64>,
    pub now_ns: Option<f64>,
    /// Before and now.
    pub times: [String; 2],
    pub change: Message,
    pub is_culprit: bool,
}

pub struct ComparedDurations {
    /// `None` is end to end.
    pub stage: Option<StageId>,
    pub before: Durations,
    pub now: Durations,
}

impl Comparison {
    pub fn of(comparison: &compare::Comparison<'_>) -> Self {
        let change = WhatChanged::of(comparison);
        let now = &comparison.run;
        let clock = now.clock;
        let mut shown = Self {
            checks: Checks::of(comparison.checks.clone()),
            clock,
            measures: comparison
                .changes()
                .map(|change| ComparedMeasure::of(change, clock))
                .collect(),
            baseline: comparison
                .before
                .as_ref()
                .map(|before| name_of(&before.runs)),
            heading: message!("comparison-changes"),
            stages: Vec::new(),
            unlisted_stages: 0,
            distributions: Vec::new(),
            typical_before: None,
            typical_now: None,
            change,
        };
        if let Some(before) = &comparison.before {
            match comparison.cause.as_ref() {
                Some(cause) if !cause.parts.is_empty() => shown.add_parts(cause),
                cause => {
                    shown.add_stages(now, &before.whole);
                    cause.into_iter().for_each(|cause| shown.lead_with(cause));
                }
            }
            shown.add_distributions(now, &before.whole);
        }
        shown
    }

    /// Before and now.
    fn in_order(&self, times: Times) -> [Option<f64>; 2] {
        match self.change.direction {
            compare::Direction::Better => [Some(times.slow), Some(times.fast)],
            _ => [Some(times.fast), Some(times.slow)],
        }
    }

    /// No stage's mean need show a change in the rate: a smaller batch is written sooner, and a queue stays as full.
    fn add_parts(&mut self, cause: &Cause) {
        let parts = cause
            .parts
            .iter()
            .filter(|(_, times)| times.slow + times.fast > 0.0);
        let rows = parts.map(|&(part, times)| {
            let is_culprit = cause.owner == Owner::Component(part);
            let name = if is_culprit {
                wording::who(cause)
            } else {
                Limit::of_component(part).noun()
            };
            ComparedStage::of(name, None, self.in_order(times), is_culprit, self.clock)
        });
        self.stages = rows.collect();
        self.stages.sort_by_key(|row| !row.is_culprit);
        self.heading = message!("comparison-parts");
    }

    /// Where the sentence names something else than the stage in which the time shows, that gets the first row.
    fn lead_with(&mut self, cause: &Cause) {
        let times = cause
            .times_ns
            .filter(|times| times.slow > times.fast)
            .map(|times| self.in_order(times));
        let culprit = self.stages.iter_mut().find(|row| row.is_culprit);
        let Some(times_ns) = times else {
            if let Some(row) = culprit.filter(|_| cause.manner == Manner::WaitedFor) {
                row.name = message!(
                    "comparison-waits-for",
                    stage = row.name.clone(),
                    who = wording::who(cause)
                );
            }
            return;
        };
        if culprit
            .as_ref()
            .is_some_and(|row| row.times == ComparedStage::shown(times_ns, self.clock))
        {
            return;
        }
        culprit.into_iter().for_each(|row| row.is_culprit = false);
        self.stages.insert(
            0,
            ComparedStage::of(wording::who(cause), None, times_ns, true, self.clock),
        );
    }

    fn add_stages(&mut self, now: &Snapshot, before: &Snapshot) {
        let culprit = self.change.culprit.stage.as_ref();
        let on_both_sides = now
            .stages
            .keys()
            .filter(|&name| before.stages.contains_key(name));
        let names = on_both_sides
            .chain(&self.change.new_stages)
            .chain(&self.change.gone_stages);
        let mut stages = Vec::from_iter(names.map(|name| {
            let mean_ns = |side: &Snapshot| side.stages.get(name).map(|stage| stage.mean_ns());
            let stage = StageId::parse(name);
            ComparedStage::of(
                Message::stage(stage),
                Some(stage),
                [before, now].map(mean_ns),
                Some(name) == culprit,
                self.clock,
            )
        }));
        let sign = if self.change.direction == compare::Direction::Better {
            -1.0
        } else {
            1.0
        };
        stages.sort_by(|one, other| (sign * other.rise_ns()).total_cmp(&(sign * one.rise_ns())));
        let all = stages.len();
        let listed = stages
            .into_iter()
            .enumerate()
            .filter(|(rank, stage)| *rank < MOST_STAGES || stage.is_culprit);
        self.stages = listed.map(|(_, stage)| stage).collect();
        self.unlisted_stages = all - self.stages.len();
    }

    fn add_distributions(&mut self, now: &Snapshot, before: &Snapshot) {
        self.distributions.push(ComparedDurations {
            stage: None,
            before: before.latency.clone(),
            now: now.latency.clone(),
        });
        let name = self.change.culprit.stage.as_deref().unwrap_or_default();
        if let Some((stage_before, stage_now)) = before.stages.get(name).zip(now.stages.get(name)) {
            self.distributions.push(ComparedDurations {
                stage: Some(StageId::parse(name)),
                before: stage_before.durations.clone(),
                now: stage_now.durations.clone(),
            });
        }
        let typical = |side: &Snapshot| {
            side.stages
                .get(name)
                .and_then(|stage| stage.typical.clone())
                .or_else(|| side.typical.clone())
        };
        self.typical_before = typical(before);
        self.typical_now = typical(now);
    }
}

/// `runs` are at least one, the earliest first.
fn name_of(runs: &[&Snapshot]) -> Message {
    let names = run_names(runs);
    match &names[..] {
        [name] => message!(
            "comparison-with-one",
            run = name.as_str(),
            time = units::time(runs[0].first_start_ns)
        ),
        _ => message!(
            "comparison-with-several",
            runs = runs.len(),
            first = names[0].as_str(),
            last = names[runs.len() - 1].as_str()
        ),
    }
}

impl ComparedStage {
    fn of(
        name: Message,
        stage: Option<StageId>,
        times_ns: [Option<f64>; 2],
        is_culprit: bool,
        clock: Clock,
    ) -> Self {
        let [before_ns, now_ns] = times_ns;
        let change = match (before_ns, now_ns) {
            (Some(before_ns), Some(now_ns)) => {
                Message::verbatim(difference(Measure::MEDIAN, now_ns - before_ns, before_ns))
            }
            (None, _) => message!("comparison-new"),
            (_, None) => message!("comparison-gone"),
        };
        Self {
            name,
            stage,
            times: Self::shown(times_ns, clock),
            before_ns,
            now_ns,
            change,
            is_culprit,
        }
    }

    fn shown(times_ns: [Option<f64>; 2], clock: Clock) -> [String; 2] {
        match times_ns {
            [Some(before_ns), Some(now_ns)] => wording::both_means([before_ns, now_ns], clock),
            _ => times_ns.map(|ns| ns.map_or("–".to_owned(), |ns| units::mean(ns, clock))),
        }
    }

    fn rise_ns(&self) -> f64 {
        self.now_ns.unwrap_or(0.0) - self.before_ns.unwrap_or(0.0)
    }
}

impl ComparedMeasure {
    fn of(change: &Change, clock: Clock) -> Self {
        let measure = change.measure;
        Self {
            name: plain_name(measure),
            before: value_of(measure, change.baseline, clock),
            now: value_of(measure, change.current, clock),
            change: wording::how_much(measure, change.baseline, change.current),
            outcome: match change.judgement {
                Judgement::Pass if change.is_better => message!("comparison-better"),
                Judgement::Pass => message!("comparison-no-regression"),
                Judgement::Inconclusive(_) => message!("comparison-undecided"),
                Judgement::Fail => message!("comparison-regression"),
            },
            is_worse: change.judgement == Judgement::Fail,
            interval: message!(
                "comparison-interval",
                confidence = units::percent(change.interval.confidence),
                low = signed(measure, change.interval.low),
                high = signed(measure, change.interval.high),
            ),
        }
    }
}
