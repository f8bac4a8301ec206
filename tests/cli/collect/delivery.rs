//! What a success reply promises, whatever happens to the sinks or the process.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::thread;

use serde_json::json;

use super::support::{Collector, JSON, Target, event, eventually, numbers};
use crate::support::{Sandbox, assert_has, lines_taking_ms};

#[test]
fn a_stalled_target_holds_clients_back_until_it_resumes() {
    for status in [429, 503] {
        let target = Target::start(0);
        let collector = Collector::start(&[
            "--forward",
            &target.url,
            "--queue-events",
            "40",
            "--timeout",
            "1m",
            "--busy-status",
            &status.to_string(),
        ]);
        let statuses: Vec<u16> = (1..=30)
            .map(|number| collector.post_event(number).status)
            .collect();
        assert_eq!(statuses, [vec![201; 18], vec![status; 12]].concat());
        assert!(collector.post_event(31).has_retry_after);
        assert_eq!(collector.metric("queue_depth{sink=\"forward-1\"}"), 18);

        target.reply_with(200);
        eventually(|| collector.post_event(99).status == 201);
        let acknowledged = BTreeSet::from_iter((1..=18).chain([99]));
        assert_eq!(numbers(&collector.stored()), acknowledged);
        eventually(|| numbers(&target.bodies()) == acknowledged);
    }
}

#[test]
fn queues_are_bounded_in_bytes_and_take_a_request_whole_or_not_at_all() {
    let target = Target::start(0);
    let collector = Collector::start(&[
        "--forward",
        &target.url,
        "--queue-mb",
        "2",
        "--queue-events",
        "20",
        "--timeout",
        "1m",
    ]);
    let padded = |number| {
        let mut event = event(number);
        event["padding"] = json!("x".repeat(400_000));
        collector.post("/api/lineage", event.to_string()).status
    };
    assert_eq!([1, 2, 3].map(padded), [201, 201, 429]);
    assert_eq!(collector.post_events((10..19).map(event)).status, 429);
    assert_eq!(numbers(&collector.stored()), [1, 2].into());
    target.reply_with(200);
}

#[test]
fn forwarding_retries_what_may_pass_a_bounded_number_of_times() {
    let sandbox = Sandbox::new();
    let catalog = Target::start(503);
    let backend = Target::start(400);
    sandbox.write("token", "sesame");
    let settings = format!(
        "forward = [{{ url = \"{}/api/lineage\", token_file = \"token\" }}, \"{}/v1/traces\"]",
        catalog.url, backend.url
    );
    sandbox.write("settings.toml", settings);
    let collector = Collector::start_in(
        sandbox,
        "",
        &["--config", "settings.toml", "--forward-retries", "2"],
    );
    assert_eq!(collector.post_event(1).status, 201);
    assert_eq!(collector.post_spans(lines_taking_ms([5])).status, 200);
    eventually(|| {
        [1, 2].iter().all(|nth| {
            collector.metric(&format!(
                "dropped_total{{sink=\"forward-{nth}\",reason=\"failed\"}}"
            )) == 1
        })
    });
    assert_eq!([catalog.requests().len(), backend.requests().len()], [3, 1]);
    assert_has(
        &catalog.requests()[0].head,
        &["POST /api/lineage ", "Bearer sesame"],
    );
    assert!(
        backend.bodies() == lines_taking_ms([5]) && !backend.requests()[0].head.contains("sesame")
    );
}

#[test]
fn every_acknowledged_event_survives_a_kill_or_a_stop_under_load() {
    for signal in ["KILL", "TERM"] {
        let mut collector = Collector::start(&["--file-lines", "100"]);
        let acknowledged = Mutex::new(BTreeSet::new());
        let post_until_refused = |client: u64| {
            for number in (client..).step_by(4) {
                let reply = collector.try_post("/api/lineage", &[JSON], event(number).to_string());
                if !reply.is_ok_and(|reply| reply.status == 201) {
                    return;
                }
                acknowledged.lock().unwrap().insert(number);
            }
        };
        thread::scope(|scope| {
            for client in 0..4 {
                scope.spawn(move || post_until_refused(client));
            }
            eventually(|| acknowledged.lock().unwrap().len() > 500);
            collector.signal(signal);
        });
        let code = collector.exit_code();
        let stored = numbers(&collector.stored());
        let acknowledged = acknowledged.into_inner().unwrap();
        if signal == "KILL" {
            assert!(stored.is_superset(&acknowledged));
        } else {
            assert_eq!(code, Some(0));
            assert_eq!(stored, acknowledged);
        }
    }
}

