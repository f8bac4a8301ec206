//! Shows an analysis. Nothing is decided here.

mod charts;
pub mod html;
pub mod json;
pub mod terminal;
pub mod text;
pub mod units;
