//! A trace as a nested waterfall, and a batch's state operators.

use super::records::bar;
use super::table;
use crate::model::{Batch, KeptRecord, OperatorTime, Trace};
use crate::render::{text, units};

const DEEPEST_INDENT: usize = 16;

pub fn spans(record: &KeptRecord, trace: &Trace) -> String {
    let (timeline, latency_ns) = (&record.timeline, record.latency_ns());
    let offset_ns = |time_ns: u64| time_ns.saturating_sub(timeline.start_ns());
    let rows = trace.spans.iter().flat_map(|row| {
        let (span, indent) = (
            &row.span,
            "  ".repeat((row.depth as usize).min(DEEPEST_INDENT)),
        );
        let [from_ns, to_ns] = [span.start_ns, span.end_ns].map(|ns| offset_ns(ns).min(latency_ns));
        let bar = bar(from_ns, to_ns.saturating_sub(from_ns), latency_ns);
        let remark = match span.error() {
            Some(message) => format!("ERROR {}", text::clipped(message, 200)),
            None if row.is_orphan && row.depth == 0 => "not under the root".to_owned(),
            None => String::new(),
        };
        let own = [
            format!("{indent}{}", text::name(&timeline.kind().span_label(span))),
            units::duration(offset_ns(span.start_ns)),
            units::measured(span.duration_ns(), timeline.clock),
            if row.critical_ns > 0 {
                units::duration(row.critical_ns)
            } else {
                String::new()
            },
            if row.critical_ns > 0 {
                bar
            } else {
                bar.replace('█', "░")
            },
            remark,
        ];
        let events = span.events().iter().map(move |event| {
            let mut cells: [String; 6] = Default::default();
            (cells[0], cells[1]) = (
                format!("{indent}  • {}", text::name(&event.text)),
                units::duration(offset_ns(event.time_ns)),
            );
            cells
        });
        [own].into_iter().chain(events)
    });
    let mut out = table(&["<span", "start", "duration", "critical", "<", "<"], rows);
    if trace.unshown > 0 {
        out += &format!("  and {}\n", units::counted(trace.unshown, "shorter span"));
    }
    out
}

pub fn operators(batch: &Batch) -> String {
    let rows = batch.operators.iter().map(|it| {
        let counts = [
            it.rows_total,
            it.rows_updated,
            it.rows_removed,
            it.rows_dropped_by_watermark,
        ]
        .map(|it| it.map(units::count));
        let times = OperatorTime::ALL.map(|time| it.time_ns(time).map(units::duration));
        let sizes = [
            it.memory_bytes.map(units::bytes),
            it.shuffle_partitions.map(units::count),
            it.state_store_instances.map(units::count),
        ];
        [text::name(&it.name)].into_iter().chain(
            counts
                .into_iter()
                .chain(times)
                .chain(sizes)
                .map(Option::unwrap_or_default),
        )
    });
    let headings = [
        "<operator",
        "rows",
        "updated",
        "removed",
        "dropped",
        "update",
        "removal",
        "commit",
        "memory",
        "partitions",
        "stores",
    ];
    match batch.operators.is_empty() {
        true => String::new(),
        false => format!(
            "\n{}  Operator times are sums over tasks.\n",
            table(&headings, rows)
        ),
    }
}
