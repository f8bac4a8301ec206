//! Charts as inline SVG, laid out by plotters.

mod axis;
mod backend;
mod columns;
mod course;
mod heatmap;
mod histogram;
mod over_time;
mod percentiles;
mod plot;
mod stages;
mod story;
mod timeline;
mod trend;

pub use backend::{Svg, text_width};
pub use columns::{colour_class, columns};
pub use course::course;
pub use heatmap::{Heatmap, heatmap};
pub use histogram::histogram;
pub use over_time::latency_over_time;
pub use percentiles::percentile_curve;
pub use plot::{FULL_WIDTH, Mark, THIRD_WIDTH};
pub use stages::{stages_over_time, typical_against_slow};
pub use story::story;
pub use timeline::timeline;
pub use trend::trend;

use std::iter::once;

use xxhash_rust::xxh3::xxh3_64;

use crate::kinds;
use crate::model::{Kind, StageId};

/// Labels for rows of stages, and the room that they need.
fn row_names<N: std::fmt::Display>(stages: impl Iterator<Item = N>) -> (Vec<String>, u32) {
    const WIDEST: u32 = 210;
    let fitted = |stage: N| {
        let name = stage.to_string();
        // Names such as `db.schema.model` differ in their last parts.
        let unqualified = name
            .rsplit_once('.')
            .filter(|_| !name.contains(' '))
            .map(|(_, last)| format!("…{}", super::text::printable(last)));
        let clipped = (4..=30)
            .rev()
            .map(|chars| super::text::clipped(&name, chars));
        once(super::text::printable(&name))
            .chain(unqualified)
            .chain(clipped)
            .find(|name| backend::text_width(name) <= WIDEST)
            .unwrap_or_else(|| "…".to_owned())
    };
    let names: Vec<String> = stages.map(fitted).collect();
    let room = names
        .iter()
        .map(|name| backend::text_width(name) + 12)
        .max()
        .unwrap_or(0);
    (names, room)
}

/// CSS that gives each of these stages a colour of its own, the same in every chart. The largest come first.
pub fn stage_colours(stages: impl Iterator<Item = StageId>, kind: Kind) -> String {
    /// Smaller ones are in no chart, and stay grey.
    const MOST_COLOURED: usize = 300;
    const BY_CONTRAST: [usize; 15] = [4, 3, 1, 5, 0, 2, 8, 7, 6, 9, 13, 11, 12, 14, 15];
    const GOLDEN_ANGLE: f64 = 137.508;
    let stages = Vec::from_iter(stages.take(MOST_COLOURED));
    let usual = |stage: &StageId| {
        let colour = kinds::producer(kind).colour_of(stage.base_name());
        colour.filter(|_| stage.occurrence() == 1)
    };
    let taken = Vec::from_iter(stages.iter().filter_map(usual));
    let mut free = BY_CONTRAST
        .into_iter()
        .filter(|colour| !taken.contains(colour));
    let rule = |(rank, stage): (usize, &StageId)| {
        let colour = match usual(stage).or_else(|| free.next()) {
            Some(colour) => format!("var(--s{colour})"),
            None => format!(
                "hsl({:.0} 45% {}%)",
                rank as f64 * GOLDEN_ANGLE % 360.0,
                45 + rank % 3 * 8
            ),
        };
        format!(".{}{{--colour:{colour}}}", stage_class(*stage))
    };
    stages.iter().enumerate().map(rule).collect()
}

/// The CSS class by which [`stage_colours`] reaches a stage.
pub fn stage_class(stage: StageId) -> String {
    format!("k{:x}", xxh3_64(stage.to_string().as_bytes()) as u32)
}
