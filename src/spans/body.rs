//! A tree of spans as a record's body, and what a summary keeps of such records.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::services::{Services, StoredService};
use super::{JobIs, TraceStyle};
use crate::model::{Body, Irregularities, Kind, Merge, Record, Span, Timeline, Trace};
use crate::summary::stored::{self, FileNames, JobSources, Loaded};
use crate::summary::{Detail, JobSummary, OwnPart, Summarizes};

/// A kind whose records are trees of spans. That is all that it has to say to be summarized and shown.
pub trait HasSpans {
    const STYLE: &'static TraceStyle;
}

#[derive(Debug)]
pub struct SpanTree {
    pub style: &'static TraceStyle,
    pub trace: Trace,
}

impl SpanTree {
    /// What the span's stage is called.
    pub fn label(&self, span: &Span) -> String {
        (self.style.stage_name)(span.service.as_str(), span.name.as_str())
    }
}

impl Body for SpanTree {
    fn kind(&self) -> Kind {
        self.style.kind
    }

    fn save(&self) -> Box<RawValue> {
        stored::to_keyed_json(self.style.stored_key, &self.trace)
    }

    fn job_name(&self) -> Option<&str> {
        match self.style.job_is {
            JobIs::RootService => None,
            JobIs::RootName => Some(self.trace.spans.first()?.span.name.as_str()),
        }
    }

    fn has_failed(&self) -> bool {
        self.trace.first_failure().is_some()
    }
}

/// What a job's summary keeps of its trees.
#[derive(Debug, Default)]
pub struct TreeFigures {
    pub irregularities: Irregularities,
    pub services: Services,
}

impl TreeFigures {
    fn add_to_services(&mut self, timeline: &Timeline) {
        if let Some(tree) = timeline
            .body::<SpanTree>()
            .filter(|tree| tree.style.has_calls)
        {
            self.services.add(&tree.trace, timeline);
        }
    }
}

impl OwnPart for TreeFigures {
    fn add(&mut self, record: &Record<'_>) {
        if let Some(tree) = record.timeline.body::<SpanTree>() {
            self.irregularities.merge(&tree.trace.irregularities);
        }
        self.add_to_services(record.timeline);
    }

    fn merge(&mut self, other: &dyn OwnPart) {
        let other: &Self = other.get();
        self.irregularities.merge(&other.irregularities);
        self.services.merge(&other.services);
    }

    fn limit_to(&mut self, _: Detail) {
        self.services.trim();
    }

    fn save(&self, _: &JobSummary, _: &mut FileNames) -> Option<Box<RawValue>> {
        // Version 1 of the format requires the empty keys.
        Some(stored::to_json(&json!({
            "irregularities": self.irregularities,
            "services": self.services.store(),
            "latest": [],
            "firsts": [],
            "operators": {},
            "measures": {},
        })))
    }
}

#[derive(Deserialize)]
struct StoredPart {
    irregularities: Irregularities,
    /// Older summaries have none, and their samples stand in.
    services: Option<BTreeMap<String, StoredService>>,
}

impl<K: HasSpans> Summarizes for K {
    fn new_part(&self, _: Detail) -> Box<dyn OwnPart> {
        Box::<TreeFigures>::default()
    }

    fn load_part(&self, saved: &RawValue, job: &mut JobSummary, _: JobSources<'_>) -> Loaded<()> {
        let saved: StoredPart = stored::from_json(saved)?;
        let figures: &mut TreeFigures = job.own.get_mut();
        figures.irregularities = saved.irregularities;
        match saved.services {
            Some(services) => figures.services = Services::load(services),
            None => {
                for record in job.sample.in_any_order() {
                    figures.add_to_services(&record.timeline);
                }
            }
        }
        Ok(())
    }

    fn load_body(&self, saved: &RawValue) -> Loaded<Arc<dyn Body>> {
        Ok(Arc::new(SpanTree {
            style: K::STYLE,
            trace: stored::from_keyed_json(K::STYLE.stored_key, saved)?,
        }))
    }
}
