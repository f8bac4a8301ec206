//! What to change, from the cause that the account shows.
//!
//! Each rule offers [`Candidate`]s, with the part of the job's time that they would save. The few best are the advice.
//! What has to be settled before any tuning, such as a hang or a full heap, takes their place.

mod checkpoints;
mod config_alone;
mod database;
mod lanes;
mod layout;
mod memory;
mod rate_limit;
mod round_trips;
mod situation;
mod wording;

pub use config_alone::{evidence_in_config, for_config_alone};
pub use lanes::{against_skew, for_idle_lanes};
pub use situation::Situation;

use super::account::Waits;
use super::{Advice, Finding, Limit, Subject};
use crate::diagnosis::{LostTime, Pressure, State};
use crate::language::{Message, message, units};
use crate::model::Component;

const MOST_ADVICE: usize = 3;
/// Of the job's time. Less is not worth a change.
const LEAST_SAVING: f64 = 0.2;
/// Of advice that shows where to look, and not that anything can be changed there. A measured cause goes before it.
const ODDS_OF_A_LEAD: f64 = 0.75;
/// No estimate is good for more.
const LARGEST_GAIN: f64 = 100.0;

struct Candidate {
    advice: Advice,
    /// The part of the job's time that it saves if it works.
    saving: f64,
    /// How likely it is to work, as far as the files show.
    odds: f64,
    /// `saving` rests on the job's own figures, and so can be shown.
    is_estimate: bool,
}

impl Candidate {
    fn new(advice: impl Into<Advice>, saving: f64) -> Self {
        Self {
            advice: advice.into(),
            saving,
            odds: 1.0,
            is_estimate: false,
        }
    }

    fn at_odds(self, odds: f64) -> Self {
        Self {
            odds: self.odds * odds,
            ..self
        }
    }

    fn estimated(self, is_estimate: bool) -> Self {
        Self {
            is_estimate,
            ..self
        }
    }

    fn worth(&self) -> f64 {
        self.saving * self.odds
    }

    fn into_advice(self) -> Advice {
        if !self.is_estimate || self.advice.changes.is_empty() {
            return self.advice;
        }
        let gain = 1.0 / (1.0 - self.saving).max(1.0 / LARGEST_GAIN);
        let advice = self
            .advice
            .adding(message!("advice-gain", gain = units::significant(gain, 2)));
        Advice {
            gain: Some(gain),
            ..advice
        }
    }
}

/// The worthiest first. Of several for one key, only that.
fn ranked(mut candidates: Vec<Candidate>) -> Vec<Advice> {
    candidates.retain(|candidate| candidate.worth() >= LEAST_SAVING);
    candidates.sort_by(|one, other| other.worth().total_cmp(&one.worth()));
    let mut all: Vec<Advice> = Vec::new();
    for advice in candidates.into_iter().map(Candidate::into_advice) {
        let main = |advice: &Advice| {
            advice
                .changes
                .first()
                .map(|change| (change.block, change.index, change.key))
        };
        let is_said = |said: &Advice| {
            said.text == advice.text
                || advice.key.is_some() && said.key == advice.key && main(said) == main(&advice)
        };
        if !all.iter().any(is_said) {
            all.push(advice);
        }
    }
    all.truncate(MOST_ADVICE);
    all
}

impl Situation<'_, '_> {
    /// `leading` is what the rows' waits show, where those are the best evidence.
    pub fn advice(&self, leading: Option<Advice>) -> Vec<Advice> {
        if self.account.keeps_up() == Some(true) {
            return vec![message!("advice-keeps-up").into()];
        }
        let mut advice = self.first_things();
        advice.extend(leading);
        let mut candidates = Vec::from_iter(
            self.findings
                .iter()
                .filter_map(|finding| self.for_finding(finding)),
        );
        match self.account.limit() {
            Some(Limit::Gc) => candidates = memory::against_collections(self),
            _ if self.is_tunable() => {
                let account = self.account;
                let moving_share = if account.has_rate() {
                    account.moving_ns() as f64 / account.ns.max(1) as f64
                } else {
                    1.0
                };
                candidates.extend(
                    self.tuning()
                        .into_iter()
                        .map(|candidate| candidate.at_odds(moving_share)),
                );
            }
            _ => {}
        }
        advice.extend(ranked(candidates));
        if advice.is_empty() || self.is_tunable() && self.files.config.is_none() {
            advice.extend(self.for_want_of_better(advice.is_empty()));
        }
        advice.extend(checkpoints::at_risk(self));
        advice.truncate(MOST_ADVICE);
        advice
    }

    /// While one of these holds, the rest may be beside the point.
    fn first_things(&self) -> Vec<Advice> {
        let account = self.account;
        let log_alone = account.logged.as_ref().filter(|_| account.lanes.is_none());
        let may_be_stuck = account.state().is_none()
            && log_alone.is_some_and(|log| log.is_one_reply && log.ending.is_none());
        let has_restarted = account.lanes.is_none()
            && self
                .files
                .samples
                .is_some_and(|samples| samples.restarts > 0);
        let failure = match account.state() {
            _ if self.has_expired_checkpoint() => Some(checkpoints::after_expiry(self)),
            Some(State::Failed) if account.limit() != Some(Limit::Gc) => {
                Some(message!("advice-failed-job").into())
            }
            _ => None,
        };
        let doubts = [
            may_be_stuck.then(|| message!("advice-ask-again")),
            has_restarted.then(|| message!("advice-restarts")),
        ];
        doubts
            .into_iter()
            .flatten()
            .map(Advice::from)
            .chain(failure)
            .collect()
    }

