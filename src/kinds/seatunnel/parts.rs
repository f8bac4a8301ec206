//! The figures on the picture of the pipeline: its source, transforms, queues and sink.

use super::account::{Account, Load, Waits};
use super::config::Plugin;
use super::rates::Logged;
use super::{Facts, JobConfig, Limit, Part};
use crate::model::{Component, Map};

impl Part {
    /// In the order in which rows pass them.
    pub(super) fn all_of(account: &Account<'_>, facts: &Facts<'_, '_>) -> Vec<Self> {
        let config = facts.files.config;
        let has_no_transform = config.is_some_and(|config| config.transforms.is_empty());
        let limit = match account.limit() {
            Some(Limit::SourceOrTransform) if has_no_transform => Some(Limit::Source),
            _ if account.keeps_up() == Some(true) => None,
            Some(Limit::Cpu) => account.limiting_part().map(Limit::of_component),
            limit => limit,
        };
        let mut parts = match (&account.load, &account.logged) {
            (Some(load), _) => Self::of_traces(limit, load, config),
            (None, Some(logged)) => Self::of_log(limit, logged, config),
            (None, None) => {
                return account
                    .waits
                    .iter()
                    .flat_map(|waits| Self::of_waits(waits, facts))
                    .collect();
            }
        };
        let mut rows_per_s = Some(account.rows_per_s());
        for part in &mut parts {
            let passed_on = account
                .rows_passed_on()
                .or(account.rows_written.map(|_| 1.0));
            if matches!(part.component, Component::Queue | Component::Sink) && passed_on.is_some() {
                rows_per_s = passed_on.map(|share| share * account.rows_per_s());
            }
            part.rows_per_s = rows_per_s;
            // Traces count a queue's rows by their numbers, which a filter leaves gaps in.
            part.rows_queued = part
                .rows_queued
                .map(|rows| rows * passed_on.unwrap_or(1.0).min(1.0));
            part.caused_share = account.share_of(part.component);
            // Such traces ended while the buffers still filled, and have not seen the work.
            if (account.load.as_ref())
                .is_some_and(|load| load.lane_rows_per_s > 2.0 * account.moving_rows_per_s())
            {
                part.row_ns = None;
            }
            rows_per_s = rows_per_s.filter(|_| part.component != Component::Transform);
            // How busy a part is while rows move would mislead, where most of the time is lost.
            let is_of_the_whole =
                !account.is_limited_by_its_pace() || account.budget.is_measured && part.is_limit;
            if is_of_the_whole && part.component != Component::Queue {
                part.busy = Some(part.caused_share).filter(|&share| share > 0.0);
            }
        }
        parts
    }

    fn of_traces(limit: Option<Limit>, load: &Load, config: Option<&JobConfig>) -> Vec<Self> {
        // What a full queue or a limiter takes of the source's thread cannot be told from its reads.
        let is_source_seen = load.backlog.is_empty() && limit != Some(Limit::Throttle);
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
                let backlog = Some(load.backlog).filter(|_| Some(segment) == load.consumer_segment);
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

    fn of_waits(waits: &Waits, facts: &Facts<'_, '_>) -> Vec<Self> {
        let new = |component| Self {
            spent_share: Some(0.0),
            ..Self::new(component, None, facts.files.config)
        };
        let mut parts = Map::default();
        parts.insert((0, Component::Source.name()), new(Component::Source));
        let mut stages = Vec::from_iter(&facts.pipeline.stages);
        stages.sort_by_key(|stage| (stage.segment, !stage.is_wait));
        for stage in stages {
            let component = if stage.is_wait {
                Component::Queue
            } else {
                stage.owner
            };
            let part = parts
                .entry((stage.segment, component.name()))
                .or_insert_with(|| new(component));
            *part.row_ns.get_or_insert(0.0) +=
                stage.sum_ns / facts.scope.profile.end_to_end.count() as f64;
            *part.spent_share.get_or_insert(0.0) += facts.share_of_latency(stage.sum_ns);
            part.caused_share += waits.caused_shares.of(stage.id);
            part.is_limit |= waits.stage() == Some(stage.id);
        }
        parts.into_values().collect()
    }

    fn of_log(limit: Option<Limit>, logged: &Logged, config: Option<&JobConfig>) -> Vec<Self> {
        let has_transform = config.is_some_and(|config| !config.transforms.is_empty());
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

    fn new(component: Component, limit: Option<Limit>, config: Option<&JobConfig>) -> Self {
        Self {
            component,
            plugins: config
                .map(|config| plugin_names(config, component))
                .unwrap_or_default(),
            rows_per_s: None,
            busy: None,
            rows_queued: None,
            row_ns: None,
            spent_share: None,
            caused_share: 0.0,
            is_limit: limit.and_then(Limit::component) == Some(component),
        }
    }
}

fn plugin_names(config: &JobConfig, component: Component) -> String {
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
