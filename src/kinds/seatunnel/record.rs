//! A row is shown with its stamps.

use super::SeaTunnel;
use crate::kinds::record::{DescribesRecords, Details, Stamp};
use crate::model::{StampKind, Timeline};

impl DescribesRecords for SeaTunnel {
    fn details(&self, timeline: &Timeline) -> Details {
        let steps = timeline.stamps().iter().enumerate();
        let is_handed_over = |position: usize| {
            timeline.stamps()[..position]
                .iter()
                .any(|stamp| stamp.kind.is_final())
        };
        let stamps = steps.map(|(position, step)| Stamp {
            kind: step.kind,
            task: step.task,
            time_ns: step.time_ns,
            stage: (position > 0).then(|| step.stage()),
            ends_a_wait: step.kind == StampKind::QUEUE_OUT
                || (step.kind == StampKind::SINK_WRITE_START && is_handed_over(position)),
        });
        Details {
            stamps: stamps.collect(),
            ..Details::default()
        }
    }

    /// Those of the same work in the story and in the picture of the pipeline.
    fn colour_of(&self, stage: &str) -> Option<usize> {
        let colours = [
            ("source_read_end", 0),
            ("transform", 1),
            ("sink_write_start", 2),
            ("queue", 3),
            ("sink", 4),
            ("sink_write_end", 8),
        ];
        colours
            .into_iter()
            .find_map(|(name, colour)| (name == stage).then_some(colour))
    }
}
