//! Spans that lie outside the span that called them, since their host's clock differs from the caller's.
//!
//! Each instance of a service is taken to have its own clock, and no duration changes. Other skew cannot be told from real
//! times, since a server may go on after it has answered.

use std::sync::Arc;

use crate::language::units;
use crate::model::{MILLISECOND_NS, Role, Span, SpanEvent};

/// Some SDKs read the wall clock only to a millisecond.
const ROUNDING_NS: u64 = MILLISECOND_NS;

pub fn share_a_clock(one: &Span, other: &Span) -> bool {
    one.service == other.service && one.instance == other.instance
}

/// How far the child has to move, if its times cannot be right. The clocks' true offset is unknown, so the way there
/// and the way back are taken to be equally long.
pub fn offset_ns(child: &Span, parent: &Span) -> Option<i64> {
    // A consumer may begin to wait before the message is sent.
    if share_a_clock(child, parent) || matches!(child.role, Role::Consumer | Role::Follower) {
        return None;
    }
    let starts_too_early = child.start_ns + ROUNDING_NS < parent.start_ns;
    // A client that did not fail has had its answer.
    let is_answered =
        parent.role == Role::Client && child.role == Role::Server && parent.error().is_none();
    let starts_too_late = is_answered && child.start_ns > parent.end_ns + ROUNDING_NS;
    let travel_ns = parent.duration_ns().saturating_sub(child.duration_ns()) / 2;
    (starts_too_early || starts_too_late)
        .then(|| (parent.start_ns + travel_ns) as i64 - child.start_ns as i64)
}

pub fn shift(span: &mut Span, offset_ns: i64) {
    span.start_ns = span.start_ns.saturating_add_signed(offset_ns);
    span.end_ns = span.end_ns.saturating_add_signed(offset_ns);
    if let Some(remarks) = &mut span.remarks {
        for event in &mut Arc::make_mut(remarks).events {
            event.time_ns = event.time_ns.saturating_add_signed(offset_ns);
        }
    }
}

/// Adds an event, so that a waterfall tells why the span is not where the input has it.
pub fn note_shift(span: &mut Span, offset_ns: i64) {
    let sign = if offset_ns < 0 { '-' } else { '+' };
    let distance = units::duration(offset_ns.unsigned_abs());
    let note = SpanEvent {
        time_ns: span.start_ns,
        text: format!("clock skew: moved by {sign}{distance}").into(),
    };
    let remarks = Arc::make_mut(span.remarks.get_or_insert_default());
    remarks.events = [&[note], &*remarks.events].concat().into();
}
