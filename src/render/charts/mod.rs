//! Charts as inline SVG, laid out by plotters.

mod axis;
mod backend;
mod histogram;
mod over_time;
mod percentiles;
mod plot;
mod timeline;

pub use backend::Svg;
pub use histogram::histogram;
pub use over_time::latency_over_time;
pub use percentiles::percentile_curve;
pub use timeline::timeline;

use xxhash_rust::xxh3::xxh3_64;

use crate::model::StageId;

/// The CSS class that gives a stage its colour. It depends on the name alone, so it is the same in every chart and
/// every report.
pub fn stage_class(stage: StageId) -> String {
    const SPARE_COLOURS: u64 = 6;
    match stage.basic_index() {
        Some(index) => format!("s{index}"),
        None => format!("s{}", 5 + xxh3_64(stage.to_string().as_bytes()) % SPARE_COLOURS),
    }
}
