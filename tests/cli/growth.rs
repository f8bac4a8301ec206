//! Inputs that are large in one way. The benchmark `sweep` has their time and memory; these are their results.

use serde_json::{Value, json};

use crate::lineage::{event, step};
use crate::support::{Sandbox, assert_has, json_lines, lines_taking_ms, list};

#[test]
fn a_run_of_many_steps_is_saved_once_and_loses_nothing() {
    const STEPS: u64 = 1_500;
    let sandbox = Sandbox::new();
    let steps = (1..=STEPS)
        .flat_map(|nth| step(1 + nth, 1, &format!("model{nth}"), [nth - 1, nth], &[], &[]));
    let events = Vec::from_iter(steps.chain([
        event("START", 1, "dbt", 0),
        event("COMPLETE", 1, "dbt", STEPS),
    ]));
    sandbox.write("in", json_lines(&events));
    sandbox.run(&["summarize", "in", "-o", "saved"]).ok();
    let report = sandbox.json(&["in"]);
    assert!(list(&report["stages"]).len() as u64 >= STEPS);
    assert_eq!(sandbox.json(&["saved"])["jobs"], report["jobs"]);
    assert!(sandbox.path("saved").metadata().unwrap().len() < 300 * STEPS);
}

#[test]
fn too_many_stamp_names_refuse_the_input_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    let line: Value = lines_taking_ms([5]).parse().unwrap();
    let with_names = |names: std::ops::Range<u64>| {
        let mut line = line.clone();
        let events = line
            .pointer_mut("/resourceSpans/0/scopeSpans/0/spans/0/events")
            .unwrap();
        let time = events[0]["timeUnixNano"].clone();
        let own =
            names.map(|number| json!({"name": format!("STEP_{number}"), "timeUnixNano": time}));
        events.as_array_mut().unwrap().splice(1..1, own);
        format!("{line}\n")
    };
    for file in 0..11 {
        sandbox.write(
            &format!("in/{file}"),
            with_names(file * 1_000..(file + 1) * 1_000),
        );
    }
    for threads in ["1", "4"] {
        let outcome = sandbox.run(&["report", "in", "--threads", threads]);
        assert_has(&outcome.stderr, &["limit of 10000 different stamp names"]);
        assert_eq!(outcome.code, 2);
    }
}
