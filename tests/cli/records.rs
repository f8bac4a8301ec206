//! `slowest`, `show` and `export`.

use std::collections::BTreeSet;

use base64::Engine;
use hdrhistogram::Histogram;
use hdrhistogram::serialization::Deserializer;
use hdrhistogram::serialization::interval_log::{IntervalLogIterator, LogEntry};
use serde_json::{Value, json};
use staintrace_simulator::{Job, Row};

use crate::support::*;

fn with_ids(ids: &[u64]) -> Sandbox {
    let rows = (0..).zip(ids).map(|(index, &trace_id)| Row {
        trace_id,
        ..row(index * 10, [MS, (index + 1) * 30 * MS, 2 * MS])
    });
    let sandbox = Sandbox::new();
    sandbox.write("x.jsonl", lines(&Job::default(), &rows.collect::<Vec<_>>()));
    sandbox
}

#[test]
fn slowest_lists_as_many_as_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.write("x.jsonl", lines_taking_ms(1..=500));
    for (flags, count) in [(&[][..], 10), (&["-n", "300"], 300)] {
        let printed = sandbox
            .run(&[&["slowest", "x.jsonl"], flags].concat())
            .ok()
            .stdout;
        let places: Vec<_> = printed
            .lines()
            .skip(1)
            .map(|line| line.rsplit(' ').next().unwrap())
            .collect();
        assert_eq!(
            places,
            (0..count)
                .map(|rank| format!("x.jsonl:{}", 500 - rank))
                .collect::<Vec<_>>()
        );
    }
}

#[test]
fn show_takes_an_id_in_any_form() {
    let sandbox = with_ids(&[0xab12_0000_0000_0001, 0xab34_0000_0000_0002, 0x10, 10]);
    let show = |id: &str| sandbox.run(&["show", id, "x.jsonl"]);
    let forms = [
        "0000000000000000ab34000000000002",
        "AB3",
        "0000000000000000ab3",
        "12336485279274631170",
        "-6110258794434920446",
    ];
    for id in forms {
        let printed = show(id).ok().stdout;
        assert_has(
            &printed,
            &["x.jsonl:2", "lane 0's sink (task 1000200010000)"],
        );
        let queue = printed
            .lines()
            .find(|line| line.trim_start().starts_with("queue"))
            .unwrap();
        assert_has(queue, &["60 ms", "p37", "███"]);
    }
    show("ab").refused(&["several traces", "ab12000000000001", "ab34000000000002"]);
    show("10").refused(&["several traces"]);
    show("cd").refused(&["no trace cd among 4 records"]);
    show("xyz").refused(&["hexadecimal"]);
}

#[test]
fn show_draws_every_record_of_a_trace() {
    let printed = Sandbox::new()
        .run(&["show", "1", &testdata("edge/two-sinks.jsonl")])
        .ok()
        .stdout;
    assert_has(
        &printed,
        &[
            "2 records share this id",
            "100 ms",
            "two-sinks.jsonl:1",
            "two-sinks.jsonl:2",
        ],
    );
}

#[test]
fn csv_has_a_row_for_each_record_and_runs_no_formula() {
    let sandbox = Sandbox::new();
    let text = lines(&Job::default(), &[row(5, [1, 2_500_000, 100 * MS])])
        .replace("shop.orders", r#"=1+1,\"x\"\n"#);
    sandbox.write(
        "a.jsonl",
        text + &std::fs::read_to_string(testdata("edge/two-queues.jsonl")).unwrap(),
    );
    sandbox
        .run(&["export", "a.jsonl", "--format", "csv", "-o", "out.csv"])
        .ok();
    let rows: Vec<_> = csv::Reader::from_path(sandbox.path("out.csv"))
        .unwrap()
        .into_records()
        .map(Result::unwrap)
        .collect();
    let first: Vec<&str> = rows[0].iter().skip(2).collect();
    let expected = [
        "'=1+1,\"x\"\n",
        "1000200010000",
        "2026-03-02T08:00:00.005Z",
        "written",
        "102.500001",
    ];
    assert_eq!(
        first,
        [
            &expected[..],
            &["", "", "0.000001", "2.5", "100", "", "a.jsonl", "1"]
        ]
        .concat()
    );
    assert_eq!((rows.len(), &rows[1][12]), (2, "enqueue#2=1;queue#2=100"));
}

#[test]
fn no_export_sends_a_terminal_control_characters() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.jsonl",
        lines_taking_ms([5]).replace("shop.orders", r"a\u001b[2J\t\r\u009b\u202eé"),
    );
    let printed = |format| {
        sandbox
            .run(&["export", "a.jsonl", "--format", format])
            .ok()
            .stdout
    };
    assert_has(&printed("csv"), &["a\\u{1b}[2J\t\\r\\u{9b}\\u{202e}é"]);
    for format in ["csv", "jsonl", "perfetto", "hlog", "openlineage"] {
        assert!(!printed(format).contains(['\u{1b}', '\r']), "{format}");
    }
}

