//! A snapshot that is small enough to keep for every build.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Snapshot;
use crate::analysis::Analysis;
use crate::compare::{Measure, Metric, Stat};
use crate::kinds::{Dossier, analyze};
use crate::summary::Summary;

/// Of the stages, only the largest can be compared on with `--metric`.
const MEASURED_STAGES: usize = 16;

impl Snapshot {
    /// With a figure for all that a later comparison is likely to ask for.
    pub fn for_keeping(analysis: &Analysis<'_>) -> Self {
        let profile = &analysis.run.profile;
        let largest = analysis.run.ranking.stages.iter().map(|stage| stage.id);
        let mut others = Vec::from_iter(profile.measures.iter().map(|(measure, _)| measure));
        others.sort_by_cached_key(ToString::to_string);
        let stages = largest
            .chain(others)
            .filter(|&stage| profile.durations(stage).is_some());
        let mut measures = vec![Measure::Rate];
        for stage in stages.take(MEASURED_STAGES).map(Some).chain([None]) {
            measures.extend(Stat::COMPARABLE.map(|stat| Measure::Latency(Metric { stage, stat })));
        }
        Self::of(analysis, &measures)
    }

    /// `whole` is of the same records, with their jobs' files.
    pub fn with_counts_of(self, summary: &Summary, dossier: &Dossier) -> Self {
        if !dossier.has_counts() {
            return self;
        }
        let mut whole = Self::of(&analyze(summary, dossier), &[Measure::Rate]);
        let rate = whole.figures.remove(&Measure::Rate.to_string());
        Self {
            counted: rate.zip(whole.pace),
            ..self
        }
    }

    /// Counts add the time before the first row and after the last, so they are used only where every run has them.
    pub fn prefer_counts<'a>(runs: impl IntoIterator<Item = &'a mut Self>) {
        let runs = Vec::from_iter(runs);
        if runs.iter().all(|run| run.counted.is_some()) {
            for run in runs {
                if let Some((rate, pace)) = run.counted.take() {
                    run.figures.insert(Measure::Rate.to_string(), rate);
                    run.pace = Some(pace);
                }
            }
        }
    }

    /// Drops a quarter of the details, the least first. Returns whether there were any to drop.
    pub fn shrink(&mut self) -> bool {
        let members = self
            .work
            .values()
            .map(|work| work.members.len())
            .max()
            .unwrap_or(0);
        if members > 2 * self.stages.len().max(self.work.len()) {
            for work in self.work.values_mut() {
                keep_largest(&mut work.members, members * 3 / 4, |times| {
                    times.sum_ns() as u128
                });
            }
            return true;
        }
        if self.stages.is_empty() && self.work.is_empty() && self.blamed.is_empty() {
            return false;
        }
        self.is_trimmed = true;
        // Work names the cause, so it stays for as long as there are more stages.
        if self.stages.len() >= self.work.len() {
            self.shrink_stages();
        } else {
            let kept = self.work.len() * 3 / 4;
            keep_largest(&mut self.work, kept, |work| work.times.sum_ns() as u128);
        }
        self.blamed = self
            .blamed
            .iter()
            .take(self.stages.len())
            .cloned()
            .collect();
        true
    }

    fn shrink_stages(&mut self) {
        let kept = self.stages.len() * 3 / 4;
        let dropped = keep_largest(&mut self.stages, kept, |stage| stage.durations.sum_ns());
        for stage in dropped {
            for stat in Stat::COMPARABLE {
                self.figures.remove(&format!("{stage}.{}", stat.name()));
            }
        }
        for figure in self.figures.values_mut() {
            figure
                .stage_means_ns
                .retain(|stage, _| self.stages.contains_key(stage));
        }
    }
}

/// Returns the keys that it dropped.
fn keep_largest<K: Ord, V>(
    map: &mut BTreeMap<K, V>,
    count: usize,
    size: impl Fn(&V) -> u128,
) -> Vec<K> {
    let mut entries = Vec::from_iter(std::mem::take(map));
    entries.sort_by_key(|(_, value)| Reverse(size(value)));
    let dropped = entries.split_off(count.min(entries.len()));
    map.extend(entries);
    dropped.into_iter().map(|(key, _)| key).collect()
}
