//! `staintrace collect`. `tests/producers` has the real clients, protobuf and HTTPS.

mod delivery;
mod requests;
mod support;
