//! Running commands, and judging the results.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use wait4::Wait4;

use crate::data::{files_in, scratch};

pub struct Run {
    pub seconds: f64,
    pub peak_mb: f64,
}

pub fn run(command: &mut Command) -> Result<Run> {
    let start = Instant::now();
    let usage = command.stdout(Stdio::null()).spawn()?.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(usage.status.success(), "{command:?} failed");
    Ok(Run {
        seconds,
        peak_mb: usage.rusage.maxrss as f64 / 1e6,
    })
}

/// The whole command on two threads, HTML included.
pub fn report(input: &Path) -> Result<Run> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_staintrace"));
    run(command
        .args(["report", "--threads", "2", "-o"])
        .arg(scratch("report.html"))
        .arg(input))
}

/// Runs a tool on every file of the input, half of them in each of two processes.
pub fn on_two_cores(
    input: &Path,
    tool: &'static [&str],
) -> Result<impl Fn() -> Result<Run> + use<>> {
    let files = files_in(input);
    let list = scratch("files");
    fs::write(
        &list,
        files
            .iter()
            .map(|file| format!("{}\0", file.display()))
            .collect::<String>(),
    )?;
    let half = files.len().div_ceil(2).to_string();
    Ok(move || {
        run(Command::new("xargs")
            .args(["-0", "-P2", "-n", &half])
            .args(tool)
            .stdin(File::open(&list)?))
    })
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub fn median_of(runs: usize, mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    Ok(median((0..runs).map(|_| measure()).collect::<Result<_>>()?))
}

/// Two things measured in turns, so that a slow spell of the machine falls on both.
pub struct Comparison {
    pub median_baseline: f64,
    pub median_ours: f64,
    /// Of ours to the baseline, within a turn.
    pub median_ratio: f64,
    /// The middle half of those.
    usual_ratios: [f64; 2],
}

pub fn compare(
    turns: usize,
    mut measure_baseline: impl FnMut() -> Result<f64>,
    mut measure_ours: impl FnMut() -> Result<f64>,
) -> Result<Comparison> {
    let mut baselines = Vec::new();
    let mut ours = Vec::new();
    for _ in 0..turns {
        baselines.push(measure_baseline()?);
        ours.push(measure_ours()?);
    }
    let mut ratios: Vec<f64> = ours
        .iter()
        .zip(&baselines)
        .map(|(ours, baseline)| ours / baseline)
        .collect();
    ratios.sort_by(f64::total_cmp);
    Ok(Comparison {
        usual_ratios: [ratios[turns / 4], ratios[turns - 1 - turns / 4]],
        median_baseline: median(baselines),
        median_ours: median(ours),
        median_ratio: median(ratios),
    })
}

#[derive(Default)]
pub struct Scoreboard {
    missed: bool,
}

impl Scoreboard {
    pub fn figure(&self, name: &str, value: f64) {
        println!("  {name:<68}{value:>10.3}");
    }

    pub fn at_most(&mut self, name: &str, value: f64, target: f64) {
        self.judge(name, value, &format!("at most {target}"), value <= target);
    }

    pub fn ratio_at_most(&mut self, name: &str, comparison: &Comparison, target: f64) {
        let [low, high] = comparison.usual_ratios;
        self.at_most(
            &format!("{name} ({low:.1} to {high:.1})"),
            comparison.median_ratio,
            target,
        );
    }

    pub fn at_least(&mut self, name: &str, value: f64, target: f64) {
        self.judge(name, value, &format!("at least {target}"), value >= target);
    }

    fn judge(&mut self, name: &str, value: f64, target: &str, met: bool) {
        println!(
            "  {name:<68}{value:>10.3}   {target:<14}{}",
            if met { "met" } else { "MISSED" }
        );
        self.missed |= !met;
    }

    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(u8::from(self.missed))
    }
}
