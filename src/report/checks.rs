//! The results of limits and comparisons, in sentences. Every format is made from the same ones.

use std::collections::BTreeSet;

use crate::compare::{
    Blame, Cause, Change, Check, Doubt, Every, GroupKey, Judgement, Limit, LimitResult, Metric,
    Rule, Side, StageGrowth, Status, Subject, WorstGroup,
};
use crate::language::{Message, message, text, units};
use crate::model::{Clock, KeptRecord, parse_duration_ns};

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
    pub observed: String,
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
        };
        if let Judgement::Inconclusive(doubt) = check.judgement {
            let sentence = explain_doubt(doubt, result.name.clone(), &check.subject);
            result.explanation.push(sentence);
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
            observed,
            against,
            remark,
            worst_group,
            explanation: Vec::from_iter(check.judgement.looks_bad().then_some(failure)),
            examples: Vec::new(),
            figures: check.clone(),
        }
    }

    fn of_change(change: &Change, check: &Check) -> Self {
        let status = check.judgement.status();
        let relative = |ns| difference(ns, change.baseline_ns);
        let now = units::mean(change.current_ns, check.clock);
        let before = units::mean(change.baseline_ns, check.clock);
        let changed = relative(change.current_ns - change.baseline_ns);

        let mut explanation = Vec::new();
        if check.judgement.looks_bad() {
            explanation.push(message!(
                "check-regression",
                metric = metric_name(change.metric),
                before = before.clone(),
                now = now.clone(),
                change = changed.clone(),
                confidence = units::percent(change.interval.confidence),
                low = relative(change.interval.low_ns),
                high = relative(change.interval.high_ns),
                allowed = relative(change.allowed_ns),
            ));
        }
        if status == Status::Fail && change.interval.low_ns <= 0.0 {
            explanation.push(message!("check-overwhelming"));
        }
        let remark = if status == Status::Pass {
            let detectable = relative(change.detectable_ns);
            message!(
                "check-could-have-seen",
                change = changed,
                detectable = detectable
            )
        } else {
            Message::verbatim(changed)
        };
        let name = message!(
            "check-against-baseline",
            metric = metric_name(change.metric)
        );
        Self {
            status,
            full_name: name.clone(),
            name,
            observed: now,
            against: Message::verbatim(before),
            remark,
            worst_group: None,
            explanation,
            examples: Vec::new(),
            figures: check.clone(),
        }
    }
}

/// `+12 ms`
pub(super) fn signed_duration(ns: f64) -> String {
    format!("{}{}", sign(ns), units::duration(ns.abs().round() as u64))
}

/// `+12 ms (+24%)`, `+2 s (×41)`
pub(super) fn difference(ns: f64, baseline_ns: f64) -> String {
    let size = signed_duration(ns);
    if baseline_ns <= 0.0 {
        size
    } else if ns >= 10.0 * baseline_ns {
        let factor = (1.0 + ns / baseline_ns).round() as u64;
        format!("{size} (×{})", units::count(factor))
    } else {
        let percent = (100.0 * ns.abs() / baseline_ns).round();
        format!("{size} ({}{}%)", sign(ns), units::significant(percent, 2))
    }
}

fn sign(value: f64) -> char {
    if value < 0.0 { '-' } else { '+' }
}

pub(super) fn metric_name(metric: Metric) -> Message {
    let written = metric.to_string();
    let shown = text::name(&written);
    // A name that has to be escaped or cut is from the input, so it has no translation.
    if shown != written {
        return Message::verbatim(shown);
    }
    let stat = message!("check-stat", stat = metric.stat.name());
    match metric.stage {
        Some(stage) => message!("check-stat-of-stage", stage = stage, stat = stat),
        None => stat,
    }
}

fn rule_name(rule: &Rule) -> Message {
    let mut name = match rule.limit {
        Limit::Latency { metric, .. } => metric_name(metric),
        Limit::FewestRecords(_) | Limit::MostRecords(_) => message!("check-record-count"),
        Limit::ErrorRate(_) => message!("check-error-rate"),
    };
    if let Some(table) = &rule.table {
        name = message!("check-of-table", check = name, table = text::name(table));
    }
    if let Some(job) = &rule.job {
        name = message!("check-of-job", check = name, job = text::name(job));
    }
    match rule.every {
        None => name,
        Some(Every::Job) => message!("check-of-every-job", check = name),
        Some(Every::Table) => message!("check-of-every-table", check = name),
        Some(Every::Window { width_ns }) => {
            message!(
                "check-in-every-window",
                check = name,
                width = units::duration(width_ns)
            )
        }
    }
}

