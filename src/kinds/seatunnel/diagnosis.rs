//! Puts a job's diagnosis together: from the account of its time, or where no file counts its rows, from its latency.

use serde_json::json;

use super::account::Account;
use super::advice::Situation;
use super::by_latency::{self, Bottleneck};
use super::findings::{self as rate_findings, LostTime};
use super::rates::Lanes;
use super::verdict::{self, Lead};
use super::what_if::WhatIf;
use super::{JobFiles, JobLog, PartRate, RateFinding, SeaTunnel, Subject, notes};
use crate::analysis::findings::{self, Cause, Found};
use crate::analysis::{Evidence, Latency};
use crate::kinds::Diagnoses;
use crate::language::{message, units};
use crate::model::{Component, TaskId};
use crate::report::{
    self, Advice, CausedShares, Diagnosis, Finding, Layout, Limit, Picture, Pressure, State,
    Throughput, Tone, Urgency, Verdict, rounded,
};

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
        let lanes = Lanes::of(job, |task| clock_lead_ns(task, &found, job));
        let slow_tables = lanes
            .as_ref()
            .map(rate_findings::slow_tables)
            .unwrap_or_default();
        let account = Account::of(lanes, &slow_tables, job);
        let throughput = account.as_ref().and_then(|account| account.throughput(job));
        let has_records = job.summary.outcomes.records > 0;
        let mut diagnosis = match (&account, &throughput, job.files().log) {
            (Some(account), Some(throughput), _) if !has_records || outweighs_latency(account) => {
                let of_rates = rate_findings::find(account, slow_tables, job);
                let has_passing_backlog = Bottleneck::of(job.pipeline, &found).backlog.is_some();
                let case = Case {
                    job,
                    account,
                    throughput,
                    of_rates: reconciled(of_rates, &mut found, account, job),
                    of_latency: &found,
                    has_passing_backlog,
                };
                case.diagnosis()
            }
            (None, _, Some(log)) if !has_records => without_counts(log, job),
            _ => led_by_latency(job, &found, account.as_ref(), throughput.as_ref()),
        };
        let time = account.iter().flat_map(Account::time);
        let time = time.map(|(used, share)| json!({"use": used, "share": rounded(share)}));
        let details = [
            ("state", json!(diagnosis.state.map(State::name))),
            (
                "keeps_up",
                json!(account.as_ref().and_then(|account| account.keeps_up(job))),
            ),
            ("time", time.collect()),
        ];
        if diagnosis.state.is_some_and(State::is_failure) {
            diagnosis.urgency = Urgency::Failed;
            diagnosis.verdict.tone = Tone::Bad;
            diagnosis.verdict.is_notable = true;
        }
        Diagnosis {
            notes: notes::of_job(job, &found, throughput.is_some() || !has_records),
            throughput,
            failure: findings::failure_among(&found, job),
            details: details
                .map(|(key, value)| (key.to_owned(), value))
                .into_iter()
                .collect(),
            ..diagnosis
        }
    }
}

impl<'a> Evidence<'a, '_> {
    pub(super) fn files(&self) -> JobFiles<'a> {
        self.dossier.files_of(self.id)
    }
}

/// Records with no row numbers still time the parts, which a log cannot. But they do not see the time in which no row moved.
fn outweighs_latency(account: &Account<'_>) -> bool {
    account.lanes.is_some()
        || account.state().is_some_and(State::is_failure)
        || !account.is_limited_by_its_pace()
}

