//! The gate's results, for people and for machines. Every format is made from the same lines of text.

mod json;

use std::fmt::Write;

use askama::Template;

pub use json::{checks_json, json};

use super::words::stage_name;
use super::{terminal, text, units};
use crate::compare::{
    Blame, Check, Comparison, Doubt, Every, GroupKey, Limit, Rule, Status, Subject,
};
use crate::model::Clock;

pub struct Line {
    pub status: Status,
    pub name: String,
    pub observed: String,
    /// The limit, or the baseline.
    pub against: String,
    pub remark: String,
    /// Sentences on a check that did not pass, then its examples.
    explanation: Vec<String>,
    examples: Vec<String>,
}

pub fn overall(checks: &[Check<'_>]) -> Status {
    checks
        .iter()
        .map(|check| check.status)
        .max()
        .unwrap_or(Status::Pass)
}

/// Every digit where the rounded form would not tell it from its limit.
fn duration(ns: f64, clock: Clock) -> String {
    if ns.fract() == 0.0 {
        units::exact(ns as u64, clock)
    } else {
        units::exact_mean(ns)
    }
}

/// `+12 ms (+24%)`
pub fn change(ns: f64, baseline_ns: f64) -> String {
    let (sign, size) = (
        if ns < 0.0 { "-" } else { "+" },
        units::duration(ns.abs().round() as u64),
    );
    match baseline_ns > 0.0 {
        true if ns >= 10.0 * baseline_ns => {
            format!(
                "{sign}{size} (×{})",
                units::count((1.0 + ns / baseline_ns).round() as u64)
            )
        }
        true => format!(
            "{sign}{size} ({sign}{}%)",
            units::significant((100.0 * ns.abs() / baseline_ns).round(), 2)
        ),
        false => format!("{sign}{size}"),
    }
}

fn rule_name(rule: &Rule) -> String {
    let mut name = match rule.limit {
        Limit::Latency { metric, .. } => text::name(&metric.to_string()),
        Limit::FewestRecords(_) | Limit::MostRecords(_) => "records".to_owned(),
        Limit::ErrorRate(_) => "error rate".to_owned(),
    };
    for (what, scope) in [("table", &rule.table), ("job", &rule.job)] {
        name.extend(
            scope
                .as_deref()
                .map(|scope| format!(" of {what} {}", text::name(scope))),
        );
    }
    name.extend(rule.every.map(|every| match every {
        Every::Job => " of every job".to_owned(),
        Every::Table => " of every table".to_owned(),
        Every::Window { width_ns } => format!(" in every {}", units::duration(width_ns)),
    }));
    name
}

fn group_name(group: &GroupKey) -> String {
    match group {
        GroupKey::All => String::new(),
        GroupKey::Job(job) => format!("job {}", text::name(job)),
        GroupKey::Table(table) => format!("table {}", text::name(table)),
        GroupKey::Window { start_ns, end_ns } => units::time_range(*start_ns, *end_ns),
    }
}

impl Line {
    pub fn of(check: &Check<'_>) -> Self {
        let (name, observed, against, remark, failure) = match &check.subject {
            Subject::Limit {
                rule,
                observed,
                worst,
            } => {
                let (observed, against) = match rule.limit {
                    Limit::Latency { most_ns, .. } => (
                        duration(*observed, check.clock),
                        format!("at most {}", units::exact(most_ns, Clock::Nanosecond)),
                    ),
                    Limit::FewestRecords(count) => (
                        units::count(*observed as u64),
                        format!("at least {}", units::count(count)),
                    ),
                    Limit::MostRecords(count) => (
                        units::count(*observed as u64),
                        format!("at most {}", units::count(count)),
                    ),
                    Limit::ErrorRate(most) => {
                        let [observed, most] =
                            [*observed, most].map(|share| units::significant(share * 100.0, 4));
                        (format!("{observed}%"), format!("at most {most}%"))
                    }
                };
                let remark = worst.as_ref().map_or_else(
                    || units::counted(check.records, "record"),
                    |it| {
                        format!(
                            "worst: {}; {} of {} {}",
                            group_name(&it.group),
                            it.alike,
                            it.groups,
                            check.status.name()
                        )
                    },
                );
                let (name, place) = (
                    rule_name(rule),
                    worst
                        .as_ref()
                        .map(|it| format!(" for {}", group_name(&it.group)))
                        .unwrap_or_default(),
                );
                let failure = format!("{name} is {observed}{place}, and has to be {against}.");
                (name, observed, against, remark, failure)
            }
            Subject::Baseline(comparison) => {
                let Comparison {
                    metric,
                    current_ns,
                    baseline_ns,
                    allowed_ns,
                    interval_ns,
                    confidence,
                    detectable_ns,
                } = *comparison;
                let [changed, low, high, allowed, detectable] = [
                    current_ns - baseline_ns,
                    interval_ns.0,
                    interval_ns.1,
                    allowed_ns,
                    detectable_ns,
                ]
                .map(|ns| change(ns, baseline_ns));
                let (name, [now, before]) = (
                    text::name(&metric.to_string()),
                    [current_ns, baseline_ns].map(|ns| duration(ns, check.clock)),
                );
                let remark = if check.status == Status::Pass {
                    format!("{changed}; could have seen over {detectable}")
                } else {
                    changed.clone()
                };
                let confidence = units::percent(confidence);
                let failure = format!(
                    "{name} went from {before} to {now}: {changed}, with a {confidence} interval of {low} to {high}. {allowed} is allowed."
                );
                (
                    format!("{name} against the baseline"),
                    now,
                    before,
                    remark,
                    failure,
                )
            }
        };
        let is_worse = check.status == Status::Fail || check.doubt == Some(Doubt::Unsteady);
        let doubt = check.doubt.map(|doubt| explain_doubt(doubt, &name, check));
        let blame = check
            .blame
            .as_ref()
            .map(|blame| explain_blame(blame, check));
        let examples = check.blame.iter().flat_map(|blame| &blame.examples);
        let examples = examples.map(|it| {
            format!(
                "{} {} {}",
                units::exact(it.latency_ns(), it.timeline.clock),
                it.trace_id,
                text::place(&it.origin)
            )
        });
        let overwhelms = matches!(&check.subject, Subject::Baseline(it) if check.status == Status::Fail && it.interval_ns.0 <= 0.0);
        let doubt = doubt.or(overwhelms.then(|| {
            "The run is too uneven for a narrow interval, but this is ten times what the baseline allows.".to_owned()
        }));
        let explanation = is_worse
            .then_some(failure)
            .into_iter()
            .chain(doubt)
            .chain(blame)
            .collect();
        Self {
            status: check.status,
            name,
            observed,
            against,
            remark,
            explanation,
            examples: examples.collect(),
        }
    }

    fn label(&self) -> &'static str {
        match self.status {
            Status::Pass => "pass",
            Status::Inconclusive => "INCONCLUSIVE",
            Status::Fail => "FAIL",
        }
    }

    fn details(&self) -> String {
        self.explanation
            .iter()
            .chain(&self.examples)
            .cloned()
            .collect::<Vec<_>>()
            .join("\n")
    }
}

