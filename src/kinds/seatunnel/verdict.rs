//! The verdict in rows a second.

use super::limit::Load;
use super::rates::{Doubt, Lanes, Logged, length_ns};
use super::{JobConfig, JobFiles, Limit};
use crate::language::{Message, message, units};
use crate::model::{Component, zone};

#[derive(Clone, Debug)]
pub struct RateVerdict {
    /// The limit, with the main reason for naming it: "the transform, which is busy 95% of the time". `None` where a log
    /// cannot name it.
    pub reason: Option<Message>,
    /// Whole sentences.
    pub evidence: Vec<Message>,
}

impl RateVerdict {
    pub fn of_traces(limit: Limit, load: &Load, lanes: &Lanes<'_>, files: JobFiles<'_>) -> Self {
        let config = files.config;
        let busy_of = |component| load.part(component).and_then(|part| part.busy);
        let is_backed_up = load.backlog.is_mostly_full();
        let limiter_share = load
            .limiter_waits
            .map(|waits| waits.share)
            .filter(|&share| share > 0.0);
        let reason = match (limit, limit.component().and_then(busy_of)) {
            (Limit::Throttle, _) => rate_limit(config, limiter_share),
            (Limit::Source | Limit::SourceOrTransform, _) => message!("limit-source"),
            (Limit::Sink, _) if is_backed_up => message!("limit-backed-up-sink"),
            (_, busy) => message!(
                "limit-busy",
                part = limit.noun(),
                busy = units::whole_percent(busy.unwrap_or(1.0))
            ),
        };

        let mut evidence = vec![message!(
            "rows-in-time",
            rows = units::count(lanes.rows()),
            time = units::rough_duration(lanes.running_ns),
            lanes = lanes.lanes.len(),
        )];
        let queued = units::rough_count(load.backlog.rows);
        evidence.push(match load.consumer_segment {
            None => message!("no-queue"),
            Some(_) if is_backed_up && limit != Limit::Throttle => {
                message!("queue-backed-up", rows = queued)
            }
            Some(_) if load.backlog.rows < 2.0 => message!("queue-empty"),
            Some(_) => message!("queue-keeps-up", rows = queued),
        });
        if let Some(transform) = load.part(Component::Transform) {
            let busy = units::whole_percent(transform.busy.unwrap_or(0.0));
            evidence.push(match transform.write_ns {
                Some(_) => {
                    message!(
                        "transform-busy",
                        time = units::rough_duration(transform.row_ns as u64),
                        busy = busy
                    )
                }
                None => message!("transform-unseen"),
            });
        }
        if limit == Limit::Source
            && load
                .limiter_waits
                .is_some_and(|waits| waits.show_no_limit())
        {
            evidence.push(message!("no-limiter-waits"));
        }
        evidence.extend(idle_or_behind(Some(limit), config));
        if lanes.hides_lanes(config.and_then(JobConfig::lanes)) {
            evidence.push(message!("cap-hides-lanes"));
        }
        evidence.extend(files.is_filtered.then(|| message!("filtered")));
        evidence.extend(failure(files));
        let restarts = lanes
            .lanes
            .iter()
            .map(|lane| lane.slowest_route().restarts)
            .max()
            .unwrap_or(0);
        evidence.extend((restarts > 0).then(|| message!("restarted", times = restarts)));
        Self {
            reason: Some(reason),
            evidence,
        }
    }

    pub fn of_log(logged: &Logged, files: JobFiles<'_>) -> Self {
        let config = files.config;
        let has_no_transform = config.is_some_and(|config| config.transforms.is_empty());
        let reason = logged.throughput.limit.map(|limit| match limit {
            Limit::Sink => message!("limit-backed-up-sink"),
            Limit::Throttle => rate_limit(config, None),
            _ if has_no_transform => message!("limit-source"),
            _ => message!("limit-source-or-transform"),
        });
        let mut evidence = vec![message!(
            "rows-in-log",
            rows = units::count(logged.throughput.rows),
            time = units::rough_duration(length_ns(&logged.time_ns)),
        )];
        let rows = units::rough_count(logged.rows_queued.unwrap_or(0.0).max(0.0));
        evidence.push(match logged.doubt {
            Some(Doubt::OnlyTotals) => message!("log-has-only-totals"),
            Some(Doubt::SeveralSinks) => message!("log-has-several-sinks"),
            Some(Doubt::CountsDiverge) => message!("log-counts-diverge"),
            None if logged.throughput.limit == Some(Limit::Sink) => {
                message!("log-backed-up", rows = rows, lanes = logged.full_lanes())
            }
            None if config.is_none() => message!("log-keeps-up-with-one-sink"),
            None => message!("log-keeps-up"),
        });
        if let Some(stall_ns) = &logged.stall_ns {
            let start = zone::civil(stall_ns.start).strftime("%T").to_string();
            evidence.push(message!(
                "log-stall",
                start = start,
                length = units::rough_duration(length_ns(stall_ns))
            ));
        }
        evidence.extend(
            logged
                .lanes_with_room(config)
                .map(|lanes| message!("log-lanes-with-room", lanes = lanes)),
        );
        evidence.extend(idle_or_behind(logged.throughput.limit, config));
        evidence.extend(failure(files));
        evidence.push(if has_no_transform {
            message!("log-cannot-show")
        } else {
            message!("log-cannot-tell")
        });
        Self { reason, evidence }
    }
}

/// A stream that has nothing to read, one whose reads are slow and one whose reader has died all leave the queue empty.
fn idle_or_behind(limit: Option<Limit>, config: Option<&JobConfig>) -> Option<Message> {
    let may_be_stream = config.is_none_or(|config| config.is_streaming != Some(false));
    (may_be_stream && matches!(limit, Some(Limit::Source | Limit::SourceOrTransform)))
        .then(|| message!("stream-idle-or-behind"))
}

fn failure(files: JobFiles<'_>) -> Option<Message> {
    files
        .log
        .filter(|log| log.has_failed)
        .map(|_| message!("job-failed"))
}

/// `share` is the part of its time that the source was seen to wait for it.
fn rate_limit(config: Option<&JobConfig>, share: Option<f64>) -> Message {
    let only_on_rows = config.filter(|config| config.bytes_per_second.value().is_none());
    match only_on_rows.and_then(|config| config.rows_per_second.value()) {
        Some(limit) => message!("limit-rows-a-lane", rows = units::count(limit)),
        None => share.map_or_else(
            || Limit::Throttle.noun(),
            |share| message!("limit-seen-limiter", share = units::whole_percent(share)),
        ),
    }
}
