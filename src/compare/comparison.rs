//! One run against earlier ones: the checks, and the one answer to "what changed?".

use super::cause::{Cause, Sides};
use super::change::{Change, Standard};
use super::growth::is_missed;
use super::history::{History, Move};
use super::onset::Onset;
use super::snapshot::{self, Counts, Pool, Snapshot};
use super::{
    Check, CheckError, Doubt, Hole, Judgement, Measure, Side, Status, Subject, blame, shortfall,
};
use crate::analysis::{Analysis, Ending};
use crate::kinds;
use crate::language::Message;
use crate::stats::chance_of_hits;

/// Errors have risen if chance would give so many less often than this, at twice the earlier rate.
const CHANCE_OF_ERRORS: f64 = 0.001;

/// What is compared, and with what.
pub struct Terms<'a> {
    /// The earliest first.
    pub earlier: &'a [Snapshot],
    /// They are a history, and not baselines that someone chose.
    pub is_history: bool,
    /// Empty for the usual measures, and with them each service or stage of work, and the errors.
    pub measures: &'a [Measure],
    pub tolerance: f64,
    /// The run is only what a filter of time has left of it, so its size says nothing.
    pub is_excerpt: bool,
}

impl Terms<'_> {
    pub fn measures(asked: &[Measure]) -> &[Measure] {
        if asked.is_empty() {
            &Measure::USUAL
        } else {
            asked
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Worse,
    Better,
    Same,
    Undecided,
}

impl Direction {
    pub fn name(self) -> &'static str {
        match self {
            Self::Worse => "worse",
            Self::Better => "better",
            Self::Same => "same",
            Self::Undecided => "undecided",
        }
    }
}

/// What shows the change.
#[derive(Clone, Debug)]
pub enum Lead {
    Measure(Change),
    /// Only the time of the cause itself does.
    Work,
    Errors(ErrorRise),
    Hole(Hole),
}

#[derive(Clone, Debug)]
pub struct ErrorRise {
    pub now: Counts,
    pub before: Counts,
    /// A sentence on a failure that left no record.
    pub crash: Option<Message>,
}

pub struct Comparison<'a> {
    pub run: Snapshot,
    /// `None` where a history has no runs yet.
    pub before: Option<Pool<'a>>,
    pub checks: Vec<Check>,
    pub direction: Direction,
    /// `None` where it is the same.
    pub lead: Option<Lead>,
    pub cause: Option<Cause>,
    pub onset: Option<Onset>,
    /// Of a run that is worse: the clause of its first finding of a kind that no earlier run had.
    pub new_finding: Option<Message>,
    /// The longest first.
    pub new_stages: Vec<String>,
    pub gone_stages: Vec<String>,
    /// Of the history, where it reaches the latest run.
    pub drift: Option<Move>,
    /// How many runs of the history lie before its last step, or are odd.
    pub unused_runs: usize,
    pub is_with_history: bool,
    pub learns_noise: bool,
}

impl<'a> Comparison<'a> {
    /// `holes` are those that reading the runs met.
    pub fn of(
        analysis: &Analysis<'_>,
        run: Snapshot,
        terms: &Terms<'a>,
        holes: Vec<Hole>,
    ) -> Result<Self, CheckError> {
        if let Some(other) = terms
            .earlier
            .iter()
            .find(|earlier| earlier.kind != run.kind)
        {
            return Err(CheckError::DifferentKinds {
                run: run.kind,
                baseline: other.kind,
            });
        }
        let (before, drift) = if terms.is_history {
            let history = History::of(terms.earlier, terms.measures, terms.tolerance);
            (history.pool(history.reference()), history.creep().cloned())
        } else {
            (Pool::of(terms.earlier.iter().collect()), None)
        };
        let used_runs = before.as_ref().map_or(0, |before| before.runs.len());
        let mut comparison = Self {
            run,
            before: None,
            checks: Vec::new(),
            direction: Direction::Same,
            lead: None,
            cause: None,
            onset: None,
            new_finding: None,
            new_stages: Vec::new(),
            gone_stages: Vec::new(),
            drift,
            unused_runs: terms.earlier.len() - used_runs,
            is_with_history: terms.is_history,
            learns_noise: terms.is_history && used_runs >= super::FEWEST_RUNS_TO_LEARN_FROM,
        };
        let mut holes = holes;
        match &before {
            Some(before) => {
                let is_damaged = holes.iter().any(|hole| {
                    matches!(
                        hole,
                        Hole::Damaged {
                            side: Side::ThisRun,
                            ..
                        }
                    )
                });
                holes.extend(shortfall::holes(&comparison.run, before));
                if !terms.is_excerpt {
                    holes.extend(shortfall::cut_short(&comparison.run, before, is_damaged));
                }
                comparison.judge(analysis, before, terms)?;
            }
            None => holes.push(Hole::NoHistory),
        }
        comparison.add_holes(holes);
        comparison.before = before;
        Ok(comparison)
    }