fn explain_doubt(doubt: Doubt, name: &str, check: &Check<'_>) -> String {
    match doubt {
        Doubt::FewRecords { has, needs, in_baseline } => {
            let (who, remedy) = match &check.subject {
                Subject::Limit { worst: Some(worst), .. } if matches!(worst.group, GroupKey::Window { .. }) => {
                    (group_name(&worst.group), "use wider windows")
                }
                Subject::Limit { worst: Some(worst), .. } => (group_name(&worst.group), "run for longer"),
                _ => (if in_baseline { "the baseline" } else { "this run" }.to_owned(), "run for longer"),
            };
            format!(
                "{name} needs at least {} records, and {who} has {has}. Sample more densely, or {remedy}.",
                units::count(needs)
            )
        }
        Doubt::InsideBucket => {
            format!("{name} is too close to its limit for a summary to tell. Check the traces themselves.")
        }
        Doubt::Unsteady => {
            "That is far too much to pass, but the run or the baselines vary too much to be sure of it. Run it again."
                .to_owned()
        }
    }
}

fn explain_blame(blame: &Blame<'_>, check: &Check<'_>) -> String {
    let Some(stage) = blame.stage else {
        if blame.component.is_none() {
            return "For example:".to_owned();
        }
        let tables = std::collections::BTreeSet::from_iter(
            blame
                .examples
                .iter()
                .map(|record| text::name(&record.table)),
        );
        return format!(
            "The sink failed on rows of {}, for example:",
            Vec::from_iter(tables).join(", ")
        );
    };
    let (stage, [slow, usual]) = (
        stage_name(stage),
        [blame.slow_ns, blame.usual_ns.unwrap_or(0.0)].map(|ns| units::mean(ns, check.clock)),
    );
    let figures = match (&check.subject, blame.usual_ns) {
        (Subject::Baseline(_), _) => {
            format!("from {usual} to {slow} on average in the records that decide the figure")
        }
        (_, Some(_)) => format!(
            "{slow} on average in the records over the limit, against {usual} in the others"
        ),
        (_, None) => format!("{slow} on average in the records over the limit"),
    };
    let behind = blame
        .component
        .map(|component| format!(" The {} is behind it.", component.name()))
        .unwrap_or_default();
    format!("The stage that grew is {stage}: {figures}.{behind}")
}

