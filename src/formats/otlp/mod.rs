//! The parts of an OTLP/JSON `ExportTraceServiceRequest` that are used, in every spelling that producers have for them,
//! borrowed from the input where possible. Several kinds come in this envelope.

mod attributes;
mod id;
mod time;

pub use attributes::{Picked, pick};
pub use id::IdError;
pub use time::Time;

use serde::Deserialize;
use staintrace_wire::spellings::{SPAN_KINDS, STATUS_CODES};

use super::{List, Scalar, Signature};
use crate::model::Role;
use attributes::{event_attributes, resource_attributes, span_attributes};

pub static SIGNATURE: Signature = Signature {
    name: "OTLP",
    keys: &["resourceSpans", "resource_spans"],
    weak_keys: &["batches", "result", "trace"],
    marks: &["\"resourceSpans\"", "\"resource_spans\"", "\"scopeSpans\""],
    companion_keys: &[
        "resourceMetrics",
        "resourceLogs",
        "resourceProfiles",
        "resource_metrics",
        "resource_logs",
        "resource_profiles",
    ],
};

/// How nearly every request starts.
pub const OPENING: &[u8] = b"{\"resourceSpans\"";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an OTLP trace export")]
pub struct Request<'a> {
    #[serde(borrow, alias = "resource_spans")]
    resource_spans: Option<List<ResourceSpans<'a>>>,
    /// Tempo's name for them.
    #[serde(borrow, default)]
    batches: List<ResourceSpans<'a>>,
    /// The wrappers of Jaeger's query API and of Tempo's.
    #[serde(borrow, alias = "trace")]
    result: Option<Box<Request<'a>>>,
}

impl<'a> Request<'a> {
    /// `None` if it is some other JSON.
    pub fn resources(&self) -> Option<&[ResourceSpans<'a>]> {
        let batches = || {
            self.batches
                .iter()
                .any(|batch| batch.spans().next().is_some())
                .then_some(&*self.batches)
        };
        self.resource_spans
            .as_deref()
            .or_else(batches)
            .or_else(|| self.result.as_ref()?.resources())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a resource with its spans")]
pub struct ResourceSpans<'a> {
    #[serde(borrow)]
    resource: Option<Resource<'a>>,
    #[serde(borrow, default, alias = "scope_spans")]
    scope_spans: List<ScopeSpans<'a>>,
    #[serde(borrow, default, alias = "instrumentation_library_spans")]
    instrumentation_library_spans: List<ScopeSpans<'a>>,
}

impl<'a> ResourceSpans<'a> {
    pub fn job(&self) -> &Scalar<'a> {
        self.resource
            .as_ref()
            .map_or(&Scalar::Missing, Resource::job)
    }

    pub fn service(&self) -> &Scalar<'a> {
        self.resource
            .as_ref()
            .map_or(&Scalar::Missing, Resource::service)
    }

    /// The name that a person would best know this copy of the service by.
    pub fn instance(&self) -> Option<&str> {
        let names = &self.resource.as_ref()?.attributes.0[2..];
        names.iter().find_map(Scalar::as_text)
    }

    /// While the older name was being retired, some producers wrote the same spans under both.
    pub fn spans(&self) -> impl Iterator<Item = &Span<'a>> {
        let scopes = if self.scope_spans.is_empty() {
            &self.instrumentation_library_spans
        } else {
            &self.scope_spans
        };
        scopes.iter().flat_map(|scope| scope.spans.iter())
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a resource")]
pub struct Resource<'a> {
    #[serde(borrow, default, deserialize_with = "resource_attributes")]
    attributes: Picked<'a, 5>,
}

impl<'a> Resource<'a> {
    pub fn job(&self) -> &Scalar<'a> {
        &self.attributes.0[0]
    }

    pub fn service(&self) -> &Scalar<'a> {
        &self.attributes.0[1]
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a scope with its spans")]
struct ScopeSpans<'a> {
    #[serde(borrow, default)]
    spans: List<Span<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "a span")]
pub struct Span<'a> {
    #[serde(borrow, alias = "trace_id")]
    trace_id: Scalar<'a>,
    #[serde(borrow, alias = "span_id")]
    span_id: Scalar<'a>,
    #[serde(borrow, alias = "parent_span_id")]
    parent_span_id: Scalar<'a>,
    #[serde(borrow)]
    pub name: Scalar<'a>,
    #[serde(borrow)]
    kind: Scalar<'a>,
    #[serde(borrow, alias = "start_time_unix_nano")]
    pub start_time_unix_nano: Scalar<'a>,
    #[serde(borrow, alias = "end_time_unix_nano")]
    pub end_time_unix_nano: Scalar<'a>,
    #[serde(borrow)]
    pub status: Option<Status<'a>>,
    #[serde(borrow, deserialize_with = "span_attributes")]
    attributes: Picked<'a, 3>,
    #[serde(borrow)]
    pub events: List<Event<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a span's status")]
pub struct Status<'a> {
    #[serde(borrow)]
    code: Scalar<'a>,
    #[serde(borrow)]
    pub message: Scalar<'a>,
}

impl Status<'_> {
    pub fn is_error(&self) -> bool {
        self.code.as_number_in(STATUS_CODES) == Some(2)
    }
}

impl<'a> Span<'a> {
    pub fn role(&self) -> Role {
        match self.kind.as_number_in(SPAN_KINDS) {
            Some(2) => Role::Server,
            Some(3) => Role::Client,
            Some(4) => Role::Producer,
            Some(5) => Role::Consumer,
            _ => Role::Unknown,
        }
    }

    pub fn peer(&self) -> Option<&str> {
        self.attributes.0[2].as_text()
    }

    pub fn table(&self) -> &Scalar<'a> {
        &self.attributes.0[0]
    }

    pub fn task(&self) -> &Scalar<'a> {
        &self.attributes.0[1]
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "a span event")]
pub struct Event<'a> {
    #[serde(borrow)]
    pub name: Scalar<'a>,
    #[serde(borrow, alias = "time_unix_nano")]
    pub time_unix_nano: Scalar<'a>,
    #[serde(borrow, deserialize_with = "event_attributes")]
    attributes: Picked<'a, 3>,
}

impl<'a> Event<'a> {
    pub fn stamp_code(&self) -> &Scalar<'a> {
        &self.attributes.0[0]
    }

    pub fn exception_message(&self) -> &Scalar<'a> {
        &self.attributes.0[2]
    }

    pub fn task(&self) -> &Scalar<'a> {
        &self.attributes.0[1]
    }
}
