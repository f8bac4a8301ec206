//! A job as the few parts that people think of it in: source, transform, queue and sink.

use super::Bottleneck;
use crate::analysis::Evidence;
use crate::kinds::seatunnel::parts::plugin_names;
use crate::model::Component;
use crate::report::{PartLatency, Pressure};

/// In the order in which rows pass them, always from a source.
pub fn parts(job: &Evidence<'_, '_>, bottleneck: &Bottleneck) -> Vec<PartLatency> {
    let pipeline = job.pipeline;
    let config = job.files().config;
    let empty = |component| PartLatency {
        component,
        plugins: config
            .map(|config| plugin_names(config, component))
            .unwrap_or_default(),
        stage: None,
        mean_ns: 0.0,
        spent_share: 0.0,
        caused_share: 0.0,
        is_limit: false,
        is_backed_up: false,
    };
    let mut parts_by_segment = vec![(0, empty(Component::Source))];
    let mut stages: Vec<_> = pipeline.stages.iter().collect();
    stages.sort_by_key(|stage| (stage.segment, !stage.is_wait));
    for stage in stages {
        let component = if stage.is_wait {
            Component::Queue
        } else {
            stage.owner
        };
        let known = parts_by_segment
            .iter()
            .position(|(segment, part)| *segment == stage.segment && part.component == component);
        let position = known.unwrap_or_else(|| {
            parts_by_segment.push((stage.segment, empty(component)));
            parts_by_segment.len() - 1
        });
        let is_under_pressure = pipeline
            .queues
            .iter()
            .any(|queue| queue.stage.id == stage.id && queue.pressure != Pressure::None);

        let (_, part) = &mut parts_by_segment[position];
        part.stage = Some(stage.id);
        part.mean_ns += stage.sum_ns / job.scope.profile.end_to_end.count() as f64;
        part.spent_share += stage.sum_ns / pipeline.total_ns.max(1.0);
        part.caused_share += bottleneck.caused_shares.of(stage.id);
        part.is_limit |= bottleneck.stage() == Some(stage.id);
        part.is_backed_up |= bottleneck.backlog.is_some() && is_under_pressure;
    }
    parts_by_segment.into_iter().map(|(_, part)| part).collect()
}
