//! What a config shows by itself: lanes that get no split, keys that do nothing, and values that are known to be slow.

use super::situation::Cost;
use super::{Candidate, checkpoints, lanes, layout, memory, ranked, rate_limit, round_trips};
use crate::diagnosis::Advice;
use crate::kinds::seatunnel::JobConfig;
use crate::kinds::seatunnel::config::{Plugin, Setting};
use crate::kinds::seatunnel::connectors::Role;
use crate::language::{Message, message};

/// That the time goes to any one plugin. It leaves only small values and known slow defaults worth a word.
const ODDS_OF_A_PLUGIN: f64 = 0.33;
/// A value that someone chose is questioned only where nine in ten round trips could be saved.
const FAR_TOO_SMALL: f64 = 0.9;

pub fn for_config_alone(config: &JobConfig) -> Vec<Advice> {
    let mut candidates = Vec::from_iter(more_lanes(config));
    for plugin in config.plugins() {
        let sizes = round_trips::fewer(plugin, &Cost::supposed(ODDS_OF_A_PLUGIN), Some(config));
        for candidate in sizes
            .into_iter()
            .filter(|candidate| !candidate.advice.changes.is_empty())
        {
            let advice = &candidate.advice;
            match advice.present.is_some()
                || plugin.strays.iter().any(|stray| stray.meant == advice.key)
            {
                // What was written, or was meant to be, weighs more than a default.
                true if candidate.saving >= FAR_TOO_SMALL => {
                    candidates.push(candidate.at_odds(2.0))
                }
                true => {}
                false => candidates.push(candidate),
            }
        }
        candidates.extend(respelt(plugin, config));
    }
    candidates.extend(
        checkpoints::in_config(config)
            .into_iter()
            .chain(layout::shuffle_in_config(config)),
    );
    candidates.extend(memory::in_config(config).chain(rate_limit::in_config(config)));
    let mut advice = ranked(candidates);
    if advice.is_empty() {
        let mut knobs = config.plugins().flat_map(|plugin| &plugin.knobs);
        let unread =
            knobs.find(|knob| knob.setting == Setting::Unknown && !knob.key.tries.is_empty());
        let unread = unread.map(|knob| message!("value-not-read", key = knob.key.name.as_str()));
        advice
            .push(Message::paragraph(unread.into_iter().chain([message!("advice-record")])).into());
    }
    advice
}

/// As many as the config has, or was meant to have.
fn more_lanes(config: &JobConfig) -> Option<Candidate> {
    let strays = config.plugins().flat_map(|plugin| &plugin.strays);
    let meant = strays
        .filter(|stray| stray.meant == Some("parallelism") && config.lanes() == Some(1))
        .find_map(|stray| stray.setting.value());
    let lanes = meant.map_or(config.lanes(), |lanes| {
        usize::try_from(lanes).ok().filter(|&lanes| lanes < 10_000)
    })?;
    let working = config.working_lanes().filter(|&working| working < lanes)?;
    Some(Candidate::new(
        lanes::for_idle_lanes(Some(config), lanes),
        1.0 - working as f64 / lanes as f64,
    ))
}

/// The value that was meant, under the key that counts.
fn respelt(plugin: &Plugin, config: &JobConfig) -> Vec<Candidate> {
    let candidates = plugin.strays.iter().filter_map(|stray| {
        let (meant, value) = (stray.meant?, stray.setting.value()?);
        let knob = plugin
            .knob(meant)
            .filter(|knob| knob.setting == Setting::Unset)?;
        let is_larger = matches!(knob.key.role, Role::Fetch | Role::Batch | Role::Split)
            && Some(value) > knob.key.default;
        let (written, noun) = (stray.written.as_str(), plugin.noun(Some(config)));
        let text = match knob.key.within.as_deref().filter(|_| written == meant) {
            Some(block) => message!("advice-move-key", key = meant, plugin = noun, block = block),
            None => message!(
                "advice-respell",
                written = written,
                plugin = noun,
                key = meant
            ),
        };
        is_larger.then(|| {
            Candidate::new(
                Advice::changing(vec![plugin.change(meant, value)], text),
                0.7,
            )
        })
    });
    candidates.collect()
}

/// A clause for each thing that is certainly amiss, the weightiest first.
pub fn evidence_in_config(config: &JobConfig) -> Vec<Message> {
    let idle = config
        .lanes()
        .zip(config.working_lanes())
        .filter(|(lanes, working)| working < lanes);
    let idle = idle
        .map(|(lanes, working)| message!("lanes-get-no-split", working = working, lanes = lanes));
    let strays = config.plugins().flat_map(|plugin| {
        plugin.strays.iter().map(|stray| {
            let (written, plugin) = (stray.written.as_str(), plugin.noun(Some(config)));
            match stray.meant {
                Some(key) if key == written => {
                    message!("key-is-misplaced", written = written, plugin = plugin)
                }
                Some(key) => message!(
                    "key-is-misspelt",
                    written = written,
                    plugin = plugin,
                    key = key
                ),
                None => message!("key-is-ignored", written = written, plugin = plugin),
            }
        })
    });
    idle.into_iter().chain(strays).collect()
}
