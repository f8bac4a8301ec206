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

/// Of the state, the rate and the limit, for each job that has the file.
fn answers(file: &str) -> Vec<(String, [Answer; 3])> {
    let truths: Value =
        serde_json::from_slice(&std::fs::read(testdata("field/truth.json")).unwrap()).unwrap();
    let judge = |(name, truth): (&String, &Value)| {
        let path = testdata(&format!("field/{name}/{file}"));
        std::fs::metadata(&path).ok()?;
        let job = Sandbox::new().json(&[&path, "--strict"])["jobs"][0].take();
        let answers = [
            of_state(&job["state"], &truth["state"]),
            of_rate(&job["throughput"], &truth["rows_per_s"]),
            of_limit(&job["throughput"]["limit"], &truth["limit"]),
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

#[test]
fn a_jobs_folder_gives_its_state_rate_and_limit_and_no_wrong_answer() {
    let answers = answers("");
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
    let score = [0, 1, 2].map(|question| kinds.map(|kind| count(question, kind)));
    println!("{kinds:?} of the state, the rate and the limit: {score:?}");
    assert_eq!(
        score,
        [[19, 0, 2, 0], [20, 0, 1, 0], [16, 2, 3, 0]],
        "{answers:?}"
    );
}

#[test]
fn less_evidence_gives_no_wrong_state_or_limit() {
    for file in ["traces", "client.log.gz"] {
        for (name, [state, _, limit]) in answers(file) {
            assert!(
                state != Answer::Wrong && limit != Answer::Wrong,
                "{name}/{file}"
            );
        }
    }
}

#[test]
fn the_verdict_names_the_time_that_was_lost_and_the_worker() {
    let cases = [
        ("held-lock", "Stuck since 2027-01-02 13:06:05 UTC"),
        ("slow-first-row", "the first row came only after"),
        ("fails-restores", "began again from its first row"),
        ("filter-99", "45,500 rows/s read and 450 written"),
        ("two-workers", "worker-2 (lane 3 and 3 more)"),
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
