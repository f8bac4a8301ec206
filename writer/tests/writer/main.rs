//! The writer, through its public interface. The analyzer's tests cover the round trip.

mod delivery;
mod files;
mod support;
mod traces;
