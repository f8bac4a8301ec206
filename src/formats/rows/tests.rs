use proptest::prelude::*;
use staintrace_simulator::{Cause, Job, Shape, write_rows};

use super::{engine_layout, same_stamps};
use crate::formats::recorder::{check, read, read_with_serde_alone};
use crate::model::Timeline;
use crate::testing::seeded;

fn engine_lines(shape: Shape, seed: u64, count: usize) -> String {
    let cause = Cause::DroppedRows {
        table: 3,
        share: 0.5,
    };
    let job = Job {
        shape,
        seed,
        cause,
        duration_s: 0.3,
        sample_interval: 3,
        tick_ns: 1,
        ..Job::default()
    };
    let mut text = Vec::new();
    write_rows(&job, &job.simulate()[..count], &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

const SHAPES: [Shape; 4] = [
    Shape::NoTransform,
    Shape::TransformBeforeQueue,
    Shape::TransformAfterQueue,
    Shape::TwoQueues,
];

#[test]
fn the_engines_lines_take_the_fast_path() {
    for shape in SHAPES {
        let lines = engine_lines(shape, 1, 20);
        let unusual = lines
            .replace("1000200000000", "-1")
            .replace("TRANSFORM_IN", "RECORD_SERIALIZE_START");
        for text in [lines.replace('\n', "\r\n"), unusual, lines] {
            assert_eq!(
                read(text.as_bytes()),
                (read_with_serde_alone(text.as_bytes()), 20)
            );
        }
    }
}

#[test]
fn both_paths_agree_whichever_byte_is_wrong() {
    let lines = engine_lines(Shape::NoTransform, 2, 2).into_bytes();
    for at in lines.len() / 2 - 50..lines.len() {
        for byte in *b"\"\\\n\0 07aF-+\xff" {
            let mut changed = lines.clone();
            changed[at] = byte;
            assert_eq!(
                read(&changed).0,
                read_with_serde_alone(&changed),
                "{}",
                changed.escape_ascii()
            );
        }
    }
}

/// Two lines with the same six stamps, on a plain path.
fn like_lines() -> (String, String) {
    let job = Job {
        shape: Shape::TransformBeforeQueue,
        duration_s: 0.3,
        sample_interval: 3,
        ..Job::default()
    };
    let line = |index: usize| {
        let mut text = Vec::new();
        write_rows(&job, &job.simulate()[index..=index], &mut text).unwrap();
        String::from_utf8(text).unwrap()
    };
    (line(0), line(1))
}

fn is_read_by_its_likeness(first: &str, second: &str) -> bool {
    let mut timeline = Timeline::default();
    let head = engine_layout::read_head(first.as_bytes(), "").unwrap();
    engine_layout::read_stamps(head.rest, &mut timeline).unwrap();
    assert!(timeline.assemble(head.span.task).is_plain);
    same_stamps::read(
        // The last line of a block is too near its end for this path.
        &engine_layout::read_head(second.repeat(2).as_bytes(), "").unwrap(),
        &mut timeline,
    )
    .is_some()
}

#[test]
fn a_line_like_the_one_before_is_read_as_any_other_whichever_byte_is_wrong() {
    let (first, second) = like_lines();
    assert!(is_read_by_its_likeness(&first, &second));
    for at in 0..second.len() {
        for byte in *b"\"0139A,]" {
            let mut changed = [&*first, &second, &second].concat().into_bytes();
            changed[first.len() + at] = byte;
            assert_eq!(
                read(&changed).0,
                read_with_serde_alone(&changed),
                "{}",
                changed.escape_ascii()
            );
        }
    }
}

#[test]
fn a_line_unlike_the_one_before_still_takes_the_fast_path() {
    let (first, second) = like_lines();
    let last_time = second.rfind("\"timeUnixNano\":\"177").unwrap();
    let ending = |time: &str| {
        format!(
            "{}\"timeUnixNano\":\"{time}{}",
            &second[..last_time],
            &second[last_time + 35..]
        )
    };
    let unlike = [
        // The clock steps back, and it passes into the next 10^16 ns.
        ending("1772000000000000000"),
        ending("1780000000000000000").replace("1772438", "1779999"),
        // The queue leads to a sibling sink.
        second.replacen("1000400010", "1000400020", 1),
        second.replace("1000400000", "-"),
        second.replace("TRANSFORM_OUT", "TRANSFORM_IN"),
        second.replace("SINK_WRITE_DONE", "SINK_ERROR_ROUTED"),
        engine_lines(Shape::NoTransform, 1, 1),
        engine_lines(Shape::TwoQueues, 1, 1),
    ];
    for line in unlike {
        assert!(!is_read_by_its_likeness(&first, &line), "{line}");
        let text = [&*first, &line, &second, &line, &line].concat();
        assert_eq!(
            read(text.as_bytes()),
            (read_with_serde_alone(text.as_bytes()), 5),
            "{line}"
        );
    }
}

fn fragment() -> impl Strategy<Value = Vec<u8>> {
    let tokens = [
        "\\u0041",
        "\\\"",
        "é",
        "-",
        "+",
        "0",
        "99999999",
        "_X",
        "\r",
        "\",\"x\":\"",
        "}",
        "",
        " ",
        "\",\"x\":[1.5e3,-0,{\"a\":null},true],\"y\":\"",
        "\\ud800",
        ",",
    ];
    prop_oneof![
        prop::sample::select(tokens.map(Vec::from).to_vec()),
        prop::collection::vec(any::<u8>(), 0..3)
    ]
}

proptest! {
    #![proptest_config(seeded(4_000))]

    /// Edits land on the values, where the fast path can go wrong without noticing, as well as anywhere.
    #[test]
    fn both_paths_agree_on_mutated_lines(
        shape in prop::sample::select(SHAPES.to_vec()),
        seed in 0..50_u64,
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4_usize, 0..20_usize, 0..3_usize, fragment()), 1..4),
    ) {
        let mut text = engine_lines(shape, seed, 3).into_bytes();
        for (place, aim, offset, removed, inserted) in edits {
            let values: Vec<usize> = memchr::memmem::find_iter(&text, "\":\"").map(|at| at + 3).collect();
            let at = offset.checked_div(aim).map_or(place.index(text.len()), |offset| place.get(&values) + offset);
            text.splice(at.min(text.len())..(at + removed).min(text.len()), inserted);
        }
        prop_assert_eq!(read(&text).0, read_with_serde_alone(&text));
    }
}

