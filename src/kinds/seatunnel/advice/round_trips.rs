//! Fewer round trips: a larger fetch, batch, split or file, or a batch as one statement.
//!
//! A trip takes what the rows in it take, and a fixed time besides. Nothing shows the two apart, so as much as the
//! slowest usual link could explain is taken to be fixed. The rest is the rows' own cost, which no size lowers.

use super::Candidate;
use super::situation::{Cost, ODDS_OF_ONE_AMONG_SEVERAL};
use crate::diagnosis::{Advice, Block, Change};
use crate::kinds::seatunnel::JobConfig;
use crate::kinds::seatunnel::config::{Knob, Plugin, Setting};
use crate::kinds::seatunnel::connectors::Role;
use crate::language::{Message, message, units};
use crate::model::MILLISECOND_NS;

/// A smaller step would save too little of the trips.
const LEAST_STEP: u64 = 4;
/// What a row costs at best, whatever the size.
const LEAST_READ_NS: f64 = 5_000.0;
const LEAST_WRITE_NS: f64 = 15_000.0;
/// That a key whose value is not known is too small.
const ODDS_OF_UNKNOWN: f64 = 0.4;

pub fn fewer(plugin: &Plugin, cost: &Cost, config: Option<&JobConfig>) -> Vec<Candidate> {
    let noun = || plugin.noun(config);
    let candidate = |&knob: &Knob| match knob.key.role {
        Role::Fetch | Role::Split if plugin.skips_snapshot => None,
        Role::Fetch | Role::Batch | Role::Split | Role::File => larger(plugin, knob, cost, noun()),
        Role::Rewriting => Some(rewriting(plugin, knob, cost, noun())),
        Role::Pause => no_pause(plugin, knob, cost),
        _ => None,
    };
    let is_sure =
        |candidate: &Candidate| candidate.odds == 1.0 && !candidate.advice.changes.is_empty();
    let (sure, others): (Vec<_>, Vec<_>) =
        plugin.knobs.iter().filter_map(candidate).partition(is_sure);
    // A larger batch gains nothing while its rows are sent singly, nor the reverse. So those make one change.
    let together = sure.into_iter().reduce(|one, other| {
        let (main, rest) = if other.saving > one.saving {
            (other, one)
        } else {
            (one, other)
        };
        let changes = [main.advice.changes, rest.advice.changes].concat();
        Candidate {
            advice: Advice::changing(changes, main.advice.text).adding(rest.advice.text),
            ..main
        }
    });
    together
        .into_iter()
        .chain(others)
        .map(|candidate| candidate.at_odds(cost.odds))
        .collect()
}

/// A lane waits for the slowest of its sinks, so where several need the same key, that is one change, and a surer one.
pub fn of_alike_plugins(candidates: impl Iterator<Item = Candidate>) -> Vec<Candidate> {
    let is_alike = |one: &Candidate, other: &Candidate| {
        let (changes, others) = (&one.advice.changes, &other.advice.changes);
        let same = |(one, other): (&Change, &Change)| {
            (one.block, one.key, one.parameter, &one.value)
                == (other.block, other.key, other.parameter, &other.value)
        };
        !others.is_empty() && changes.len() >= others.len() && changes.iter().zip(others).all(same)
    };
    let mut all: Vec<Candidate> = Vec::new();
    for candidate in candidates {
        match all.iter_mut().find(|alike| is_alike(alike, &candidate)) {
            Some(alike) => {
                alike.odds = alike
                    .odds
                    .max(candidate.odds / ODDS_OF_ONE_AMONG_SEVERAL)
                    .min(1.0);
                let also = message!(
                    "advice-likewise",
                    number = candidate.advice.changes[0].index + 1,
                    block = candidate.advice.changes[0].block.name()
                );
                alike.advice = alike.advice.clone().adding(also);
                alike.advice.changes.extend(candidate.advice.changes);
            }
            None => all.push(candidate),
        }
    }
    all
}

/// The part of a plugin's time that its smallest trips explain.
pub fn part_in_trips(plugin: &Plugin, cost: &Cost) -> f64 {
    let sizes = plugin
        .knobs
        .iter()
        .filter(|knob| matches!(knob.key.role, Role::Fetch | Role::Batch));
    let part = |&knob: &Knob| {
        Some(fixed_part(
            plugin,
            knob,
            rows_in_a_trip(knob, cost).or(knob.key.default)?,
            cost,
        ))
    };
    let rewritings = plugin
        .knobs
        .iter()
        .filter(|knob| knob.key.role == Role::Rewriting);
    let singly = rewritings
        .filter(|&&knob| odds_of_rewriting(plugin, knob, cost) == 1.0)
        .map(|&knob| fixed_part(plugin, knob, 1, cost));
    sizes.filter_map(part).chain(singly).fold(0.0, f64::max)
}

fn rows_in_a_trip(knob: Knob, cost: &Cost) -> Option<u64> {
    let seen = cost
        .rows_in_a_write
        .filter(|_| knob.key.role == Role::Batch && !knob.key.is_bytes);
    knob.value()
        .or(seen.map(|rows| rows.round().max(1.0) as u64))
}

fn fixed_part(plugin: &Plugin, knob: Knob, rows: u64, cost: &Cost) -> f64 {
    let least_ns = if plugin.block == Block::Sink {
        LEAST_WRITE_NS
    } else {
        LEAST_READ_NS
    };
    let Some(row_ns) = cost.row_ns else {
        return 1.0;
    };
    let trip_ns = knob
        .key
        .trip_ms
        .map_or(f64::INFINITY, |ms| ms * MILLISECOND_NS as f64);
    let has_work_for_each_row = plugin.block == Block::Source
        && plugin
            .jdbc
            .as_ref()
            .is_some_and(|jdbc| jdbc.joins_or_computes);
    let trip_ns = if has_work_for_each_row {
        trip_ns / 2.0
    } else {
        trip_ns
    };
    (trip_ns / rows as f64).min(row_ns - least_ns).max(0.0) / row_ns.max(1.0)
}

