//! The results of limits and comparisons, in sentences. Every format is made from the same ones.

pub(super) mod explanation;
pub(super) mod figures;
pub(super) mod names;

use explanation::{describe_hole, example_line, explain_blame, explain_doubt};
use figures::{bound, difference, error_rate, limit_duration, observed_figure, value_of};
use names::{group_name, measure_name, rule_name};

use super::change::wording;
use crate::compare::{
    Cause, Change, Check, ErrorRise, Hole, Judgement, LimitResult, Measure, Status, Subject,
    WorstGroup,
};
use crate::language::{Message, message, units};
use crate::model::Clock;

pub struct Checks {
    /// The worst of them.
    pub status: Status,
    pub results: Vec<CheckResult>,
}

pub struct CheckResult {
    pub status: Status,
    pub name: Message,
    /// Tells two limits on one figure apart, and is the same in every run.
    pub full_name: Message,
    pub observed: Message,
    /// The limit, or the baseline.
    pub against: Message,
    pub remark: Message,
    pub worst_group: Option<Message>,
    /// Empty for a check that passed.
    pub explanation: Vec<Message>,
    /// A line for each record that shows a failure.
    pub examples: Vec<String>,
    /// The numbers behind the sentences.
    pub figures: Check,
}

impl Checks {
    pub fn of(checks: Vec<Check>) -> Self {
        let results: Vec<CheckResult> = checks.into_iter().map(CheckResult::of).collect();
        let worst = results.iter().map(|result| result.status).max();
        Self {
            status: worst.unwrap_or(Status::Pass),
            results,
        }
    }

    pub fn count(&self, status: Status) -> usize {
        let alike = self.results.iter().filter(|result| result.status == status);
        alike.count()
    }

    pub fn headline(&self) -> Message {
        let count = self.count(self.status);
        let all = self.results.len();
        match self.status {
            Status::Pass => message!("checks-passed", count = count, all = all),
            Status::Inconclusive => message!("checks-inconclusive", count = count, all = all),
            Status::Fail => message!("checks-failed", count = count, all = all),
        }
    }
}

impl CheckResult {
    fn of(check: Check) -> Self {
        let mut result = match &check.subject {
            Subject::Limit(limit) => Self::of_limit(limit, &check),
            Subject::Baseline(change) => Self::of_change(change, &check),
            Subject::Work(cause) => Self::of_work(cause, &check),
            Subject::Errors(rise) => Self::of_errors(rise, &check),
            Subject::Hole(hole) => Self::of_hole(hole, &check),
        };
        if let Judgement::Inconclusive(doubt) = check.judgement {
            let sentence = explain_doubt(doubt, result.name.clone(), &check.subject);
            result.explanation.extend(sentence);
        }
        if let Some(blame) = &check.blame {
            result.explanation.push(explain_blame(blame, &check));
            result.examples = blame.examples.iter().map(example_line).collect();
        }
        result
    }

    fn of_limit(limit: &LimitResult, check: &Check) -> Self {
        let status = check.judgement.status();
        let name = rule_name(&limit.rule);
        let observed = observed_figure(limit, check.clock);
        let against = bound(limit.rule.limit, limit_duration);
        let in_milliseconds = bound(limit.rule.limit, |ns| units::exact(ns, Clock::Nanosecond));
        let worst_group = limit.worst.as_ref().map(|worst| group_name(&worst.key));
        let failure = match worst_group.clone() {
            Some(group) => message!(
                "check-over-limit-in-group",
                check = name.clone(),
                observed = observed.clone(),
                group = group,
                limit = against.clone(),
            ),
            None => message!(
                "check-over-limit",
                check = name.clone(),
                observed = observed.clone(),
                limit = against.clone(),
            ),
        };
        let remark = match &limit.worst {
            Some(worst) => worst_remark(worst, status),
            None if check.records == 1 => message!("check-one-record"),
            None => message!("check-records", count = units::count(check.records)),
        };
        Self {
            status,
            full_name: message!(
                "check-with-limit",
                check = name.clone(),
                limit = in_milliseconds
            ),
            name,
            observed: Message::verbatim(observed),
            against,
            remark,
            worst_group,
            explanation: check
                .judgement
                .looks_bad()
                .then_some(failure)
                .into_iter()
                .chain(limit.reason.clone())
                .collect(),
            examples: Vec::new(),
            figures: check.clone(),
        }
    }

