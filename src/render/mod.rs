//! Shows an analysis. Nothing is decided here.

mod charts;
pub mod dot;
pub mod export;
pub mod gate;
pub mod html;
pub mod json;
mod operators;
pub mod terminal;
pub mod words;

pub use crate::language::{text, units};
