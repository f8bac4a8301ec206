//! The binary, run as users run it. One test program, so that it is linked once.

mod agent;
mod bad_input;
mod change;
#[cfg(all(unix, feature = "collect"))]
mod collect;
mod copies;
mod diagnosis;
mod directories;
mod engine;
mod field;
mod figures;
mod filters;
mod gate;
mod gate_holes;
mod growth;
mod guide;
mod harmless_advice;
mod history;
mod input_limits;
mod job_files;
mod job_folder;
mod lineage;
mod lineage_edges;
mod long_streams;
mod outputs;
mod page;
mod real_files;
mod records;
mod replacing;
mod scanning;
#[cfg(unix)]
mod script;
mod secrets;
mod shop;
mod span_forms;
mod span_trees;
mod spans;
mod spark;
mod spark_logs;
mod states;
mod summaries;
mod support;
mod terminal;
mod time_zones;
mod unread;
mod writer;
