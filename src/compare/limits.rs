//! Judges each rule on its tallies.

use std::cmp::Ordering;
use std::ops::Range;

use super::gate::{Gate, GroupKey, RuleTallies};
use super::tally::Tally;
use super::{
    Check, CheckError, Doubt, Every, Judgement, Limit, Missing, Rule, Side, Spare, Stat, Subject,
    blame, rate_limits, windows,
};
use crate::analysis::{Analysis, Job};
use crate::language::Message;
use crate::model::Merge;

/// A percentage in decimal is rarely exact in binary, and equal to the limit has to pass.
const ROUNDING_SLACK: f64 = 1.0 + 1e-12;

#[derive(Clone)]
pub struct LimitResult {
    pub rule: Rule,
    /// In the limit's own unit. For a rule that holds for every group, it is the worst group's.
    pub observed: f64,
    pub worst: Option<WorstGroup>,
    /// What no record shows: the limit of the rate, or the work that never ended.
    pub reason: Option<Message>,
}

#[derive(Clone)]
pub struct WorstGroup {
    pub key: GroupKey,
    /// How many groups have its status.
    pub alike: usize,
    pub groups: usize,
}

/// One check for each rule. `asked_ns` is the time that the command names, if it gives both ends.
pub fn judge_limits(
    gate: &Gate<'_>,
    analysis: &Analysis<'_>,
    asked_ns: Option<Range<u64>>,
) -> Result<Vec<Check>, CheckError> {
    gate.tallies
        .iter()
        .map(|tallies| match tallies.rule.limit {
            Limit::LeastRate(least) => rate_limits::judge(tallies.rule, least, analysis),
            _ => judge_rule(tallies, analysis, asked_ns.clone()),
        })
        .collect()
}

struct JudgedGroup<'a> {
    key: &'a GroupKey,
    tally: &'a Tally,
    judgement: Judgement,
    observed: f64,
    /// How many groups it stands for. Neighbouring empty windows are judged as one.
    count: usize,
}

fn judge_rule(
    tallies: &RuleTallies<'_>,
    analysis: &Analysis<'_>,
    asked_ns: Option<Range<u64>>,
) -> Result<Check, CheckError> {
    let rule = tallies.rule;
    let mut groups: Vec<JudgedGroup<'_>> = tallies
        .groups
        .iter()
        .filter(|(_, tally)| is_subject_to(rule.limit, tally))
        .map(|(key, tally)| JudgedGroup::of(rule.limit, key, tally))
        .collect();
    if matches!(rule.every, Some(Every::Window { .. })) {
        excuse_partial_ends(&mut groups, rule, analysis);
    }
    let empty = Tally::default();
    let outages = windows::outages(rule, &tallies.groups, analysis, asked_ns);
    if !groups.is_empty() {
        groups.extend(outages.iter().map(|outage| JudgedGroup {
            count: outage.windows,
            ..JudgedGroup::of(rule.limit, &outage.first, &empty)
        }));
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
            alike: alike.map(|group| group.count).sum(),
            groups: groups.iter().map(|group| group.count).sum(),
        }),
        reason: worst
            .tally
            .loose
            .description
            .clone()
            .filter(|_| worst.judgement != Judgement::Pass),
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
    // Nothing tells which group an unseen record is in.
    let passing = groups.iter().filter(|_| worst.judgement == Judgement::Pass);
    let spare = passing.map(|group| {
        spare_records(rule.limit, group.tally).saturating_sub(unfinished(rule.limit, group.tally))
    });
    Ok(Check {
        judgement: worst.judgement,
        subject: Subject::Limit(result),
        blame,
        spare: Spare::of_this_run(spare.min().unwrap_or(u64::MAX)),
        records,
        clock: analysis.run.clock,
    })
}

/// A group that lacks the rule's stage is not held to it, unless its records never got that far.
fn is_subject_to(limit: Limit, tally: &Tally) -> bool {
    match limit.metric() {
        Some(_) => {
            tally.durations.count() > 0
                || tally.loose.breaking > 0
                || (tally.outcomes.records > 0
                    && tally.outcomes.truncated == tally.outcomes.records)
                || (limit.stage().is_none() && tally.loose.count > 0)
        }
        None => tally.outcomes.records > 0 || tally.loose.count > 0,
    }
}

/// A run starts and ends within a window, so those two may be nearly empty. They can fail, but not for that.
fn excuse_partial_ends(windows: &mut Vec<JudgedGroup<'_>>, rule: &Rule, analysis: &Analysis<'_>) {
    let is_excused = |window: &JudgedGroup<'_>| match (window.judgement, rule.limit) {
        (Judgement::Inconclusive(Doubt::FewRecords { .. }), _) => true,
        // Half of its due, since a few records vary a lot.
        (Judgement::Fail, Limit::FewestRecords(fewest)) => {
            window.observed
                >= fewest as f64 * windows::covered_share(window.key, rule, analysis) / 2.0
        }
        _ => false,
    };
    let first = usize::from(windows.first().is_some_and(is_excused));
    let end = windows.len() - usize::from(windows.last().is_some_and(is_excused));
    if first < end {
        windows.truncate(end);
        windows.drain(..first);
    } else if let Limit::FewestRecords(fewest) = rule.limit {
        // With no whole window, the run has to have one window's records in all.
        let records: f64 = windows.iter().map(|window| window.observed).sum();
        if records >= fewest as f64 {
            for window in windows {
                window.judgement = Judgement::Pass;
            }
        }
    }
}

