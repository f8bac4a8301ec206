use proptest::prelude::*;

use super::{JobIs, SpanStore, SpanTree, TraceSpan, TraceStyle, join};
use crate::model::{KeptRecord, Kind, Origin, Source, Span, Symbol, TraceId};
use crate::testing::{START_NS, seeded};

/// Id, parent, start and end. Each span is named after its id.
type Row = (u64, u64, u64, u64);

const STYLE: TraceStyle = TraceStyle {
    has_calls: true,
    kind: Kind::Otlp,
    job_is: JobIs::RootService,
    stage_name: |service, name| format!("{service}: {name}"),
    stored_key: "trace",
};

fn trace_of(rows: &[Row]) -> KeptRecord {
    let mut store = SpanStore::default();
    let origin = Origin::whole_file(Source::new("test".into()));
    for &(id, parent, start, end) in rows {
        let service = Symbol::intern("s");
        let name = Symbol::intern(&id.to_string());
        let span = Span {
            role: crate::model::Role::Unknown,
            instance: Symbol::none(),
            id,
            parent,
            service,
            name,
            start_ns: START_NS + start,
            end_ns: START_NS + end,
            remarks: None,
        };
        store.add(TraceSpan::new(TraceId(7), span), &origin, None);
    }
    let mut records = Vec::new();
    for shard in join(vec![store], &STYLE, Default::default(), false) {
        shard(&mut |record, _| records.push(record.keep())).unwrap();
    }
    assert_eq!(records.len(), 1);
    records.remove(0)
}

#[track_caller]
fn check(rows: &[Row], expected: &str) {
    let record = trace_of(rows);
    let stages = record
        .timeline
        .stages()
        .iter()
        .map(|step| format!("{}={}", step.stage(), step.duration_ns));
    assert_eq!(
        stages.collect::<Vec<_>>().join(" ").replace("s: ", ""),
        expected
    );
}

#[test]
fn children_in_turn_leave_the_gaps_to_their_parent() {
    check(
        &[
            (1, 0, 0, 100),
            (2, 1, 10, 40),
            (3, 1, 50, 90),
            (4, 3, 60, 70),
        ],
        "1=30 2=30 3=30 4=10",
    );
}

#[test]
fn of_concurrent_children_the_last_to_end_counts() {
    check(
        &[
            (1, 0, 0, 100),
            (2, 1, 10, 40),
            (3, 1, 10, 90),
            (4, 1, 20, 50),
        ],
        "1=20 3=80",
    );
    check(
        &[(1, 0, 0, 100), (2, 1, 10, 60), (3, 1, 30, 90)],
        "1=20 2=20 3=60",
    );
}

#[test]
fn a_child_counts_only_within_its_parent() {
    check(
        &[
            (1, 0, 10, 100),
            (2, 1, 70, 500),
            (3, 1, 0, 20),
            (4, 1, 200, 300),
        ],
        "1=50 3=10 2=30",
    );
}

#[test]
fn orphans_repeats_and_cycles_change_nothing() {
    let rows = [
        (1, 0, 0, 100),
        (2, 1, 0, 40),
        (2, 1, 0, 40),
        (3, 99, 0, 900),
        (4, 5, 0, 9),
        (5, 4, 0, 9),
        (6, 6, 0, 9),
    ];
    check(&rows, "1=60 2=40");
    let irregularities = trace_of(&rows)
        .timeline
        .body::<SpanTree>()
        .unwrap()
        .trace
        .irregularities;
    assert_eq!(
        (irregularities.orphan_spans, irregularities.repeated_spans),
        (4, 1)
    );
}

#[test]
fn without_a_root_the_longest_span_stands_in() {
    check(&[(2, 1, 0, 40), (3, 1, 0, 90), (4, 3, 0, 30)], "3=60 4=30");
    check(&[(1, 2, 0, 100), (2, 1, 10, 20)], "1=90 2=10");
}

#[test]
fn a_trace_can_be_any_depth() {
    let record = trace_of(&Vec::from_iter(
        (1..=100_000).map(|id| (id, id - 1, id, 300_000 - id)),
    ));
    assert_eq!(
        (
            record.latency_ns(),
            record.timeline.body::<SpanTree>().unwrap().trace.unshown
        ),
        (299_998, 99_500)
    );
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn stages_sum_to_the_root_in_any_order(rows in prop::collection::vec((1..9_u64, 0..10_u64, 0..50_u64, 0..50_u64), 1..12)) {
        let mut rows: Vec<Row> = rows.into_iter().map(|(id, parent, start, length)| (id, parent, start, start + length)).collect();
        let record = trace_of(&rows);
        prop_assert_eq!(record.latency_ns(), record.timeline.body::<SpanTree>().unwrap().trace.spans[0].span.duration_ns());
        rows.reverse();
        prop_assert_eq!(record.timeline, trace_of(&rows).timeline);
    }
}

#[test]
fn spans_that_were_moved_to_a_file_give_the_same_traces_in_the_same_order() {
    let source = Source::new("test".into());
    let records = |room: usize, in_order: bool| {
        let mut store = SpanStore {
            piles: super::piles::Piles::with_room(room),
            ..SpanStore::default()
        };
        let mut rng = fastrand::Rng::with_seed(1);
        for number in 0..6_000_u64 {
            let (id, start_ns) = (number / 2_000 + 1, START_NS + rng.u64(..500));
            let span = Span {
                role: [crate::model::Role::Client, crate::model::Role::Follower][rng.usize(..2)],
                instance: Symbol::intern("pod"),
                id,
                parent: id - 1,
                service: Symbol::intern("s"),
                name: Symbol::intern(&id.to_string()),
                start_ns,
                end_ns: start_ns + rng.u64(..100),
                remarks: (number % 97 == 0).then(Default::default),
            };
            let origin = Origin {
                line_in_chunk: number + 1,
                ..Origin::whole_file(source.clone())
            };
            store.add(
                TraceSpan::new(TraceId((number % 2_000 + 1).into()), span),
                &origin,
                None,
            );
        }
        assert_eq!(store.piles.are_many(), room < 6_000);
        let mut records = Vec::new();
        for shard in join(vec![store], &STYLE, Default::default(), in_order) {
            shard(&mut |record, _| records.push(record.keep())).unwrap();
        }
        records
    };
    for in_order in [false, true] {
        let in_memory = records(usize::MAX, in_order);
        assert_eq!(in_memory.len(), 2_000);
        assert!(records(3_000, in_order) == in_memory);
    }
}
