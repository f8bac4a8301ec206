//! How soon the page is drawn. It needs Node.js and Chromium.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::data::{dataset, scratch};
use crate::measure::{Scoreboard, report, run};

const BROWSER_TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser");

pub fn load_time(scoreboard: &mut Scoreboard) -> Result<()> {
    run(Command::new("npm")
        .args(["ci", "--no-audit", "--loglevel", "error"])
        .current_dir(BROWSER_TESTS))?;
    for name in ["1gb", "wide", "500-jobs", "named-spans", "events"] {
        report(&dataset(name)?)?;
        let page = scratch("report.html");
        let output = Command::new("node")
            .arg("load-time.js")
            .arg(&page)
            .current_dir(BROWSER_TESTS)
            .output()?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        scoreboard.at_most(
            &format!("{name}: page, MB"),
            fs::metadata(page)?.len() as f64 / 1e6,
            2.0,
        );
        let seconds = String::from_utf8(output.stdout)?.trim().parse()?;
        scoreboard.at_most(
            &format!("{name}: seconds longer than a blank page"),
            seconds,
            1.0,
        );
    }
    Ok(())
}
