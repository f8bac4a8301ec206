//! What two runs can be compared on: a metric of latency, or the rows a second.

use std::fmt;
use std::str::FromStr;

use super::{Metric, NotAMetric, Stat};
use crate::model::StageId;

pub const RATE_NAME: &str = "rows_per_s";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// In nanoseconds.
    Latency(Metric),
    Rate,
    /// The share of the records that failed. Only a history follows it as a measure.
    Errors,
}

impl Measure {
    /// Those compared unless others are asked for, the most telling first.
    pub const USUAL: [Self; 4] = [
        Self::Rate,
        Self::end_to_end(500),
        Self::end_to_end(950),
        Self::end_to_end(990),
    ];
    pub const MEDIAN: Self = Self::end_to_end(500);

    const fn end_to_end(per_mille: u64) -> Self {
        Self::Latency(Metric {
            stage: None,
            stat: Stat::PerMille(per_mille),
        })
    }

    pub fn stage(self) -> Option<StageId> {
        match self {
            Self::Latency(metric) => metric.stage,
            Self::Rate | Self::Errors => None,
        }
    }

    /// 1 where more is worse, and -1 where less is.
    pub fn sign_of_worse(self) -> f64 {
        match self {
            Self::Latency(_) | Self::Errors => 1.0,
            Self::Rate => -1.0,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum NotComparable {
    #[error(transparent)]
    NotAMetric(#[from] NotAMetric),
    #[error("one record decides it, so it has no confidence interval; limit it with --max")]
    OneRecordDecides,
}

impl FromStr for Measure {
    type Err = NotComparable;

    fn from_str(text: &str) -> Result<Self, NotComparable> {
        if text.trim() == RATE_NAME {
            return Ok(Self::Rate);
        }
        let metric: Metric = text.parse()?;
        match metric.stat {
            Stat::Min | Stat::Max => Err(NotComparable::OneRecordDecides),
            Stat::Mean | Stat::PerMille(_) => Ok(Self::Latency(metric)),
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Latency(metric) => metric.fmt(formatter),
            Self::Rate => formatter.write_str(RATE_NAME),
            Self::Errors => formatter.write_str("error_rate"),
        }
    }
}
