//! What to change: a key, its present value and the value to try, with the evidence.

mod lanes;
mod sink;
mod source;

pub use lanes::{against_skew, for_more_splits};

use super::account::{Load, Waits};
use super::job_files::Setting;
use super::{Advice, Finding, JobFiles, Limit, Subject, Throughput};
use crate::diagnosis::{Pressure, State};
use crate::language::{Message, message, units};
use crate::model::{Component, MILLISECOND_NS};

/// In the `seatunnel.yaml` that the engine ships with.
const USUAL_CHECKPOINT_TIMEOUT_MS: u64 = 60_000;

const LONG_CHECKPOINT_INTERVAL_MS: u64 = 60_000;

/// What the advice rests on.
pub struct Situation<'a> {
    pub state: Option<State>,
    /// What tuning would have to lift. `None` where the job's time goes to something else.
    pub limit: Option<Limit>,
    pub throughput: Option<&'a Throughput>,
    pub load: Option<&'a Load>,
    pub findings: &'a [&'a Finding],
    pub files: JobFiles<'a>,
    /// Its source may be waiting for input, which no key changes.
    pub may_lack_input: bool,
    pub neither_end_waits: bool,
    /// A log shows fewer full queues than the job has lanes.
    pub has_lanes_with_room: bool,
    /// The p99 of the rows' latency.
    pub latency_ns: u64,
}

impl Situation<'_> {
    /// The most useful first.
    pub fn advice(&self) -> Vec<Advice> {
        let has_expired = self.files.log.is_some_and(|log| log.has_expired_checkpoint);
        let mut advice = Vec::new();
        if has_expired {
            advice.push(self.longer_checkpoint_timeout(message!("checkpoint-expired")));
        }
        if self.state == Some(State::Failed) && !has_expired && self.limit != Some(Limit::Gc) {
            advice.push(Advice::from(message!("advice-failed-job")));
        }
        advice.extend(source::rate_limit(self));
        advice.extend(self.findings.iter().map(|finding| finding.advice.clone()));
        match self.limit {
            Some(Limit::Sink) => {
                let writes = sink::cheaper_writes(self);
                advice.extend(writes.likely);
                advice.extend(lanes::more(self));
                advice.extend(writes.possible);
                advice.push(Advice::from(message!("advice-sink")));
            }
            Some(Limit::Transform) => {
                advice.extend(lanes::more(self));
                advice.push(Advice::from(message!("advice-transform")));
            }
            Some(Limit::Source | Limit::SourceOrTransform) => {
                if self.may_lack_input {
                    advice.push(Advice::from(message!("advice-check-lag")));
                }
                advice.extend(source::cheaper_reads(self));
                advice.extend(lanes::more(self));
                advice.push(Advice::from(message!("advice-source")));
            }
            Some(Limit::Checkpoint) => advice.push(self.rarer_checkpoints()),
            Some(Limit::Cpu) => advice.push(Advice::from(message!("advice-cpu"))),
            Some(Limit::Gc) => {
                advice.extend(self.heavy_fetches());
                advice.push(Advice::from(message!("advice-gc")));
            }
            None if self.neither_end_waits => {
                advice.extend(self.heavy_fetches());
                advice.push(Advice::from(message!("advice-neither-waits")));
            }
            Some(Limit::Throttle) | None => {}
        }
        if !has_expired {
            advice.extend(self.checkpoint_at_risk());
        }
        if self.files.config.is_none() && self.limit.is_some() {
            advice.push(Advice::from(message!("advice-give-config")));
        }
        advice
    }

    fn heavy_fetches(&self) -> impl Iterator<Item = Advice> {
        let sources = self.files.config.iter().flat_map(|config| &config.sources);
        sources.filter_map(lanes::heavy_fetch)
    }

    fn rarer_checkpoints(&self) -> Advice {
        let setting = self
            .files
            .config
            .map(|config| config.checkpoint_interval_ms);
        let present_ms = setting.and_then(Setting::value);
        let suggested_ms = present_ms
            .unwrap_or(0)
            .saturating_mul(4)
            .max(LONG_CHECKPOINT_INTERVAL_MS);
        let text = message!(
            "advice-checkpoint-interval",
            present = described(setting, None),
            suggested = suggested_ms.to_string()
        );
        Advice::for_key("checkpoint.interval", text).changing(present_ms, suggested_ms)
    }

    fn has_finding(&self, is_wanted: impl Fn(&Subject) -> bool) -> bool {
        self.findings
            .iter()
            .any(|finding| is_wanted(&finding.subject))
    }

    /// A checkpoint's barrier waits in the same queue as the rows.
    fn checkpoint_at_risk(&self) -> Option<Advice> {
        let config = self.files.config?;
        let has_checkpoints = config.has_checkpoints()?;
        let timeout_ms = config
            .checkpoint_timeout_ms
            .or_default_of(USUAL_CHECKPOINT_TIMEOUT_MS)?;
        let is_close = has_checkpoints && self.latency_ns / MILLISECOND_NS >= timeout_ms / 2;
        let reason = || {
            message!(
                "checkpoint-at-risk",
                wait = units::rough_duration(self.latency_ns)
            )
        };
        is_close.then(|| self.longer_checkpoint_timeout(reason()))
    }

    fn longer_checkpoint_timeout(&self, reason: Message) -> Advice {
        const KEY: &str = "checkpoint.timeout";
        let setting = self.files.config.map(|config| config.checkpoint_timeout_ms);
        let present_ms = setting.and_then(Setting::value);
        let needed_ms = present_ms
            .unwrap_or(USUAL_CHECKPOINT_TIMEOUT_MS)
            .max(self.latency_ns / MILLISECOND_NS);
        let suggested_ms = needed_ms
            .saturating_mul(5)
            .div_ceil(10_000)
            .saturating_mul(10_000);
        let text = message!(
            "advice-checkpoint-timeout",
            present = described(setting, None),
            suggested = suggested_ms.to_string(),
            reason = reason,
        );
        Advice::for_key(KEY, text).changing(present_ms, suggested_ms)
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

/// A key's present value, for a sentence. `setting` is `None` with no config.
fn described(setting: Option<Setting>, default: Option<u64>) -> Message {
    match (setting, default) {
        (Some(Setting::Is(value)), _) => message!("now-value", value = value.to_string()),
        (Some(Setting::Unset), Some(default)) => {
            message!("now-default", value = default.to_string())
        }
        (Some(Setting::Unset), None) => message!("now-unset"),
        (Some(Setting::Unknown) | None, _) => message!("now-unknown"),
    }
}