impl<'a> JudgedGroup<'a> {
    fn of(limit: Limit, key: &'a GroupKey, tally: &'a Tally) -> Self {
        Self {
            key,
            tally,
            judgement: judge(limit, tally),
            observed: observed(limit, tally),
            count: 1,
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
    let unfinished = unfinished(limit, tally);
    let judgement = match limit {
        Limit::Latency { metric, most_ns } => {
            judge_latency(metric.stat, most_ns, unfinished, tally)
        }
        Limit::ErrorRate(most) if observed(limit, tally) > most * ROUNDING_SLACK => Judgement::Fail,
        Limit::FewestRecords(fewest) if records < fewest => Judgement::Fail,
        Limit::MostRecords(most) if records > most => Judgement::Fail,
        _ => Judgement::Pass,
    };
    if judgement == Judgement::Pass && unfinished > spare_records(limit, tally) {
        Judgement::Inconclusive(Doubt::Unfinished { count: unfinished })
    } else {
        judgement
    }
}

/// The records that could still go either way. A truncated record's time is only the start of its true one.
fn unfinished(limit: Limit, tally: &Tally) -> u64 {
    match limit {
        Limit::Latency { .. } => tally.loose.count + tally.outcomes.truncated,
        Limit::ErrorRate(_) => tally.loose.count - tally.loose.breaking,
        _ => 0,
    }
}

/// How many further records could break a limit that the finished ones are within, before the group does.
fn spare_records(limit: Limit, tally: &Tally) -> u64 {
    let outcomes = &tally.outcomes;
    match limit {
        Limit::Latency { metric, .. } => {
            match tally.durations.count().saturating_sub(outcomes.truncated) {
                0 => 0,
                finished => Spare::under_a_bound(
                    metric.stat,
                    tally.within.saturating_sub(outcomes.truncated),
                    finished,
                ),
            }
        }
        Limit::ErrorRate(most) => {
            let allowed = most * ROUNDING_SLACK * (outcomes.records + tally.loose.breaking) as f64;
            ((allowed - (outcomes.errors() + tally.loose.breaking) as f64) / (1.0 - most).max(0.0))
                as u64
        }
        Limit::MostRecords(most) => most.saturating_sub(outcomes.records),
        Limit::FewestRecords(_) | Limit::LeastRate(_) => u64::MAX,
    }
}

fn judge_latency(stat: Stat, most_ns: u64, unfinished: u64, tally: &Tally) -> Judgement {
    let has = tally.durations.count();
    let needs = stat.fewest_records();
    let is_within = if has > 0 {
        is_within(stat, most_ns, tally)
    } else {
        Some(true)
    };
    match is_within {
        Some(false) => Judgement::Fail,
        _ if is_broken_by_loose_ends(stat, most_ns, tally) => Judgement::Fail,
        _ if has < needs && (has > 0 || unfinished == 0) => {
            Judgement::Inconclusive(Doubt::FewRecords {
                side: Side::ThisRun,
                has,
                needs,
            })
        }
        None => Judgement::Inconclusive(Doubt::InsideBucket),
        Some(true) => Judgement::Pass,
    }
}

/// With each counted for as long as it was seen to run.
fn is_broken_by_loose_ends(stat: Stat, most_ns: u64, tally: &Tally) -> bool {
    let loose = &tally.loose;
    let count = tally.durations.count() + loose.count;
    let at_best_within = tally.within + tally.perhaps_within + loose.count - loose.breaking;
    loose.breaking > 0
        && match stat.rank(count) {
            Some(rank) => at_best_within < rank,
            None => {
                tally.durations.sum_ns() + loose.durations.sum_ns()
                    > u128::from(most_ns) * u128::from(count)
            }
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
        Limit::Latency { metric, most_ns }
            if is_broken_by_loose_ends(metric.stat, most_ns, tally) =>
        {
            observed_with_loose_ends_ns(metric.stat, tally)
        }
        Limit::Latency { metric, most_ns } => observed_ns(metric.stat, most_ns, tally),
        Limit::FewestRecords(_) | Limit::MostRecords(_) | Limit::LeastRate(_) => records,
        Limit::ErrorRate(_) => {
            let crashes = tally.loose.breaking as f64;
            (tally.outcomes.errors() as f64 + crashes) / (records + crashes).max(1.0)
        }
    }
}

/// A lower bound, since they have not ended.
fn observed_with_loose_ends_ns(stat: Stat, tally: &Tally) -> f64 {
    let mut durations = tally.durations.clone();
    durations.merge(&tally.loose.durations);
    stat.of_ns(&durations)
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

pub(super) fn what_is_missing(rule: &Rule, analysis: &Analysis<'_>) -> Missing {
    let jobs: Vec<&Job<'_>> = analysis
        .jobs
        .iter()
        .filter(|job| rule.covers_job(job.id, job.given_name))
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
