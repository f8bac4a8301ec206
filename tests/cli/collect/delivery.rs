//! What a success reply promises, whatever happens to the sinks or the process.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::thread;

use serde_json::{Value, json};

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
    assert_eq!(
        collector
            .post(
                "/api/v1/lineage/batch",
                Value::from_iter((10..19).map(event)).to_string()
            )
            .status,
        429
    );
    assert_eq!(numbers(&collector.stored()), [1, 2].into());
    target.reply_with(200);
}

#[test]
fn forwarding_retries_what_may_pass_a_bounded_number_of_times() {
    let (sandbox, catalog, backend) = (Sandbox::new(), Target::start(503), Target::start(400));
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
    assert_eq!(
        [
            collector.post_event(1).status,
            collector.post("/v1/traces", lines_taking_ms([5])).status
        ],
        [201, 200]
    );
    eventually(|| {
        [1, 2].iter().all(|nth| {
            collector.metric(&format!(
                "dropped_total{{sink=\"forward-{nth}\",reason=\"failed\"}}"
            )) == 1
        })
    });
    assert_eq!([catalog.requests().len(), backend.requests().len()], [3, 1]);
    assert_has(
        &catalog.requests()[0].0,
        &["POST /api/lineage ", "Bearer sesame"],
    );
    assert!(
        backend.bodies() == lines_taking_ms([5]) && !backend.requests()[0].0.contains("sesame")
    );
}

#[test]
fn every_acknowledged_event_survives_a_kill_or_a_stop_under_load() {
    for signal in ["KILL", "TERM"] {
        let (mut collector, acknowledged) = (
            Collector::start(&["--file-lines", "100"]),
            Mutex::new(BTreeSet::new()),
        );
        thread::scope(|scope| {
            for client in 0..4 {
                let (collector, acknowledged) = (&collector, &acknowledged);
                scope.spawn(move || {
                    let is_acknowledged = |&number: &u64| {
                        collector
                            .try_post("/api/lineage", &[JSON], event(number).to_string())
                            .is_ok_and(|it| it.status == 201)
                    };
                    (client..)
                        .step_by(4)
                        .take_while(is_acknowledged)
                        .for_each(|number| _ = acknowledged.lock().unwrap().insert(number));
                });
            }
            eventually(|| acknowledged.lock().unwrap().len() > 500);
            collector.signal(signal);
        });
        let (code, stored, acknowledged) = (
            collector.exit_code(),
            numbers(&collector.stored()),
            acknowledged.into_inner().unwrap(),
        );
        assert!(if signal == "KILL" {
            stored.is_superset(&acknowledged)
        } else {
            code == Some(0) && stored == acknowledged
        });
    }
}

#[test]
fn stopping_drains_the_queues() {
    let target = Target::start(0);
    let mut collector = Collector::start(&["--forward", &target.url, "--timeout", "1m"]);
    (1..=20).for_each(|number| assert_eq!(collector.post_event(number).status, 201));
    collector.signal("TERM");
    target.reply_with(200);
    assert_eq!(
        (collector.exit_code(), numbers(&target.bodies())),
        (Some(0), (1..=20).collect())
    );
}

#[test]
fn a_write_that_fails_is_a_503_and_leaves_nothing_behind() {
    let collector = Collector::start_in(Sandbox::new(), "ulimit -f 8;", &[]);
    assert_eq!(collector.post_event(1).status, 201);
    let reply = collector.post(
        "/api/v1/lineage/batch",
        Value::from_iter((100..200).map(event)).to_string(),
    );
    assert!(
        reply.status == 503 && reply.has_retry_after && reply.body.contains("nothing was stored"),
        "{reply:?}"
    );
    assert_eq!(collector.stored(), format!("{}\n", event(1)));

    std::fs::remove_dir_all(collector.sandbox.path("out")).unwrap();
    collector.sandbox.write("out", "a file in its place");
    assert_eq!(collector.post_event(2).status, 503);
    std::fs::remove_file(collector.sandbox.path("out")).unwrap();
    assert_eq!(
        (collector.post_event(3).status, numbers(&collector.stored())),
        (201, [3].into())
    );
}
