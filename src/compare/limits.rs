//! Judges each rule on its tallies.

use std::cmp::Ordering;

use super::gate::{Gate, GroupKey, RuleTallies};
use super::tally::Tally;
use super::{
    Check, CheckError, Doubt, Every, Judgement, Limit, Missing, Rule, Side, Stat, Subject, blame,
};
use crate::analysis::{Analysis, Job};

/// A percentage in decimal is rarely exact in binary, and equal to the limit has to pass.
const ROUNDING_SLACK: f64 = 1.0 + 1e-12;

#[derive(Clone)]
pub struct LimitResult {
    pub rule: Rule,
    /// In the limit's own unit. For a rule that holds for every group, it is the worst group's.
    pub observed: f64,
    pub worst: Option<WorstGroup>,
}

#[derive(Clone)]
pub struct WorstGroup {
    pub key: GroupKey,
    /// How many groups have its status.
    pub alike: usize,
    pub groups: usize,
}

/// One check for each rule.
pub fn judge_limits(gate: &Gate<'_>, analysis: &Analysis<'_>) -> Result<Vec<Check>, CheckError> {
    gate.tallies
        .iter()
        .map(|tallies| judge_rule(tallies, analysis))
        .collect()
}

struct JudgedGroup<'a> {
    key: &'a GroupKey,
    tally: &'a Tally,
    judgement: Judgement,
    observed: f64,
}

fn judge_rule(tallies: &RuleTallies<'_>, analysis: &Analysis<'_>) -> Result<Check, CheckError> {
    let rule = tallies.rule;
    let mut groups: Vec<JudgedGroup<'_>> = tallies
        .groups
        .iter()
        .filter(|(_, tally)| rule.limit.metric().is_none() || tally.durations.count() > 0)
        .map(|(key, tally)| JudgedGroup::of(rule.limit, key, tally))
        .collect();
    if matches!(rule.every, Some(Every::Window { .. })) {
        drop_sparse_ends(&mut groups, rule.limit);
    }
    // Reversed, so that a tie goes to the first group.
    let worst = groups
        .iter()
        .rev()
        .max_by(|left, right| left.compare_badness(right, rule.limit))
        .ok_or_else(|| CheckError::RuleMatchesNothing(what_is_missing(rule, analysis)))?;
    let alike = groups
        .iter()
        .filter(|group| group.judgement.status() == worst.judgement.status());
    let result = LimitResult {
        rule: rule.clone(),
        observed: worst.observed,
        worst: rule.every.map(|_| WorstGroup {
            key: worst.key.clone(),
            alike: alike.count(),
            groups: groups.len(),
        }),
    };
    let blame = if worst.judgement.looks_bad() {
        blame::for_limit(rule.limit, worst.tally, analysis)
    } else {
        None
    };
    let records = match rule.limit {
        Limit::Latency { .. } => worst.tally.durations.count(),
        _ => worst.tally.outcomes.records,
    };
    Ok(Check {
        judgement: worst.judgement,
        subject: Subject::Limit(result),
        blame,
        records,
        clock: analysis.run.clock,
    })
}

/// A run starts and ends within a window, so those two may be nearly empty. They can fail, but not for that.
fn drop_sparse_ends(windows: &mut Vec<JudgedGroup<'_>>, limit: Limit) {
    if windows.len() <= 2 {
        return;
    }
    windows.pop_if(|last| last.is_sparse(limit));
    if windows[0].is_sparse(limit) {
        windows.remove(0);
    }
}

impl<'a> JudgedGroup<'a> {
    fn of(limit: Limit, key: &'a GroupKey, tally: &'a Tally) -> Self {
        Self {
            key,
            tally,
            judgement: judge(limit, tally),
            observed: observed(limit, tally),
        }
    }

    fn is_sparse(&self, limit: Limit) -> bool {
        match self.judgement {
            Judgement::Inconclusive(doubt) => matches!(doubt, Doubt::FewRecords { .. }),
            Judgement::Fail => matches!(limit, Limit::FewestRecords(_)),
            Judgement::Pass => false,
        }
    }