/// The engine takes all of a row's stamps on one clock, and ours are the only other ids with row numbers.
fn clock_lead_ns(sink: TaskId, findings: &[Found<'_>], job: &Evidence<'_, '_>) -> u64 {
    let lead = findings.iter().find_map(|finding| match &finding.cause {
        Cause::ClockSkew {
            tasks, offset_ns, ..
        } if tasks.contains(&sink) => u64::try_from(*offset_ns).ok(),
        _ => None,
    });
    lead.filter(|_| !Lanes::are_of_the_engine(job)).unwrap_or(0)
}

/// Leaves each cause in one of the two lists.
fn reconciled(
    mut of_rates: Vec<RateFinding>,
    of_latency: &mut Vec<Found<'_>>,
    account: &Account<'_>,
    job: &Evidence<'_, '_>,
) -> Vec<RateFinding> {
    if let Some(lanes) = &account.lanes {
        of_latency.retain(|found| {
            rate_findings::still_holds(found, &of_rates, account.budget.limit, lanes, job)
        });
    }
    // A rhythm or a drift tells more than the few of its stalls that stand out.
    if (of_latency.iter())
        .any(|found| matches!(found.cause, Cause::Periodic { .. } | Cause::Drift { .. }))
    {
        of_rates.retain(|finding| {
            finding.contrast.is_none()
                || !matches!(finding.subject, Subject::Time { .. } | Subject::Drift)
        });
    }
    of_rates
}

/// With nothing known but the job's files.
fn situation<'a>(state: Option<State>, job: &Evidence<'a, '_>) -> Situation<'a> {
    Situation {
        state,
        limit: None,
        throughput: None,
        load: None,
        findings: &[],
        files: job.files(),
        neither_end_waits: false,
        has_lanes_with_room: false,
        latency_ns: Latency::of(&job.summary.profile.end_to_end)
            .map_or(0, |latency| latency.p99_ns),
    }
}

fn without_counts(log: &JobLog, job: &Evidence<'_, '_>) -> Diagnosis {
    let state = log.last_ending().and_then(|ending| ending.how.state());
    let headline = verdict::without_counts(log);
    let mut advice = situation(state, job).advice();
    if advice.is_empty() {
        advice.push(Advice::without_key(message!("advice-read-the-servers-log")));
    }
    let verdict = Verdict {
        headline,
        evidence: Vec::new(),
        component: None,
        stage: None,
        pressure: Pressure::None,
        tone: Tone::Mixed,
        is_notable: true,
        upstream: None,
    };
    Diagnosis {
        state,
        ..Diagnosis::new(verdict, advice)
    }
}

fn led_by_latency(
    job: &Evidence<'_, '_>,
    found: &[Found<'_>],
    account: Option<&Account<'_>>,
    throughput: Option<&Throughput>,
) -> Diagnosis {
    let bottleneck = Bottleneck::of(job.pipeline, found);
    let mut verdict = by_latency::verdict(job, &bottleneck, found.first());
    verdict.evidence.extend(account.map(|account| {
        let rate = units::rough_count(account.rows_per_s());
        message!(
            "sentence",
            clause = message!(
                "state-and-rate",
                state = verdict::state(account),
                rate = rate
            )
        )
    }));
    let state = account.and_then(Account::state);
    let mut advice = vec![Advice::without_key(by_latency::advice(
        job,
        &bottleneck,
        found.first(),
    ))];
    // With no config, the advice from latency says all that can be said.
    if job.files().config.is_some() {
        let situation = Situation {
            limit: (bottleneck.component().map(Limit::of_component))
                .or(account.and_then(Account::limit)),
            throughput,
            ..situation(state, job)
        };
        advice.extend(situation.advice());
    }
    Diagnosis {
        state,
        findings: found.iter().map(|found| found.describe(job)).collect(),
        what_ifs: by_latency::what_ifs(job),
        picture: Picture::Latencies(by_latency::parts(job, &bottleneck)),
        caused_shares: bottleneck.caused_shares,
        ..Diagnosis::new(verdict, advice)
    }
}

/// A job that has an account.
struct Case<'a, 'b> {
    job: &'b Evidence<'a, 'b>,
    account: &'b Account<'a>,
    throughput: &'b Throughput,
    of_rates: Vec<RateFinding>,
    of_latency: &'b [Found<'a>],
    has_passing_backlog: bool,
}

impl Case<'_, '_> {
    fn diagnosis(&self) -> Diagnosis {
        let Self { job, account, .. } = *self;
        let config = job.files().config;
        let of_rates =
            (self.of_rates.iter()).map(|finding| finding.describe(account, self.throughput, job));
        let findings =
            Vec::from_iter(of_rates.chain(self.of_latency.iter().map(|found| found.describe(job))));
        let explains_limit = self.first_finding_explains_limit();
        let latency_advice = findings
            .first()
            .filter(|_| explains_limit && self.of_rates.is_empty());
        let mut advice = Vec::from_iter(
            latency_advice.map(|finding| Advice::without_key(finding.advice.clone())),
        );
        advice.extend(self.advice());
        // Without the config, a key is only a guess.
        let key = advice
            .first()
            .and_then(|advice| advice.key)
            .filter(|_| config.is_some());
        let lead = findings.first().map(|finding| Lead {
            clause: finding.clause.clone(),
            explains_limit,
        });

        let parts = PartRate::all_of(account, config);
        let component = parts
            .iter()
            .find(|part| part.is_limit)
            .map(|part| part.component);
        let stage = component.filter(|&component| component != Component::Source);
        let stage = stage.and_then(|component| job.pipeline.heaviest_of(component));
        let verdict = Verdict {
            headline: verdict::headline(account, lead, key, config),
            evidence: verdict::evidence(account, job.files()),
            component: component.map(|component| component.name().to_owned()),
            stage,
            pressure: self.pressure(&findings),
            tone: if findings.is_empty() {
                Tone::Calm
            } else {
                Tone::Mixed
            },
            is_notable: stage.is_some(),
            upstream: None,
        };
        Diagnosis {
            state: account.state(),
            findings,
            what_ifs: self.what_ifs(),
            picture: Picture::Rates(parts),
            caused_shares: self.caused_shares(),
            ..Diagnosis::new(verdict, advice)
        }
    }

    /// A job that stands still is not tuned, and neither is one whose pace is not what makes it slow.
    fn advice(&self) -> Vec<Advice> {
        let account = self.account;
        let is_tunable = account.is_limited_by_its_pace();
        let log_alone = account.logged.as_ref().filter(|_| account.lanes.is_none());
        let is_relevant =
            |finding: &&RateFinding| is_tunable || matches!(finding.subject, Subject::Time { .. });
        let situation = Situation {
            limit: account.limit().filter(|_| is_tunable),
            throughput: Some(self.throughput),
            load: account.load.as_ref(),
            findings: &Vec::from_iter(self.of_rates.iter().filter(is_relevant).cloned()),
            neither_end_waits: is_tunable && account.neither_end_waits(),
            has_lanes_with_room: log_alone
                .is_some_and(|log| log.lanes_with_room(self.job.files().config).is_some()),
            ..situation(account.state(), self.job)
        };
        let may_be_stuck = account.state().is_none()
            && log_alone.is_some_and(|log| log.is_one_reply && log.ending.is_none());
        let ask_again = may_be_stuck.then(|| Advice::without_key(message!("advice-ask-again")));
        ask_again.into_iter().chain(situation.advice()).collect()
    }

    /// The largest gain first, and last the job with its limit lifted.
    fn what_ifs(&self) -> Vec<report::WhatIf> {
        let account = self.account;
        let mut changes = Vec::from_iter(
            self.of_rates
                .iter()
                .filter_map(|finding| finding.what_if.as_ref()),
        );
        changes.dedup_by(|one, other| one.change == other.change);
        // None of those changes touches the pace.
        let of_findings = changes
            .into_iter()
            .map(|change| change.describe(account.budget.limit, account));
        let limit = account.limit().filter(|_| account.is_limited_by_its_pace());
        let lifted =
            limit.map(|limit| WhatIf::limit_lifted(limit, account, self.job.files().config));
        let lifted = lifted.map(|(change, next_limit)| change.describe(next_limit, account));
        of_findings
            .chain(lifted)
            .filter(|_| account.rows_read > 0)
            .collect()
    }

    /// Each part's share of the account goes to its heaviest stage. The engine's stamps have none for the source.
    fn caused_shares(&self) -> CausedShares {
        let parts = [Component::Source, Component::Transform, Component::Sink].into_iter();
        let shares = parts.filter_map(|part| {
            Some((
                self.job.pipeline.heaviest_of(part)?,
                self.account.share_of(part),
            ))
        });
        shares.collect()
    }

    fn first_finding_explains_limit(&self) -> bool {
        let limit = self.account.limit().and_then(Limit::component);
        match self.of_rates.first() {
            Some(RateFinding {
                subject: Subject::Time {
                    kind, is_ongoing, ..
                },
                component,
                ..
            }) => {
                *kind != LostTime::Outage
                    && *component == limit
                    && (*is_ongoing
                        || !self.account.is_limited_by_its_pace()
                        || *kind == LostTime::SlowStart)
            }
            Some(_) => true,
            None => self.of_latency.first().is_some_and(|found| {
                let is_lasting = matches!(
                    found.cause,
                    Cause::Straggler { .. } | Cause::SlowTable { .. } | Cause::Drift { .. }
                );
                let stage = found.stage.and_then(|stage| self.job.pipeline.stage(stage));
                is_lasting && limit.is_some() && stage.map(|stage| stage.owner) == limit
            }),
        }
    }

    /// Without a finding to explain it, a passing backlog is start-up or an ordinary batch.
    fn pressure(&self, findings: &[Finding]) -> Pressure {
        let mut stages = findings
            .iter()
            .filter_map(|finding| self.job.pipeline.stage(finding.stage?));
        if self.account.is_backed_up() {
            Pressure::Chronic
        } else if self.has_passing_backlog && stages.any(|stage| stage.segment > 0) {
            Pressure::Passing
        } else {
            Pressure::None
        }
    }
}
