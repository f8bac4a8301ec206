//! `[STAGE.]STAT`: `p99`, `queue.p95`, `sink.mean`.

use std::fmt;
use std::str::FromStr;

use crate::model::StageId;
use crate::summary::{Histogram, Profile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stat {
    Min,
    Mean,
    PerMille(u64),
    Max,
}

const STATS: [(&str, Stat); 9] = [
    ("min", Stat::Min),
    ("mean", Stat::Mean),
    ("p50", Stat::PerMille(500)),
    ("p90", Stat::PerMille(900)),
    ("p95", Stat::PerMille(950)),
    ("p99", Stat::PerMille(990)),
    ("p999", Stat::PerMille(999)),
    ("p99.9", Stat::PerMille(999)),
    ("max", Stat::Max),
];

impl Stat {
    /// Which of `count` records, from 1 for the quickest, it is. The mean is none of them.
    pub fn rank(self, count: u64) -> Option<u64> {
        match self {
            Self::Min => Some(1),
            Self::Mean => None,
            Self::PerMille(per_mille) => Some((count * per_mille).div_ceil(1_000)),
            Self::Max => Some(count),
        }
    }

    /// With fewer, a percentile is only the maximum by another name.
    pub fn fewest_records(self) -> u64 {
        if let Self::PerMille(per_mille) = self {
            1_000 / (1_000 - per_mille)
        } else {
            1
        }
    }

    /// 0 for no durations.
    pub fn of_ns<const BITS: u32>(self, durations: &Histogram<BITS>) -> f64 {
        match self.rank(durations.count()) {
            Some(rank) => durations.ranks().map_or(0, |ranks| ranks.at_rank(rank)) as f64,
            None => durations.sum_ns() as f64 / durations.count().max(1) as f64,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metric {
    /// `None` is end to end.
    pub stage: Option<StageId>,
    pub stat: Stat,
}

impl Metric {
    /// `None` where no record has the stage.
    pub fn durations(self, profile: &Profile) -> Option<&Histogram<10>> {
        let durations = self
            .stage
            .map_or(Some(&profile.end_to_end), |stage| profile.durations(stage));
        durations.filter(|durations| durations.count() > 0)
    }
}

impl FromStr for Metric {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let metric = STATS
            .into_iter()
            .find_map(|(name, stat)| match text.strip_suffix(name)? {
                "" => Some(Self { stage: None, stat }),
                stage => Some(Self {
                    stage: Some(StageId::parse(
                        stage.strip_suffix('.').filter(|it| !it.is_empty())?,
                    )),
                    stat,
                }),
            });
        metric.ok_or_else(|| format!("\"{text}\" is not a metric: expected [STAGE.]STAT, with one of min, mean, p50, p90, p95, p99, p999 and max"))
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stat = STATS
            .into_iter()
            .find(|&(_, stat)| stat == self.stat)
            .map_or("", |(name, _)| name);
        match self.stage {
            Some(stage) => write!(f, "{stage}.{stat}"),
            None => f.write_str(stat),
        }
    }
}
