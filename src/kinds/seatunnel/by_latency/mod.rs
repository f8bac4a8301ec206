//! What holds a job's rows back, as far as their latency tells. It is the verdict where the ids hold no row numbers.
//! `docs/latency.md` gives the rules.

mod limit;
mod parts;
mod verdict;
mod what_if;

#[cfg(test)]
mod tests;

pub use limit::Bottleneck;
pub use parts::parts;
pub use verdict::{advice, verdict};
pub use what_if::estimate as what_ifs;
