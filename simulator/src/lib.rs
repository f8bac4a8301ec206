//! Simulated StainTrace records with a known cause, for tests and benchmarks. The same seed gives the same records.
//!
//! [`engine`] behaves as SeaTunnel does. [`Job`] is a general pipeline, for other producers and for bulk data.

mod agent;
mod codes;
mod dice;
pub mod engine;
mod files;
mod job;
mod model;
mod variation;

pub use agent::add_agents_stamps;
pub use files::{write_job, write_rows};
pub use job::{Cause, Job, Shape};
pub use model::{Row, Stamp, trace_id};
pub use variation::Scenario;
