//! Finds files, decompresses them and hands their lines to every core. No format's fields are known here.

mod blocks;
mod discover;
mod identity;
mod layout;
mod open;
mod progress;
mod workers;

pub use discover::{Discovery, InputFile, Pruning, STDIN_PATH, discover};
pub use identity::FileIdentity;
pub use layout::parse_date;
pub use open::{holds_traces, open_whole};
pub use workers::{BlockConsumer, scan};
