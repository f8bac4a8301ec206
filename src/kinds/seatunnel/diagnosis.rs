//! Puts a job's diagnosis together, from the account of its time.

use std::sync::Arc;

use super::account::{Account, Waits};
use super::advice::{self, Situation};
use super::rates::Lanes;
use super::verdict::{self, Lead};
use super::{Dossier, Facts, JobConfig, Part, SeaTunnel, Stamper, cause, findings, notes, what_if};
use crate::analysis::Evidence;
use crate::analysis::findings::{clock_skew, errors};
use crate::diagnosis::{
    Advice, CausedShares, Diagnosis, Finding, Limit, LostTime, Picture, Pressure, State, Subject,
    Throughput, TimeUse, Tone, Urgency, Verdict,
};
use crate::kinds::Diagnoses;
use crate::language::message;
use crate::model::{Component, TaskId};

impl Diagnoses for SeaTunnel {
    fn diagnose(&self, job: &Evidence<'_, '_>, dossier: &Dossier) -> Diagnosis {
        let facts = &Facts::of(job, dossier);
        if let Some(config) = facts.files.config.filter(|_| dossier.has_only_configs) {
            return of_config_alone(config);
        }
        let mut oddities =
            Vec::from_iter(errors::find(job).into_iter().chain(clock_skew::find(job)));
        let lanes = Lanes::of(facts, |task| clock_lead_ns(task, &oddities, facts.stamper));
        if lanes.as_ref().is_some_and(|lanes| lanes.is_engine) {
            oddities.retain(|finding| {
                !matches!(finding.subject, Subject::ClockSkew { offset_ns: 0.., .. })
            });
        }
        let slow_tables = lanes
            .as_ref()
            .map(findings::slow_tables)
            .unwrap_or_default();
        let mut account = Account::of(lanes, &slow_tables, facts);
        let findings = findings::find(&account, slow_tables, oddities, facts);
        account.charge_waits(
            findings.iter().find(|finding| finding.saving.is_none()),
            facts,
        );
        let throughput = account.throughput(facts);
        Case {
            facts,
            account,
            findings,
            throughput,
        }
        .diagnosis()
    }
}

fn of_config_alone(config: &JobConfig) -> Diagnosis {
    let advice = advice::for_config_alone(config);
    let mut faults = advice::evidence_in_config(config).into_iter();
    let (first, has_no_key) = (faults.next(), advice[0].key.is_none());
    let verdict = Verdict {
        tone: if first.is_none() && has_no_key {
            Tone::Calm
        } else {
            Tone::Mixed
        },
        headline: match (first, advice[0].key) {
            (Some(fault), _) => message!("headline-of-config", fault = fault),
            (None, Some(key)) => message!("headline-of-config-with-key", key = key),
            (None, None) => message!("headline-of-plain-config"),
        },
        evidence: faults
            .take(5)
            .map(|fault| message!("sentence", clause = fault))
            .chain([message!("config-cannot-tell")])
            .collect(),
        component: None,
        stage: None,
        pressure: Pressure::None,
        is_notable: !has_no_key,
        upstream: None,
    };
    Diagnosis::new(verdict, advice)
}

/// In the engine, one JVM takes all of a row's stamps.
fn clock_lead_ns(sink: TaskId, oddities: &[Finding], stamper: Stamper) -> u64 {
    let lead = oddities.iter().find_map(|finding| match &finding.subject {
        Subject::ClockSkew {
            tasks, offset_ns, ..
        } if tasks.contains(&sink) => u64::try_from(*offset_ns).ok(),
        _ => None,
    });
    lead.filter(|_| stamper == Stamper::Writer).unwrap_or(0)
}

struct Case<'a, 'b> {
    facts: &'b Facts<'a, 'b>,
    account: Account<'a>,
    findings: Vec<Finding>,
    throughput: Option<Throughput>,
}