fn span(events: &str) -> String {
    format!(r#"{{"traceId":"AB","events":[{events}]}}"#)
}

fn request(spans: &[String]) -> String {
    format!(
        r#"{{"resourceSpans":[{{"scopeSpans":[{{"spans":[{}]}}]}}]}}"#,
        spans.join(",")
    ) + "\n"
}

const EMIT: &str = r#"{"name":"SOURCE_EMIT","timeUnixNano":1772438400000000000}"#;

#[test]
fn a_stamp_is_known_by_its_name_or_its_code() {
    let by_code = |code: &str| {
        let attribute =
            format!(r#"{{"key":"seatunnel.stage_code","value":{{"intValue":{code}}}}}"#);
        span(&format!(
            r#"{EMIT},{{"timeUnixNano":"1772438400000000007","attributes":[{attribute}]}}"#
        ))
    };
    let foreign = span(r#"{"name":"exception","timeUnixNano":"1"}"#);
    check(
        &request(&[by_code("6"), by_code("\"250\""), foreign]),
        &[
            "sink=7",
            "stage_250=7",
            "1: the span has no timestamps: startTimeUnixNano is missing",
        ],
    );
}

#[test]
fn a_bad_time_damages_its_own_span_alone() {
    let ending = |time: &str| span(&format!(r#"{EMIT},{{"name":"SINK_WRITE_DONE"{time}}}"#));
    let times = [
        "\"0\"",
        "1772438400005",
        "\"soon\"",
        "1872438400000000000",
        "1772438400000000005",
    ];
    let mut spans = times
        .map(|time| ending(&format!(r#","timeUnixNano":{time}"#)))
        .to_vec();
    spans.push(ending(""));
    check(
        &request(&spans),
        &[
            "1: the time 0 is not nanoseconds since 1970 for a year from 2000 to 2099",
            "1: the time 1772438400005 is not nanoseconds since 1970 for a year from 2000 to 2099",
            "1: SINK_WRITE_DONE has no valid time: timeUnixNano is \"soon\"",
            "1: its stamps lie 1158 days apart (the limit is 30)",
            "sink=5",
            "1: SINK_WRITE_DONE has no valid time: timeUnixNano is missing",
        ],
    );
}
