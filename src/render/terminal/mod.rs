//! Text for the terminal.

mod advice;
mod figures;
mod history;
pub mod lineage;
mod records;
pub mod screen;
mod story;
mod summary;
mod table;
mod warnings;

pub use figures::longest_gaps;
pub use history::history;
pub use records::{slowest, waterfall};
pub use summary::{one_screen, summary};
pub use table::table;
pub use warnings::warnings;