impl Case<'_, '_> {
    fn diagnosis(self) -> Diagnosis {
        let (facts, account, findings) = (self.facts, &self.account, &self.findings);
        let advice = self.advice();
        // Without the config, a key is only a guess.
        let key = advice
            .first()
            .and_then(|advice| facts.files.config.and(advice.key));
        let lead = findings.first().map(|finding| Lead {
            clause: finding.clause.clone(),
            explains_limit: self.explains_limit(finding),
        });
        let parts = Part::all_of(account, facts);
        let named = parts
            .iter()
            .find(|part| part.is_limit)
            .map(|part| part.component);
        let named = named.or(account.limiting_part().filter(|_| parts.is_empty()));
        let (component, stage) = match self.waits() {
            Some(waits) => (waits.component(), waits.stage()),
            None => {
                let stamped = named.filter(|&part| part != Component::Source);
                (
                    named,
                    stamped.and_then(|part| facts.pipeline.heaviest_of(part)),
                )
            }
        };
        let (sampled, keeps_up) = (account.sampled.as_ref(), account.keeps_up());
        let has_failed = account.state().is_some_and(State::is_failure);
        let verdict = Verdict {
            headline: verdict::headline(account, lead, key, facts),
            evidence: verdict::evidence(account, facts),
            component: component.map(|part| part.name().to_owned()),
            stage,
            pressure: self.pressure(),
            tone: match self.waits() {
                _ if has_failed => Tone::Bad,
                _ if keeps_up == Some(true) && findings.is_empty() => Tone::Good,
                _ if account.limit().is_some_and(Limit::is_overhead) => Tone::Mixed,
                Some(waits) if waits.limit.is_some() => Tone::Mixed,
                None if !account.has_rate() => Tone::Mixed,
                _ if findings.is_empty() => Tone::Calm,
                _ => Tone::Mixed,
            },
            is_notable: has_failed || stage.is_some(),
            upstream: None,
        };
        Diagnosis {
            state: account.state(),
            name: facts.files.name().map(String::from),
            story: account.story(facts).map(Arc::new),
            keeps_up,
            limit: account.limit(),
            calls: cause::calls(account),
            flames: sampled.map(cause::flames).unwrap_or_default(),
            details: serde_json::Map::from_iter(
                sampled.map(|sampled| ("samples".to_owned(), cause::keys(sampled))),
            ),
            // One dump has no shares.
            time: if account.has_rate() || sampled.is_none() || account.ns > 1 {
                account.time()
            } else {
                TimeUse::default()
            },
            what_ifs: what_if::all(account, findings, facts),
            notes: notes::of_job(
                facts,
                findings,
                account.waits.is_none() || account.has_rate(),
            ),
            picture: Picture::Parts(parts),
            caused_shares: self.caused_shares(),
            urgency: if has_failed {
                Urgency::Failed
            } else {
                Urgency::Usual
            },
            failure: errors::among(findings),
            findings: self.findings,
            throughput: self.throughput,
            ..Diagnosis::new(verdict, advice)
        }
    }

    /// Where they are all that there is.
    fn waits(&self) -> Option<&Waits> {
        self.account
            .waits
            .as_ref()
            .filter(|_| !self.account.has_rate() && self.account.sampled.is_none())
    }

    fn advice(&self) -> Vec<Advice> {
        let first = self.findings.first().filter(|finding| {
            finding.saving.is_none() && !matches!(finding.subject, Subject::SlowSink { .. })
        });
        let leading =
            first.filter(|finding| self.waits().is_some() || self.explains_limit(finding));
        let leading = leading
            .map(|finding| finding.advice.clone())
            .or(self.waits().map(advice::against_waits));
        Situation::of(&self.account, &self.findings, self.facts).advice(leading)
    }

    /// Each part's share of the account goes to its heaviest stage. The engine's stamps have none for the source.
    fn caused_shares(&self) -> CausedShares {
        if let Some(waits) = self.waits() {
            return waits.caused_shares.clone();
        }
        let parts = [Component::Source, Component::Transform, Component::Sink].into_iter();
        let share = |part| {
            Some((
                self.facts.pipeline.heaviest_of(part)?,
                self.account.share_of(part),
            ))
        };
        parts.filter_map(share).collect()
    }

    fn explains_limit(&self, finding: &Finding) -> bool {
        let limit = self.account.limit().and_then(Limit::component);
        match (&finding.subject, finding.means()) {
            _ if self.waits().is_some() => {
                self.waits().is_some_and(|waits| waits.is_led_by_finding)
            }
            (
                Subject::Time {
                    kind, is_ongoing, ..
                },
                None,
            ) => {
                let is_the_cause = *is_ongoing
                    || !self.account.is_limited_by_its_pace()
                    || *kind == LostTime::SlowStart;
                *kind != LostTime::Outage && finding.component == limit && is_the_cause
            }
            (
                Subject::Time { .. }
                | Subject::Periodic { .. }
                | Subject::ClockSkew { .. }
                | Subject::Errors { .. },
                _,
            ) => false,
            (_, Some(_)) => {
                let stage = finding
                    .stage
                    .and_then(|stage| self.facts.pipeline.stage(stage));
                limit.is_some() && stage.map(|stage| stage.owner) == limit
            }
            (_, None) => !self.account.limit().is_some_and(Limit::is_overhead),
        }
    }

    /// Beside rates, a passing backlog that no finding explains is start-up or an ordinary batch.
    fn pressure(&self) -> Pressure {
        let pipeline = self.facts.pipeline;
        let mut stages = self
            .findings
            .iter()
            .filter_map(|finding| pipeline.stage(finding.stage?));
        let has_backlog = pipeline
            .queues
            .iter()
            .any(|queue| queue.pressure != Pressure::None);
        match self.waits() {
            Some(waits) => waits.pressure(),
            None if self.account.is_backed_up() => Pressure::Chronic,
            None if has_backlog && stages.any(|stage| stage.segment > 0) => Pressure::Partial,
            None => Pressure::None,
        }
    }
}
