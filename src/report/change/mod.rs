//! The answer to "what changed?": one sentence, and those that back it.

pub(super) mod wording;

use super::Tone;
use super::checks::explanation::describe_hole;
use crate::analysis::Member;
use crate::compare::{
    Cause, Change, Comparison, Direction, Doubt, FEWEST_RUNS_TO_LEARN_FROM, Judgement, Lead,
    Measure, Onset,
};
use crate::language::{Message, message, units};
use crate::model::{Clock, StageId};

/// With fewer than this share of the earlier runs' records, a run may have died early.
const FEWEST_RECORDS_SHARE: f64 = 0.5;

pub struct WhatChanged {
    /// The kind's name, which chooses the nouns.
    pub kind: &'static str,
    pub direction: Direction,
    pub culprit: Culprit,
    pub headline: Message,
    pub evidence: Vec<Message>,
    pub onset: Option<Onset>,
    pub new_stages: Vec<String>,
    pub gone_stages: Vec<String>,
    /// How many earlier runs it was compared with.
    pub runs: usize,
}

/// By the names that the input has.
#[derive(Clone, Debug, Default)]
pub struct Culprit {
    pub component: Option<String>,
    pub stage: Option<String>,
    pub member: Option<Member>,
}

impl Culprit {
    pub(super) fn of(cause: Option<&Cause>) -> Self {
        cause.map_or_else(Self::default, |cause| Self {
            component: Some(cause.owner.name().to_owned()),
            stage: cause.stage.clone(),
            member: cause.member.clone(),
        })
    }
}

impl WhatChanged {
    pub fn tone(&self) -> Tone {
        match self.direction {
            Direction::Worse => Tone::Bad,
            Direction::Undecided => Tone::Mixed,
            Direction::Same => Tone::Calm,
            Direction::Better => Tone::Good,
        }
    }

