//! Puts a job's diagnosis together: from its rates where they are known, and otherwise from its latency.

use super::by_latency::{self, Bottleneck};
use super::by_rates::ByRates;
use super::verdict::RateVerdict;
use super::what_if::{Outlook, WhatIf};
use super::{JobFiles, SeaTunnel, Subject, notes};
use crate::analysis::Evidence;
use crate::analysis::findings::{self, Cause, Found};
use crate::kinds::Diagnoses;
use crate::language::{Message, message, units};
use crate::model::{Component, KeptRecord, StageId};
use crate::report::{
    self, Advice, Diagnosis, Finding, Layout, Limit, Picture, Pressure, RateOutlook, Throughput,
    Tone, Verdict,
};
use crate::stats::weighted_quantile;

impl Diagnoses for SeaTunnel {
    fn layout(&self) -> Layout {
        Layout {
            has_tasks: true,
            has_named_stages: false,
            lists_tables: true,
            most_diagnosed_jobs: 3,
        }
    }

    fn diagnose(&self, job: &Evidence<'_, '_>) -> Diagnosis {
        let mut found = findings::in_rows(job);
        let bottleneck = Bottleneck::of(job.pipeline, &found);
        let rates = ByRates::of(job, &mut found, bottleneck.component());
        let case = Case {
            job,
            found,
            bottleneck,
            rates,
        };
        let diagnosis = match (&case.rates.verdict, &case.rates.throughput) {
            (Some(verdict), Some(throughput)) => case.led_by_rates(verdict, throughput),
            _ => case.led_by_latency(),
        };
        Diagnosis {
            notes: notes::of_job(job, &case.found, case.rates.throughput.is_some()),
            throughput: case.rates.throughput,
            caused_shares: case.bottleneck.caused_shares,
            failure: findings::failure_among(&case.found, job),
            ..diagnosis
        }
    }
}

impl<'a> Evidence<'a, '_> {
    pub(super) fn files(&self) -> JobFiles<'a> {
        self.dossier.files_of(self.id)
    }
}

/// All that the rules made of a job.
struct Case<'a, 'b> {
    job: &'b Evidence<'a, 'b>,
    /// From latency, without those that the rates overrule.
    found: Vec<Found<'a>>,
    bottleneck: Bottleneck,
    rates: ByRates,
}

impl Case<'_, '_> {
    fn led_by_latency(&self) -> Diagnosis {
        let Self {
            job, bottleneck, ..
        } = self;
        let mut verdict = by_latency::verdict(job, bottleneck, self.found.first());
        if let Some(logged) = &self.rates.throughput {
            verdict.evidence.push(message!(
                "rate-from-log",
                rate = units::rough_count(logged.rows_per_s)
            ));
        }
        let first_advice = by_latency::advice(job, bottleneck, self.found.first());
        let mut advice = vec![Advice::without_key(first_advice)];
        advice.extend_from_slice(&self.rates.advice);
        Diagnosis {
            findings: self.found.iter().map(|found| found.describe(job)).collect(),
            what_ifs: by_latency::what_ifs(job),
            picture: Picture::Latencies(by_latency::parts(job, bottleneck)),
            ..Diagnosis::new(verdict, advice)
        }
    }

    fn led_by_rates(&self, by_rates: &RateVerdict, throughput: &Throughput) -> Diagnosis {
        let job = self.job;
        let of_rates = self
            .rates
            .findings
            .iter()
            .map(|finding| finding.describe(throughput, job));
        let findings: Vec<Finding> = of_rates
            .chain(self.found.iter().map(|found| found.describe(job)))
            .collect();

        let is_explained = self.first_finding_explains(throughput.limit);
        let latency_advice = findings
            .first()
            .filter(|_| is_explained && self.rates.findings.is_empty());
        let latency_advice =
            latency_advice.map(|finding| Advice::without_key(finding.advice.clone()));
        let advice: Vec<Advice> = latency_advice
            .into_iter()
            .chain(self.rates.advice.clone())
            .collect();
        // Without the config, a key is only a guess.
        let key = advice
            .first()
            .and_then(|advice| advice.key)
            .filter(|_| job.files().config.is_some());

        let component = self.rates.component();
        let stage = component.filter(|&component| component != Component::Source);
        let stage = stage.and_then(|component| job.pipeline.heaviest_of(component));
        let verdict = Verdict {
            headline: headline(by_rates, throughput, findings.first(), is_explained, key),
            evidence: by_rates.evidence.clone(),
            component: component.map(|component| component.name().to_owned()),
            stage,
            pressure: self.pressure(&findings),
            tone: match findings.first() {
                Some(_) => Tone::Mixed,
                None => Tone::Calm,
            },
            is_notable: stage.is_some(),
            upstream: None,
        };
        Diagnosis {
            findings,
            what_ifs: self
                .rates
                .what_ifs
                .iter()
                .map(|what_if| self.describe(what_if, throughput))
                .collect(),
            picture: Picture::Rates(self.rates.parts.clone()),
            ..Diagnosis::new(verdict, advice)
        }
    }

