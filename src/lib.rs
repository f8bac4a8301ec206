//! The `staintrace` command. Its interface is the command line; `docs/architecture.md` maps the code.

mod analysis;
mod cli;
#[cfg(feature = "collect")]
mod collect;
mod compare;
mod diagnosis;
mod formats;
#[cfg(fuzzing)]
pub mod fuzzing;
mod ingest;
mod kinds;
mod language;
mod model;
#[cfg(target_os = "linux")]
mod record;
mod render;
mod report;
mod scan;
mod spans;
mod sql;
mod stats;
mod summary;

pub use cli::run;

#[cfg(test)]
mod testing;
