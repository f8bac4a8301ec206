//! Less in the heap.

use super::Candidate;
use super::situation::Situation;
use crate::diagnosis::{Advice, Change};
use crate::kinds::seatunnel::JobConfig;
use crate::kinds::seatunnel::config::{Knob, Plugin};
use crate::kinds::seatunnel::connectors::Role;
use crate::language::message;

/// Enough to make round trips rare.
const LEAN_ROWS: u64 = 1_000;
/// From here on, a few lanes' fetches can fill a heap.
const HEAVY_ROWS: u64 = 20_000;

/// The keys that are set to hold at least that many rows, each with its rows.
fn holders(config: &JobConfig, least_rows: u64) -> impl Iterator<Item = (&Plugin, Knob, u64)> {
    let knobs = config
        .plugins()
        .flat_map(|plugin| plugin.knobs.iter().map(move |&knob| (plugin, knob)));
    knobs.filter_map(move |(plugin, knob)| {
        let rows = knob
            .setting
            .value()
            .filter(|&rows| rows >= least_rows && rows >= 2 * lean(knob))?;
        (matches!(knob.key.role, Role::Fetch | Role::Batch) && !knob.key.is_bytes)
            .then_some((plugin, knob, rows))
    })
}

fn lean(knob: Knob) -> u64 {
    knob.key.default.unwrap_or(0).max(LEAN_ROWS)
}

fn lowering(plugin: &Plugin, knob: Knob, config: &JobConfig) -> Advice {
    let name = knob.key.name.as_str();
    let text = message!(
        "advice-smaller",
        key = name,
        plugin = plugin.noun(Some(config)),
        present = plugin.present(name),
        suggested = lean(knob).to_string()
    );
    Advice::changing(vec![plugin.change(name, lean(knob))], text)
}

pub fn against_collections(situation: &Situation<'_, '_>) -> Vec<Candidate> {
    let share = situation
        .account
        .sampled
        .as_ref()
        .map_or(1.0, |sampled| sampled.present.gc_share());
    let mut candidates = vec![Candidate::new(message!("advice-gc"), share).at_odds(0.65)];
    if let Some(config) = situation.config() {
        let most_rows = holders(config, 0).map(|(.., rows)| rows).max().unwrap_or(1) as f64;
        candidates.extend(holders(config, 0).map(|(plugin, knob, rows)| {
            let candidate = Candidate::new(lowering(plugin, knob, config), share)
                .estimated(situation.account.has_rate());
            candidate.at_odds(rows as f64 / most_rows * if rows >= HEAVY_ROWS { 1.0 } else { 0.7 })
        }));
    }
    candidates
}

fn heavy_fetches(config: &JobConfig) -> impl Iterator<Item = (&Plugin, Knob, u64)> {
    holders(config, HEAVY_ROWS).filter(|(_, knob, _)| knob.key.role == Role::Fetch)
}

/// Where nothing shows the heap.
pub fn in_config(config: &JobConfig) -> impl Iterator<Item = Candidate> {
    heavy_fetches(config)
        .map(|(plugin, knob, _)| Candidate::new(lowering(plugin, knob, config), 0.3))
}

/// Each lane holds a fetch of its own.
pub fn leaner_for_more_lanes(config: &JobConfig) -> impl Iterator<Item = Change> {
    heavy_fetches(config).map(|(plugin, knob, _)| plugin.change(&knob.key.name, knob.key.tries[0]))
}
