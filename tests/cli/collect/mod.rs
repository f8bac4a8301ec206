//! `staintrace collect`. `tests/producers` has the real clients, protobuf and HTTPS.

mod delivery;
mod forwarding;
mod processor;
mod refusals;
mod requests;
mod support;
