//! A record's spans as a nested waterfall.

use super::{Column, bar, table};
use crate::language::{Voice, message, text, units};
use crate::report::record::{FullRecord, RecordHead, SpanRow};

const DEEPEST_INDENT: usize = 16;
const ERROR_CHARS: usize = 200;

pub fn nested(record: &FullRecord, voice: Voice) -> String {
    let columns = [
        Column::Text(voice.say("show-span")),
        Column::Figure(voice.say("show-start")),
        Column::Figure(voice.say("show-duration")),
        Column::Figure(voice.say("show-critical")),
        Column::untitled(),
        Column::untitled(),
    ];
    let spans = record.details.spans.iter();
    let rows = spans.flat_map(|row| span_and_events(&record.head, row, voice));
    let mut out = table(&columns, rows.collect());
    let unshown = record.details.unshown_spans;
    if unshown > 0 {
        let more = message!(
            "show-more-spans",
            count = unshown as usize,
            spans = units::count(unshown),
        );
        out += &format!("  {}\n", more.text(voice));
    }
    out
}

fn span_and_events(head: &RecordHead, row: &SpanRow, voice: Voice) -> Vec<Vec<String>> {
    let span = &row.span;
    let offset = |time_ns: u64| units::duration(time_ns.saturating_sub(head.start_ns));
    let indent = "  ".repeat((row.depth as usize).min(DEEPEST_INDENT));
    let critical = row.is_critical().then(|| units::duration(row.critical_ns));
    let mut rows = vec![vec![
        format!("{indent}{}", text::name(&row.label)),
        offset(span.start_ns),
        units::measured(span.duration_ns(), head.clock),
        critical.unwrap_or_default(),
        span_bar(head, row),
        remark(row, voice),
    ]];
    for event in span.events() {
        let name = format!("{indent}  • {}", text::name(&event.text));
        rows.push(vec![name, offset(event.time_ns)]);
    }
    rows
}

/// Cut to the root's time, and pale off the critical path.
fn span_bar(head: &RecordHead, row: &SpanRow) -> String {
    let latency_ns = head.latency_ns.unwrap_or(0);
    let within_root = |time_ns: u64| time_ns.saturating_sub(head.start_ns).min(latency_ns);
    let from_ns = within_root(row.span.start_ns);
    let to_ns = within_root(row.span.end_ns);
    let solid = bar(from_ns, to_ns.saturating_sub(from_ns), latency_ns);
    if row.is_critical() {
        solid
    } else {
        solid.replace('█', "░")
    }
}

fn remark(row: &SpanRow, voice: Voice) -> String {
    match row.span.error() {
        Some(error) => {
            message!("show-span-error", error = text::clipped(error, ERROR_CHARS)).text(voice)
        }
        None if row.is_orphan && row.depth == 0 => voice.say("show-orphan"),
        None => String::new(),
    }
}