    fn judge(
        &mut self,
        analysis: &Analysis<'_>,
        before: &Pool<'_>,
        terms: &Terms<'_>,
    ) -> Result<(), CheckError> {
        let run = self.run.clone();
        let now = Pool::of_one(&run);
        let worse = Sides::new(&now, before, terms.tolerance);
        let better = Sides::new(before, &now, terms.tolerance);
        let mut changes = changes(&run, before, terms)?;
        let has_work_failed = worse
            .growths
            .worst()
            .is_some_and(|(_, judgement)| judgement == Judgement::Fail);
        if !has_work_failed {
            doubt_lone_thin_failures(&mut changes);
        }
        for change in &changes {
            self.checks.push(Check {
                judgement: change.judgement,
                subject: Subject::Baseline(change.clone()),
                blame: change
                    .judgement
                    .looks_bad()
                    .then(|| blame::for_regression(change.measure, &worse, analysis))
                    .flatten(),
                spare: change.spare(&run, &before.whole),
                records: change.records,
                clock: run.clock.max(before.whole.clock),
            });
        }
        self.new_stages = only_in(&now, before);
        self.gone_stages = only_in(before, &now);

        let looks_at_all = terms.measures.is_empty();
        let evidence = Evidence {
            changes: &changes,
            errors: error_rise(run.counts, before.whole.counts, analysis).filter(|_| looks_at_all),
            slower_work: worse
                .growths
                .worst()
                .filter(|_| looks_at_all)
                .map(|(growth, judgement)| (worse.cause_of_regression(growth), judgement)),
            faster_work: better
                .growths
                .worst()
                .filter(|&(_, judgement)| looks_at_all && judgement == Judgement::Fail)
                .map(|(growth, _)| better.cause_of_regression(growth)),
        };
        self.add_further_checks(&evidence, analysis);
        if let Some((direction, lead)) = evidence.lead() {
            let sides = if direction == Direction::Better {
                &better
            } else {
                &worse
            };
            self.cause = match &lead {
                Lead::Measure(change)
                    if direction == Direction::Undecided && !change.is_past_tolerance() =>
                {
                    None
                }
                Lead::Measure(change) => sides.cause_of(change.measure),
                Lead::Work if direction == Direction::Better => evidence.faster_work,
                Lead::Work => evidence.slower_work.map(|(cause, _)| cause),
                Lead::Errors(_) | Lead::Hole(_) => None,
            };
            if direction == Direction::Worse {
                self.onset = self.onset_of(&lead, before, analysis);
                self.new_finding = snapshot::findings(analysis)
                    .find(|finding| !before.whole.findings.contains(finding.kind()))
                    .filter(|_| self.run.pace.is_some() && before.whole.pace.is_some())
                    .map(|finding| finding.clause.clone());
            }
            self.direction = direction;
            self.lead = Some(lead);
        }
        Ok(())
    }

    /// They are listed only where they do not pass, and the work only where no measure has failed for it already.
    fn add_further_checks(&mut self, evidence: &Evidence<'_>, analysis: &Analysis<'_>) {
        let has_failed = self
            .checks
            .iter()
            .any(|check| check.judgement == Judgement::Fail);
        if let Some((cause, judgement)) = evidence.slower_work.as_ref().filter(|_| !has_failed) {
            self.checks.push(Check {
                blame: blame::for_cause(cause, analysis),
                ..Check::new(*judgement, Subject::Work(cause.clone()), analysis)
            });
        }
        if let Some(rise) = evidence.errors.clone() {
            self.checks.push(Check {
                blame: blame::for_errors_of(analysis),
                ..Check::new(Judgement::Fail, Subject::Errors(rise), analysis)
            });
        }
    }

    fn add_holes(&mut self, mut holes: Vec<Hole>) {
        holes.retain(|hole| hole.could_change(&self.checks));
        let would_pass = matches!(self.direction, Direction::Same | Direction::Better);
        let failing = holes.iter().find(|hole| hole.fails());
        if let Some(hole) = failing.or(holes.first().filter(|_| would_pass)) {
            self.direction = failing.map_or(Direction::Undecided, |_| Direction::Worse);
            self.lead = Some(Lead::Hole(hole.clone()));
            (self.cause, self.onset, self.new_finding) = (None, None, None);
        }
        let checks = holes
            .into_iter()
            .map(|hole| hole.into_check(self.run.counts.records, self.run.clock));
        self.checks.extend(checks);
    }

    fn onset_of(&self, lead: &Lead, before: &Pool<'_>, analysis: &Analysis<'_>) -> Option<Onset> {
        if let Lead::Measure(change) = lead
            && change.measure == Measure::Rate
        {
            return Onset::of_rate(change.baseline / change.current, analysis);
        }
        let cause = self.cause.as_ref()?;
        let before_ns = before.whole.stages.get(cause.stage.as_ref()?)?.mean_ns();
        Onset::of_cause(cause, before_ns, analysis)
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.checks.iter().filter_map(|check| match &check.subject {
            Subject::Baseline(change) => Some(change),
            _ => None,
        })
    }
}

