//! Finds files, unpacks them and hands their text to every core. No format's fields are known here.

mod appearance;
mod archive;
mod blocks;
mod boundary;
mod codecs;
mod container_log;
mod corruption;
mod discover;
mod expansion;
mod fault;
mod feeder;
mod identity;
mod java_codecs;
pub mod layout;
mod open;
mod progress;
mod protobuf;
mod undecoded;
mod workers;

pub use appearance::{Appearance, describe_text};
#[cfg(feature = "collect")]
pub use blocks::MAX_VALUE_BYTES;
pub use corruption::Corruption;
pub use discover::{Discovery, Expectation, InputFile, Pruning, STDIN_PATH, discover};
pub use fault::ReadFault;
pub use feeder::{BlockConsumer, Document, NotText};
pub use identity::FileIdentity;
pub use layout::parse_date;
pub use open::{holds_summary, open_whole, peek, start_of};
pub use undecoded::Undecoded;
pub use workers::{find_corruption, scan};
