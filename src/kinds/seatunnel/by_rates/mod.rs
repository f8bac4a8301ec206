//! From a job's summary and its files to its rates, its limit, its findings and the advice.

pub mod parts;

use super::advice::Situation;
use super::findings::{self, RateFinding, Subject};
use super::limit::Load;
use super::rates::{Lanes, Logged};
use super::verdict::RateVerdict;
use super::{Advice, JobConfig, Limit, PartRate, Throughput, WhatIf};
use crate::analysis::findings::{Cause, Found};
use crate::analysis::{Evidence, Latency};
use crate::model::{Component, TaskId};
use crate::report::OverTime;

#[derive(Clone, Debug, Default)]
pub struct ByRates {
    /// `None` where the rows cannot be known.
    pub throughput: Option<Throughput>,
    /// `None` where the verdict from latency stands: the job has records, and their ids hold no row numbers.
    pub verdict: Option<RateVerdict>,
    /// The queue before the limit stays full.
    pub is_backed_up: bool,
    pub parts: Vec<PartRate>,
    /// The largest gain first.
    pub findings: Vec<RateFinding>,
    pub advice: Vec<Advice>,
    /// The largest gain first, and last the job with its limit lifted.
    pub what_ifs: Vec<WhatIf>,
}

impl ByRates {
    /// `findings` and `slowest_by_latency` are from latency. Findings that the rates overrule are removed.
    pub fn of<'a>(
        evidence: &Evidence<'a, '_>,
        findings: &mut Vec<Found<'a>>,
        slowest_by_latency: Option<Component>,
    ) -> Self {
        let config = evidence.files().config;
        if let Some(lanes) = Lanes::of(evidence, |task| clock_lead_ns(task, findings, evidence)) {
            return Self::of_traces(&lanes, evidence, findings);
        }
        let logged = evidence.files().log.and_then(|log| Logged::of(log, config));
        match logged {
            Some(logged) if evidence.summary.outcomes.records == 0 => {
                Self::of_log(&logged, evidence)
            }
            _ => Self::beside_latency(logged, slowest_by_latency, evidence),
        }
    }

    /// For records with no row numbers. The verdict from latency stands, and the log and the config add what they can.
    fn beside_latency(
        logged: Option<Logged>,
        slowest_by_latency: Option<Component>,
        evidence: &Evidence<'_, '_>,
    ) -> Self {
        let throughput = logged.map(|logged| logged.throughput);
        let limit = slowest_by_latency
            .map(Limit::of_component)
            .or(throughput.as_ref().and_then(|logged| logged.limit));
        let situation = Situation {
            throughput: throughput.as_ref(),
            ..situation(limit, evidence)
        };
        // With no config, the advice from latency says all that can be said.
        let advice = if evidence.files().config.is_some() {
            situation.advice()
        } else {
            Vec::new()
        };
        Self {
            throughput,
            advice,
            ..Self::default()
        }
    }

    fn of_traces<'a>(
        lanes: &Lanes<'_>,
        evidence: &Evidence<'a, '_>,
        findings: &mut Vec<Found<'a>>,
    ) -> Self {
        let config = evidence.files().config;
        let mut by_rates = findings::find(lanes, evidence);
        let load = Load::of_job(lanes, &findings::past_stalls_ns(&by_rates), evidence);
        let over_time = OverTime::of_lanes(lanes);
        let limit = load.limit(lanes.is_engine, config, &over_time.total);
        let mut throughput = lanes.throughput(evidence.summary, limit, over_time);
        if lanes.hides_lanes(config.and_then(JobConfig::lanes))
            && !evidence.files().is_filtered
            && let Some(logged) = evidence.files().log.and_then(|log| Logged::of(log, config))
        {
            // The log counts the hidden lanes too.
            throughput.rows = throughput.rows.max(logged.throughput.rows);
            let factor = (logged.throughput.rows_per_s / throughput.rows_per_s).max(1.0);
            throughput.rows_per_s *= factor;
            for finding in &mut by_rates {
                finding.what_if = finding.what_if.take().map(|what_if| what_if.scaled(factor));
            }
        }

        findings
            .retain(|finding| findings::still_holds(finding, &by_rates, limit, lanes, evidence));
        // A rhythm or a drift tells more than the few of its stalls that stand out.
        if findings
            .iter()
            .any(|finding| matches!(finding.cause, Cause::Periodic { .. } | Cause::Drift { .. }))
        {
            by_rates.retain(|finding| !matches!(finding.subject, Subject::Stall { .. }));
        }
        sort_by_gain(&mut by_rates);

        let situation = Situation {
            throughput: Some(&throughput),
            load: Some(&load),
            findings: &by_rates,
            ..situation(Some(limit), evidence)
        };
        Self {
            verdict: Some(RateVerdict::of_traces(
                limit,
                &load,
                lanes,
                evidence.files(),
            )),
            is_backed_up: load.backlog.is_mostly_full()
                && matches!(limit, Limit::Sink | Limit::Transform),
            parts: PartRate::of_traces(limit, &load, config),
            advice: situation.advice(),
            what_ifs: what_ifs(&situation, &throughput),
            throughput: Some(throughput),
            findings: by_rates,
        }
    }

    fn of_log(logged: &Logged, evidence: &Evidence<'_, '_>) -> Self {
        let config = evidence.files().config;
        let throughput = &logged.throughput;
        let is_backed_up = throughput.limit == Some(Limit::Sink);
        let full_lanes = is_backed_up.then(|| logged.full_lanes());
        let idle = config.and_then(|config| {
            findings::idle_lanes_from_config(config, full_lanes, throughput.rows_per_s)
        });
        let by_rates: Vec<RateFinding> = idle.into_iter().collect();
        let situation = Situation {
            throughput: Some(throughput),
            findings: &by_rates,
            has_lanes_with_room: logged.lanes_with_room(config).is_some(),
            ..situation(throughput.limit, evidence)
        };
        Self {
            verdict: Some(RateVerdict::of_log(logged, evidence.files())),
            is_backed_up,
            parts: PartRate::of_log(logged, config),
            advice: situation.advice(),
            what_ifs: what_ifs(&situation, throughput),
            throughput: Some(throughput.clone()),
            findings: by_rates,
        }
    }

    /// `None` where latency has to name it, or nothing can.
    pub fn component(&self) -> Option<Component> {
        self.parts
            .iter()
            .find(|part| part.is_limit)
            .map(|part| part.component)
    }
}

