//! What a check is called, and the group of records that it is about.

use crate::compare::{Every, GroupKey, Limit, Measure, Metric, Rule};
use crate::language::{Message, message, text, units};

pub fn measure_name(measure: Measure) -> Message {
    match measure {
        Measure::Latency(metric) => metric_name(metric),
        Measure::Rate => message!("check-rate-name"),
        Measure::Errors => message!("check-error-rate"),
    }
}

/// For a sentence or a chart, where no rule is meant.
pub fn plain_name(measure: Measure) -> Message {
    match measure {
        Measure::Latency(Metric {
            stage: Some(stage),
            stat,
        }) => {
            message!("plain-stat-of-stage", stage = stage, stat = stat.name())
        }
        Measure::Rate => message!("rows-a-second"),
        _ => measure_name(measure),
    }
}

/// As a rule has it.
fn metric_name(metric: Metric) -> Message {
    match metric.stage {
        Some(_) => Message::verbatim(text::name(&metric.to_string())),
        None => message!("check-stat", stat = metric.stat.name()),
    }
}

pub fn rule_name(rule: &Rule) -> Message {
    let mut name = match rule.limit {
        Limit::Latency { metric, .. } => metric_name(metric),
        Limit::FewestRecords(_) | Limit::MostRecords(_) => message!("check-record-count"),
        Limit::ErrorRate(_) => message!("check-error-rate"),
        Limit::LeastRate(_) => measure_name(Measure::Rate),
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

pub fn group_name(group: &GroupKey) -> Message {
    match group {
        GroupKey::All => Message::verbatim(""),
        GroupKey::Job(job) => message!("check-group-job", job = text::name(job)),
        GroupKey::Table(table) => message!("check-group-table", table = text::name(table)),
        GroupKey::Window { start_ns, end_ns } => {
            Message::verbatim(units::time_range(*start_ns, *end_ns))
        }
    }
}
