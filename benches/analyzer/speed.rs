//! Speed and memory on a gigabyte of the agent's traces, and on the engine's and general OTLP beside it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::assembled::{SPANS, against_duckdb};
use crate::data::{dataset, scratch};
use crate::measure::{Scoreboard, compare, median_of, on_two_cores, report, run};

pub const PAIRED_RUNS: usize = 21;

pub fn against_wc(scoreboard: &mut Scoreboard) -> Result<()> {
    for (name, most_times) in [("1gb", 2.5), ("engine-1gb", 2.2)] {
        let input = dataset(name)?;
        let wc = on_two_cores(&input, &["wc", "-l"])?;
        // Brings the files into the page cache.
        wc()?;
        let seconds = compare(
            PAIRED_RUNS,
            || Ok(wc()?.seconds),
            || Ok(report(&input)?.seconds),
        )?;
        scoreboard.figure(&format!("{name}: wc -l, seconds"), seconds.median_baseline);
        scoreboard.figure(&format!("{name}: staintrace, seconds"), seconds.median_ours);
        scoreboard.ratio_at_most(
            &format!("{name}: times as long as wc -l"),
            &seconds,
            most_times,
        );
        let page_mb = fs::metadata(scratch("report.html"))?.len() as f64 / 1e6;
        scoreboard.at_most(&format!("{name}: page, MB"), page_mb, 1.2);
        scoreboard.at_most(&format!("{name}: peak, MB"), report(&input)?.peak_mb, 50.0);
    }
    general_otlp(scoreboard)
}

/// Spans are joined into traces, so their memory grows with their number.
fn general_otlp(scoreboard: &mut Scoreboard) -> Result<()> {
    let input = dataset("spans")?;
    let wc = on_two_cores(&input, &["wc", "-l"])?;
    wc()?;
    let ours = || Ok(report(&input)?.seconds);
    let against_wc = compare(5, || Ok(wc()?.seconds), ours)?;
    scoreboard.figure("OTLP: times as long as wc -l", against_wc.median_ratio);
    against_duckdb("spans", 1.0, scoreboard)?;
    let peak_bytes = report(&input)?.peak_mb * 1e6;
    scoreboard.at_most(
        "OTLP: peak for each span, bytes",
        peak_bytes / SPANS as f64,
        150.0,
    );
    Ok(())
}

pub fn against_peers(scoreboard: &mut Scoreboard) -> Result<()> {
    let input = dataset("1gb")?;
    let fastest_peer = fastest_peer_seconds(&input, scoreboard)?;
    let ours = median_of(5, || Ok(report(&input)?.seconds))?;
    scoreboard.at_least(
        "times as fast as the faster of them",
        fastest_peer / ours,
        7.0,
    );
    Ok(())
}

pub fn fastest_peer_seconds(input: &Path, scoreboard: &Scoreboard) -> Result<f64> {
    let mut fastest = f64::INFINITY;
    for engine in ["duckdb", "clickhouse"] {
        let seconds = peer_seconds(engine, input)?;
        scoreboard.figure(&format!("{engine}, seconds"), seconds);
        fastest = fastest.min(seconds);
    }
    Ok(fastest)
}

/// `query` is one of those in `peers.py`.
pub fn peer_seconds(query: &str, input: &Path) -> Result<f64> {
    let python = python_with_peers()?;
    median_of(3, || {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers.py");
        let output = Command::new(&python)
            .args([script, query])
            .arg(input)
            .output()?;
        ensure!(
            output.status.success(),
            "{query}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8(output.stdout)?
            .lines()
            .last()
            .unwrap_or_default()
            .parse()?)
    })
}

fn python_with_peers() -> Result<PathBuf> {
    let environment = scratch("peers-venv");
    if !environment.exists() {
        run(Command::new("python3")
            .args(["-m", "venv"])
            .arg(&environment))?;
    }
    let python = environment.join("bin/python");
    run(Command::new(&python).args([
        "-m",
        "pip",
        "install",
        "--disable-pip-version-check",
        "duckdb",
        "chdb",
    ]))?;
    Ok(python)
}

pub fn memory(scoreboard: &mut Scoreboard) -> Result<()> {
    let small = dataset("1gb")?;
    let large = dataset("10gb")?;
    let small_mb = median_of(3, || Ok(report(&small)?.peak_mb))?;
    let large_mb = median_of(3, || Ok(report(&large)?.peak_mb))?;
    scoreboard.at_most("peak on 440,000 records, MB", small_mb, 50.0);
    scoreboard.figure("peak on 4,400,000 records, MB", large_mb);
    scoreboard.at_most(
        "growth with ten times the records",
        large_mb / small_mb,
        1.5,
    );
    Ok(())
}

pub fn summary_size(scoreboard: &mut Scoreboard) -> Result<()> {
    let input = dataset("million")?;
    let saved = scratch("million.summary");
    run(Command::new(env!("CARGO_BIN_EXE_staintrace"))
        .arg("summarize")
        .arg(input)
        .arg("-o")
        .arg(&saved))?;
    scoreboard.at_most(
        "a million records in 24 tables, MB",
        fs::metadata(saved)?.len() as f64 / 1e6,
        1.0,
    );
    Ok(())
}