fn headline(lines: &[Line]) -> String {
    let count = |status| lines.iter().filter(|line| line.status == status).count();
    match (
        count(Status::Fail),
        count(Status::Inconclusive),
        lines.len(),
    ) {
        (0, 0, all) => format!("Passed: {all} of {all} checks."),
        (0, unsure, all) => format!("Inconclusive: {unsure} of {all} checks could not be decided."),
        (failed, _, all) => format!("Failed: {failed} of {all} checks."),
    }
}

fn table(lines: &[Line]) -> String {
    let rows = lines.iter().map(|it| {
        [
            it.label().to_owned(),
            it.name.clone(),
            it.observed.clone(),
            it.against.clone(),
            it.remark.clone(),
        ]
    });
    terminal::table(&["<", "<check", "observed", "against", "<"], rows)
}

pub fn text(lines: &[Line]) -> String {
    let mut out = format!("{}\n\n{}", headline(lines), table(lines));
    for line in lines.iter().filter(|line| line.status != Status::Pass) {
        _ = writeln!(out, "\n{}", line.explanation.join("\n"));
        line.examples
            .iter()
            .for_each(|example| _ = writeln!(out, "  {example}"));
    }
    out
}

#[derive(Template)]
#[template(path = "junit.xml")]
struct Junit<'a> {
    lines: &'a [Line],
    failures: usize,
    errors: usize,
    /// An inconclusive check that is allowed is skipped. Otherwise it is an error, so that no viewer shows it green.
    inconclusive_tag: &'static str,
}

pub fn junit(lines: &[Line], allows_inconclusive: bool) -> askama::Result<String> {
    let count = |status| lines.iter().filter(|line| line.status == status).count();
    let (errors, inconclusive_tag) = if allows_inconclusive {
        (0, "skipped")
    } else {
        (count(Status::Inconclusive), "error")
    };
    Junit {
        lines,
        failures: count(Status::Fail),
        errors,
        inconclusive_tag,
    }
    .render()
}

pub fn markdown(lines: &[Line]) -> String {
    // Entities as well as backslashes: GitHub makes mentions and links even of escaped `@`, `#` and `://`.
    let escaped = |text: &str| {
        let escape = |it: char| match it {
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '!' => format!("\\{it}"),
            '<' | '>' | '&' => format!("&#{};", it as u32),
            '@' | '#' => format!("{it}&#8203;"),
            _ => it.to_string(),
        };
        text.chars()
            .map(escape)
            .collect::<String>()
            .replace("://", ":&#8203;//")
            .replace("www.", "www&#8203;.")
    };
    let mut out = format!(
        "### Latency gate\n\n{}\n\n| | Check | Observed | Against | |\n|---|---|--:|--:|---|\n",
        headline(lines)
    );
    for line in lines {
        let label = if line.status == Status::Pass {
            line.label().to_owned()
        } else {
            format!("**{}**", line.label())
        };
        _ = writeln!(
            out,
            "| {label} | {} |",
            [&line.name, &line.observed, &line.against, &line.remark]
                .map(|it| escaped(it))
                .join(" | ")
        );
    }
    for line in lines.iter().filter(|line| line.status != Status::Pass) {
        _ = writeln!(
            out,
            "\n**{}** {}\n",
            line.label(),
            escaped(&line.explanation.join(" "))
        );
        line.examples
            .iter()
            .for_each(|example| _ = writeln!(out, "- {}", escaped(example)));
    }
    out
}