    /// Of the findings in the stages' times, only the one that leads gives advice.
    fn for_finding(&self, finding: &Finding) -> Option<Candidate> {
        let is_of_the_account =
            finding.saving.is_some() || matches!(finding.subject, Subject::SlowSink { .. });
        // It was seen, so it is said, however little it cost.
        let saving = finding.share.max(LEAST_SAVING);
        let advice = database::for_finding(finding, self);
        match finding.subject {
            _ if !is_of_the_account => None,
            Subject::Time {
                is_ongoing: true, ..
            } => Some(Candidate::new(
                layout::stopped_reader(self).unwrap_or(advice),
                1.0,
            )),
            Subject::Time {
                kind: LostTime::Outage,
                ..
            } => Some(Candidate::new(
                checkpoints::against_starting_over(advice, self),
                saving,
            )),
            Subject::Time { .. } => Some(Candidate::new(advice, saving)),
            _ if !self.is_tunable() => None,
            Subject::IdleLanes { .. } | Subject::Skew { .. } => {
                let saving = saving.min(1.0 - 1.0 / self.room_on_cores());
                Some(Candidate::new(advice, saving).estimated(saving > LEAST_SAVING))
            }
            _ => Some(Candidate::new(advice, saving)),
        }
    }

    fn tuning(&self) -> Vec<Candidate> {
        let mut candidates = Vec::from_iter(rate_limit::lift(self));
        match self.account.limit() {
            Some(Limit::Throttle) => return candidates,
            Some(Limit::Checkpoint | Limit::Cpu) => {}
            _ => candidates.extend(lanes::more(self)),
        }
        let sizes = self
            .costs()
            .flat_map(|(plugin, cost)| round_trips::fewer(plugin, &cost, self.config()));
        candidates.extend(round_trips::of_alike_plugins(sizes));
        for (plugin, cost) in self.costs() {
            candidates.extend(database::cheaper_rows(plugin, &cost, self));
            candidates.extend(lanes::fewer_splits(plugin, &cost, self.config()));
        }
        candidates.extend(checkpoints::rarer(self));
        candidates.extend(layout::all(self));
        candidates.extend(
            self.measured()
                .into_iter()
                .flat_map(|_| memory::against_collections(self)),
        );
        if self.may_lack_input() {
            // Only a value that is plainly too small says more than that.
            for candidate in candidates
                .iter_mut()
                .filter(|candidate| candidate.advice.present.is_none() || candidate.odds < 1.0)
            {
                candidate.odds *= 0.3;
            }
            candidates.push(Candidate::new(message!("advice-check-lag"), 0.5));
        }
        candidates
    }

    fn for_want_of_better(&self, is_all: bool) -> Option<Advice> {
        let account = self.account;
        let text = match (&account.sampled, account.limit()) {
            (Some(_), None) if !account.has_rate() && account.ending.is_none() => {
                message!("advice-record-longer")
            }
            (Some(_), Some(Limit::Cpu)) => is_all.then(|| message!("advice-full-machine"))?,
            (Some(_), _)
                if !account.has_rate() && !self.is_tunable() && account.ending.is_none() =>
            {
                message!("advice-record-longer")
            }
            _ if !account.has_rate() && !self.is_tunable() => {
                message!("advice-read-the-servers-log")
            }
            _ if !self.is_tunable() => return None,
            (_, Some(_)) if self.files.config.is_none() => message!("advice-give-config"),
            (Some(_), Some(_)) if self.room_on_cores() < lanes::LEAST_ROOM => {
                message!("advice-full-machine")
            }
            (None, _) => message!("advice-record"),
            (Some(_), Some(limit)) if is_all => {
                let why = self
                    .config()
                    .and_then(|config| lanes::objection(config, 2 * config.lanes()?));
                Message::paragraph(
                    [message!("advice-no-safe-key", part = limit.noun())]
                        .into_iter()
                        .chain(why),
                )
            }
            (Some(_), _) => return None,
        };
        Some(text.into())
    }
}

/// Where only the rows' waits are known.
pub fn against_waits(waits: &Waits) -> Advice {
    Advice::from(match waits.component() {
        Some(_) if waits.pressure() == Pressure::Partial => message!("advice-passing-backlogs"),
        Some(Component::Sink) if waits.is_behind_a_buffer() => message!("advice-buffering-sink"),
        Some(Component::Sink) => message!("advice-sink-adds-latency"),
        Some(Component::Transform) => message!("advice-transform-adds-latency"),
        Some(_) => message!("advice-source-task-adds-latency"),
        None => message!("advice-look-at-the-source"),
    })
}
