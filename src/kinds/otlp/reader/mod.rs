//! Keeps Jaeger's spans and the OTLP spans that are no other kind's, and joins them into traces.

mod jaeger;
mod span;

pub use span::SpanError;
#[cfg(feature = "collect")]
pub use span::check_span;

use super::Otlp;
use crate::formats::otlp::{ResourceSpans, Span};
use crate::formats::{Intake, Reader, Text, WrongShape, parse_as};
use crate::ingest::reads::{JoinRequest, Readers, Reads, Shard};
use crate::model::{Context, Kind, Namesakes, SymbolCache};
use crate::spans::{self, HasSpans, SpanStore, TraceSpan};
use span::Host;

impl Reads for Otlp {
    fn new_reader(&self) -> Option<Box<dyn Reader>> {
        Some(Box::<SpanReader>::default())
    }

    fn join(&self, readers: Readers, request: &JoinRequest<'_>, _: &mut Context) -> Vec<Shard> {
        if request.timed != Some(Kind::Otlp) {
            return Vec::new();
        }
        let stores = readers.downcast::<SpanReader>().map(|reader| reader.store);
        spans::join(
            stores.collect(),
            Self::STYLE,
            Namesakes::default(),
            request.in_order,
        )
    }
}

#[derive(Default)]
struct SpanReader {
    names: SymbolCache,
    store: SpanStore,
}

impl Reader for SpanReader {
    fn read_value(
        &mut self,
        text: Text<'_>,
        intake: &mut Intake<'_>,
    ) -> Result<Option<usize>, WrongShape> {
        let (reply, length) = parse_as::<jaeger::Trace<'_>>(text, "Jaeger's traces")?;
        for trace in reply.traces() {
            keep(trace.read_spans(&mut self.names), &mut self.store, intake);
        }
        Ok(reply.traces().next().map(|_| length))
    }

    fn read_spans(
        &mut self,
        resource: &ResourceSpans<'_>,
        spans: &[&Span<'_>],
        intake: &mut Intake<'_>,
    ) {
        let host = Host::named(resource.service(), resource.instance(), &mut self.names);
        let read = spans
            .iter()
            .map(|span| span::read(host?, span, &mut self.names));
        keep(read, &mut self.store, intake);
    }

    #[cfg(any(test, fuzzing))]
    fn describe_kept(&self) -> String {
        format!("{:?}", self.store)
    }
}

fn keep(
    spans: impl Iterator<Item = Result<TraceSpan, SpanError>>,
    store: &mut SpanStore,
    intake: &mut Intake<'_>,
) {
    let date = intake.directory_date();
    for read in spans {
        match read {
            Ok(span) if intake.count() => store.add(span, intake.origin, date),
            Ok(_) => {}
            Err(cause) => intake.fault(&cause),
        }
    }
}
