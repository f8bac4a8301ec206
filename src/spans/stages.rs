//! Which stage a span's time counts towards.

use std::cmp::Reverse;

use super::TraceStyle;
use super::store::{Operation, SpanStore};
use crate::model::{Map, Merge, Span, StageId};

/// Names that hold an id have no end, and each stage costs memory in every window of time.
const MOST_STAGES: usize = 4_096;
const OTHER_SPANS: &str = "(other spans)";

/// The stage of each operation. Past the limit, those with the least time share one.
pub struct Stages {
    named: Map<Operation, StageId>,
    others: StageId,
}

impl Stages {
    pub fn of(stores: &[SpanStore], style: &TraceStyle) -> Self {
        let mut totals_ns = Map::<Operation, u64>::default();
        for (&operation, total_ns) in stores.iter().flat_map(|store| &store.totals_ns) {
            totals_ns.entry(operation).or_default().merge(total_ns);
        }
        totals_ns.sort_by_cached_key(|operation, &total_ns| {
            (
                Reverse(total_ns),
                operation.service.as_str(),
                operation.name.as_str(),
            )
        });
        let operations = || totals_ns.keys().copied().take(MOST_STAGES);
        let name_of = |operation: Operation| {
            (style.stage_name)(operation.service.as_str(), operation.name.as_str())
        };
        let mut uses = Map::<String, usize>::default();
        for operation in operations() {
            *uses.entry(name_of(operation)).or_default() += 1;
        }
        let named = operations().map(|operation| {
            let mut name = name_of(operation);
            // Where the style leaves the namespace out, it still has to tell namesakes apart.
            if uses[&name] > 1 {
                name = format!("{}/{name}", operation.service.as_str());
            }
            (operation, StageId::parse(&name))
        });
        Self {
            named: named.collect(),
            others: StageId::parse(OTHER_SPANS),
        }
    }

    pub fn of_span(&self, span: &Span) -> StageId {
        let named = self.named.get(&Operation::of(span));
        named.copied().unwrap_or(self.others)
    }
}
