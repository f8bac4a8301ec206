//! Short names that tell earlier runs apart.

use std::path::is_separator;

use crate::compare::Snapshot;
use crate::language::text;
use crate::model::Map;

/// A commit's hash is known by so many digits.
const HASH_DIGITS: usize = 8;
const FEWEST_DIGITS_OF_A_HASH: usize = 32;

/// Each run's label, or else as much of the end of its path as differs. Those that are still alike are numbered.
pub fn run_names(runs: &[&Snapshot]) -> Vec<String> {
    let named = |levels: usize| {
        Vec::from_iter(runs.iter().map(|run| {
            let mut cuts = run
                .file
                .trim_end_matches(is_separator)
                .rmatch_indices(is_separator);
            let end_of_path = cuts
                .nth(levels - 1)
                .map_or(&*run.file, |(at, _)| &run.file[at + 1..]);
            text::name(&with_short_hashes(
                run.label.as_deref().unwrap_or(end_of_path),
            ))
        }))
    };
    let distinct = |names: &Vec<String>| Map::from_iter(names.iter().zip(0..)).len();
    let deepest = runs
        .iter()
        .map(|run| run.file.matches(is_separator).count() + 1)
        .max();
    // Of equally good ones the last is taken, which here is the shortest.
    let candidates = (1..=deepest.unwrap_or(1)).rev().map(named);
    let mut names = candidates.max_by_key(distinct).unwrap_or_default();
    let mut counts = Map::<String, usize>::default();
    for name in &mut names {
        while let Some(count) = counts.get_mut(name) {
            *count += 1;
            *name = format!("{name} ({count})");
        }
        counts.insert(name.clone(), 1);
    }
    names
}

fn with_short_hashes(name: &str) -> String {
    let words = name.split_inclusive(|letter: char| !letter.is_ascii_hexdigit());
    let shortened = words.map(|word| {
        let digits = word.bytes().take_while(u8::is_ascii_hexdigit).count();
        match digits {
            FEWEST_DIGITS_OF_A_HASH.. => [&word[..HASH_DIGITS], &word[digits..]].concat(),
            _ => word.to_owned(),
        }
    });
    shortened.collect()
}
