//! The other commands than `report`, and the inputs that are no traces.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::data::{dataset, scratch};
use crate::measure::{Run, Scoreboard, compare, median_of, on_two_cores, run};

/// What it prints goes to `/dev/null`.
fn staintrace(words: &[&str], input: &Path) -> Result<Run> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_staintrace"));
    run(command.args(words).arg(input).env("RAYON_NUM_THREADS", "2"))
}

pub fn against_wc(scoreboard: &mut Scoreboard) -> Result<()> {
    let cases: [(&str, &[&str], f64); 9] = [
        ("1gb", &["summarize", "-o", "-"], 3.0),
        ("1gb", &["check", "--max", "p99=1000h"], 2.5),
        ("1gb", &["slowest"], 2.5),
        ("1gb", &["export", "--format", "hlog"], 18.0),
        ("1gb", &["export", "--format", "csv"], 9.0),
        ("1gb", &["export", "--format", "jsonl"], 18.0),
        ("1gb", &["export", "--format", "perfetto"], 18.0),
        ("engine-1gb", &["export", "--format", "jsonl"], 18.0),
        ("engine-1gb", &["export", "--format", "perfetto"], 18.0),
    ];
    for (name, words, most_times) in cases {
        let input = dataset(name)?;
        let wc = on_two_cores(&input, &["wc", "-l"])?;
        wc()?;
        let seconds = compare(
            7,
            || Ok(wc()?.seconds),
            || Ok(staintrace(words, &input)?.seconds),
        )?;
        scoreboard.ratio_at_most(
            &format!("{name}: {}, times wc -l", words.join(" ")),
            &seconds,
            most_times,
        );
    }
    Ok(())
}

pub fn many_spans(scoreboard: &mut Scoreboard) -> Result<()> {
    let input = dataset("many-spans")?;
    for words in [
        &["report"][..],
        &["slowest"],
        &["export", "--format", "csv"],
    ] {
        let Run { seconds, peak_mb } = staintrace(words, &input)?;
        scoreboard.at_most(
            &format!("{}, {seconds:.1} s: peak, MB", words[0]),
            peak_mb,
            256.0,
        );
    }
    Ok(())
}

/// Of slim summaries, which differ in their jobs' seeds.
pub fn history(scoreboard: &mut Scoreboard) -> Result<()> {
    let page = scratch("history.html");
    let seconds = |name| {
        let (input, words) = (
            dataset(name)?,
            ["history", "-o", &page.to_string_lossy()].map(String::from),
        );
        median_of(3, || {
            Ok(staintrace(&words.each_ref().map(String::as_str), &input)?.seconds)
        })
    };
    let (few, many) = (seconds("1000-runs")?, seconds("10000-runs")?);
    scoreboard.at_most(
        &format!("10,000 runs, {many:.1} s: times as long as 1,000"),
        many / few,
        12.0,
    );
    scoreboard.at_most(
        "10,000 runs: page, MB",
        fs::metadata(&page)?.len() as f64 / 1e6,
        2.0,
    );
    Ok(())
}

pub fn write_runs(base: &Path, runs: u64) -> Result<()> {
    let traces = scratch("one-run.jsonl");
    for seed in 0..runs {
        let job = staintrace_simulator::Job {
            seed,
            start_ns: 1_772_438_400_000_000_000 + seed * 3_600_000_000_000,
            duration_s: 20.0,
            sample_interval: 40,
            sink_ms: 1.0 + (seed / 300 % 2) as f64,
            tick_ns: 1,
            ..Default::default()
        };
        let mut lines = Vec::new();
        staintrace_simulator::write_rows(&job, &job.simulate(), &mut lines)?;
        fs::write(&traces, lines)?;
        let summary = base.join(format!("{seed:05}.summary"));
        staintrace(
            &["summarize", "--slim", "-o", &summary.to_string_lossy()],
            &traces,
        )?;
    }
    Ok(())
}