/// With no rates and no findings yet.
fn situation<'a>(limit: Option<Limit>, evidence: &Evidence<'a, '_>) -> Situation<'a> {
    let latency_ns =
        Latency::of(&evidence.summary.profile.end_to_end).map_or(0, |latency| latency.p99_ns);
    Situation {
        limit,
        throughput: None,
        load: None,
        findings: &[],
        files: evidence.files(),
        has_lanes_with_room: false,
        latency_ns,
    }
}

/// The engine takes all of a row's stamps on one clock, and ours are the only other ids with row numbers.
fn clock_lead_ns(sink: TaskId, findings: &[Found<'_>], evidence: &Evidence<'_, '_>) -> u64 {
    let lead = findings.iter().find_map(|finding| match &finding.cause {
        Cause::ClockSkew {
            tasks, offset_ns, ..
        } if tasks.contains(&sink) => u64::try_from(*offset_ns).ok(),
        _ => None,
    });
    lead.filter(|_| !Lanes::are_of_the_engine(evidence))
        .unwrap_or(0)
}

/// A slow sink has no estimate, and comes first: it is the limit itself.
fn sort_by_gain(findings: &mut [RateFinding]) {
    let possible = |finding: &RateFinding| {
        finding
            .what_if
            .as_ref()
            .and_then(|what_if| what_if.outlook.rows_per_s())
            .unwrap_or(f64::INFINITY)
    };
    findings.sort_by(|one, other| possible(other).total_cmp(&possible(one)));
}

fn what_ifs(situation: &Situation<'_>, throughput: &Throughput) -> Vec<WhatIf> {
    let Some(limit) = throughput.limit else {
        return Vec::new();
    };
    let mut what_ifs: Vec<WhatIf> = situation
        .findings
        .iter()
        .filter_map(|finding| finding.what_if.clone())
        .collect();
    what_ifs.dedup_by(|one, other| one.change == other.change);
    // None of those changes touches the limit.
    for what_if in &mut what_ifs {
        what_if.next_limit = Some(limit);
    }
    what_ifs.push(WhatIf::limit_lifted(
        limit,
        throughput.rows_per_s,
        situation.load,
        situation.files.config,
    ));
    what_ifs
}
