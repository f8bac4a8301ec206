//! Shows a report. Nothing is decided here.

mod charts;
mod diff;
pub mod dot;
pub mod export;
pub mod gate;
pub mod html;
pub mod json;
mod lineage_words;
pub mod terminal;

pub use crate::language::{text, units};
