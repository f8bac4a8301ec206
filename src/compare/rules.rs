//! Limits, as they are written in flags and in a rules file.

use std::str::FromStr;

use serde::Deserialize;

use super::Metric;
use crate::model::{SECOND_NS, parse_duration_ns};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Latency {
        metric: Metric,
        most_ns: u64,
    },
    FewestRecords(u64),
    MostRecords(u64),
    /// Rows routed or dropped, as a part of all.
    ErrorRate(f64),
}

/// A rule holds for each of these on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Every {
    Job,
    Table,
    Window { width_ns: u64 },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub limit: Limit,
    pub job: Option<String>,
    pub table: Option<String>,
    pub every: Option<Every>,
}

/// `p99=250ms`
impl FromStr for Limit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (metric, most) = text.rsplit_once('=').ok_or_else(|| {
            format!("\"{text}\" is not a rule: expected METRIC=DURATION, such as p99=250ms")
        })?;
        Ok(Self::Latency {
            metric: metric.parse()?,
            most_ns: parse_duration_ns(most.trim()).map_err(|error| error.to_string())?,
        })
    }
}

impl FromStr for Every {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text, parse_duration_ns(text)) {
            ("job", _) => Ok(Self::Job),
            ("table", _) => Ok(Self::Table),
            (_, Ok(width_ns)) if width_ns >= SECOND_NS => Ok(Self::Window { width_ns }),
            _ => Err(format!(
                "\"{text}\" is not job, table, or a window of at least a second such as 5m"
            )),
        }
    }
}

/// `10%` as 0.1. A bare number could mean either, so only 0 may go without the sign.
pub fn parse_share(text: &str) -> Result<f64, String> {
    let percent = text
        .strip_suffix('%')
        .or((text == "0").then_some(text))
        .and_then(|it| it.trim().parse::<f64>().ok());
    let share = percent
        .filter(|percent| percent.is_finite() && *percent >= 0.0)
        .map(|percent| percent / 100.0);
    share.ok_or_else(|| format!("\"{text}\" is not a percentage such as 10%"))
}

const SHAPE: &str = "\nEach rule starts with [[rule]], and has keys such as max = \"p99=250ms\" and max_error_rate = \"0.1%\".";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    rule: Vec<toml::Spanned<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    max: Option<OneOrMany>,
    min_records: Option<u64>,
    max_records: Option<u64>,
    max_error_rate: Option<String>,
    job: Option<Id>,
    table: Option<String>,
    every: Option<String>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a rule such as \"p99=250ms\", or a list of them"
)]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a job id")]
enum Id {
    Text(String),
    Number(u64),
}

impl Entry {
    fn rules(self) -> Result<Vec<Rule>, String> {
        let latencies = self.max.map_or_else(Vec::new, |max| match max {
            OneOrMany::One(rule) => vec![rule],
            OneOrMany::Many(rules) => rules,
        });
        let mut limits = latencies
            .iter()
            .map(|rule| rule.parse())
            .collect::<Result<Vec<Limit>, _>>()?;
        limits.extend(self.min_records.map(Limit::FewestRecords));
        limits.extend(self.max_records.map(Limit::MostRecords));
        limits.extend(
            self.max_error_rate
                .as_deref()
                .map(parse_share)
                .transpose()?
                .map(Limit::ErrorRate),
        );
        if limits.is_empty() {
            return Err(
                "the rule sets no limit; give it max, min_records, max_records or max_error_rate"
                    .to_owned(),
            );
        }
        let job = self.job.map(|id| match id {
            Id::Text(id) => id,
            Id::Number(id) => id.to_string(),
        });
        let every = self.every.as_deref().map(str::parse).transpose()?;
        Ok(limits
            .into_iter()
            .map(|limit| Rule {
                limit,
                job: job.clone(),
                table: self.table.clone(),
                every,
            })
            .collect())
    }
}

/// An error is a line and its cause.
pub fn parse_rules(toml: &str) -> Result<Vec<Rule>, (usize, String)> {
    let line_at = |offset: usize| {
        1 + toml
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count()
    };
    let file: File = toml::from_str(toml).map_err(|it| {
        (
            line_at(it.span().map_or(0, |span| span.start)),
            format!("{}{SHAPE}", it.message()),
        )
    })?;
    let mut rules = Vec::new();
    for entry in file.rule {
        let line = line_at(entry.span().start);
        rules.extend(entry.into_inner().rules().map_err(|cause| (line, cause))?);
    }
    if rules.is_empty() {
        Err((1, "there is no [[rule]] in it".to_owned()))
    } else {
        Ok(rules)
    }
}
