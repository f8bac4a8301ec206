//! The binary, run as users run it. One test program, so that it is linked once.

mod bad_input;
mod figures;
mod filters;
mod outputs;
mod page;
mod scanning;
#[cfg(unix)]
mod script;
mod support;
mod writer;
