//! Judges each rule on its tallies.

use super::tally::{Gate, Tally};
use super::{
    Check, Doubt, Every, Limit, Metric, Rule, Stat, Status, Subject, Worst, blame, nothing_matches,
};
use crate::analysis::Analysis;

/// Fails for a rule that matches no record: that is a mistake in the rule, and must not pass.
pub fn judge_limits<'a>(
    gate: &'a Gate<'a>,
    analysis: &Analysis<'a>,
) -> Result<Vec<Check<'a>>, String> {
    let judge = |(rule, tallies): &'a (&'a Rule, std::collections::BTreeMap<_, Tally>)| {
        let is_timed = matches!(rule.limit, Limit::Latency { .. });
        let tallies = tallies
            .iter()
            .filter(|(_, tally)| !is_timed || tally.durations.count() > 0);
        let mut judged: Vec<_> = tallies
            .map(|(key, tally)| (key, tally, judge_tally(rule.limit, tally)))
            .collect();
        // A run starts and ends within a window, so those two may be nearly empty. They can fail, but not for that.
        if matches!(rule.every, Some(Every::Window { .. })) && judged.len() > 2 {
            let (last, mut index) = (judged.len(), 0);
            judged.retain(|(_, _, (status, _, doubt))| {
                index += 1;
                let is_sparse = matches!(doubt, Some(Doubt::FewRecords { .. }))
                    || *status == Status::Fail && matches!(rule.limit, Limit::FewestRecords(_));
                !(is_sparse && (index == 1 || index == last))
            });
        }
        let badness = |observed: f64| {
            if matches!(rule.limit, Limit::FewestRecords(_)) {
                -observed
            } else {
                observed
            }
        };
        let worst = judged
            .iter()
            .rev()
            .max_by(|(.., a), (.., b)| a.0.cmp(&b.0).then(badness(a.1).total_cmp(&badness(b.1))));
        let &(key, tally, (status, observed, doubt)) =
            worst.ok_or_else(|| explain_no_match(rule, analysis))?;
        let alike = judged
            .iter()
            .filter(|(.., other)| other.0 == status)
            .count();
        let worst = rule.every.map(|_| Worst {
            group: Clone::clone(key),
            alike,
            groups: judged.len(),
        });
        Ok(Check {
            status,
            subject: Subject::Limit {
                rule,
                observed,
                worst,
            },
            doubt,
            blame: if status == Status::Fail {
                blame::for_limit(rule.limit, tally, analysis)
            } else {
                None
            },
            records: if is_timed {
                tally.durations.count()
            } else {
                tally.outcomes.records
            },
            clock: analysis.run.clock,
        })
    };
    gate.rules.iter().map(judge).collect()
}

fn judge_tally(limit: Limit, tally: &Tally) -> (Status, f64, Option<Doubt>) {
    let (records, errors) = (tally.outcomes.records, tally.outcomes.errors());
    let plain = |holds: bool, observed: f64| {
        (
            if holds { Status::Pass } else { Status::Fail },
            observed,
            None,
        )
    };
    match limit {
        Limit::FewestRecords(fewest) => plain(records >= fewest, records as f64),
        Limit::MostRecords(most) => plain(records <= most, records as f64),
        // A percentage in decimal is rarely exact in binary, and equal to the limit has to pass.
        Limit::ErrorRate(most) => plain(
            errors as f64 <= most * records as f64 * (1.0 + 1e-12),
            errors as f64 / records as f64,
        ),
        Limit::Latency { metric, most_ns } => judge_latency(metric, most_ns, tally),
    }
}

fn judge_latency(
    Metric { stat, .. }: Metric,
    most_ns: u64,
    tally: &Tally,
) -> (Status, f64, Option<Doubt>) {
    let (durations, count) = (&tally.durations, tally.durations.count());
    let mut observed_ns = stat.of_ns(durations);
    let holds = match stat.rank(count) {
        None => Some(durations.sum_ns() <= u128::from(most_ns) * u128::from(count)),
        Some(rank) if rank == 1 || rank == count => Some(observed_ns as u64 <= most_ns),
        Some(rank) if tally.within >= rank => Some(true),
        Some(rank) => (tally.within + tally.perhaps_within < rank).then_some(false),
    };
    // The histogram's figure may lie just on the wrong side of the limit.
    if matches!(stat, Stat::PerMille(_)) {
        let (within_ns, over_ns) = match tally.is_from_summary {
            true => (most_ns, most_ns.saturating_add(1)),
            false => (tally.longest_within_ns, !tally.inverted_shortest_over_ns),
        };
        observed_ns = match holds {
            Some(true) => observed_ns.min(within_ns as f64),
            Some(false) => observed_ns.max(over_ns as f64),
            None => observed_ns,
        };
    }
    match holds {
        Some(false) => (Status::Fail, observed_ns, None),
        _ if count < stat.fewest_records() => (
            Status::Inconclusive,
            observed_ns,
            Some(Doubt::FewRecords {
                has: count,
                needs: stat.fewest_records(),
                in_baseline: false,
            }),
        ),
        Some(true) => (Status::Pass, observed_ns, None),
        None => (Status::Inconclusive, observed_ns, Some(Doubt::InsideBucket)),
    }
}

fn explain_no_match(rule: &Rule, analysis: &Analysis<'_>) -> String {
    let jobs = || {
        analysis.jobs.iter().filter(|job| {
            rule.job
                .as_deref()
                .is_none_or(|id| id == job.id || id == job.name)
        })
    };
    let tables = || {
        jobs()
            .flat_map(|job| &job.tables)
            .map(|table| table.key.to_string())
    };
    let cause = match (&rule.job, &rule.table, rule.limit) {
        (Some(job), ..) if jobs().next().is_none() => nothing_matches(
            "job",
            job,
            analysis.jobs.iter().map(|job| job.name.to_owned()),
        ),
        (_, Some(table), _) if tables().all(|known| known != *table) => {
            nothing_matches("table", table, tables())
        }
        (
            ..,
            Limit::Latency {
                metric: Metric {
                    stage: Some(stage), ..
                },
                ..
            },
        ) => {
            let stages = jobs()
                .flat_map(|job| job.scope.profile.names())
                .filter(|name| *name != stage.to_string());
            nothing_matches("stage", &stage.to_string(), stages)
        }
        _ => "no record has a latency".to_owned(),
    };
    format!("a rule matches nothing: {cause}")
}