#[test]
fn stopping_drains_the_queues() {
    let target = Target::start(0);
    let mut collector = Collector::start(&["--forward", &target.url, "--timeout", "1m"]);
    (1..=20).for_each(|number| assert_eq!(collector.post_event(number).status, 201));
    collector.signal("TERM");
    target.reply_with(200);
    assert_eq!(collector.exit_code(), Some(0));
    assert_eq!(numbers(&target.bodies()), (1..=20).collect());
}

#[test]
fn a_write_that_fails_is_a_503_and_leaves_nothing_behind() {
    let collector = Collector::start_in(Sandbox::new(), "ulimit -f 8;", &[]);
    assert_eq!(collector.post_event(1).status, 201);
    let reply = collector.post_events((100..200).map(event));
    assert!(
        reply.status == 503 && reply.has_retry_after && reply.body.contains("nothing was stored"),
        "{reply:?}"
    );
    assert_eq!(collector.stored(), format!("{}\n", event(1)));

    std::fs::remove_dir_all(collector.sandbox.path("out")).unwrap();
    collector.sandbox.write("out", "a file in its place");
    assert_eq!(collector.post_event(2).status, 503);
    std::fs::remove_file(collector.sandbox.path("out")).unwrap();
    assert_eq!(collector.post_event(3).status, 201);
    assert_eq!(numbers(&collector.stored()), [3].into());
}

#[test]
fn a_disk_that_is_down_to_its_reserve_refuses_requests_and_deletes_nothing() {
    let sandbox = Sandbox::new();
    let stored = "out/lineage/events-2020-01-01-08-00-00-0a1b2c3d.jsonl";
    sandbox.write(stored, format!("{}\n", event(1)));
    let collector = Collector::start_in(sandbox, "", &["--log", "--reserve-mb", "1000000000000"]);
    let reply = collector.post_event(2);
    assert_eq!((reply.status, reply.has_retry_after), (503, true));
    assert_has(&reply.body, &["reserve"]);
    let health = collector.health();
    assert_eq!(health.0, 503);
    assert_has(&health.1, &["disk_full"]);
    assert_eq!(numbers(&collector.stored()), BTreeSet::from([1]));
    assert_eq!(collector.sandbox.read("log"), "");
    assert_eq!(Collector::start(&[]).health().0, 200);
}

#[test]
fn retention_deletes_only_the_oldest_of_the_collectors_own_files() {
    let sandbox = Sandbox::new();
    sandbox.write("out/lineage/events-by-hand.jsonl", "x".repeat(2 << 20));
    let of_the_engine = "out/traces/by-hand/2020-01-01/traces-08-00-00-0a1b2c3d.jsonl";
    sandbox.write(of_the_engine, "x".repeat(2 << 20));
    let collector = Collector::start_in(sandbox, "", &["--keep-mb", "1"]);
    for number in 1..=60 {
        let mut large = event(number);
        large["run"]["facets"] = json!({"padding": "x".repeat(50_000)});
        assert_eq!(collector.post_events([large]).status, 200);
    }
    let (others, own): (Vec<_>, Vec<_>) = collector
        .files()
        .into_iter()
        .partition(|file| file.path.contains("by-hand"));
    let text: String = own.iter().map(|file| &*file.text).collect();
    assert!(
        others.len() == 2 && (1 << 19..=1 << 20).contains(&text.len()),
        "{}",
        text.len()
    );
    let has = |number| text.contains(event(number)["run"]["runId"].as_str().unwrap());
    assert!(has(60) && !has(1));
}
