//! A job as the few parts that people think of it in: source, transform, queue and sink.

use super::pipeline::Stage;
use super::{Job, Pressure};
use crate::model::{Component, StageId};

#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub component: Component,
    /// The last of its stages.
    pub stage: Option<StageId>,
    /// For each timed record.
    pub mean_ns: f64,
    pub spent_share: f64,
    pub caused_share: f64,
    pub is_limit: bool,
    pub is_backed_up: bool,
}

impl Job<'_> {
    /// In the order in which rows pass them, always from a source.
    pub fn parts(&self) -> Vec<Part> {
        let (pipeline, mut parts) = (&self.pipeline, Vec::<(usize, Part)>::new());
        let empty = |component| Part {
            component,
            stage: None,
            mean_ns: 0.0,
            spent_share: 0.0,
            caused_share: 0.0,
            is_limit: false,
            is_backed_up: false,
        };
        parts.push((0, empty(Component::Source)));
        let mut stages: Vec<&Stage> = pipeline.stages.iter().collect();
        stages.sort_by_key(|stage| (stage.segment, !stage.is_wait));
        for stage in stages {
            let component = if stage.is_wait {
                Component::Queue
            } else {
                stage.owner
            };
            let known = parts.iter().position(|(segment, part)| {
                (*segment, part.component) == (stage.segment, component)
            });
            let index = known.unwrap_or(parts.len());
            parts.extend(known.is_none().then(|| (stage.segment, empty(component))));
            let part = &mut parts[index].1;
            part.stage = Some(stage.id);
            part.mean_ns += stage.sum_ns / self.scope.profile.end_to_end.count() as f64;
            part.spent_share += stage.sum_ns / pipeline.total_ns.max(1.0);
            part.caused_share += self.caused_share(stage.id);
            part.is_limit |= self
                .verdict
                .limit
                .as_ref()
                .is_some_and(|limit| limit.id == stage.id);
            part.is_backed_up |= self.verdict.backlog.is_some()
                && pipeline
                    .queues
                    .iter()
                    .any(|queue| queue.stage.id == stage.id && queue.pressure != Pressure::None);
        }
        parts.into_iter().map(|(_, part)| part).collect()
    }
}