    /// Whether it is the reason for the limit, and not something that happened besides.
    fn first_finding_explains(&self, limit: Option<Limit>) -> bool {
        if let Some(finding) = self.rates.findings.first() {
            return !matches!(
                finding.subject,
                Subject::Stall {
                    is_ongoing: false,
                    ..
                }
            );
        }
        self.found.first().zip(limit).is_some_and(|(found, limit)| {
            let is_lasting = matches!(
                found.cause,
                Cause::Straggler { .. } | Cause::SlowTable { .. } | Cause::Drift { .. }
            );
            let stage = found.stage.and_then(|stage| self.job.pipeline.stage(stage));
            is_lasting && stage.map(|stage| stage.owner) == limit.component()
        })
    }

    /// Without a finding to explain it, a passing backlog is start-up or an ordinary batch.
    fn pressure(&self, findings: &[Finding]) -> Pressure {
        let mut stages = findings
            .iter()
            .filter_map(|finding| self.job.pipeline.stage(finding.stage?));
        if self.rates.is_backed_up {
            Pressure::Chronic
        } else if self.bottleneck.backlog.is_some() && stages.any(|stage| stage.segment > 0) {
            Pressure::Passing
        } else {
            Pressure::None
        }
    }

    fn describe(&self, what_if: &WhatIf, throughput: &Throughput) -> report::WhatIf {
        let changed = self
            .rates
            .component()
            .map_or(Limit::SourceOrTransform.name(), Component::name);
        let p99_ns = if what_if.adds_lanes {
            self.job.scope.end_to_end.map(|latency| latency.p99_ns)
        } else {
            self.p99_outside_limit_ns()
        };
        report::WhatIf {
            stage: changed.to_owned(),
            p99_ns: p99_ns.unwrap_or(0),
            rate: Some(RateOutlook {
                rows_per_s: what_if.outlook.rows_per_s(),
                is_upper_bound: matches!(what_if.outlook, Outlook::AtMost(_)),
                next_limit: what_if.next_limit.map(Limit::name),
            }),
            text: what_if.text(throughput.rows_per_s),
        }
    }

    /// The least that the p99 could be after a change: that of the stages which it leaves as they are.
    fn p99_outside_limit_ns(&self) -> Option<u64> {
        let limit = self.rates.component();
        let is_changed = |stage: StageId| {
            self.job
                .pipeline
                .stage(stage)
                .is_some_and(|stage| stage.is_wait || Some(stage.owner) == limit)
        };
        let unchanged_ns = |record: &KeptRecord| -> u64 {
            let steps = record
                .timeline
                .stages()
                .iter()
                .filter(|step| !is_changed(step.stage()));
            steps.map(|step| step.duration_ns).sum()
        };
        let sample = self.job.sample.iter();
        let times_ns = sample.map(|record| (unchanged_ns(record), 1.0));
        weighted_quantile(times_ns.collect(), 0.99)
    }
}

fn headline(
    verdict: &RateVerdict,
    throughput: &Throughput,
    first_finding: Option<&Finding>,
    finding_explains_limit: bool,
    key: Option<&str>,
) -> Message {
    let rate = units::rough_count(throughput.rows_per_s);
    let (Some(limit), Some(reason)) = (throughput.limit, verdict.reason.clone()) else {
        return message!("headline-without-limit", rate = rate);
    };
    let Some(clause) = first_finding.map(|finding| finding.clause.clone()) else {
        return match key {
            Some(key) => message!("headline-with-key", rate = rate, limit = reason, key = key),
            None => message!("headline", rate = rate, limit = reason),
        };
    };
    let limit = limit.noun();
    match key {
        _ if !finding_explains_limit => message!(
            "headline-with-other-finding",
            rate = rate,
            limit = limit,
            finding = clause
        ),
        Some(key) => message!(
            "headline-with-finding-and-key",
            rate = rate,
            limit = limit,
            finding = clause,
            key = key
        ),
        None => message!(
            "headline-with-finding",
            rate = rate,
            limit = limit,
            finding = clause
        ),
    }
}
