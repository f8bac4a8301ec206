//! Jobs of a real SeaTunnel that are slow for natural causes. With `--nocapture`, it prints the score.

use serde_json::Value;

use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Answer {
    Right,
    /// The part in which the true cause lies, which only samples of its threads could tell from it.
    Coarse,
    CannotTell,
    Wrong,
}

fn of_state(said: &Value, truth: &Value) -> Answer {
    match said.as_str() {
        _ if said == truth => Answer::Right,
        None | Some("quiet") => Answer::CannotTell,
        _ => Answer::Wrong,
    }
}

fn of_limit(said: &Value, truth: &Value) -> Answer {
    match (said.as_str(), truth.as_str()) {
        // Nothing is wrong with it, but every job has a limit.
        (_, None) => Answer::Right,
        _ if said == truth => Answer::Right,
        (None, _) => Answer::CannotTell,
        (Some("sink"), Some("checkpoint")) | (Some("transform"), Some("cpu")) => Answer::Coarse,
        (Some("source_or_transform"), Some("source" | "cpu")) => Answer::Coarse,
        _ => Answer::Wrong,
    }
}

/// The truth is of the rows that arrived.
fn of_rate(throughput: &Value, truth: &Value) -> Answer {
    let figure = |key: &str| throughput[key].as_f64();
    let Some(rate) = figure("rows_per_s") else {
        return Answer::CannotTell;
    };
    let arrived = figure("rows_written").zip(figure("rows"));
    let arrived = arrived
        .map(|(written, read)| written / read)
        .filter(|&share| share < 0.5);
    let error = rate * arrived.unwrap_or(1.0) - truth.as_f64().unwrap();
    if error.abs() <= 0.1 * truth.as_f64().unwrap().max(1.0) {
        Answer::Right
    } else {
        Answer::Wrong
    }
}

/// Among the three largest: a checkpoint's time is spread over several.
fn of_call(calls: &Value, truth: &Value) -> Answer {
    let is_it = |call: &Value| {
        call["frame"]
            .as_str()
            .unwrap()
            .contains(truth["call"].as_str().unwrap())
    };
    let considered = if truth["limit"] == "checkpoint" { 3 } else { 1 };
    match list(calls) {
        [] => Answer::CannotTell,
        calls if calls.iter().take(considered).any(is_it) => Answer::Right,
        _ => Answer::Wrong,
    }
}

/// Of the state, the rate, the limit and the call, for each job that has a file whose name is wanted.
fn answers(is_wanted: fn(&str) -> bool) -> Vec<(String, [Answer; 4])> {
    let truths: Value =
        serde_json::from_slice(&std::fs::read(testdata("field/truth.json")).unwrap()).unwrap();
    let judge = |(name, truth): (&String, &Value)| {
        let files = std::fs::read_dir(testdata(&format!("field/{name}")))
            .unwrap()
            .map(Result::unwrap);
        let wanted = files.filter(|file| is_wanted(file.file_name().to_str().unwrap()));
        let paths = Vec::from_iter(wanted.map(|file| file.path().display().to_string()));
        paths.first()?;
        let arguments = Vec::from_iter(paths.iter().map(String::as_str).chain(["--strict"]));
        let job = Sandbox::new().json(&arguments)["jobs"][0].take();
        let answers = [
            of_state(&job["state"], &truth["state"]),
            of_rate(&job["throughput"], &truth["rows_per_s"]),
            of_limit(&job["throughput"]["limit"], &truth["limit"]),
            of_call(&job["calls"], truth),
        ];
        Some((name.clone(), answers))
    };
    truths
        .as_object()
        .unwrap()
        .iter()
        .filter_map(judge)
        .collect()
}

/// For each question, how many answers are of each kind.
fn score(evidence: &str, is_wanted: fn(&str) -> bool) -> [[usize; 4]; 4] {
    let answers = answers(is_wanted);
    let count = |question: usize, wanted: Answer| {
        answers
            .iter()
            .filter(|(_, given)| given[question] == wanted)
            .count()
    };
    let kinds = [
        Answer::Right,
        Answer::Coarse,
        Answer::CannotTell,
        Answer::Wrong,
    ];
    let score = [0, 1, 2, 3].map(|question| kinds.map(|kind| count(question, kind)));
    println!(
        "From {evidence}, {kinds:?} of the state, the rate, the limit and the call: {score:?}"
    );
    score
}

#[test]
fn all_of_a_jobs_files_give_its_state_rate_limit_and_call() {
    assert_eq!(
        score("all files", |_| true),
        [[21, 0, 0, 0], [20, 0, 1, 0], [21, 0, 0, 0], [21, 0, 0, 0]]
    );
}