/// A value that someone chose is more likely to be at fault than a default.
fn odds_of(knob: Knob) -> f64 {
    match knob.setting {
        Setting::Is(value) if Some(value) != knob.key.default => 1.0,
        Setting::Unknown => ODDS_OF_UNKNOWN * knob.key.odds.unwrap_or(1.0).max(0.7),
        _ => knob.key.odds.unwrap_or(1.0),
    }
}

fn larger(plugin: &Plugin, knob: Knob, cost: &Cost, noun: Message) -> Option<Candidate> {
    let (key, name) = (knob.key, knob.key.name.as_str());
    let present = rows_in_a_trip(knob, cost);
    // 0 leaves it to the driver, or sets no limit.
    if present == Some(0) || present.is_none() && knob.setting == Setting::Unset {
        return None;
    }
    let &suggested = key
        .tries
        .iter()
        .find(|&&size| present.is_none_or(|present| size / LEAST_STEP >= present))?;
    let share = match key.role {
        Role::Fetch => cost.waiting - cost.opening,
        Role::Batch => cost.waiting,
        _ => cost.share,
    };
    let size = present
        .or(key.default)
        .filter(|&size| size < suggested)
        .unwrap_or(suggested / 10);
    let saving =
        share * fixed_part(plugin, knob, size, cost) * (1.0 - size as f64 / suggested as f64);

    let amount = match key.is_bytes {
        true => Message::verbatim(units::bytes(size)),
        false => message!(
            "so-many-rows",
            count = size.min(2) as usize,
            rows = units::count(size)
        ),
    };
    let reason = match key.role {
        _ if present.is_none() => message!("reason-may-be-small"),
        Role::Fetch => message!("reason-fetch", amount = amount),
        Role::Split => message!("reason-split", amount = amount),
        Role::File => message!("reason-file", amount = amount),
        _ => message!("reason-batch", amount = amount),
    };
    let text = message!(
        "advice-larger",
        key = name,
        plugin = noun,
        present = plugin.present(name),
        suggested = suggested.to_string(),
        reason = reason
    );
    let advice = match knob.setting {
        Setting::Unknown => Advice {
            suggested: Some(suggested.to_string()),
            ..Advice::for_key(name, text)
        },
        _ => Advice::changing(
            [plugin.change(name, suggested)]
                .into_iter()
                .chain(companion(plugin, knob))
                .collect(),
            text,
        ),
    };
    let advice = advice.adding(match key.role {
        Role::Fetch => message!("cost-memory"),
        Role::Split => message!("cost-replay"),
        Role::File => message!("cost-larger-files"),
        _ => message!("cost-memory-and-latency"),
    });
    let odds = if knob.setting == Setting::Unknown && present.is_some() {
        1.0
    } else {
        odds_of(knob)
    };
    Some(
        Candidate::new(advice, saving)
            .at_odds(odds)
            .estimated(cost.row_ns.is_some()),
    )
}

fn companion(plugin: &Plugin, knob: Knob) -> Option<Change> {
    let with = knob.key.with.as_ref()?;
    let change = Change {
        present: knob.companion.value().map(Into::into),
        ..plugin.change(&with.name, with.suggested)
    };
    (knob.companion.or_default_of(with.default)? < with.suggested).then_some(change)
}

/// MySQL's driver also sends updates together, though each still has to find its row. PostgreSQL's joins only inserts.
fn odds_of_rewriting(plugin: &Plugin, knob: Knob, cost: &Cost) -> f64 {
    let (looks_rows_up, may_upsert) =
        (plugin.jdbc.as_ref()).map_or((false, false), |jdbc| (jdbc.looks_rows_up, jdbc.may_upsert));
    let joins_only_inserts = knob.key.name != "rewriteBatchedStatements";
    let usual = knob.key.odds.unwrap_or(1.0);
    match cost.sends_rows_singly {
        _ if knob.setting == Setting::Is(1)
            || joins_only_inserts && (may_upsert || looks_rows_up) =>
        {
            0.0
        }
        Some(false) => 0.0,
        _ if looks_rows_up => 0.5,
        None if knob.setting == Setting::Unknown => ODDS_OF_UNKNOWN * usual,
        _ => usual,
    }
}

fn rewriting(plugin: &Plugin, knob: Knob, cost: &Cost, noun: Message) -> Candidate {
    let (name, odds) = (
        knob.key.name.as_str(),
        odds_of_rewriting(plugin, knob, cost),
    );
    let text = message!(
        "advice-rewriting",
        key = name,
        plugin = noun,
        present = plugin.present(name)
    );
    let advice = match knob.setting {
        Setting::Unknown => Advice {
            suggested: Some(true.to_string()),
            ..Advice::for_key(name, text)
        },
        _ => Advice::changing(vec![plugin.change(name, true)], text),
    };
    let saving = cost.share * fixed_part(plugin, knob, 1, cost);
    Candidate::new(advice.adding(message!("cost-larger-statements")), saving)
        .at_odds(odds)
        .estimated(cost.row_ns.is_some())
}

fn no_pause(plugin: &Plugin, knob: Knob, cost: &Cost) -> Option<Candidate> {
    let name = knob.key.name.as_str();
    let pause_ms = knob.setting.value().filter(|&ms| ms > 0)?;
    let text = message!("advice-pause", key = name, present = pause_ms.to_string());
    Some(Candidate::new(
        Advice::changing(vec![plugin.change(name, 0)], text),
        cost.share,
    ))
}