#[test]
fn json_lines_keep_the_order_and_the_lines_of_the_input() {
    let sandbox = Sandbox::new();
    sandbox.write("x.jsonl", lines_taking_ms(1..=700));
    let printed = sandbox
        .run(&["export", "x.jsonl", "--format", "jsonl", "--threads", "8"])
        .ok()
        .stdout;
    let records: Vec<Value> = printed
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let is_in_place =
        |(line, record): (u64, &Value)| record["line"] == line && record["latency_ms"] == line;
    assert!(records.len() == 700 && (1..).zip(&records).all(is_in_place));
    assert_eq!(
        records[0]["stages"][2],
        json!({"name": "sink", "duration_ms": 1})
    );
    assert_eq!(
        records[0]["stamps"][3]["time_unix_nano"],
        "1772438400001000000"
    );
}

#[test]
fn perfetto_slices_nest_and_never_cross() {
    let trace = with_ids(&Vec::from_iter(1..=60))
        .run(&["export", "x.jsonl", "--format", "perfetto"])
        .json();
    let slices: Vec<_> = list(&trace["traceEvents"])
        .iter()
        .filter(|event| event["ph"] == "X")
        .collect();
    let extent = |slice: &Value| {
        let start = slice["ts"].as_u64().unwrap();
        start..start + slice["dur"].as_u64().unwrap()
    };
    let records: Vec<_> = slices.chunks(4).collect();
    assert_eq!(
        (records.len(), extent(records[0][0])),
        (60, 1_772_438_400_000_000..1_772_438_400_033_000)
    );
    for (index, record) in records.iter().enumerate() {
        assert_eq!(
            extent(record[1]).start..extent(record[3]).end,
            extent(record[0])
        );
        let mut on_its_track = records[..index]
            .iter()
            .filter(|earlier| earlier[0]["tid"] == record[0]["tid"]);
        assert!(on_its_track.all(|earlier| extent(earlier[0]).end < extent(record[0]).start));
    }
}

#[test]
fn the_interval_log_reads_back_with_every_record() {
    let text = lines_taking_ms(1..=100);
    let log = Sandbox::new()
        .pipe(text.as_bytes(), &["export", "-", "--format", "hlog"])
        .ok()
        .stdout;
    let mut whole = Histogram::<u64>::new(3).unwrap();
    let mut tags = BTreeSet::new();
    for entry in IntervalLogIterator::new(log.as_bytes()) {
        let LogEntry::Interval(interval) = entry.unwrap() else {
            continue;
        };
        let bytes = base64::prelude::BASE64_STANDARD
            .decode(interval.encoded_histogram())
            .unwrap();
        let histogram: Histogram<u64> = Deserializer::new().deserialize(&mut &bytes[..]).unwrap();
        match interval.tag() {
            Some(tag) => _ = tags.insert(tag.as_str()),
            None => whole.add(histogram).unwrap(),
        }
    }
    assert!(whole.len() == 100 && whole.equivalent(whole.value_at_quantile(0.5), 50 * MS));
    assert_eq!(Vec::from_iter(tags), ["enqueue", "queue", "sink"]);
}

#[test]
fn a_failed_export_leaves_no_file() {
    let sandbox = Sandbox::new();
    sandbox.write("x.jsonl", lines_taking_ms([1]) + "junk\n");
    for format in ["csv", "jsonl", "perfetto", "hlog"] {
        sandbox
            .run(&[
                "export", "x.jsonl", "--format", format, "-o", "out", "--strict",
            ])
            .refused(&["x.jsonl:2"]);
        sandbox
            .run(&["export", "x.jsonl", "--format", format, "--job", "none"])
            .refused(&["no records"]);
    }
    assert_eq!(sandbox.names(), ["x.jsonl"]);
}

#[test]
fn perfetto_slices_that_follow_each_other_do_not_overlap_once_rounded() {
    let rows = Vec::from_iter((0..50).map(|nth| row(nth, [333_337 + nth, 1_499, 665_001 - nth])));
    let input = lines(&Job::default(), &rows);
    let export = Sandbox::new()
        .pipe(input.as_bytes(), &["export", "-", "--format", "perfetto"])
        .json();
    let stages = list(&export["traceEvents"])
        .iter()
        .filter(|slice| slice["ph"] == "X" && slice["cat"] != "record");
    let mut ends_us = std::collections::BTreeMap::new();
    let mut count = 0;
    for slice in stages {
        // Perfetto reads these as floats, which hold no fraction of a microsecond at today's date.
        let [start_us, length_us] = ["ts", "dur"].map(|key| slice[key].as_u64().unwrap());
        let end_before = ends_us.insert(slice["tid"].to_string(), start_us + length_us);
        assert!(
            end_before.is_none_or(|end_us| end_us <= start_us),
            "{slice}"
        );
        count += 1;
    }
    assert_eq!(count, 150);
}