    fn of_change(change: &Change, check: &Check) -> Self {
        let status = check.judgement.status();
        let measure = change.measure;
        let relative = |by| difference(measure, by, change.baseline);
        let now = value_of(measure, change.current, check.clock);
        let before = value_of(measure, change.baseline, check.clock);
        let changed = relative(change.current - change.baseline);

        let mut explanation = Vec::new();
        if check.judgement.looks_bad() {
            explanation.push(message!(
                "check-regression",
                metric = names::plain_name(measure),
                before = before.clone(),
                now = now.clone(),
                change = changed.clone(),
                confidence = units::percent(change.interval.confidence),
                low = relative(change.interval.low),
                high = relative(change.interval.high),
                allowed = relative(change.allowed),
            ));
        }
        if status == Status::Fail && (change.interval.low..=change.interval.high).contains(&0.0) {
            explanation.push(message!("check-overwhelming"));
        }
        let is_plain_gain = (change.current - change.baseline).abs() > change.detectable.abs();
        let remark = if status == Status::Pass && !is_plain_gain {
            let detectable = relative(change.detectable);
            message!(
                "check-could-have-seen",
                change = changed,
                detectable = detectable
            )
        } else {
            Message::verbatim(changed)
        };
        let name = message!("check-against-baseline", metric = measure_name(measure));
        Self::new(name, [now, before], remark, explanation, check)
    }

    fn of_work(cause: &Cause, check: &Check) -> Self {
        let name = message!("check-against-baseline", metric = wording::who(cause));
        let times = cause
            .times_ns
            .map_or([0.0; 2], |times| [times.slow, times.fast]);
        let remark = Message::verbatim(difference(Measure::MEDIAN, times[0] - times[1], times[1]));
        let figures = times.map(|ns| Message::verbatim(units::mean(ns, check.clock)));
        let clause = wording::work_changed(cause, true, check.clock);
        Self::new(
            name,
            figures,
            remark,
            vec![message!("check-work", clause = clause)],
            check,
        )
    }

    fn of_errors(rise: &ErrorRise, check: &Check) -> Self {
        let name = message!(
            "check-against-baseline",
            metric = message!("check-error-rate")
        );
        let figures = [rise.now, rise.before]
            .map(|counts| Message::verbatim(error_rate(counts.failed_share())));
        let sentence = message!("sentence", clause = wording::errors_rose(rise));
        let explanation = [sentence].into_iter().chain(rise.crash.clone()).collect();
        Self::new(name, figures, Message::verbatim(""), explanation, check)
    }

    fn of_hole(hole: &Hole, check: &Check) -> Self {
        let nothing = || Message::verbatim("");
        let sentence = message!("check-hole", hole = describe_hole(hole));
        Self::new(
            message!("check-whole-input"),
            [nothing(), nothing()],
            describe_hole(hole),
            vec![sentence],
            check,
        )
    }

    /// For a check that is not a limit.
    fn new(
        name: Message,
        [observed, against]: [Message; 2],
        remark: Message,
        explanation: Vec<Message>,
        check: &Check,
    ) -> Self {
        Self {
            status: check.judgement.status(),
            full_name: name.clone(),
            name,
            observed,
            against,
            remark,
            worst_group: None,
            explanation,
            examples: Vec::new(),
            figures: check.clone(),
        }
    }
}

fn worst_remark(worst: &WorstGroup, status: Status) -> Message {
    message!(
        "check-worst-group",
        group = group_name(&worst.key),
        alike = worst.alike,
        groups = worst.groups,
        status = status.name(),
    )
}