    fn compare_badness(&self, other: &Self, limit: Limit) -> Ordering {
        let by_status = self.judgement.status().cmp(&other.judgement.status());
        let by_figure = self.observed.total_cmp(&other.observed);
        match limit {
            Limit::FewestRecords(_) => by_status.then(by_figure.reverse()),
            _ => by_status.then(by_figure),
        }
    }
}

fn judge(limit: Limit, tally: &Tally) -> Judgement {
    let records = tally.outcomes.records;
    let holds = match limit {
        Limit::Latency { metric, most_ns } => return judge_latency(metric.stat, most_ns, tally),
        Limit::FewestRecords(fewest) => records >= fewest,
        Limit::MostRecords(most) => records <= most,
        Limit::ErrorRate(most) => {
            tally.outcomes.errors() as f64 <= most * records as f64 * ROUNDING_SLACK
        }
    };
    if holds {
        Judgement::Pass
    } else {
        Judgement::Fail
    }
}

fn judge_latency(stat: Stat, most_ns: u64, tally: &Tally) -> Judgement {
    let has = tally.durations.count();
    let needs = stat.fewest_records();
    match is_within(stat, most_ns, tally) {
        Some(false) => Judgement::Fail,
        _ if has < needs => Judgement::Inconclusive(Doubt::FewRecords {
            side: Side::ThisRun,
            has,
            needs,
        }),
        Some(true) => Judgement::Pass,
        None => Judgement::Inconclusive(Doubt::InsideBucket),
    }
}

/// `None` where a summary cannot tell.
fn is_within(stat: Stat, most_ns: u64, tally: &Tally) -> Option<bool> {
    let durations = &tally.durations;
    let count = durations.count();
    let Some(rank) = stat.rank(count) else {
        return Some(durations.sum_ns() <= u128::from(most_ns) * u128::from(count));
    };
    if rank == 1 || rank == count {
        // A histogram knows its ends exactly.
        Some(stat.of_ns(durations) as u64 <= most_ns)
    } else if tally.within >= rank {
        Some(true)
    } else if tally.within + tally.perhaps_within < rank {
        Some(false)
    } else {
        None
    }
}

fn observed(limit: Limit, tally: &Tally) -> f64 {
    let records = tally.outcomes.records as f64;
    match limit {
        Limit::Latency { metric, most_ns } => observed_ns(metric.stat, most_ns, tally),
        Limit::FewestRecords(_) | Limit::MostRecords(_) => records,
        Limit::ErrorRate(_) => tally.outcomes.errors() as f64 / records,
    }
}

/// The histogram's percentile may lie just on the wrong side of the limit, and is then moved to the right one.
fn observed_ns(stat: Stat, most_ns: u64, tally: &Tally) -> f64 {
    let from_histogram_ns = stat.of_ns(&tally.durations);
    if !matches!(stat, Stat::PerMille(_)) {
        return from_histogram_ns;
    }
    match is_within(stat, most_ns, tally) {
        Some(true) => from_histogram_ns.min(tally.longest_within_ns(most_ns) as f64),
        Some(false) => from_histogram_ns.max(tally.shortest_over_ns(most_ns) as f64),
        None => from_histogram_ns,
    }
}

fn what_is_missing(rule: &Rule, analysis: &Analysis<'_>) -> Missing {
    let jobs: Vec<&Job<'_>> = analysis
        .jobs
        .iter()
        .filter(|job| rule.covers_job(job.id, &job.name))
        .collect();
    if let Some(name) = rule.job.clone()
        && jobs.is_empty()
    {
        let known = analysis.jobs.iter().map(|job| job.name.clone()).collect();
        return Missing::Job { name, known };
    }
    if let Some(name) = rule.table.clone() {
        let tables = jobs.iter().flat_map(|job| &job.tables);
        let known: Vec<String> = tables.map(|table| table.key.to_string()).collect();
        if !known.contains(&name) {
            return Missing::Table { name, known };
        }
    }
    let Some(stage) = rule.limit.stage() else {
        return Missing::Latency;
    };
    let name = stage.to_string();
    let stages = jobs.iter().flat_map(|job| job.scope.profile.names());
    let known = stages.filter(|other| *other != name).collect();
    Missing::Stage { name, known }
}
