//! What samples of a job's threads show: the calls that its time goes to, and all of its stacks.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::Use;
use super::numbers::as_rounded;
use crate::model::Component;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WaitsOn {
    Network,
    /// A monitor, or anything else that another thread has to release.
    Lock,
    Sleep,
}

#[derive(Clone, Debug, Serialize)]
pub struct Call {
    pub frame: String,
    /// Of the time of the threads that set the pace; for a job that stands still, since it does. `None` with one sample.
    #[serde(serialize_with = "as_rounded")]
    pub share: Option<f64>,
    /// `None` on the CPU.
    pub waits_on: Option<WaitsOn>,
    #[serde(rename = "use")]
    pub used: Use,
    /// Of a chain's, the one that it is in.
    pub transform: Option<String>,
    /// Its thread may be working for another job on the same server.
    #[serde(rename = "shared")]
    pub is_shared: bool,
}

impl Call {
    /// `Class.method`, without the package.
    pub fn short_name(frame: &str) -> &str {
        frame
            .rmatch_indices('.')
            .nth(1)
            .map_or(frame, |(dot, _)| &frame[dot + 1..])
    }
}

/// The stacks of one part's threads while they were not idle, each from its outermost frame, with how often it was seen.
#[derive(Clone, Debug)]
pub struct Flame {
    pub part: Component,
    pub stacks: BTreeMap<Vec<Arc<str>>, u64>,
}
