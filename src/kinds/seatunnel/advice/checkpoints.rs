//! Checkpoints that come too often, expire, or are missed after a failure.

use super::situation::Situation;
use super::{Candidate, lanes};
use crate::diagnosis::{Advice, Limit};
use crate::kinds::seatunnel::JobConfig;
use crate::kinds::seatunnel::config::Setting;
use crate::kinds::seatunnel::connectors::Role;
use crate::language::{Message, message, units};
use crate::model::MILLISECOND_NS;

const INTERVAL: &str = "checkpoint.interval";
const TIMEOUT: &str = "checkpoint.timeout";
/// In the `seatunnel.yaml` that the engine ships with.
const USUAL_TIMEOUT_MS: u64 = 60_000;
const LONG_INTERVAL_MS: u64 = 60_000;
/// For a sink that commits at each.
const SHORT_INTERVAL_MS: u64 = 2_000;
/// A restart then repeats about a tenth of the job.
const SPLITS_TO_RESUME_FROM: usize = 10;

pub fn rarer(situation: &Situation<'_, '_>) -> Option<Candidate> {
    let Some(measured) = situation.measured() else {
        return in_config(
            situation
                .config()
                .filter(|_| matches!(situation.account.limit(), Some(Limit::Sink) | None))?,
        );
    };
    let share = measured.share_of(Some(Limit::Checkpoint));
    let Some((config, present_ms)) = situation
        .config()
        .and_then(|config| Some((config, config.env.setting(INTERVAL).or_default_of(0)?)))
    else {
        let text = message!(
            "advice-checkpoint-interval",
            present = message!("now-unknown"),
            suggested = LONG_INTERVAL_MS.to_string()
        );
        return Some(Candidate::new(Advice::for_key(INTERVAL, text), share));
    };
    Some(Candidate::new(longer_interval(config, present_ms), share).estimated(true))
}

/// Where no sample shows their time.
pub fn in_config(config: &JobConfig) -> Option<Candidate> {
    let present_ms = config
        .env
        .setting(INTERVAL)
        .value()
        .filter(|&ms| ms <= SHORT_INTERVAL_MS)?;
    let mut sinks = config.sinks.iter();
    let commits = sinks.any(|sink| {
        sink.connector.is_some_and(|connector| connector.commits) || sink.may_have(Role::Commits)
    });
    commits.then(|| Candidate::new(longer_interval(config, present_ms), 0.7))
}

fn longer_interval(config: &JobConfig, present_ms: u64) -> Advice {
    let suggested_ms = present_ms.saturating_mul(4).max(LONG_INTERVAL_MS);
    let text = message!(
        "advice-checkpoint-interval",
        present = config.env.present(INTERVAL),
        suggested = suggested_ms.to_string()
    );
    Advice::changing(vec![config.env.change(INTERVAL, suggested_ms)], text)
}

pub fn after_expiry(situation: &Situation<'_, '_>) -> Advice {
    longer_timeout(situation, message!("checkpoint-expired"))
}

/// A checkpoint's barrier waits in the same queue as the rows.
pub fn at_risk(situation: &Situation<'_, '_>) -> Option<Advice> {
    let config = situation.config().filter(|config| {
        config.has_checkpoints() == Some(true) && !situation.has_expired_checkpoint()
    })?;
    let timeout_ms = config
        .env
        .setting(TIMEOUT)
        .or_default_of(USUAL_TIMEOUT_MS)?;
    let reason = || {
        message!(
            "checkpoint-at-risk",
            wait = units::rough_duration(situation.latency_ns)
        )
    };
    (situation.is_tunable() && situation.latency_ns / MILLISECOND_NS >= timeout_ms / 2)
        .then(|| longer_timeout(situation, reason()))
}

fn longer_timeout(situation: &Situation<'_, '_>, reason: Message) -> Advice {
    let env = situation
        .config()
        .map(|config| &config.env)
        .filter(|env| env.setting(TIMEOUT) != Setting::Unknown);
    let present_ms = env
        .and_then(|env| env.setting(TIMEOUT).value())
        .unwrap_or(USUAL_TIMEOUT_MS);
    let suggested_ms = ample_for(present_ms.max(situation.latency_ns / MILLISECOND_NS));
    let present = env.map_or_else(|| message!("now-unknown"), |env| env.present(TIMEOUT));
    let text = message!(
        "advice-checkpoint-timeout",
        present = present,
        suggested = suggested_ms.to_string(),
        reason = reason
    );
    match env {
        Some(env) => Advice::changing(vec![env.change(TIMEOUT, suggested_ms)], text),
        None => Advice {
            suggested: Some(suggested_ms.to_string()),
            ..Advice::for_key(TIMEOUT, text)
        },
    }
}

fn ample_for(needed_ms: u64) -> u64 {
    needed_ms
        .saturating_mul(5)
        .div_ceil(10_000)
        .saturating_mul(10_000)
}

/// A batch job with no checkpoints begins again from its first row. It can go on only from the end of a split, and a
/// checkpoint has to wait for that, so it needs the time.
pub fn against_starting_over(about_the_outage: Advice, situation: &Situation<'_, '_>) -> Advice {
    let config = situation
        .config()
        .filter(|config| config.has_checkpoints() == Some(false) && config.splits().is_some());
    let Some((config, lanes)) = config.and_then(|config| Some((config, config.lanes()?))) else {
        return about_the_outage;
    };
    let splits = SPLITS_TO_RESUME_FROM * lanes;
    let split = match lanes::spread(config, lanes, splits) {
        _ if config.splits() >= Some(splits) => None,
        Ok(advice) => Some(advice),
        Err(_) => return about_the_outage,
    };
    let split_ms = situation.account.moving_ns() / MILLISECOND_NS / SPLITS_TO_RESUME_FROM as u64;
    let interval_ms = split_ms.clamp(1_000, LONG_INTERVAL_MS) / 1_000 * 1_000;
    let mut changes = vec![config.env.change(INTERVAL, interval_ms)];
    if config
        .env
        .setting(TIMEOUT)
        .or_default_of(0)
        .is_some_and(|ms| ms < ample_for(split_ms))
    {
        changes.push(
            config
                .env
                .change(TIMEOUT, ample_for(split_ms.max(USUAL_TIMEOUT_MS))),
        );
    }
    changes.extend(split.iter().flat_map(|split| split.changes.clone()));
    let sentences = [
        about_the_outage.text,
        message!("advice-resume", suggested = interval_ms.to_string()),
        message!("advice-resume-in-splits"),
    ];
    let text = Message::paragraph(
        sentences
            .into_iter()
            .chain(split.as_ref().map(|split| split.text.clone())),
    );
    Advice {
        statement: split.and_then(|split| split.statement),
        ..Advice::changing(changes, text)
    }
}