#[test]
fn dumps_alone_give_the_limit_and_the_call() {
    // They end before the job does, so their state is not its last.
    let [_, _, limit, call] = score("dumps alone", |name| name.starts_with("threads"));
    assert_eq!([limit, call], [[21, 0, 0, 0]; 2]);
}

#[test]
fn without_dumps_no_answer_is_wrong() {
    let [state, rate, limit, _] = score("no dumps", |name| !name.starts_with("threads"));
    assert_eq!(
        [state, rate, limit],
        [[19, 0, 2, 0], [20, 0, 1, 0], [16, 2, 3, 0]]
    );
}

#[test]
fn less_evidence_gives_no_wrong_state_or_limit() {
    for is_wanted in [
        |name: &str| name == "traces",
        |name: &str| name == "client.log.gz",
    ] {
        for (name, [state, _, limit, _]) in answers(is_wanted) {
            assert!(state != Answer::Wrong && limit != Answer::Wrong, "{name}");
        }
    }
}

#[test]
fn a_filter_does_not_hide_that_a_job_is_stuck() {
    let job = testdata("field/held-lock");
    let (traces, log) = (format!("{job}/traces"), format!("{job}/client.log.gz"));
    for filter in [["--since", "2020-01-01"], ["--skip-warmup", "100ms"]] {
        let (code, _) =
            Sandbox::new().check(&[&[&*traces, &log, "--max", "p50=1000s"], &filter[..]].concat());
        assert_eq!(code, 1, "{filter:?}");
    }
}

#[test]
fn latency_that_comes_of_a_faster_source_is_not_blamed_on_the_sink() {
    let [before, after] =
        ["kafka-trickle", "mysql-no-rewrite"].map(|name| testdata(&format!("field/{name}")));
    let printed = Sandbox::new()
        .run(&["report", &after, "--baseline", &before])
        .ok()
        .stdout;
    assert_has(
        &printed,
        &["because of the source", "it keeps the queue full"],
    );
}

#[test]
fn two_logs_are_compared_by_their_rates() {
    let [slow, fast] = ["mysql-no-rewrite", "default-fetch-far"]
        .map(|name| testdata(&format!("field/{name}/client.log.gz")));
    let printed = Sandbox::new()
        .run(&["report", &slow, "--baseline", &fast])
        .ok()
        .stdout;
    assert_has(printed.lines().next().unwrap(), &["rows a second"]);
    assert!(!printed.contains("Only one side"));
    let checked = |run: &str, baseline: &str| {
        let (code, result) = Sandbox::new().check(&[run, "--baseline", baseline]);
        (
            code,
            result["change"]["status"].as_str().unwrap().to_owned(),
        )
    };
    assert_eq!(checked(&slow, &fast), (1, "worse".into()));
    assert_eq!(checked(&fast, &slow), (0, "better".into()));
    assert_eq!(checked(&fast, &fast), (3, "undecided".into()));
    Sandbox::new()
        .run(&["summarize", &fast, "-o", "x"])
        .refused(&["a summary needs traces", "--baseline"]);
}

#[test]
fn the_verdict_says_why_and_names_the_time_that_was_lost_and_the_worker() {
    let cases = [
        ("held-lock", "Stuck since 2027-01-02 13:06:05 UTC"),
        (
            "held-lock",
            "the sink waits for PostgreSQL to answer executeBatch",
        ),
        ("small-heap", "the JVM spends 78% of its time collecting"),
        (
            "cpu-bound",
            "both cores are full, and 77% of the time goes to the transform JsonPath",
        ),
        ("checkpoint-xa", "checkpoints, which take 44% of the time"),
        ("slow-first-row", "the first row came only after"),
        ("fails-restores", "began again from its first row"),
        ("filter-99", "45,500 rows/s read and 450 written"),
        ("two-workers", "worker-2 (lane 3 and 3 more lanes)"),
    ];
    for (name, words) in cases {
        let printed = Sandbox::new()
            .run(&["report", &testdata(&format!("field/{name}"))])
            .ok()
            .stdout;
        assert_has(printed.lines().next().unwrap(), &[words]);
    }
}

#[test]
fn the_ranking_blames_what_the_verdict_does() {
    let job = Sandbox::new().json(&[&testdata("field/default-fetch-far")])["jobs"][0].take();
    assert_eq!(job["time"][0]["use"], "read");
    let caused = |stage: &&Value| (stage["caused_share"].as_f64().unwrap() * 1e6) as u64;
    let worst = list(&job["stages"]).iter().max_by_key(caused).unwrap();
    assert_eq!(worst["name"], "source_read_end");
}
