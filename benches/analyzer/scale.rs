//! Other shapes and forms of input than the main one.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use crate::data::{SLOW_TABLE, dataset, files_in, wide};
use crate::measure::{Scoreboard, compare, median_of, on_two_cores, report};
use crate::speed::{PAIRED_RUNS, fastest_peer_seconds};

const MOST_MB: f64 = 256.0;
/// Of the time for each byte or file, on an input that is up to ten times as large.
const MOST_GROWTH: f64 = 1.5;

fn gigabytes(input: &Path) -> Result<f64> {
    files_in(input)
        .iter()
        .map(|file| Ok(fs::metadata(file)?.len() as f64 / 1e9))
        .sum()
}

/// The first run brings the files into the page cache.
fn measure(name: &str, scoreboard: &mut Scoreboard) -> Result<f64> {
    let input = dataset(name)?;
    scoreboard.at_most(
        &format!("{name}: peak, MB"),
        report(&input)?.peak_mb,
        MOST_MB,
    );
    let seconds = median_of(3, || Ok(report(&input)?.seconds))?;
    scoreboard.figure(&format!("{name}: seconds"), seconds);
    Ok(seconds)
}

pub fn shapes(scoreboard: &mut Scoreboard) -> Result<()> {
    measure("500-jobs", scoreboard)?;
    measure("wide", scoreboard)?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_staintrace"));
    let report: Value = serde_json::from_slice(
        &command
            .args(["report", "--json", "-"])
            .arg(dataset("wide")?)
            .output()?
            .stdout,
    )?;
    let findings = report["jobs"][0]["findings"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    let right = findings
        .iter()
        .filter(|finding| finding["table"] == *wide().table_name(SLOW_TABLE))
        .count();
    scoreboard.at_least("wide: findings of the slow table", right as f64, 1.0);
    scoreboard.at_most("wide: other findings", (findings.len() - right) as f64, 0.0);

    let each_gigabyte = |name, scoreboard: &mut Scoreboard| -> Result<f64> {
        Ok(measure(name, scoreboard)? / gigabytes(&dataset(name)?)?)
    };
    for (small, large) in [
        ("1gb", "2gb-file"),
        ("1gb", "10gb"),
        ("tenth-tiny-files", "tiny-files"),
    ] {
        let small_seconds = each_gigabyte(small, scoreboard)?;
        let growth = each_gigabyte(large, scoreboard)? / small_seconds;
        scoreboard.at_most(
            &format!("{large}: time for each byte, against {small}"),
            growth,
            MOST_GROWTH,
        );
    }
    Ok(())
}

pub fn off_the_fast_path(scoreboard: &mut Scoreboard) -> Result<()> {
    let ours = measure("reordered", scoreboard)?;
    let fastest_peer = fastest_peer_seconds(&dataset("reordered")?, scoreboard)?;
    scoreboard.at_least(
        "times as fast as the faster of them",
        fastest_peer / ours,
        1.0,
    );
    Ok(())
}

pub fn compressed(scoreboard: &mut Scoreboard) -> Result<()> {
    for (name, tool) in [
        ("gzip", &["gzip", "-dc"]),
        ("zstd", &["zstd", "-dc"]),
        ("zstd-file", &["zstd", "-dc"]),
    ] {
        let input = dataset(name)?;
        let decompress = on_two_cores(&input, tool)?;
        let seconds = compare(
            PAIRED_RUNS,
            || Ok(decompress()?.seconds),
            || Ok(report(&input)?.seconds),
        )?;
        scoreboard.figure(
            &format!("{name}: the tool, seconds"),
            seconds.median_baseline,
        );
        scoreboard.at_most(
            &format!("{name}: times as long as the tool"),
            seconds.median_ratio,
            1.5,
        );
    }
    Ok(())
}
