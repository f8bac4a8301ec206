//! `cargo bench --bench analyzer [-- SUITE...]`: makes simulated data, and measures the whole command beside its peers.
//! Every target is a ratio within one run. It exits with 1 if one is missed.

mod assembled;
mod collect;
mod commands;
mod data;
mod gate;
mod measure;
mod page;
mod scale;
mod speed;
mod sweep;

use std::process::ExitCode;

use anyhow::{Result, bail};

use measure::Scoreboard;

type Suite = fn(&mut Scoreboard) -> Result<()>;

const SUITES: [(&str, Suite); 16] = [
    ("speed", speed::against_wc),
    ("peers", speed::against_peers),
    ("commands", commands::against_wc),
    ("many-spans", commands::many_spans),
    ("history", commands::history),
    ("memory", speed::memory),
    ("scale", scale::shapes),
    ("sweep", sweep::every_dimension),
    ("reordered", scale::off_the_fast_path),
    ("compressed", scale::compressed),
    ("spans", assembled::spans),
    ("lineage", assembled::lineage),
    ("collect", collect::under_load),
    ("page", page::load_time),
    ("summary", speed::summary_size),
    ("gate", gate::error_rates),
];

fn main() -> Result<ExitCode> {
    let words: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    if let [flag, name] = &words[..]
        && flag == data::GENERATE_FLAG
    {
        return data::generate(name).map(|()| ExitCode::SUCCESS);
    }
    if let Some(unknown) = words
        .iter()
        .find(|word| SUITES.iter().all(|(name, _)| name != word))
    {
        bail!(
            "no suite is called {unknown}; there are {}",
            SUITES.map(|(name, _)| name).join(", ")
        );
    }
    let mut scoreboard = Scoreboard::default();
    for (name, suite) in SUITES {
        if words.is_empty() || words.iter().any(|word| word == name) {
            println!("\n{name}");
            suite(&mut scoreboard)?;
        }
    }
    Ok(scoreboard.exit_code())
}