    pub fn of(comparison: &Comparison<'_>) -> Self {
        let mut evidence = on_the_cause(comparison);
        evidence.extend(on_other_measures(comparison));
        evidence.extend(on_stages(comparison));
        evidence.extend(on_what_is_known(comparison));
        Self {
            kind: comparison.run.kind.name(),
            direction: comparison.direction,
            culprit: Culprit::of(comparison.cause.as_ref()),
            headline: headline(comparison),
            evidence,
            onset: comparison.onset,
            new_stages: comparison.new_stages.clone(),
            gone_stages: comparison.gone_stages.clone(),
            runs: comparison
                .before
                .as_ref()
                .map_or(0, |before| before.runs.len()),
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

fn clause_of(change: &Change, clock: Clock) -> Message {
    wording::measure_changed(change.measure, change.baseline, change.current, clock)
}

fn headline(comparison: &Comparison<'_>) -> Message {
    let clock = comparison.run.clock;
    let direction = comparison.direction;
    let cause = comparison.cause.as_ref();
    let clause = match (&comparison.lead, cause) {
        (Some(Lead::Measure(change)), _) => return headline_of_measure(change, comparison),
        (Some(Lead::Hole(hole)), _) if hole.fails() => describe_hole(hole),
        (Some(Lead::Hole(hole)), _) => {
            return message!("change-undecided-hole", hole = describe_hole(hole));
        }
        (Some(Lead::Errors(rise)), _) => wording::errors_rose(rise),
        (Some(Lead::Work), Some(cause)) => {
            wording::work_changed(cause, direction != Direction::Better, clock)
        }
        (Some(Lead::Work), None) | (None, _) => return headline_of_no_change(comparison),
    };
    match direction {
        Direction::Better => message!("change-better", what = clause),
        Direction::Undecided => message!("change-undecided-noise", what = clause),
        Direction::Worse | Direction::Same => message!("change-worse", what = clause),
    }
}

fn headline_of_measure(change: &Change, comparison: &Comparison<'_>) -> Message {
    let what = clause_of(change, comparison.run.clock);
    let who = comparison.cause.as_ref().map(wording::who);
    let has_few_records = matches!(
        change.judgement,
        Judgement::Inconclusive(Doubt::FewRecords { .. })
    );
    let what = match (who, comparison.direction) {
        (None, _) => what,
        (Some(who), Direction::Undecided) => message!("change-mostly-in", what = what, who = who),
        (Some(who), _) => message!("change-because-of", what = what, who = who),
    };
    match comparison.direction {
        Direction::Better => message!("change-better", what = what),
        Direction::Undecided if has_few_records => message!("change-undecided-few", what = what),
        Direction::Undecided => message!("change-undecided-noise", what = what),
        Direction::Worse | Direction::Same => message!("change-worse", what = what),
    }
}

fn headline_of_no_change(comparison: &Comparison<'_>) -> Message {
    let clock = comparison.run.clock;
    let passed = || {
        comparison
            .changes()
            .filter(|change| change.judgement == Judgement::Pass)
    };
    // One that moved far, though within its noise, would seem to say the opposite.
    let steady =
        passed().find(|change| (change.current - change.baseline).abs() <= change.allowed.abs());
    let Some(change) = steady.or_else(|| passed().next()) else {
        return Message::verbatim("");
    };
    let what = clause_of(change, clock);
    match &comparison.drift {
        Some(drift) => message!(
            "change-same-but-drifting",
            runs = drift.runs.len(),
            drift = wording::measure_changed(drift.measure, drift.before, drift.after, clock),
        ),
        None => message!("change-same", what = what),
    }
}

fn on_the_cause(comparison: &Comparison<'_>) -> Vec<Message> {
    let is_worse = comparison.direction != Direction::Better;
    let mut sentences = Vec::new();
    if let Some(Lead::Errors(rise)) = &comparison.lead {
        sentences.extend(rise.crash.clone());
    }
    if let Some(cause) = &comparison.cause {
        let is_in_headline = matches!(comparison.lead, Some(Lead::Work));
        sentences.extend(
            wording::own_time(cause, is_worse, comparison.run.clock).filter(|_| !is_in_headline),
        );
        sentences.extend(wording::manner(cause, is_worse));
    }
    let new_finding = comparison.new_finding.clone();
    sentences.extend(new_finding.map(|finding| message!("change-new-finding", finding = finding)));
    sentences.extend(comparison.onset.map(|onset| match onset {
        Onset::FromTheStart => message!("change-from-the-start"),
        Onset::Step { time_ns } => message!("change-in-a-step", time = units::time(time_ns)),
        Onset::Drift => message!("change-in-a-drift"),
    }));
    sentences
}

/// The rate where latency leads, or the latency where the rate does; and a drift that the headline has no room for.
fn on_other_measures(comparison: &Comparison<'_>) -> Vec<Message> {
    let clock = comparison.run.clock;
    let mut sentences = Vec::new();
    if let Some(Lead::Measure(lead)) = &comparison.lead {
        let is_of_other_sort =
            |change: &&Change| (change.measure == Measure::Rate) != (lead.measure == Measure::Rate);
        let has_moved = |change: &&Change| change.is_better || change.judgement == Judgement::Fail;
        let other = comparison
            .changes()
            .filter(is_of_other_sort)
            .find(has_moved);
        sentences
            .extend(other.map(|change| message!("change-also", what = clause_of(change, clock))));
    }
    if let Some(drift) = comparison
        .drift
        .as_ref()
        .filter(|_| comparison.lead.is_some())
    {
        let what = wording::measure_changed(drift.measure, drift.before, drift.after, clock);
        sentences.push(message!(
            "change-history-drifts",
            runs = drift.runs.len(),
            drift = what
        ));
    }
    sentences
}

fn on_stages(comparison: &Comparison<'_>) -> Vec<Message> {
    let listed = |names: &[String]| {
        let stages = names
            .iter()
            .map(|name| Message::stage(StageId::parse(name)));
        (!names.is_empty()).then(|| Message::first_few(stages))
    };
    let new =
        listed(&comparison.new_stages).map(|stages| message!("change-new-stages", stages = stages));
    let gone = listed(&comparison.gone_stages)
        .map(|stages| message!("change-gone-stages", stages = stages));
    new.into_iter().chain(gone).collect()
}

/// What the comparison rests on, and what it cannot know.
fn on_what_is_known(comparison: &Comparison<'_>) -> Vec<Message> {
    let Some(before) = &comparison.before else {
        return Vec::new();
    };
    let runs = before.runs.len();
    let mut sentences = Vec::new();
    let records = comparison.run.counts.records;
    let usual_records = before.whole.counts.records / runs as u64;
    if (records as f64) < FEWEST_RECORDS_SHARE * usual_records as f64 {
        sentences.push(message!(
            "change-fewer-records",
            now = Message::records(records),
            before = units::count(usual_records)
        ));
    }
    let untested = comparison.changes().filter(|change| {
        matches!(
            change.judgement,
            Judgement::Inconclusive(Doubt::FewRecords { .. })
        )
    });
    let untested =
        Vec::from_iter(untested.map(|change| super::checks::names::plain_name(change.measure)));
    if comparison.direction == Direction::Same && !untested.is_empty() {
        sentences.push(message!(
            "change-untested",
            metrics = Message::first_few(untested)
        ));
    }
    if comparison.run.pace.is_some() != before.whole.pace.is_some() {
        sentences.push(message!("change-rate-on-one-side"));
    }
    sentences.push(match runs {
        _ if comparison.learns_noise => message!("change-noise-learned", runs = runs),
        _ if comparison.is_with_history => message!(
            "change-short-history",
            runs = runs,
            needed = FEWEST_RUNS_TO_LEARN_FROM
        ),
        1 => message!("change-one-baseline"),
        _ => message!(
            "change-few-baselines",
            runs = runs,
            needed = FEWEST_RUNS_TO_LEARN_FROM
        ),
    });
    if comparison.unused_runs > 0 {
        sentences.push(message!(
            "change-unused-runs",
            runs = comparison.unused_runs
        ));
    }
    sentences
}
