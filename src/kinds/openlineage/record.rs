//! A root run is shown with the runs under it, as spans.

use super::OpenLineage;
use crate::kinds::record::DescribesRecords;
use crate::model::{Kind, Timeline};
use crate::report::record::Details;

impl DescribesRecords for OpenLineage {
    fn details(&self, timeline: &Timeline) -> Details {
        timeline
            .trace()
            .map(|trace| Details::of_spans(trace, |span| Kind::Openlineage.span_label(span)))
            .unwrap_or_default()
    }
}
