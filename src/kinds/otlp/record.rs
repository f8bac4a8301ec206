//! A trace is shown with its spans.

use super::Otlp;
use crate::kinds::record::DescribesRecords;
use crate::model::{Kind, Timeline};
use crate::report::record::Details;

impl DescribesRecords for Otlp {
    fn details(&self, timeline: &Timeline) -> Details {
        timeline
            .trace()
            .map(|trace| Details::of_spans(trace, |span| Kind::Otlp.span_label(span)))
            .unwrap_or_default()
    }
}
