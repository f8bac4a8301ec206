//! The files that hold no traces, and were not expected to.

use std::fmt::Display;

use super::Listing;

#[derive(Debug, Default)]
pub struct PassedOver {
    pub count: u64,
    pub names: Listing<String>,
}

impl PassedOver {
    pub fn add(&mut self, name: impl Display) {
        self.count += 1;
        self.names.add(name.to_string());
    }
}
