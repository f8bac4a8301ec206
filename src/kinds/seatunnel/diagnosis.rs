//! From a job's summary and its files to its rates, its limit, its findings and the advice.

use super::advice::Situation;
use super::findings::{self, RateFinding, Subject};
use super::limit::Load;
use super::rates::{Lanes, Logged, OverTime};
use super::{Advice, JobConfig, JobFiles, Limit, PartRate, RateVerdict, Throughput, WhatIf};
use crate::analysis::{Cause, Finding, Latency, Pipeline};
use crate::model::{Component, KeptRecord, TaskId};
use crate::summary::JobSummary;

/// What the rules look at.
pub struct Evidence<'a, 'b> {
    pub summary: &'a JobSummary,
    pub pipeline: &'b Pipeline,
    pub sample: &'b [&'a KeptRecord],
    pub files: JobFiles<'b>,
    pub worker_of: &'b dyn Fn(TaskId) -> Option<&'a str>,
}

#[derive(Clone, Debug, Default)]
pub struct Diagnosis {
    /// `None` where the rows cannot be known.
    pub throughput: Option<Throughput>,
    /// `None` where the verdict from latency stands: the job has records, and their ids hold no row numbers.
    pub verdict: Option<RateVerdict>,
    /// The queue before the limit stays full.
    pub is_backed_up: bool,
    pub parts: Vec<PartRate>,
    pub advice: Vec<Advice>,
    /// The largest gain first, and last the job with its limit lifted.
    pub what_ifs: Vec<WhatIf>,
}

impl Diagnosis {
    /// `findings` and `slowest_by_latency` are from latency. Findings that the rates overrule are replaced.
    pub fn of<'a>(
        evidence: &Evidence<'a, '_>,
        findings: &mut Vec<Finding<'a>>,
        slowest_by_latency: Option<Component>,
    ) -> Self {
        let config = evidence.files.config;
        if let Some(lanes) = Lanes::of(evidence, |task| clock_lead_ns(task, findings, evidence)) {
            return Self::of_traces(&lanes, evidence, findings);
        }
        match evidence.files.log.and_then(|log| Logged::of(log, config)) {
            Some(logged) if evidence.summary.outcomes.records == 0 => {
                Self::of_log(logged, evidence, findings)
            }
            logged => {
                let throughput = logged.map(|logged| logged.throughput);
                let limit = slowest_by_latency
                    .map(Limit::of_component)
                    .or(throughput.as_ref().and_then(|it| it.limit));
                let situation = Situation {
                    throughput: throughput.as_ref(),
                    ..situation(limit, evidence)
                };
                // With no config, the advice from latency says all that can be said.
                let advice = if config.is_some() {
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
        }
    }

    fn of_traces<'a>(
        lanes: &Lanes<'_>,
        evidence: &Evidence<'a, '_>,
        findings: &mut Vec<Finding<'a>>,
    ) -> Self {
        let config = evidence.files.config;
        let mut by_rates = findings::find(lanes, evidence);
        let load = Load::of_job(lanes, &findings::past_stalls_ns(&by_rates), evidence);
        let over_time = OverTime::of_lanes(lanes);
        let limit = load.limit(lanes.is_engine, config, &over_time.total);
        let mut throughput = lanes.throughput(evidence.summary, limit, over_time);
        if lanes.hides_lanes(config.and_then(JobConfig::lanes))
            && !evidence.files.is_filtered
            && let Some(logged) = evidence.files.log.and_then(|log| Logged::of(log, config))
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
            .retain(|finding| findings::still_holds(finding, &by_rates, lanes, evidence.pipeline));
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
        let mut diagnosis = Self {
            verdict: Some(RateVerdict::of_traces(
                limit,
                &load,
                lanes,
                evidence.files,
                situation.keeps_up(),
            )),
            is_backed_up: load.backlog.is_mostly_full()
                && matches!(limit, Limit::Sink | Limit::Transform),
            parts: PartRate::of_traces(limit, &load, config),
            advice: situation.advice(),
            what_ifs: what_ifs(&situation, &throughput),
            throughput: None,
        };
        list(by_rates, &throughput, evidence, findings);
        diagnosis.throughput = Some(throughput);
        diagnosis
    }

    fn of_log<'a>(
        logged: Logged,
        evidence: &Evidence<'a, '_>,
        findings: &mut Vec<Finding<'a>>,
    ) -> Self {
        let config = evidence.files.config;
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
        let diagnosis = Self {
            verdict: Some(RateVerdict::of_log(
                &logged,
                evidence.files,
                situation.keeps_up(),
            )),
            is_backed_up,
            parts: PartRate::of_log(&logged, config),
            advice: situation.advice(),
            what_ifs: what_ifs(&situation, throughput),
            throughput: Some(throughput.clone()),
        };
        list(by_rates, throughput, evidence, findings);
        diagnosis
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
fn situation<'b>(limit: Option<Limit>, evidence: &Evidence<'_, 'b>) -> Situation<'b> {
    let latency_ns =
        Latency::of(&evidence.summary.profile.end_to_end).map_or(0, |latency| latency.p99_ns);
    Situation {
        limit,
        throughput: None,
        load: None,
        findings: &[],
        files: evidence.files,
        has_lanes_with_room: false,
        latency_ns,
    }
}

/// The engine takes all of a row's stamps on one clock, and ours are the only other ids with row numbers.
fn clock_lead_ns(sink: TaskId, findings: &[Finding<'_>], evidence: &Evidence<'_, '_>) -> u64 {
    let lead = findings.iter().find_map(|finding| match &finding.cause {
        Cause::ClockSkew {
            tasks, offset_ns, ..
        } if tasks.contains(&sink) => u64::try_from(*offset_ns).ok(),
        _ => None,
    });
    lead.filter(|_| !Lanes::are_of_the_engine(evidence.summary))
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
    what_ifs
        .iter_mut()
        .for_each(|what_if| what_if.next_limit = Some(limit));
    what_ifs.push(WhatIf::limit_lifted(
        limit,
        throughput.rows_per_s,
        situation.load,
        situation.files.config,
    ));
    what_ifs
}

/// Those from rates go before those from latency.
fn list<'a>(
    by_rates: Vec<RateFinding>,
    throughput: &Throughput,
    evidence: &Evidence<'a, '_>,
    findings: &mut Vec<Finding<'a>>,
) {
    let limit = throughput.limit.and_then(Limit::component);
    findings.splice(
        ..0,
        by_rates
            .into_iter()
            .map(|finding| finding.listed(throughput.rows_per_s, limit, evidence)),
    );
}
