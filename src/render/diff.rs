//! An advice's changes, as the lines of a diff. They are made from the keys, and never from the user's file.

use serde_json::Value;

use crate::language::text;
use crate::report::{Block, Change};

/// Each starts with a space, `-` or `+`.
pub fn lines(changes: &[Change]) -> Vec<String> {
    let mut sorted = Vec::from_iter(changes);
    sorted.sort_by_key(|change| (change.block as usize, change.index));
    let mut lines = Vec::new();
    for block in sorted.chunk_by(|one, next| (one.block, one.index) == (next.block, next.index)) {
        let first = block[0];
        lines.push(match (first.block, first.index) {
            (Block::Env, _) => "  env".to_owned(),
            (block, 0) => format!("  {}: {}", block.name(), first.plugin),
            (block, index) => format!("  {} {}: {}", block.name(), index + 1, first.plugin),
        });
        for change in block {
            lines.extend(
                change
                    .present
                    .iter()
                    .map(|present| format!("-   {}", setting(change, present))),
            );
            lines.push(format!("+   {}", setting(change, &change.value)));
        }
    }
    lines
}

fn setting(change: &Change, value: &Value) -> String {
    let key = change.key;
    text::printable(&match change.parameter {
        _ if value.is_null() => format!("{key} = <column>"),
        Some(name) if key == "url" => {
            let before = if change.follows_others {
                "…?…&"
            } else {
                "…?"
            };
            format!("{key} = \"{before}{name}={value}\"")
        }
        Some(name) => format!("{key} {{ {name} = {value} }}"),
        None => format!("{key} = {value}"),
    })
}
