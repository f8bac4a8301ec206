//! Text for the terminal.

mod advice;
mod figures;
mod history;
pub mod lineage;
mod rates;
mod records;
pub mod screen;
mod summary;
mod table;
mod warnings;

pub use figures::longest_gaps;
pub use history::history;
pub use records::{slowest, waterfall};
pub use summary::summary;
pub use table::table;
pub use warnings::warnings;
