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
mod rates;
mod stages;
mod timeline;
mod trend;

pub use backend::{Svg, text_width};
pub use columns::{colour_class, columns};
pub use course::course;
pub use heatmap::{Heatmap, Incident, heatmap};
pub use histogram::histogram;
pub use over_time::latency_over_time;
pub use percentiles::percentile_curve;
pub use plot::{FULL_WIDTH, THIRD_WIDTH};
pub use rates::{RateLine, rates};
pub use stages::{stages_over_time, typical_against_slow};
pub use timeline::timeline;
pub use trend::trend;

use std::iter::once;

use xxhash_rust::xxh3::xxh3_64;

use crate::kinds;
use crate::model::{Kind, StageId, StampKind};

/// Labels for rows of stages, and the room that they need.
fn row_names<N: std::fmt::Display>(stages: impl Iterator<Item = N>) -> (Vec<String>, u32) {
    const WIDEST: u32 = 200;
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

/// Names alone would give many spans one colour, so the largest stages of a run are given different ones.
pub fn distinct_colours(stages: impl Iterator<Item = StageId>) -> String {
    const BY_CONTRAST: [usize; 16] = [4, 3, 1, 5, 0, 2, 8, 7, 6, 9, 13, 11, 12, 14, 15, 10];
    stages
        .zip(BY_CONTRAST)
        .map(|(stage, colour)| format!(".{}{{--colour:var(--s{colour})}}", own_class(stage)))
        .collect()
}

fn own_class(stage: StageId) -> String {
    format!("k{:x}", xxh3_64(stage.to_string().as_bytes()) as u32)
}

/// The CSS classes that give a stage its colour. They depend on the name alone, so they are the same in every chart.
pub fn stage_class(stage: StageId) -> String {
    const SPARE_COLOURS: usize = 11;
    if let Some(colour) = Kind::ALL
        .into_iter()
        .find_map(|kind| kinds::producer(kind).colour_of(stage.base_name()))
    {
        return format!("s{colour}");
    }
    // Stamps that are neighbours in the catalog tend to occur together, so they get different colours.
    let known = StampKind::from_name(stage.base_name().to_uppercase().as_bytes())
        .map(StampKind::catalog_index);
    let spare = known
        .or(StageId::parse(stage.base_name()).basic_index())
        .unwrap_or_else(|| xxh3_64(stage.base_name().as_bytes()) as u16 as usize);
    let colour = stage
        .basic_index()
        .unwrap_or(5 + (spare + 5 * stage.occurrence() as usize) % SPARE_COLOURS);
    if known.is_some() || StageId::parse(stage.base_name()).basic_index().is_some() {
        format!("s{colour}")
    } else {
        format!("s{colour} {}", own_class(stage))
    }
}
