//! Keeps OpenLineage events, and joins them into runs and a lineage.

mod columns;
mod edges;
mod ending;
mod event;
mod facts;
mod join;
mod json;
mod lineage;
mod runs;
mod stated;

#[cfg(feature = "collect")]
pub use event::{EventError, check_event};

use super::OpenLineage;
use crate::formats::{Intake, Placed, Reader, Text, WrongShape, parse_as};
use crate::ingest::reads::{JoinRequest, Readers, Reads, Shard};
use crate::ingest::{Listing, Reading};
use crate::model::{Context, Kind};
use event::Event;
use facts::FactsCache;

impl Reads for OpenLineage {
    fn new_reader(&self) -> Option<Box<dyn Reader>> {
        Some(Box::<EventReader>::default())
    }

    fn join(
        &self,
        readers: Readers,
        request: &JoinRequest<'_>,
        context: &mut Context,
    ) -> Vec<Shard> {
        let readers = readers.downcast::<EventReader>();
        join::join(
            readers.map(|reader| reader.events).collect(),
            request,
            context,
        )
    }

    fn explain_no_records(&self, context: &Context, reading: &Reading) -> Option<String> {
        let has_other_cause = !reading.left_out.is_empty() || reading.damage.count() > 0;
        if reading.kind != Kind::OpenLineage || has_other_cause {
            return None;
        }
        let mut untimed = Listing::default();
        for run in &context.lineage.untimed {
            let failure = match &run.failure {
                Some(message) => format!("; failed: {message}"),
                None => String::new(),
            };
            untimed.add(format!("{:.80} ({}{failure})", run.job.name, run.reason));
        }
        Some(format!(
            "no root run has both a START and an end; `staintrace lineage` needs neither{}",
            untimed.line("runs that are not timed")
        ))
    }
}

#[derive(Default)]
struct EventReader {
    facts: FactsCache,
    events: Vec<Placed<Event>>,
}

impl Reader for EventReader {
    fn read_value(
        &mut self,
        text: Text<'_>,
        intake: &mut Intake<'_>,
    ) -> Result<Option<usize>, WrongShape> {
        let (parsed, length) = parse_as::<json::Event<'_>>(text, "an OpenLineage event")?;
        if !parsed.is_openlineage() {
            return Ok(None);
        }
        match Event::read(&parsed, &mut self.facts) {
            Ok(event) => intake.keep(event, &mut self.events),
            Err(cause) => intake.fault(&cause),
        }
        Ok(Some(length))
    }

    #[cfg(any(test, fuzzing))]
    fn describe_kept(&self) -> String {
        format!("{:?}", self.events)
    }
}
