#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod builder;
mod clock;
mod delivery;
mod disk;
mod error;
mod files;
mod id;
mod line;
mod ring;
mod rotation;
mod sampler;
mod settings;
mod stage_names;
mod stamp;
mod stream;
mod trace;
mod tracer;
mod wire;

pub use builder::Builder;
pub use delivery::{Sink, SinkCounters};
pub use error::Error;
pub use sampler::Sampler;
pub use settings::{EngineSettings, JobSettings};
pub use stamp::{Entry, Outcome, Stamp};
pub use trace::{FinishedTrace, Trace};
pub use tracer::{Counters, Guard, Tracer};

/// For `staintrace collect` alone, which depends on this exact version. Any release may change it.
#[cfg(feature = "relay")]
#[doc(hidden)]
pub mod relay {
    pub use crate::delivery::{Delivery, Item, Load, NamedSink, Processor, Refusal};
    pub use crate::disk::{Allowance, Kept, room_above_reserve};
    pub use crate::rotation::{Appender, Layout, Rotation};
}
