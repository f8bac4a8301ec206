//! An event in the form in which it is kept.

use std::sync::Arc;

use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_128;

use super::facts::{Facts, FactsCache};
use super::json::{self, is_word};
use crate::formats::Scalar;
use crate::formats::limits::{LimitError, is_plausible_time};
use crate::model::{TraceId, message, parse_time_ns};

#[derive(Debug, thiserror::Error)]
pub enum EventError {
    #[error("eventTime is {0}, not a time from 2000 to 2099")]
    Time(String),
    #[error("the event has no job")]
    NoJob,
    #[error("{what} is {value}")]
    Field { what: &'static str, value: String },
    #[error(transparent)]
    Limit(#[from] LimitError),
}

impl EventError {
    pub(super) fn field(what: &'static str, value: &Scalar<'_>) -> Self {
        let value = value.to_string();
        Self::Field { what, value }
    }
}

#[derive(Debug)]
pub struct Event {
    pub time_ns: u64,
    /// Job and dataset events have none.
    pub run: Option<TraceId>,
    pub parent: Option<TraceId>,
    pub transition: Transition,
    pub error: Option<Box<str>>,
    /// Shared by the events that say the same, as those of one job mostly do.
    pub facts: Arc<Facts>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transition {
    Start,
    Running,
    Complete,
    Fail,
    Abort,
    Other,
}

impl Transition {
    fn of(event_type: &Scalar<'_>) -> Self {
        let named = [
            ("START", Self::Start),
            ("RUNNING", Self::Running),
            ("COMPLETE", Self::Complete),
            ("FAIL", Self::Fail),
            ("ABORT", Self::Abort),
        ];
        named
            .into_iter()
            .find(|(name, _)| is_word(event_type, name))
            .map_or(Self::Other, |(_, transition)| transition)
    }

    pub fn is_failure(self) -> bool {
        matches!(self, Self::Fail | Self::Abort)
    }

    pub fn is_end(self) -> bool {
        self == Self::Complete || self.is_failure()
    }
}

impl Event {
    pub fn read(event: &json::Event<'_>, cache: &mut FactsCache) -> Result<Self, EventError> {
        let facets = event.run.as_ref().and_then(|run| run.facets.as_ref());
        Ok(Self {
            time_ns: time_ns(event)?,
            run: own_run(event)?,
            parent: facets.and_then(parent_run),
            transition: Transition::of(&event.event_type),
            error: facets.and_then(error_message),
            facts: cache.facts_of(event)?,
        })
    }
}

/// Whether the event can be read, without keeping anything of it.
#[cfg(feature = "collect")]
pub fn check_event(event: &json::Event<'_>) -> Result<(), EventError> {
    time_ns(event)?;
    own_run(event)?;
    Facts::read(event)?;
    Ok(())
}

fn time_ns(event: &json::Event<'_>) -> Result<u64, EventError> {
    event
        .event_time
        .as_text()
        .and_then(parse_time_ns)
        .filter(|&time_ns| is_plausible_time(time_ns))
        .ok_or_else(|| EventError::Time(event.event_time.to_string()))
}

fn own_run(event: &json::Event<'_>) -> Result<Option<TraceId>, EventError> {
    let is_dataset_event = event.dataset.is_some() && event.run.is_none();
    if event.job.is_none() && !is_dataset_event {
        return Err(EventError::NoJob);
    }
    let Some(run) = &event.run else {
        return Ok(None);
    };
    let id = run_id(&run.run_id).ok_or_else(|| EventError::field("run.runId", &run.run_id))?;
    Ok(Some(id))
}

fn parent_run(facets: &json::RunFacets<'_>) -> Option<TraceId> {
    let parent = facets.parent.as_ref().or(facets.parent_run.as_ref())?;
    run_id(&parent.run.as_ref()?.run_id)
}

fn error_message(facets: &json::RunFacets<'_>) -> Option<Box<str>> {
    facets
        .error_message
        .as_ref()?
        .message
        .as_text()
        .map(message)
}

/// The specification asks for a UUID, and not every producer gives one.
fn run_id(value: &Scalar<'_>) -> Option<TraceId> {
    let text = value.as_name().filter(|text| !text.is_empty())?;
    let id = match Uuid::try_parse(&text) {
        Ok(uuid) if !uuid.is_nil() => uuid.as_u128(),
        _ => xxh3_128(text.as_bytes()),
    };
    Some(TraceId(id))
}