/// All that the tests found.
struct Evidence<'a> {
    /// The most telling first.
    changes: &'a [Change],
    errors: Option<ErrorRise>,
    slower_work: Option<(Cause, Judgement)>,
    faster_work: Option<Cause>,
}

impl Evidence<'_> {
    /// The worst news, and of equally bad news the most telling. `None` where nothing changed.
    fn lead(&self) -> Option<(Direction, Lead)> {
        let measure = |is_wanted: &dyn Fn(&Change) -> bool| {
            self.changes
                .iter()
                .find(|change| is_wanted(change))
                .cloned()
                .map(Lead::Measure)
        };
        let work = |status| {
            self.slower_work
                .as_ref()
                .filter(|(_, judgement)| judgement.status() == status)
                .map(|_| Lead::Work)
        };
        let is_undecided = |change: &Change| change.judgement.status() == Status::Inconclusive;
        let is_latency = |change: &&Change| change.measure != Measure::Rate;
        // Too few records for the far tail leave the rest decided.
        let is_none_decided = self.changes.iter().all(is_undecided)
            || self.changes.iter().filter(is_latency).all(is_undecided);

        let worse = self
            .errors
            .clone()
            .filter(|rise| rise.now.crashes > 0)
            .map(Lead::Errors)
            .or_else(|| measure(&|change| change.judgement == Judgement::Fail))
            .or_else(|| work(Status::Fail))
            .or(self.errors.clone().map(Lead::Errors));
        let undecided = measure(&|change| change.judgement.looks_bad())
            .or_else(|| work(Status::Inconclusive))
            .or_else(|| measure(&|change| is_none_decided && is_undecided(change)));
        let better =
            measure(&|change| change.is_better).or(self.faster_work.as_ref().map(|_| Lead::Work));
        [
            (Direction::Worse, worse),
            (Direction::Undecided, undecided),
            (Direction::Better, better),
        ]
        .into_iter()
        .find_map(|(direction, lead)| Some((direction, lead?)))
    }
}

/// The rows a second are among the usual measures only where both sides have them.
fn changes(
    run: &Snapshot,
    before: &Pool<'_>,
    terms: &Terms<'_>,
) -> Result<Vec<Change>, CheckError> {
    let both_have_a_rate = run.figure(Measure::Rate).is_some()
        && before
            .runs
            .iter()
            .any(|earlier| earlier.figure(Measure::Rate).is_some());
    let mut measures = Terms::measures(terms.measures).to_vec();
    measures.retain(|&measure| {
        // Two logs have no latency.
        let is_there = match measure {
            Measure::Rate => both_have_a_rate,
            _ => !both_have_a_rate || run.counts.records + before.whole.counts.records > 0,
        };
        is_there || !terms.measures.is_empty()
    });
    let standard = Standard {
        tolerance: terms.tolerance,
        clock: run.clock.max(before.whole.clock),
        metrics: measures
            .iter()
            .filter(|&&measure| measure != Measure::Rate)
            .count(),
        learns_noise: terms.is_history,
    };
    measures
        .into_iter()
        .map(|measure| Change::of(measure, run, before, standard))
        .collect()
}

fn doubt_lone_thin_failures(changes: &mut [Change]) {
    if changes
        .iter()
        .all(|change| change.judgement != Judgement::Fail || change.is_thin)
    {
        for change in changes.iter_mut().filter(|change| change.is_thin) {
            change.judgement = Judgement::Inconclusive(Doubt::ThinTail);
        }
    }
}

/// The stages that one side has and the other should have had, the longest first.
fn only_in(having: &Pool<'_>, lacking: &Pool<'_>) -> Vec<String> {
    let mut stages = Vec::from_iter(having.whole.stages.iter().filter(|&(name, stage)| {
        !lacking.whole.stages.contains_key(name)
            && is_missed(stage.durations.count(), having, lacking)
    }));
    stages.sort_by_key(|(_, stage)| std::cmp::Reverse(stage.durations.sum_ns()));
    stages.into_iter().map(|(name, _)| name.clone()).collect()
}

fn error_rise(now: Counts, before: Counts, analysis: &Analysis<'_>) -> Option<ErrorRise> {
    let failures = |counts: Counts| counts.errors + counts.crashes;
    let attempts = |counts: Counts| counts.records + counts.crashes;
    // A side with no errors may just have been lucky.
    let allowed_rate = 2.0 * (failures(before) + 1) as f64 / (attempts(before) + 1) as f64;
    let is_unlikely = chance_of_hits(failures(now) as usize, attempts(now) as usize, allowed_rate)
        < CHANCE_OF_ERRORS;
    let all_fail_now = failures(now) == attempts(now).max(1) && failures(before) == 0;
    let crashes_now = now.crashes > 0 && before.crashes == 0;
    (is_unlikely || all_fail_now || crashes_now).then(|| {
        let loose_ends = kinds::producer(analysis.kind).loose_ends(analysis.context);
        let crash = loose_ends
            .into_iter()
            .rfind(|end| end.ending == Ending::Failed);
        ErrorRise {
            now,
            before,
            crash: crash.map(|end| end.description),
        }
    })
}
