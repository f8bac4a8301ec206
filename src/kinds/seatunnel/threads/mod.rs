//! Samples of a job's threads, from thread dumps or from the agent.
//!
//! Both readers give [`Moment`]s: what each thread did at one instant, as the table in `stack` reads it from the
//! frames. `pacing` follows each lane's waits to the thread that it then depended on, and a [`Tally`] counts those.

mod agent_file;
mod checkpoints;
mod dump;
mod gauges;
mod moment;
mod pacing;
mod samples;
mod stack;
mod tally;

pub use gauges::Gauges;
pub use moment::{Jvm, LaneId, Moment, Role, Thread};
pub use pacing::Frozen;
pub use samples::{Form, JobSamples, Samples};
pub use stack::{Doing, Stack};
pub use tally::{Paced, Tally, Timeline};
