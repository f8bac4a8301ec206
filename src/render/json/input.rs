//! What was read.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::report::Input;

#[derive(Serialize)]
pub struct InputReport<'a> {
    files: u64,
    passed_over: u64,
    summaries: u64,
    bytes: u64,
    lines: u64,
    fast_path_lines: u64,
    other_lines: u64,
    filtered: u64,
    repeats: u64,
    pruned_directories: u64,
    left_out: BTreeMap<&'static str, u64>,
    damage: Vec<DamageReport<'a>>,
}

#[derive(Serialize)]
struct DamageReport<'a> {
    file: &'a str,
    line: Option<u64>,
    cause: &'a str,
}

impl<'a> InputReport<'a> {
    pub fn of(input: &'a Input) -> Self {
        let damage = input.damage.iter().map(|damage| DamageReport {
            file: damage.origin.file(),
            line: damage.origin.line(),
            cause: &damage.cause,
        });
        Self {
            files: input.files,
            passed_over: input.passed_over,
            summaries: input.summaries,
            bytes: input.bytes,
            lines: input.lines,
            fast_path_lines: input.fast_path_lines,
            other_lines: input.other_lines,
            filtered: input.filtered,
            repeats: input.repeats,
            pruned_directories: input.pruned_directories,
            left_out: input.left_out.iter().copied().collect(),
            damage: damage.collect(),
        }
    }
}
