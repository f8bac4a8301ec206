//! The verdict in rows a second, and the figures on the picture of the pipeline.

use super::job_files::Plugin;
use super::limit::Load;
use super::rates::{Doubt, Lanes, Logged, length_ns};
use super::{JobConfig, JobFiles, Limit, PartRate};
use crate::language::{Message, message, units};
use crate::model::{Component, utc};

#[derive(Clone, Debug)]
pub struct RateVerdict {
    /// The limit, with the main reason for naming it: "the transform, which is busy 95% of the time". `None` where a log
    /// cannot name it.
    pub reason: Option<Message>,
    /// Whole sentences.
    pub evidence: Vec<Message>,
    /// A stream whose source has no more to give.
    pub keeps_up: bool,
}

impl RateVerdict {
    pub fn of_traces(
        limit: Limit,
        load: &Load,
        lanes: &Lanes<'_>,
        files: JobFiles<'_>,
        keeps_up: bool,
    ) -> Self {
        let config = files.config;
        let busy_of = |component| load.part(component).and_then(|part| part.busy);
        let is_backed_up = load.backlog.is_mostly_full();
        let reason = match (limit, limit.component().and_then(busy_of)) {
            (Limit::Throttle, _) => rate_limit(config),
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
        evidence.push(match load.consumer {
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
        if limit == Limit::Source && config.is_none_or(|config| config.is_streaming.is_none()) {
            evidence.push(message!("source-may-be-healthy"));
        }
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
            keeps_up,
        }
    }

    pub fn of_log(logged: &Logged, files: JobFiles<'_>, keeps_up: bool) -> Self {
        let config = files.config;
        let has_no_transform = config.is_some_and(|config| config.transforms.is_empty());
        let reason = logged.throughput.limit.map(|limit| match limit {
            Limit::Sink => message!("limit-backed-up-sink"),
            Limit::Throttle => rate_limit(config),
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
            let start = utc(stall_ns.start).strftime("%T").to_string();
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
        evidence.extend(failure(files));
        evidence.push(if has_no_transform {
            message!("log-cannot-show")
        } else {
            message!("log-cannot-tell")
        });
        Self {
            reason,
            evidence,
            keeps_up,
        }
    }
}

fn failure(files: JobFiles<'_>) -> Option<Message> {
    files
        .log
        .filter(|log| log.has_failed)
        .map(|_| message!("job-failed"))
}

fn rate_limit(config: Option<&JobConfig>) -> Message {
    let only_on_rows = config.filter(|config| config.bytes_per_second.value().is_none());
    match only_on_rows.and_then(|config| config.rows_per_second.value()) {
        Some(limit) => message!("limit-rows-a-lane", rows = units::count(limit)),
        None => Limit::Throttle.noun(),
    }
}

impl PartRate {
    /// In the order in which rows pass them.
    pub(super) fn of_traces(limit: Limit, load: &Load, config: Option<&JobConfig>) -> Vec<Self> {
        // What a full queue or a limiter takes of the source's thread cannot be told from its reads.
        let is_source_seen = load.backlog.is_empty() && limit != Limit::Throttle;
        let source = Self {
            busy: is_source_seen.then(|| load.source_share()),
            ..Self::new(Component::Source, limit, config)
        };
        let mut parts = vec![source];
        let mut segment = 0;
        for part in &load.parts {
            if part.segment > segment {
                segment = part.segment;
                // The rows are counted over all the queues of a lane, and shown at the one that they wait for.
                let backlog = Some(load.backlog).filter(|_| Some(segment) == load.consumer);
                parts.push(Self {
                    busy: backlog.map(|backlog| backlog.fullness),
                    rows_queued: backlog.map(|backlog| backlog.rows),
                    ..Self::new(Component::Queue, limit, config)
                });
            }
            let mut shown = Self::new(part.component, limit, config);
            shown.is_limit &= load
                .part(part.component)
                .is_some_and(|busiest| busiest.segment == part.segment);
            // A sink with rows always waiting is always at work, whatever its stamps show.
            let never_rests = shown.is_limit && part.segment > 0 && load.backlog.is_full();
            shown.busy = if never_rests { Some(1.0) } else { part.busy };
            shown.row_ns = part.busy.and(part.write_ns).map(|_| part.row_ns);
            parts.push(shown);
        }
        parts
    }

    pub(super) fn of_log(logged: &Logged, config: Option<&JobConfig>) -> Vec<Self> {
        let has_transform = config.is_some_and(|config| !config.transforms.is_empty());
        let limit = match logged.throughput.limit {
            Some(Limit::SourceOrTransform) if config.is_some() && !has_transform => Limit::Source,
            limit => limit.unwrap_or(Limit::SourceOrTransform),
        };
        let mut parts = vec![Self::new(Component::Source, limit, config)];
        parts.extend(has_transform.then(|| Self::new(Component::Transform, limit, config)));
        let rows_queued = logged
            .rows_queued
            .filter(|_| logged.doubt.is_none())
            .map(|rows| rows.max(0.0));
        parts.push(Self {
            rows_queued,
            ..Self::new(Component::Queue, limit, config)
        });
        parts.push(Self::new(Component::Sink, limit, config));
        parts
    }

    fn new(component: Component, limit: Limit, config: Option<&JobConfig>) -> Self {
        Self {
            component,
            plugins: config
                .map(|config| plugin_names(config, component))
                .unwrap_or_default(),
            busy: None,
            rows_queued: None,
            row_ns: None,
            is_limit: limit.component() == Some(component),
        }
    }
}

pub fn plugin_names(config: &JobConfig, component: Component) -> String {
    const MOST_NAMES: usize = 4;
    let plugins: &[Plugin] = match component {
        Component::Source => &config.sources,
        Component::Transform => &config.transforms,
        Component::Sink => &config.sinks,
        _ => &[],
    };
    let mut names: Vec<&str> = plugins
        .iter()
        .take(MOST_NAMES)
        .map(|plugin| plugin.name.as_str())
        .collect();
    names.extend((plugins.len() > MOST_NAMES).then_some("…"));
    names.join(", ")
}