fn group_name(group: &GroupKey) -> Message {
    match group {
        GroupKey::All => Message::verbatim(""),
        GroupKey::Job(job) => message!("check-group-job", job = text::name(job)),
        GroupKey::Table(table) => message!("check-group-table", table = text::name(table)),
        GroupKey::Window { start_ns, end_ns } => {
            Message::verbatim(units::time_range(*start_ns, *end_ns))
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

/// `at most 250 ms`
fn bound(limit: Limit, duration: impl Fn(u64) -> String) -> Message {
    match limit {
        Limit::Latency { most_ns, .. } => message!("check-at-most", limit = duration(most_ns)),
        Limit::FewestRecords(count) => message!("check-at-least", limit = units::count(count)),
        Limit::MostRecords(count) => message!("check-at-most", limit = units::count(count)),
        Limit::ErrorRate(share) => message!("check-at-most", limit = error_rate(share)),
    }
}

/// A limit is the user's own figure, so it is never rounded.
fn limit_duration(ns: u64) -> String {
    let usual_form = units::duration(ns);
    if parse_duration_ns(&usual_form) == Ok(ns) {
        usual_form
    } else {
        units::exact(ns, Clock::Nanosecond)
    }
}

fn observed_figure(result: &LimitResult, clock: Clock) -> String {
    match result.rule.limit {
        Limit::Latency { most_ns, .. } => {
            observed_duration(result.observed.round() as u64, most_ns, clock)
        }
        Limit::FewestRecords(_) | Limit::MostRecords(_) => units::count(result.observed as u64),
        Limit::ErrorRate(_) => error_rate(result.observed),
    }
}

/// Every digit where rounding would move it onto its limit, or across it.
fn observed_duration(ns: u64, most_ns: u64, clock: Clock) -> String {
    let rounded_ns = parse_duration_ns(&units::duration(ns));
    if rounded_ns.is_ok_and(|rounded_ns| rounded_ns.cmp(&most_ns) == ns.cmp(&most_ns)) {
        units::measured(ns, clock)
    } else {
        units::exact(ns, clock)
    }
}

fn error_rate(share: f64) -> String {
    format!("{}%", units::significant(share * 100.0, 4))
}

fn explain_doubt(doubt: Doubt, name: Message, subject: &Subject) -> Message {
    match doubt {
        Doubt::FewRecords { side, has, needs } => {
            let group = match subject {
                Subject::Limit(limit) => limit.worst.as_ref().map(|worst| &worst.key),
                Subject::Baseline(_) => None,
            };
            let place = match (group, side) {
                (Some(group), _) => group_name(group),
                (None, Side::ThisRun) => message!("comparison-this-run"),
                (None, Side::Baseline) => message!("check-the-baseline"),
            };
            let remedy = if matches!(group, Some(GroupKey::Window { .. })) {
                message!("check-widen-windows")
            } else {
                message!("check-run-longer")
            };
            message!(
                "check-few-records",
                check = name,
                needs = units::count(needs),
                place = place,
                has = has.to_string(),
                remedy = remedy,
            )
        }
        Doubt::InsideBucket => message!("check-inside-bucket", check = name),
        Doubt::Unsteady => message!("check-unsteady"),
    }
}

fn explain_blame(blame: &Blame, check: &Check) -> Message {
    match &blame.cause {
        None => message!("check-for-example"),
        Some(Cause::Stage(growth)) => explain_growth(growth, check),
        Some(Cause::SinkErrors) => {
            let names = blame
                .examples
                .iter()
                .map(|record| text::name(&record.table));
            let tables = Vec::from_iter(names.collect::<BTreeSet<_>>());
            message!("check-sink-errors", tables = tables.join(", "))
        }
    }
}

fn explain_growth(growth: &StageGrowth, check: &Check) -> Message {
    let stage = growth.stage;
    let slow = units::mean(growth.slow_ns, check.clock);
    let usual = growth.usual_ns.map(|ns| units::mean(ns, check.clock));
    let sentence = match (usual, &check.subject) {
        (None, _) => message!("check-stage-over-limit", stage = stage, slow = slow),
        (Some(usual), Subject::Limit(_)) => {
            message!(
                "check-stage-against-others",
                stage = stage,
                slow = slow,
                usual = usual
            )
        }
        (Some(usual), Subject::Baseline(_)) => {
            message!(
                "check-stage-since-baseline",
                stage = stage,
                slow = slow,
                usual = usual
            )
        }
    };
    let Some(component) = growth.component else {
        return sentence;
    };
    // It chooses a variant of the message, and the key of a variant has no spaces.
    let key = component.name().replace(' ', "-");
    message!("check-component-behind", growth = sentence, component = key)
}

fn example_line(record: &KeptRecord) -> String {
    let latency = units::measured(record.latency_ns(), record.timeline.clock);
    let place = text::place(&record.origin);
    format!("{latency} {} {place}", record.trace_id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_hides_neither_a_limit_nor_the_side_that_a_figure_is_on() {
        assert_eq!(limit_duration(90_000_000_000), "1 min 30 s");
        assert_eq!(limit_duration(250_500_000), "250.5 ms");
        let against_100_ms = |ns| observed_duration(ns, 100_000_000, Clock::Nanosecond);
        assert_eq!(against_100_ms(100_000_000), "100 ms");
        assert_eq!(against_100_ms(100_000_400), "100.0004 ms");
        assert_eq!(against_100_ms(458_502_779), "459 ms");
        assert_eq!(against_100_ms(12_340), "12.3 µs");
        assert_eq!(
            observed_duration(12_344_100_000, 12_344_000_000, Clock::Nanosecond),
            "12,344.1 ms"
        );
    }
}
