//! A minimum of rows a second. It is judged on the analysis, since no single record has a rate.

use super::limits::what_is_missing;
use super::{
    Check, CheckError, Every, GroupKey, Judgement, LimitResult, Missing, Rule, Spare, Subject,
    WorstGroup,
};
use crate::analysis::{Analysis, Job};

struct Rated<'a, 'b> {
    key: GroupKey,
    job: &'b Job<'a>,
    rows_per_s: f64,
}

/// It holds for each job that the rule covers, or for each such table of each job.
pub fn judge(
    rule: &Rule,
    least_rows_per_s: f64,
    analysis: &Analysis<'_>,
) -> Result<Check, CheckError> {
    let mut rated = Vec::new();
    for job in analysis
        .jobs
        .iter()
        .filter(|job| rule.covers_job(job.id, job.given_name))
    {
        rated.extend(rates_of(job, rule).ok_or(CheckError::RuleMatchesNothing(Missing::Rate))?);
    }
    let slowest = rated
        .iter()
        .min_by(|one, other| one.rows_per_s.total_cmp(&other.rows_per_s))
        .ok_or_else(|| CheckError::RuleMatchesNothing(what_is_missing(rule, analysis)))?;
    let holds = |rated: &Rated<'_, '_>| rated.rows_per_s >= least_rows_per_s;
    let result = LimitResult {
        rule: rule.clone(),
        observed: slowest.rows_per_s,
        worst: (rule.every.is_some() || rated.len() > 1).then(|| WorstGroup {
            key: slowest.key.clone(),
            alike: rated
                .iter()
                .filter(|other| holds(other) == holds(slowest))
                .count(),
            groups: rated.len(),
        }),
        reason: (!holds(slowest)).then(|| slowest.job.diagnosis.verdict.headline.clone()),
    };
    let judgement = if holds(slowest) {
        Judgement::Pass
    } else {
        Judgement::Fail
    };
    let mut check = Check::new(judgement, Subject::Limit(result), analysis);
    if judgement == Judgement::Pass {
        check.spare = Spare::of_this_run(Spare::of_a_total(check.records));
    }
    Ok(check)
}

/// `None` where the job's rows cannot be known.
fn rates_of<'a, 'b>(job: &'b Job<'a>, rule: &Rule) -> Option<Vec<Rated<'a, 'b>>> {
    let throughput = job.diagnosis.throughput.as_ref()?;
    if rule.table.is_none() && rule.every != Some(Every::Table) {
        let key = GroupKey::Job(job.name.clone());
        return Some(vec![Rated {
            key,
            job,
            rows_per_s: throughput.rows_per_s,
        }]);
    }
    let tables = throughput
        .tables
        .iter()
        .filter(|table| rule.covers_table(&table.name));
    let rated = tables.map(|table| Rated {
        key: GroupKey::Table(table.name.clone()),
        job,
        // A turn too short to time is no slower than the job.
        rows_per_s: table.rows_per_s.unwrap_or(throughput.rows_per_s),
    });
    Some(rated.collect())
}
