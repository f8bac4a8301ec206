//! A figure over time.

use std::ops::Range;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::LatencyKeys;
use crate::model::{Merge, timestamp};
use crate::summary::{Latency, Series};

/// Equal windows of time, in order. Those with no records are left out.
#[derive(Clone, Debug)]
pub struct Windows<T> {
    pub width_ns: u64,
    pub windows: Vec<Window<T>>,
}

#[derive(Clone, Debug)]
pub struct Window<T> {
    pub time_ns: Range<u64>,
    pub value: T,
}

impl<T> Windows<T> {
    /// A window for which `value_of` gives `None` is left out.
    pub fn of<C: Default + Merge>(series: &Series<C>, value_of: impl Fn(&C) -> Option<T>) -> Self {
        let width_ns = series.width_ns();
        let windows = series.windows().into_iter().filter_map(|(start_ns, cell)| {
            Some(Window {
                time_ns: start_ns..start_ns + width_ns,
                value: value_of(cell)?,
            })
        });
        Self {
            width_ns,
            windows: windows.collect(),
        }
    }

    /// From the first window's start to the last one's end.
    pub fn time_ns(&self) -> Option<Range<u64>> {
        Some(self.windows.first()?.time_ns.start..self.windows.last()?.time_ns.end)
    }
}

impl Serialize for Window<Option<Latency>> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut keys = time_keys(&self.time_ns);
        keys["end_to_end"] = json!(LatencyKeys(self.value));
        keys.serialize(out)
    }
}

pub(super) fn time_keys(time_ns: &Range<u64>) -> Value {
    json!({"start": timestamp(time_ns.start).to_string(), "end": timestamp(time_ns.end).to_string()})
}
